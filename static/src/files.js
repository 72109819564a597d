/** The Files tab, and dropping. */
import { saveFile } from "../views.js";
import { all, button, make, one, shown } from "./dom.js";
import { EDITOR_NAME } from "./paste.js";

/** @import { App } from "./app.js" */
/** @typedef {{name: string, data: Blob, sample?: boolean, before?: Blob[]}} Entry  `before` has the file before each applied fix. */

/** The files of a benchkit run record, whose folder also holds videos and frames. */
const RECORD_FILE = /(^|\/)(manifest\.json|status\.json|summary\.json|episodes\.jsonl|result\.json)$/;
const MOST_LISTED = 12;

/**
 * Of a folder, keeps the run record if there is one, and otherwise all but hidden files.
 * @template {{name: string}} T
 * @param {T[]} files
 */
function wanted(files) {
  const record = files.some(({ name }) => name.includes("/") && RECORD_FILE.test(name));
  return files.filter(({ name }) => !name.includes("/") || (record ? RECORD_FILE.test(name) : !name.includes("/.")));
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<{name: string, entry: FileSystemFileEntry}[]>}
 */
async function walk(entry) {
  if (entry.isFile) return [{ name: entry.fullPath.slice(1), entry: /** @type {FileSystemFileEntry} */ (entry) }];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat().sort((a, b) => (a.name < b.name ? -1 : 1));
    found.push(...(await Promise.all(batch.map(walk))));
  }
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Entry[]>}
 */
async function dropped(transfer) {
  // The items are readable only until the event's handler returns.
  const items = [...transfer.items]
    .filter(({ kind }) => kind === "file")
    .map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const lists = items.map(async ({ entry, file }) => {
    if (!entry?.isDirectory) return file ? [{ name: file.name, data: file }] : [];
    const files = wanted(await walk(entry)).map(async ({ name, entry }) => {
      /** @type {File} */
      const data = await new Promise((resolve, reject) => entry.file(resolve, reject));
      return { name, data };
    });
    return Promise.all(files);
  });
  return (await Promise.all(lists)).flat();
}

/** @param {number} bytes */
function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export class FilesTab {
  pane;
  /** @type {Entry[]} */
  entries = [];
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
      dropped(event.dataTransfer).then(
        (files) => this.#app.addFiles(files).catch(shown),
        (error) => this.#app.output.complain(error),
      );
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) target.addEventListener(type, handle);
  }

  /**
   * Adds files. They replace those of the same name, and any sample.
   * @param {Entry[]} entries
   */
  add(entries) {
    const names = new Set(entries.map(({ name }) => name));
    return this.set([...this.entries.filter(({ name, sample }) => !sample && !names.has(name)), ...wanted(entries)]);
  }

  /** @param {Entry[]} entries */
  set(entries) {
    this.entries = entries;
    const list = one(this.#app.root, "#file-list");
    const hadFocus = list.matches(":focus-within") || one(this.#app.root, "#file-actions").matches(":focus-within");
    list.replaceChildren(...entries.slice(0, MOST_LISTED).map((entry) => this.#row(entry)));
    if (entries.length > MOST_LISTED)
      list.append(make("li", { className: "hint" }, `and ${entries.length - MOST_LISTED} more`));
    one(this.#app.root, "#file-actions").hidden = entries.length < 2;
    if (hadFocus) one(this.#app.root, "[data-action=pick]").focus();
    return this.check();
  }

  /** @param {Entry} entry */
  #row(entry) {
    const { name, data, before = [] } = entry;
    const row = make(
      "li",
      {},
      make("span", { className: "name" }, name),
      make("span", { className: "hint" }, size(data.size)),
    );
    if (before.length > 0) {
      const undo = () => this.#swap(entry, { ...entry, data: before[before.length - 1], before: before.slice(0, -1) });
      row.append(button("Undo the fix", () => undo().catch(shown)));
    }
    if (before.length > 0 || entry.sample) {
      const save = async () =>
        saveFile({ name, type: "application/octet-stream", data: new Uint8Array(await data.arrayBuffer()) });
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

  /** The files, and the editor's text if it is the user's own: it may be the declaration that they lack. */
  check() {
    return this.pane.run(async () => {
      const { paste } = this.#app;
      const spare = paste.touched ? [{ name: EDITOR_NAME, role: "spare", data: paste.text }] : [];
      const inputs = this.entries.map(({ name, data }) => ({ name, data }));
      return inputs.length > 0 ? this.#app.judge(this.pane, [...inputs, ...spare]) : undefined;
    });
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
