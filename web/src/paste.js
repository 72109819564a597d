/** The Paste tab. */
import { all, one, shown } from "./dom.js";
import { Editor } from "./editor.js";
import { findingsOf } from "./pane.js";

/** @import { App } from "./app.js" */

/** web.EditorName has the same name, for the verdict that is drawn at build time. */
export const EDITOR_NAME = "the Paste tab";
const TYPING_PAUSE_MS = 200;

/**
 * A browser lays out a textarea in one task, so more than this would freeze the page. It goes to Files.
 * @param {string} text
 */
const tooLong = (text) => text.length > 100_000 || text.split("\n").length > 2000;

export class PasteTab {
  pane;
  #app;
  #area;
  #editor;
  #undoButton;
  /** The example that the editor was given last. */
  #example;
  #checked = "";
  /** @type {string[]} The text before each change that a button made. */
  #history = [];
  #timer = 0;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.pane = app.newPane(app.engine.shared, "Paste something, or choose an example.");
    this.#area = one(app.root, "#text", HTMLTextAreaElement);
    this.#undoButton = one(app.root, "#undo");
    this.#example = this.#area.defaultValue;
    this.#editor = new Editor(this.#area, one(app.root, "#lines"));
    this.#area.addEventListener("input", (event) => this.#edited(/** @type {InputEvent} */ (event)));
    this.#area.addEventListener("paste", (event) => {
      const files = [...(event.clipboardData?.files ?? [])].map((file) => ({ name: file.name, data: file }));
      const text = event.clipboardData?.getData("text/plain") ?? "";
      if (!tooLong(text) && (text || files.length === 0)) return;
      event.preventDefault();
      (text ? this.#divert(text) : app.addFiles(files)).catch(shown);
    });
  }

  get text() {
    return this.#area.value;
  }

  /** True once the text is the user's own, and no example. */
  get touched() {
    return this.text !== this.#example && this.text.trim() !== "";
  }

  /** @param {string} text */
  #divert(text) {
    return this.#app.addFiles([{ name: "pasted text", data: new Blob([text]) }]);
  }

  /** @param {InputEvent} event */
  #edited({ inputType }) {
    this.#app.menu.follows = true;
    this.#app.files.alone = false;
    this.#remember([]);
    this.#changed();
    this.#app.output.dim();
    const typed = /^(insertText|insertLineBreak|insertCompositionText|deleteContent)/.test(inputType ?? "");
    this.#app.output.sight.revealNext(inputType === "insertFromPaste");
    this.#timer = window.setTimeout(() => this.check().catch(shown), typed ? TYPING_PAUSE_MS : 0);
  }

  #changed() {
    clearTimeout(this.#timer);
    this.pane.stale = this.#app.files.pane.stale = true;
    this.#app.output.forgetOpening();
    this.#editor.draw();
    for (const menu of all(this.#app.root, ".examples", HTMLSelectElement)) menu.value = "";
  }

  /** @param {string[]} history */
  #remember(history) {
    this.#history = history;
    this.#undoButton.hidden = history.length === 0;
  }

  /**
   * Puts text in the editor, without checking it. What the user typed can be had back with Undo.
   * @param {string} text
   */
  load(text, { isExample = false } = {}) {
    this.#remember(this.touched ? [...this.#history.slice(-19), this.text] : this.#history);
    this.#area.value = text;
    if (isExample) this.#example = this.text;
    this.#changed();
  }

  /**
   * Resolves to the report on this text, whatever comes after it.
   * @param {string} text
   */
  setText(text) {
    if (tooLong(text)) return this.#divert(text);
    this.load(text);
    this.#app.aside.noteSupplied({ text: this.text });
    return this.checkOwn();
  }

  /** Resolves to the report on the text as it is now. */
  checkOwn() {
    clearTimeout(this.#timer);
    const { text } = this;
    return this.pane.runOwn(() => this.#judge(text));
  }

  check() {
    clearTimeout(this.#timer);
    return this.pane.run(() => this.#judge(this.text));
  }

  /** @param {string} text */
  async #judge(text) {
    const inputs = [{ name: EDITOR_NAME, role: "paste", data: text }];
    const reply = text.trim() ? await this.#app.judge(this.pane, inputs) : undefined;
    this.#checked = text;
    return reply;
  }

  /** Marks the findings in the text, unless it has changed since. */
  showResult() {
    const report = this.#checked === this.text ? this.pane.reply?.report : undefined;
    const findings = (report ? findingsOf(report) : []).filter(({ source, line }) => source === EDITOR_NAME && line);
    this.#editor.draw(findings.map((finding) => ({ ...this.#editor.range(finding), level: finding.level })));
    const readAs = report?.inputs?.[0]?.readAs;
    one(this.#app.root, "#read-as").textContent = readAs ? `Read as: ${readAs}` : "";
  }

  /** @param {{offset: number, length: number}} span */
  locate(span) {
    this.#editor.select(this.#editor.range(span));
  }

  /** @param {{offset: number, length: number, text: string}} edit */
  apply(edit) {
    // An edit holds only for the text that it was made for.
    if (this.#checked === this.text) {
      const history = [...this.#history, this.text];
      this.#editor.replace(this.#editor.range(edit), edit.text);
      // Left in the editor, a second Enter would type a line break, and a phone would raise its keyboard.
      one(this.#app.root, "#result").focus({ preventScroll: true });
      this.#remember(history);
      this.#changed();
      this.#app.output.sight.revealNext();
    }
    return this.check();
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  undo() {
    this.#area.value = this.#history.at(-1) ?? this.text;
    this.#remember(this.#history.slice(0, -1));
    if (this.#undoButton.hidden) one(this.#app.root, "#result").focus({ preventScroll: true });
    this.#changed();
    return this.check();
  }
}
