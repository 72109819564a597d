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

// Every link between the pages becomes one to a fragment of this file, so that it works in a new tab too.
const address = location.href.split("#")[0];
for (const element of all(document, "host-check")) element.setAttribute("reference", address);
for (const link of all(document, "a[href]")) {
  const [, file, fragment] = /^([\w-]+\.html)(#.*)?$/.exec(link.getAttribute("href") ?? "") ?? [];
  if (file) link.setAttribute("href", fragment ?? `#${file}`);
}
defineElement(engine, async () => ({ build, mount }));

const pages = all(document, "main[data-page]");

/** Shows the page that the fragment names or points into. Any other fragment is the validator's. */
function turnPage() {
  const fragment = location.hash.slice(1);
  const target = document.getElementById(fragment);
  const current = target?.closest("main") ?? pages.find((page) => page.dataset.page === fragment) ?? pages[0];
  const turned = current.hidden;
  for (const page of pages) page.hidden = page !== current;
  document.title = current.dataset.title ?? "";
  for (const link of all(document, ".site-header nav a"))
    link.ariaCurrent = link.getAttribute("href") === `#${current.dataset.page}` ? "page" : null;
  if (target) target.scrollIntoView();
  else if (turned) scrollTo(0, 0);
}

// A result's links open a new tab, to keep the input. Here a turn of the page keeps it too, and is quicker.
document.addEventListener("click", (event) => {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  if (!link?.dataset.reference || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  location.hash = link.hash;
});
addEventListener("hashchange", turnPage);
turnPage();
