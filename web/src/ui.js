/** All of `<host-check>` that loads with the engine. */
import { App } from "./app.js";
import { css, shell } from "./assets.js";
import { ownPage } from "./standalone.js";

export const build = "__BUILD__";

/** @type {CSSStyleSheet | undefined} */
let sheet;

/**
 * @param {HTMLElement} host
 * @param {import("./engine.js").Engine} engine
 * @param {string} [example] the text to open with
 */
export function mount(host, engine, example) {
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  // A constructed sheet needs nothing of the embedder's style-src.
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
  }
  root.adoptedStyleSheets = [sheet];
  // The site's own page comes with the shell in place, and the user may have typed in it already.
  if (host.dataset.build === build && root.querySelector(".app")) root.querySelector("style")?.remove();
  else root.innerHTML = shell;
  const app = new App(host, root, engine, example);
  if (host.hasAttribute("standalone")) ownPage(app);
  else app.start();
  return app;
}
