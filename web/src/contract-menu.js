/** The menu of contracts. Its first entry, Detect, leaves the choice to the input. */
import { one, setText } from "./dom.js";

/** @import { App } from "./app.js" */

export class ContractMenu {
  /** False from a choice in the menu until there is new input, so that old input does not take the choice back. */
  follows = true;
  #app;
  #menu;
  #detect;
  #contracts;
  /** The entry of the contract whose controls are on show. */
  #shown;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#menu = one(app.root, "#contract", HTMLSelectElement);
    [this.#detect, ...this.#contracts] = this.#menu.options;
    this.#shown = this.#contracts[0];
    this.#menu.addEventListener("change", () => {
      this.follows = this.chosen === "";
      this.#show(this.chosen || this.contract, true);
      app.refresh();
    });
  }

  /** The contract that the user or the page chose, or "" for Detect. */
  get chosen() {
    return this.#menu.value;
  }

  set chosen(name) {
    this.#menu.value = name;
  }

  /** The contract whose controls are on show. It is never "". */
  get contract() {
    return this.#shown.value;
  }

  get usualUrl() {
    return this.#shown.dataset.url ?? "";
  }

  /** True when the embedding page has fixed the contract. */
  get fixed() {
    return this.#app.host.hasAttribute("contract");
  }

  /** Takes up a choice that was made before the script came. */
  keepEarlyChoice() {
    if (this.chosen) this.choose(this.chosen);
  }

  /** @param {string | null} name the element's `contract` attribute */
  readAttribute(name) {
    this.#menu.hidden = name !== null;
    this.choose(name ?? "");
  }

  /** @param {string} name "" is Detect */
  choose(name) {
    this.#take(name, name);
  }

  /**
   * Shows a contract's controls, and leaves the menu on Detect.
   * @param {string} name
   */
  suggest(name) {
    this.#take(name, this.fixed ? name : "");
  }

  /**
   * @param {string} name
   * @param {string} chosen
   */
  #take(name, chosen) {
    const { value } = this.#entry(name);
    this.chosen = chosen;
    this.#show(value, true);
    this.#app.refresh();
  }

  /** @param {string} name "" is the first contract, on which the engine falls back too */
  #entry(name) {
    const entry = this.#contracts.find(({ value }) => value === name || !name);
    if (entry) return entry;
    const names = this.#contracts.map(({ value }) => value).join(", ");
    throw new Error(`there is no contract "${name}": choose one of ${names}`);
  }

  /**
   * @param {string} name
   * @param {boolean} withExample whether the editor's example, if it still has one, changes too
   */
  #show(name, withExample) {
    this.#shown = this.#entry(name);
    this.#menu.dataset.contract = name;
    this.showDetected("");
    if (withExample) this.#app.offerOpening(this.#shown.dataset.opening ?? "");
    this.#app.optionsChanged({ recheck: false });
  }

  /**
   * Says in the Detect entry what it found.
   * @param {string} name "" if nothing was found
   */
  showDetected(name) {
    setText(this.#detect, name && !this.chosen ? `Detect: ${this.#entry(name).text}` : "Detect");
  }

  /**
   * Shows the controls of the contract that new input turned out to have.
   * @param {string} name
   */
  followContent(name) {
    const app = this.#app;
    const { error, summary } = app.report ?? {};
    if (this.follows && !error && name !== this.contract && !this.fixed) {
      const before = app.options.summary;
      this.chosen = "";
      this.#show(name, app.mode !== "paste");
      app.pane.stale = app.options.summary !== before;
      app.refresh();
    }
    // The engine names a contract for any input.
    this.showDetected(summary?.pass && name === this.contract ? name : "");
  }

  /**
   * Goes back to Detect if the contract on show does not take the scheme of a URL as it is typed.
   * @param {string} url
   */
  followScheme(url) {
    const scheme = /^\s*(\w+):\/\//.exec(url)?.[1].toLowerCase() ?? "";
    const takers = this.#contracts.filter(({ dataset }) => dataset.schemes?.split(" ").includes(scheme));
    if (takers.length === 0 || takers.includes(this.#shown) || this.fixed) return;
    this.chosen = "";
    this.#show(takers[0].value, true);
  }
}
