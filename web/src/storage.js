/** What a reload keeps, in the tab's storage. Every later version reads it. */
import { one, setText } from "./dom.js";
import { cleanFiles, packFiles, redact, unpackFiles, withoutTokens } from "./state.js";
import { onScreen, putOnScreen } from "./work.js";

/** @import { App } from "./app.js" */
/** @import { Entry } from "./files.js" */
/** @import { PackedFile } from "./state.js" */
/** @import { Work } from "./work.js" */
/** @typedef {{files?: PackedFile[], refusal?: string}} Packed  It has neither while the files are being read. */

/** The work on screen, with `aside` for what is set aside and `supplied` for the parts that are a link's. */
const STATE_KEY = "hostcheck.state.1";
/** The files of each of those works, in the same order. They are apart, so that a keystroke does not rewrite them. */
const FILES_KEY = "hostcheck.files.1";
/** Browsers store about five million characters, and base64 adds a third. */
const MAX_FILE_BYTES = 3e6;

/** @param {Event} event */
const warnBeforeUnload = (event) => event.preventDefault();

/**
 * Reports whether the value could be stored. Storage may be forbidden or full, and then keeps no older value.
 * @param {string} key
 * @param {unknown} value
 */
function store(key, value) {
  try {
    sessionStorage.removeItem(key);
    sessionStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export class TabStorage {
  #app;
  /** @type {Map<string, string | undefined>} Each text without its tokens, once the engine has answered. */
  #cleaned = new Map();
  /** @type {WeakMap<Entry[], Packed>} */
  #packed = new WeakMap();
  /** @type {(PackedFile[] | undefined)[]} */
  #writtenFiles = [];
  #filesFit = true;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
  }

  restore() {
    const app = this.#app;
    try {
      const { aside = [], supplied = [], ...state } = JSON.parse(sessionStorage.getItem(STATE_KEY) ?? "{}");
      const lists = JSON.parse(sessionStorage.getItem(FILES_KEY) ?? "[]");
      const [own, ...others] = [state, ...aside].map((work, i) => ({ ...work, ...this.#unpack(lists[i]) }));
      app.aside.works = others;
      if (!own.mode) return;
      // Text that was typed before the script arrived is newer than what was stored.
      const typed = app.paste.touched;
      if (typed && own.text) app.aside.works.push({ mode: "paste", text: own.text });
      putOnScreen(app, { ...own, text: (!typed && own.text) || undefined, url: own.url || undefined });
      if (!typed) app.aside.suppliedParts = supplied;
    } catch {
      // Storage may be forbidden or damaged, and the page works without it.
    }
  }

  /** @param {PackedFile[] | null | undefined} stored */
  #unpack(stored) {
    if (!stored) return {};
    const files = unpackFiles(stored);
    this.#pack(files, { files: stored });
    return { files };
  }

  /** @returns {Work[]} */
  get #works() {
    return [onScreen(this.#app), ...this.#app.aside.works];
  }

  /** Stores the input, and has the engine look for tokens in what is new. */
  save() {
    const works = this.#works;
    for (const text of this.#cleaned.keys()) if (!works.some((work) => work.text === text)) this.#cleaned.delete(text);
    for (const { text, files } of works) {
      if (text && !this.#cleaned.has(text)) this.#clean(text);
      if (files && !this.#packed.has(files)) this.#pack(files, files.length > 0 ? {} : { files: [] });
    }
    this.write();
  }

  /** @param {string} text */
  async #clean(text) {
    this.#cleaned.set(text, undefined);
    try {
      this.#cleaned.set(text, await redact(this.#app, text, "storage"));
      this.write();
    } catch {
      this.#cleaned.delete(text); // the engine has failed, so the next save asks again
    }
  }

  /**
   * @param {Entry[]} entries
   * @param {Packed} packed
   */
  async #pack(entries, packed) {
    this.#packed.set(entries, packed);
    if (entries.length === 0) return;
    if (entries.reduce((sum, { data }) => sum + data.size, 0) > MAX_FILE_BYTES) {
      packed.refusal = `they are over ${MAX_FILE_BYTES / 1e6} MB`;
      return;
    }
    // If the engine fails, the files stay as they were dropped, as typed text does.
    const cleaning = cleanFiles(this.#app, entries).catch(() => undefined);
    try {
      packed.files ??= await packFiles(entries);
      await Promise.resolve(); // a restore has yet to put them on screen
    } catch {
      packed.refusal = "one of them cannot be read";
    }
    this.write();
    const cleaned = await cleaning;
    if (!cleaned) return;
    if (entries.every(({ name }, i) => name === cleaned[i]?.name)) {
      packed.files = cleaned.map((file, i) => ({ ...file, sample: entries[i].sample }));
    } else {
      packed.refusal ??= "they hold more than the messages that were judged";
    }
    this.write();
  }

  /** Stores the input as it is known now: new text as it was typed, since the engine may be long in coming. */
  write() {
    const works = this.#works;
    const [own, ...aside] = works.map(({ files, ...work }) =>
      withoutTokens(this.#app, { ...work, text: this.#cleaned.get(work.text ?? "") ?? work.text }),
    );
    const packed = works.map(({ files }) => (files ? (this.#packed.get(files) ?? {}) : undefined));
    const lists = packed.map((list) => (list?.refusal ? undefined : list?.files));
    if (lists.length !== this.#writtenFiles.length || lists.some((list, i) => list !== this.#writtenFiles[i])) {
      this.#writtenFiles = lists;
      this.#filesFit = store(FILES_KEY, lists) || !lists.some((list) => list?.length);
    }
    const supplied = this.#app.aside.suppliedParts;
    const textFits = store(STATE_KEY, { ...own, aside, supplied }) || !works.some(({ text }) => text);
    const refusal = packed.find((list) => list?.refusal)?.refusal;
    let warning = refusal ? `A reload will not keep your files: ${refusal}.` : "";
    if (!textFits || !this.#filesFit) warning = "A reload will not keep your input: the browser refuses to store it.";
    this.#warn(
      warning,
      packed.some((list) => list && !list.files),
    );
  }

  /**
   * @param {string} warning
   * @param {boolean} pending whether files are still on their way to storage
   */
  #warn(warning, pending) {
    setText(one(this.#app.root, "#unkept"), warning);
    if (warning || pending) addEventListener("beforeunload", warnBeforeUnload);
    else removeEventListener("beforeunload", warnBeforeUnload);
  }
}
