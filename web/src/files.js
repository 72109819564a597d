/** The Files tab, and dropping. */

import { all, button, make, one, shown } from "./dom.js";
import { dropped, join, readNow, wanted } from "./dropped.js";
import { findingsOf } from "./pane.js";
import { EDITOR_NAME } from "./paste.js";
import { saveFile } from "./views.js";

/** @import { App } from "./app.js" */
/** @import { Report } from "../npm/hostcheck.js" */
/** @typedef {{name: string, data: Blob, sample?: boolean, before?: Blob[]}} Entry  `before` has the file before each applied fix. */

/** @param {number} bytes */
function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** The marks of faulty files, in the order in which they are listed. */
const MARKS = { error: "unread", fail: "fails", warn: "warns", advice: "advice" };

/**
 * The worst that a report says of a file, as a key of MARKS, or "".
 * @param {string} name
 * @param {Report | undefined} report
 */
function faultOf(name, report) {
  // A part of a file, such as a member of a zip, is named after the file.
  const names = (/** @type {string | undefined} */ text) =>
    text?.startsWith(name) && /^($|[\s:,/#])/.test(text.slice(name.length));
  if (names(report?.error)) return "error";
  const levels = (report ? findingsOf(report) : []).filter(({ source }) => names(source)).map(({ level }) => level);
  return Object.keys(MARKS).find((level) => levels.includes(level)) ?? "";
}

export class FilesTab {
  pane;
  /** @type {Entry[]} */
  entries = [];
  /** True while the files and the editor's text are different people's, so that one does not judge the other. */
  alone = false;
  #app;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.pane = app.newPane(app.engine.shared, "Drop a file, or try a sample.");
    for (const picker of all(app.root, "#panel-files input", HTMLInputElement)) {
      picker.addEventListener("change", () => {
        const files = [...(picker.files ?? [])].map((file) => ({
          name: file.webkitRelativePath || file.name,
          data: file,
        }));
        picker.value = "";
        if (files.length > 0) app.addFiles(files).catch(shown);
      });
    }
  }

  /** @param {HTMLElement} target */
  acceptDrops(target) {
    const frame = one(this.#app.root, ".app");
    /** @param {DragEvent} event */
    const handle = (event) => {
      if (!event.dataTransfer?.types.includes("Files") || event.defaultPrevented || !this.#app.offers("files")) return;
      if (!this.#app.host.checkVisibility()) return;
      event.preventDefault();
      frame.classList.toggle("dragging", event.type === "dragover");
      if (event.type !== "drop") return;
      this.#app.output.sight.revealNext();
      this.#app.output
        .waitFor(dropped(event.dataTransfer))
        .then((files) => this.#app.addFiles(files))
        .catch(shown);
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) target.addEventListener(type, handle);
  }

  /**
   * Adds files, without checking them. They replace their older versions, and any sample.
   * @param {Entry[]} added
   */
  add(added) {
    const listed = this.entries.filter(({ sample }) => !sample);
    const { entries, replaced, unclear } = join(listed, wanted(added));
    readNow(entries.filter(({ data }) => data instanceof File));
    if (listed.length === 0) this.alone = false;
    this.load(entries);
    const notes = unclear.map(({ name }) => `Several files are called ${name}: remove the one that it replaces.`);
    if (replaced.length > 0)
      notes.unshift(`Replaced ${replaced.length > 1 ? `${replaced.length} files` : replaced[0].name}.`);
    one(this.#app.root, "#file-note").textContent = notes.join(" ");
  }

  /**
   * Lists files, without checking them.
   * @param {Entry[]} entries
   */
  load(entries) {
    this.entries = entries;
    this.pane.stale = true;
    one(this.#app.root, "#file-note").textContent = "";
    this.#list(undefined);
  }

  /** @param {Entry[]} entries */
  set(entries) {
    this.load(entries);
    return this.check();
  }

  /** Marks the faulty files, and moves them to the top. */
  showResult() {
    this.#list(this.pane.reply?.report);
  }

  /** @param {Report | undefined} report */
  #list(report) {
    const { root } = this.#app;
    const list = one(root, "#file-list");
    const hadFocus = list.matches(":focus-within") || one(root, "#file-actions").matches(":focus-within");
    const faults = this.entries.map(({ name }) => faultOf(name, report));
    const rows = [...Object.keys(MARKS), ""].flatMap((fault) =>
      this.entries.filter((_, i) => faults[i] === fault).map((entry) => this.#row(entry, fault)),
    );
    list.replaceChildren(...rows);
    if (rows.length > 1) list.scrollTop = 0; // which costs a layout
    one(root, "#file-actions").hidden = rows.length < 2;
    one(root, "#file-count").textContent = `${rows.length} files`;
    if (hadFocus) (rows.length > 0 ? list : one(root, "#tab-files")).focus({ preventScroll: true });
  }

  /**
   * @param {Entry} entry
   * @param {string} fault
   */
  #row(entry, fault) {
    const { name, data, before = [] } = entry;
    const row = make("li", {}, make("span", { className: "name" }, name));
    if (fault) row.append(make("span", { className: `fault is-${fault}` }, Reflect.get(MARKS, fault)));
    row.append(make("span", { className: "hint" }, size(data.size)));
    if (before.length > 0) {
      const undo = () => this.#swap(entry, { ...entry, data: before[before.length - 1], before: before.slice(0, -1) });
      row.append(button("Undo the fix", () => undo().catch(shown)));
    }
    if (before.length > 0 || entry.sample) {
      const file = { name: name.slice(name.lastIndexOf("/") + 1), type: "application/octet-stream" };
      const save = async () => saveFile({ ...file, data: new Uint8Array(await data.arrayBuffer()) });
      row.append(button("Save", save));
    }
    const remove = button("Remove", () => this.set(this.entries.filter((other) => other !== entry)).catch(shown));
    remove.setAttribute("aria-label", `Remove ${name}`);
    row.append(remove);
    return row;
  }

  /**
   * @param {Entry} old
   * @param {Entry} fresh
   */
  #swap(old, fresh) {
    return this.set(this.entries.map((entry) => (entry === old ? fresh : entry)));
  }

  check() {
    return this.pane.run(() => this.#judge(this.entries));
  }

  /** Resolves to the report on the files as they are now. */
  checkOwn() {
    const { entries } = this;
    return this.pane.runOwn(() => this.#judge(entries));
  }

  /**
   * Judges files, with the editor's text if it is the user's own: it may be the declaration that they lack.
   * @param {Entry[]} entries
   */
  async #judge(entries) {
    if (entries.length === 0) return undefined;
    const { paste } = this.#app;
    const spare = paste.touched && !this.alone ? [{ name: EDITOR_NAME, role: "spare", data: paste.text }] : [];
    // The entries themselves, so that a request which waits for the engine sends the copies that are made meanwhile.
    return this.#app.judge(this.pane, [...entries, ...spare]);
  }

  /**
   * Applies a fix to the page's copy of a file.
   * @param {string} source
   * @param {{offset: number, length: number, text: string}} edit
   */
  async apply(source, { offset, length, text }) {
    const entry = this.entries.find(({ name }) => name === source);
    if (!entry || this.pane.busy) return;
    const data = new Blob([entry.data.slice(0, offset), text, entry.data.slice(offset + length)]);
    await this.#swap(entry, { ...entry, data, before: [...(entry.before ?? []), entry.data] });
  }
}
