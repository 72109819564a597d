/** Consent to what a run cannot undo. Each is for one address and one run. */
import { all, make, one } from "./dom.js";
import { isSet, readControls } from "./options.js";

/** @import { Episode } from "./protocol.js" */

/** @param {Element} control */
const isShown = (control) => !control.closest("[hidden]");

export class Consent {
  #root;
  #controls;
  /** The menus of episodes. */
  #menus;
  /** The address that the controls are for. */
  #url = "";
  /** @type {Map<string, Episode[]>} The episodes that each address listed last. */
  #listed = new Map();

  /** @param {ShadowRoot} root */
  constructor(root) {
    this.#root = root;
    this.#controls = all(root, "#live [data-consent]", HTMLInputElement);
    this.#menus = all(root, "[data-episodes]", HTMLSelectElement);
  }

  /**
   * Withdraws what was granted for another address.
   * @param {string} url
   */
  follow(url) {
    if (url === this.#url) return;
    this.#url = url;
    this.#withdraw();
    this.#fillMenus();
  }

  #withdraw() {
    for (const control of this.#controls) {
      if (control.type === "checkbox") control.checked = false;
      else control.value = "";
    }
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
    this.#fillMenus();
  }

  get #episodes() {
    return this.#listed.get(this.#url) ?? [];
  }

  #fillMenus() {
    for (const menu of this.#menus) {
      const entries = this.#episodes.map(({ id, label, spent }) =>
        make("option", { value: id, disabled: Boolean(spent) }, spent ? `(spent) ${label}` : label),
      );
      menu.replaceChildren(menu.options[0], ...entries);
      menu.value = "";
    }
  }

  /**
   * Uses up what is granted. It resolves to that as options of a run, with the
   * episode that they spend, or to nothing if the user backs out.
   */
  async take() {
    const url = this.#url;
    const episode = this.#menus.find(isShown)?.value;
    const options = readControls(this.#controls.filter((control) => isShown(control) && isSet(control)));
    if (episode && !(await this.#confirm(episode))) return undefined;
    if (url !== this.#url) return undefined;
    this.#withdraw();
    return { options, episode };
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
