/** The script of hostcheck.html, which has the engine and every page inside it. */
import { all, one } from "./dom.js";
import { defineElement } from "./element.js";
import { Engine } from "./engine.js";
import { build, mount } from "./ui.js";

const engine = new Engine({
  site: "",
  async download() {
    const text = atob(one(document, "#hostcheck-engine").textContent ?? "");
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return /** @type {ReadableStream} */ (new Response(bytes).body);
  },
});
defineElement(engine, async () => ({ build, mount }));

const pages = all(document, "main[data-page]");

/** Shows the page that the history names, or else the one that has the fragment's target. */
function turnPage() {
  const target = document.getElementById(location.hash.slice(1));
  const file = target?.closest("main")?.dataset.page ?? history.state?.page ?? pages[0].dataset.page;
  for (const page of pages) {
    page.hidden = page.dataset.page !== file;
    if (!page.hidden) document.title = page.dataset.title ?? "";
  }
  for (const link of all(document, ".site-header nav a"))
    link.ariaCurrent = link.getAttribute("href") === file ? "page" : null;
  target?.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  const [, file, fragment = ""] = /^(?:\.\/)?([\w-]+\.html)(#.*)?$/.exec(link?.getAttribute("href") ?? "") ?? [];
  if (!pages.some((page) => page.dataset.page === file)) return;
  event.preventDefault();
  history.pushState({ page: file }, "", location.href.split("#")[0] + fragment);
  scrollTo(0, 0);
  dispatchEvent(new HashChangeEvent("hashchange"));
});
for (const type of ["popstate", "hashchange"]) addEventListener(type, turnPage);
turnPage();
