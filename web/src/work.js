/** All that a user can put into the element, as one value. Links, examples and reloads are made of it. */
import { one } from "./dom.js";

/** @import { App } from "./app.js" */
/** @import { Entry } from "./files.js" */
/**
 * @typedef {object} Work  A part that is absent leaves the screen's as it is.
 * @property {string} [contract]
 * @property {boolean} [chosen] whether the user chose the contract, and not the content
 * @property {string} [mode]
 * @property {string} [text]
 * @property {boolean} [isExample] whether the text is an example of ours
 * @property {string} [url]
 * @property {string} [fault]
 * @property {Record<string, unknown>} [options]
 * @property {Entry[]} [files]
 * @property {boolean} [alone] whether the files are judged without the editor's declaration
 */

/**
 * What is on screen, as it was typed. An example of ours counts as no text.
 * @param {App} app
 */
export function onScreen(app) {
  return {
    contract: app.contract,
    chosen: app.menu.chosen !== "",
    mode: app.mode,
    text: app.paste.touched ? app.paste.text : "",
    url: app.live.typedUrl,
    fault: app.demo.fault,
    options: app.options.save(),
    files: app.files.entries,
    alone: app.files.alone,
  };
}

/**
 * Puts work on screen. Nothing is checked until the app starts again, and a live run never starts.
 * @param {App} app
 * @param {Work} work
 */
export function putOnScreen(app, { contract, chosen, mode, text, isExample, url, fault, options, files, alone }) {
  app.hold();
  if (contract !== undefined && !app.menu.fixed) app.menu[chosen ? "choose" : "suggest"](contract);
  if (options) {
    app.options.restore(options);
    app.optionsChanged({ recheck: false });
  }
  if (text !== undefined) app.paste.load(text, { isExample });
  if (url !== undefined) {
    // A token that was typed for one host must not go to the host of a link.
    if (url !== app.live.url.value) one(app.root, "#token", HTMLInputElement).value = "";
    app.live.url.value = url;
    app.live.url.dispatchEvent(new Event("input"));
  }
  if (files) app.files.load(files);
  app.files.alone = alone ?? app.files.alone;
  if (fault !== undefined) app.demo.choose(fault);
  app.setMode(mode ?? app.mode);
}
