// The site generator makes this module from the protocols' descriptions. Names are those of the JS API.

/** The checks.OptionType of each option. */
export const optionTypes: Record<string, string | undefined>;
/** The flags that name a saved input, and the role that each gives it. */
export const fileFlags: Record<string, { role: string; repeatable: boolean } | undefined>;
/** The options whose value is made from several files, each with the globs that find them below a folder. */
export const fileSets: Record<string, string[]>;
/** The names of the files to read of a folder that has any of them. */
export const folderFiles: string[];
