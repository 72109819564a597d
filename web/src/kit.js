/** The capture kit's button. */

import { requestFields } from "./request.js";
import { saveFile } from "./views.js";

/** @import { App } from "./app.js" */

/**
 * Saves the kit for the declaration on screen, and shows how to run it. The kit stands in for
 * a live run, so it takes the URL and options of that tab, whichever tab is open.
 * @param {App} app
 */
export async function downloadKit(app) {
  const { channel, slot, reply } = app.pane;
  const steps = app.root.querySelector(".help-kit");
  try {
    const fields = requestFields(app.options.read("live", reply?.contract));
    const kit = await channel.ask({ op: "download", slot, name: "kit", ...fields, url: app.live.typedUrl });
    saveFile(kit);
    if (steps) steps.innerHTML = kit.html; // templ has escaped it
    steps?.scrollIntoView({ block: "nearest" });
  } catch (error) {
    app.output.complain(error);
  }
}
