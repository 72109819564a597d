/** The examples: their menu in Paste, and how one is opened. */
import { all, one, shown } from "./dom.js";

/** @import { App } from "./app.js" */
/** @import { Work } from "./work.js" */

/** The keys that change a closed menu's value at once, on Linux and Windows. */
const CHOOSING_KEY = /^(Arrow\w+|Page\w+|Home|End|\S)$/;

/**
 * Opens an example by itself, so that the verdict is the example's, and resolves to its report.
 * @param {App} app
 * @param {string} file
 * @param {{asFile?: boolean, settings?: Work}} [how] `settings` go on screen with it
 */
export async function showExample(app, file, { asFile = false, settings = {} } = {}) {
  const contract = settings.contract ?? app.contract;
  const { data } = await app.output.waitFor(app.engine.shared.ask({ op: "example", contract, name: file }));
  const menu = one(app.root, `.examples[data-for="${contract}"]`, HTMLSelectElement);
  const isText = [...menu.options].some(({ value, dataset }) => value === file && "text" in dataset);
  if (asFile || !isText) {
    menu.value = "";
    app.aside.open({ ...settings, files: [{ name: file, data: new Blob([data]), sample: true }], alone: true });
    return app.checkFiles();
  }
  app.aside.open({ ...settings, text: new TextDecoder().decode(data), isExample: true });
  menu.value = file;
  return app.check();
}

/**
 * Opens the example that is chosen in a menu. Keys only look through a closed one, until Enter.
 * @param {App} app
 * @param {HTMLSelectElement} menu
 */
function listenToMenu(app, menu) {
  const hint = one(app.root, "#example-hint");
  let keyIsDown = false;
  /** @type {string | undefined} The menu's value before the keys moved it. */
  let before;
  const stopLooking = () => {
    menu.value = before ?? menu.value;
    before = undefined;
    hint.hidden = true;
    keyIsDown = false;
  };
  const open = () => {
    before = undefined;
    stopLooking();
    if (!menu.value) return;
    app.output.sight.revealNext();
    showExample(app, menu.value).catch(shown);
  };
  menu.addEventListener("keydown", (event) => {
    if (CHOOSING_KEY.test(event.key) && !event.altKey) {
      keyIsDown = true;
      before ??= menu.value;
    } else if (event.key === "Enter" && !hint.hidden) {
      event.preventDefault();
      open();
    } else {
      stopLooking();
    }
  });
  menu.addEventListener("keyup", () => {
    keyIsDown = false;
  });
  menu.addEventListener("change", () => {
    if (keyIsDown) hint.hidden = !menu.value;
    else open();
  });
  for (const type of ["blur", "pointerdown"]) menu.addEventListener(type, stopLooking);
}

/** @param {App} app */
export function listenToExamples(app) {
  for (const menu of all(app.root, ".examples", HTMLSelectElement)) listenToMenu(app, menu);
}
