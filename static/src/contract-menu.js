/** The menu of contracts. */
import { one } from "./dom.js";

/** @import { App } from "./app.js" */

export class ContractMenu {
  /** The contract that the user or the page chose, or "" while the content decides. */
  chosen = "";
  /** False from a choice in the menu until there is new input, so that old input does not take the choice back. */
  follows = true;
  #app;
  #menu;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#menu = one(app.root, "#contract", HTMLSelectElement);
    this.#menu.addEventListener("change", () => {
      this.follows = false;
      this.choose(this.#menu.value);
    });
  }

  /** The contract whose controls are on show. */
  get contract() {
    return this.#menu.value;
  }

  get usualUrl() {
    return this.#menu.selectedOptions[0].dataset.url ?? "";
  }

  /** Takes up a choice that was made before the script came. */
  keepEarlyChoice() {
    if (this.#menu.selectedIndex > 0) this.choose(this.#menu.value);
  }

  /** @param {string | null} name the element's `contract` attribute */
  readAttribute(name) {
    this.#menu.hidden = name !== null;
    this.choose(name ?? "");
  }

  /** @param {string} name "" leaves it to the content */
  choose(name) {
    const option = [...this.#menu.options].find(({ value }) => value === name || !name);
    if (!option)
      throw new Error(
        `there is no contract "${name}": choose one of ${[...this.#menu.options].map((o) => o.value).join(", ")}`,
      );
    // The first contract is also what the engine falls back on.
    this.chosen = option.index === 0 && !this.#app.host.hasAttribute("contract") ? "" : name;
    this.#showContract(option.value, true);
    this.#app.refresh();
  }

  /**
   * @param {string} name
   * @param {boolean} withExample whether the editor's example, if it still has one, changes too
   */
  #showContract(name, withExample) {
    this.#menu.value = name;
    if (withExample) this.#app.offerOpening(this.#menu.selectedOptions[0].dataset.opening ?? "");
    this.#app.optionsChanged({ recheck: false });
  }

  /**
   * Shows the controls of the contract that new input turned out to have.
   * @param {string} name
   */
  followContent(name) {
    if (!this.follows || name === this.contract || this.#app.host.hasAttribute("contract") || this.#app.report?.error)
      return;
    const before = this.#app.options.summary;
    this.chosen = "";
    this.#showContract(name, this.#app.mode !== "paste");
    this.#app.pane.stale = this.#app.options.summary !== before;
    this.#app.refresh();
  }

  /**
   * Moves to a contract that takes the scheme of a URL as it is typed.
   * @param {string} url
   */
  followScheme(url) {
    const scheme = /^\s*(\w+):\/\//.exec(url)?.[1].toLowerCase() ?? "";
    const takers = [...this.#menu.options].filter((option) => option.dataset.schemes?.split(" ").includes(scheme));
    if (takers.length === 0 || takers.some(({ selected }) => selected) || this.#app.host.hasAttribute("contract"))
      return;
    this.chosen = "";
    this.#showContract(takers[0].value, true);
  }
}
