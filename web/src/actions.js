/** What the element's buttons and keys do. */
import { all, copy, one, shown } from "./dom.js";
import { listenToExamples, showExample } from "./examples.js";
import { share } from "./state.js";

/** @import { App } from "./app.js" */

/** @param {DOMStringMap} data */
const spanOf = ({ offset, length }) => ({ offset: Number(offset), length: Number(length) });

/**
 * What a button does, by its data-action.
 * @type {Record<string, (app: App, data: DOMStringMap) => unknown>}
 */
const actions = {
  apply(app, data) {
    const edit = { ...spanOf(data), text: JSON.parse(data.text ?? "") };
    return app.mode === "files" ? app.files.apply(data.source ?? "", edit) : app.paste.apply(edit);
  },
  undo: (app) => app.paste.undo(),
  pick: (app, { picker }) => one(app.root, `#${picker}`).click(),
  clear: (app) => app.files.set([]),
  sample: (app, { file = "" }) => showExample(app, file, { asFile: true }),
  "bring-back": (app) => app.aside.bringBack(),
  discard: (app) => app.aside.discard(),
  cancel: (app) => app.live.cancel(),
  demo: (app) => app.demo.check(),
  export: (app, { format = "" }) => app.output.save("export", format),
  share,
};

/** @param {HTMLElement} button one beside a block of code */
async function copyCode(button) {
  const code = one(button.parentElement ?? button, "pre");
  const label = button.textContent ?? "";
  if (label === "Copied" || !(await copy(code.textContent ?? "", () => getSelection()?.selectAllChildren(code))))
    return;
  button.textContent = "Copied";
  setTimeout(() => button.replaceChildren(label), 1500);
}

/**
 * @param {App} app
 * @param {Element} target
 */
async function click(app, target) {
  const button = target.closest("button");
  const data = button?.dataset ?? {};
  const finding = target.closest(".finding[data-offset]");
  if (data.mode) return app.setMode(data.mode);
  if (data.download) return app.output.save("download", data.download);
  if (button && "copy" in data) return copyCode(button);
  // A click that ends a selection is someone copying the message.
  const locates = button ? data.action === "locate" : !target.closest("pre") && !getSelection()?.toString();
  if (finding instanceof HTMLElement && locates) return app.paste.locate(spanOf(finding.dataset));
  return actions[data.action ?? ""]?.(app, data);
}

/** @param {App} app */
export function listen(app) {
  const { root } = app;
  root.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    // The second click of a double one would land on the button that has taken the first one's place.
    const repeats = /** @type {MouseEvent} */ (event).detail > 1 && target.closest("[data-action=apply], #aside");
    if (!repeats) click(app, target).catch(shown);
  });
  listenToExamples(app);
  one(root, "#result").addEventListener("keydown", (event) => {
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
    if (!isUndo || app.mode !== "paste" || !app.paste.canUndo) return;
    event.preventDefault();
    app.paste.undo().catch(shown);
  });
  one(root, "[role=tablist]").addEventListener("keydown", (event) => {
    const tabs = all(root, "[role=tab]:not([hidden])");
    const at = tabs.indexOf(/** @type {HTMLElement} */ (event.target));
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    tabs.at(to)?.focus();
    tabs.at(to)?.click();
  });
  // A docs theme sees only the element as the target, and would take typed letters for its shortcuts.
  root.addEventListener("keydown", (event) => {
    if (/** @type {Element} */ (event.target).matches("input, textarea, select")) event.stopPropagation();
  });
}
