// The site generator makes this module from the style sheets and from web/validator.templ.
export const css: string;
export const shell: string;
