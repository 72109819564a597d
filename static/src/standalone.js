/** What the element does only when the page is its own: links, reloads, and drops anywhere. */
import { shown } from "./dom.js";
import { decodeLink, restore, STORAGE_KEY, snapshot } from "./state.js";

/** @import { App } from "./app.js" */

/**
 * Opens the link in the address bar, and reports whether there was one.
 * @param {App} app
 */
async function openLink(app) {
  const [hash, kind, value] = /^#(share|demo|example)=(.*)$/.exec(location.hash) ?? [];
  if (!kind) return false;
  try {
    if (kind === "share") {
      const state = await decodeLink(value);
      if (location.hash !== hash) return true; // a newer link has come
      restore(app, state);
      await app.start();
    } else {
      app.hold();
      const [contract, name = ""] = value.split("/").map(decodeURIComponent);
      app.menu.choose(contract);
      await (kind === "demo" ? app.runDemo(name) : app.showExample(name));
    }
    // From here on a reload must keep what is typed, and not open the link again.
    if (location.hash === hash) history.replaceState(history.state, "", location.href.split("#")[0]);
  } catch (error) {
    await app.start();
    await app.pane.settled(); // a result that came later would clear the notice
    app.output.complain(error);
  }
  return true;
}

/** @param {App} app */
export async function ownPage(app) {
  app.files.acceptDrops(document.documentElement);
  addEventListener("hashchange", () => openLink(app));
  try {
    // Text typed before the script arrived is newer than what was stored.
    const stored = sessionStorage.getItem(STORAGE_KEY);
    if (stored) restore(app, { ...JSON.parse(stored), ...(app.paste.touched && { text: undefined }) });
  } catch {
    // Storage may be forbidden or damaged, and the page works without it.
  }
  const save = () => {
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(snapshot(app)));
    } catch {
      // As above.
    }
  };
  app.onChange = save;
  for (const type of ["input", "change"]) app.root.addEventListener(type, save);
  if (!(await openLink(app))) await app.start().catch(shown);
}
