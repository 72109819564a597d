/** What the element does only when the page is its own: links, reloads, and drops anywhere. */
import { shown } from "./dom.js";
import { showExample } from "./examples.js";
import { decodeLink } from "./state.js";
import { TabStorage } from "./storage.js";

/** @import { App } from "./app.js" */

/**
 * Opens a link with its own options, so that the verdict is the one that its maker saw.
 * @param {App} app
 * @param {string} kind
 * @param {string} value
 */
async function follow(app, kind, value) {
  const { hash } = location;
  if (kind === "share") {
    const work = await decodeLink(value);
    if (location.hash === hash) app.aside.open(work); // unless a newer link has come
    return;
  }
  const [contract, name = ""] = value.split("/").map(decodeURIComponent);
  const settings = { contract, chosen: true, options: {} };
  if (kind === "demo") app.aside.open({ ...settings, mode: "demo", fault: name });
  else await showExample(app, name, { settings });
}

/**
 * Opens the link in the address bar, if there is one, and starts the app.
 * @param {App} app
 */
async function openLink(app) {
  const [hash, kind, value] = /^#(share|demo|example)=(.*)$/.exec(location.hash) ?? [];
  if (kind) {
    app.output.forgetOpening();
    app.output.sight.revealNext();
    try {
      await follow(app, kind, value);
      // From here on a reload must keep what is typed, and not open the link again.
      if (location.hash === hash) history.replaceState(history.state, "", location.href.split("#")[0]);
    } catch (error) {
      app.output.refuseLink(error);
    }
  }
  await app.start().catch(shown);
}

/** @param {App} app */
export function ownPage(app) {
  app.files.acceptDrops(document.documentElement);
  addEventListener("hashchange", () => openLink(app));
  const storage = new TabStorage(app);
  storage.restore();
  app.onChange = () => storage.save();
  for (const type of ["input", "change"]) app.root.addEventListener(type, () => storage.write());
  app.changed();
  openLink(app);
}
