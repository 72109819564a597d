/** Consent to what a run cannot undo. Each is for one address and one run. */
import { make, one } from "./dom.js";

/** @import { Episode } from "./protocol.js" */

/** @param {Element} control */
const isShown = (control) => !control.closest("[hidden]");

export class Consent {
  #root;
  #evict;
  #menu;
  /** The address that the controls are for. */
  #url = "";
  /** @type {Map<string, Episode[]>} The episodes that each address listed last. */
  #listed = new Map();

  /** @param {ShadowRoot} root */
  constructor(root) {
    this.#root = root;
    this.#evict = one(root, "#evict", HTMLInputElement);
    this.#menu = one(root, "#episode", HTMLSelectElement);
  }

  /**
   * Withdraws what was granted for another address.
   * @param {string} url
   */
  follow(url) {
    if (url === this.#url) return;
    this.#url = url;
    this.#evict.checked = false;
    this.#fillMenu();
  }

  /**
   * Takes up the episodes that a run found. A server does not say which are spent, so that is remembered here.
   * @param {string} url
   * @param {Episode[]} episodes
   */
  list(url, episodes) {
    if (episodes.length === 0) return;
    const spent = new Set(this.#listed.get(url)?.flatMap((episode) => (episode.spent ? [episode.key] : [])));
    const marked = episodes.map((episode) => ({ ...episode, spent: episode.spent || spent.has(episode.key) }));
    this.#listed.set(url, marked);
    this.#fillMenu();
  }

  get #episodes() {
    return this.#listed.get(this.#url) ?? [];
  }

  #fillMenu() {
    const entries = this.#episodes.map(({ id, label, spent }) =>
      make("option", { value: id, disabled: Boolean(spent) }, spent ? `(spent) ${label}` : label),
    );
    this.#menu.replaceChildren(this.#menu.options[0], ...entries);
    this.#menu.value = "";
  }

  /** Uses up what is granted, and resolves to it as options of a run, or to nothing if the user backs out. */
  async take() {
    const url = this.#url;
    const spendEpisode = isShown(this.#menu) ? this.#menu.value : "";
    if (spendEpisode && !(await this.#confirm(spendEpisode))) return undefined;
    if (url !== this.#url) return undefined;
    const evict = isShown(this.#evict) && this.#evict.checked;
    this.#menu.value = "";
    this.#evict.checked = false;
    return { spendEpisode, evict };
  }

  /** @param {string} id */
  #confirm(id) {
    const dialog = one(this.#root, "#spend", HTMLDialogElement);
    one(dialog, "#spend-id").textContent = id;
    this.#offerCap(this.#episodes.find((episode) => episode.id === id)?.steps ?? 0);
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) => {
      const closed = () => {
        const spend = dialog.returnValue === "spend";
        if (spend) this.#applyCap();
        resolve(spend);
      };
      dialog.addEventListener("close", closed, { once: true });
    });
  }

  get #decisions() {
    return one(this.#root, "[name=decisions]", HTMLInputElement);
  }

  /**
   * An episode cannot be played again with more decisions, so the dialog offers those that reach its cap.
   * @param {number} steps the cap, or 0 if a run cannot reach it
   */
  #offerCap(steps) {
    const planned = Number(this.#decisions.value.trim() || this.#decisions.placeholder);
    Object.assign(one(this.#root, "#spend-cap"), { checked: false, value: String(steps) });
    one(this.#root, "#spend-steps").textContent = String(steps);
    one(this.#root, "#spend-more").hidden = !(planned < steps);
  }

  #applyCap() {
    const { checked, value } = one(this.#root, "#spend-cap", HTMLInputElement);
    if (checked) Object.assign(this.#decisions, { value }).dispatchEvent(new Event("input", { bubbles: true }));
  }
}
