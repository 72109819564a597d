/** The user's own input, kept while a link or an example has its place. */
import { one } from "./dom.js";
import { onScreen, putOnScreen } from "./work.js";

/** @import { App } from "./app.js" */
/** @import { Work } from "./work.js" */
/** @typedef {(typeof PARTS)[number]} Part */

const PARTS = /** @type {const} */ (["text", "files", "url", "options"]);

/** @type {(work: Work, part: Part) => boolean} */
function isFilled(work, part) {
  if (part === "files") return work.files?.some(({ sample }) => !sample) ?? false;
  return part === "options" ? Object.keys(work.options ?? {}).length > 0 : Boolean(work[part]);
}

/** @type {(a: Work, b: Work, part: Part) => boolean} */
const isSame = (a, b, part) =>
  part === "options" ? JSON.stringify(a.options) === JSON.stringify(b.options) : a[part] === b[part];

export class Aside {
  /** @type {Work[]} What has been set aside. The last comes back first. */
  works = [];
  #app;
  /** @type {Work} What links, examples and scripts have supplied. It is the user's only once it is changed. */
  #supplied = {};

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
  }

  /** @param {Work} work */
  noteSupplied(work) {
    Object.assign(this.#supplied, work);
  }

  /** The parts on screen that are still as they were supplied. */
  get suppliedParts() {
    const now = onScreen(this.#app);
    return PARTS.filter((part) => isSame(now, this.#supplied, part));
  }

  set suppliedParts(parts) {
    const now = onScreen(this.#app);
    this.#supplied = Object.fromEntries(parts.map((part) => [part, now[part]]));
  }

  /**
   * Puts someone else's work on screen, and sets aside what it displaces.
   * @param {Work} work
   */
  open(work) {
    this.works = [...this.works, ...this.#displacedBy(work)];
    this.noteSupplied(work);
    putOnScreen(this.#app, work);
  }

  /** Brings back the last work. What the user has made since takes its turn aside. */
  bringBack() {
    const work = this.works.at(-1);
    if (!work) return;
    this.works = [...this.#displacedBy(work), ...this.works.slice(0, -1)];
    for (const part of PARTS) if (part in work) delete this.#supplied[part];
    putOnScreen(this.#app, work);
    one(this.#app.root, "[role=tab][aria-selected=true]").focus();
    return this.#app.start();
  }

  discard() {
    this.works = this.works.slice(0, -1);
    one(this.#app.root, "[role=tab][aria-selected=true]").focus();
    this.#app.changed();
  }

  /**
   * The parts on screen that work would replace, if any of them is the user's own.
   * @param {Work} work
   * @returns {Work[]} one, or none
   */
  #displacedBy(work) {
    const now = onScreen(this.#app);
    const replaced = PARTS.filter((part) => work[part] !== undefined);
    const lost = replaced.filter(
      (part) => isFilled(now, part) && !isSame(now, work, part) && !isSame(now, this.#supplied, part),
    );
    if (lost.length === 0) return [];
    const { contract, chosen, alone } = now;
    const tabs = { text: "paste", files: "files", url: "live", options: now.mode };
    const mode = lost.some((part) => tabs[part] === now.mode && part !== "options") ? now.mode : tabs[lost[0]];
    return [{ contract, chosen, alone, mode, ...Object.fromEntries(replaced.map((part) => [part, now[part]])) }];
  }

  /** Offers the last work, and forgets any that is back on screen by other means, such as Undo. */
  update() {
    const now = onScreen(this.#app);
    const missing = (/** @type {Work} */ work) =>
      PARTS.filter((part) => isFilled(work, part) && !isSame(work, now, part));
    this.works = this.works.filter((work) => missing(work).length > 0);
    const parts = missing(this.works.at(-1) ?? {}).map((part) => (part === "url" ? "URL" : part));
    one(this.#app.root, "#aside").hidden = parts.length === 0;
    one(this.#app.root, "#aside-parts").textContent = new Intl.ListFormat("en-GB").format(parts);
  }
}
