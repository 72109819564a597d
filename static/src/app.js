/** One `<host-check>`: its contract and its tabs. */
import { listen } from "./actions.js";
import { DemoTab } from "./demo.js";
import { all, one, shown } from "./dom.js";
import { FilesTab } from "./files.js";
import { LiveTab } from "./live.js";
import { applies, OptionsForm } from "./options.js";
import { Output } from "./output.js";
import { Pane } from "./pane.js";
import { EDITOR_NAME, PasteTab } from "./paste.js";
import { requestFields } from "./request.js";

/** @import { Mode } from "../hostcheck.js" */

export class App {
  /** @type {Mode} */
  mode = "paste";
  /** The contract that the user or the page chose, or "" while the content decides. */
  chosenContract = "";
  /** False from a choice in the menu until there is new input, so that old input does not take the choice back. */
  follows = true;
  /** Called when there is something new to store. */
  onChange = () => {};
  #menu;
  #tabs;
  #started = false;
  /** True while the editor has the embedding page's own example. */
  #hasContent = false;

  /**
   * @param {HTMLElement} host
   * @param {ShadowRoot} root
   * @param {import("./engine.js").Engine} engine
   * @param {string} [example]
   */
  constructor(host, root, engine, example) {
    this.host = host;
    this.root = root;
    this.engine = engine;
    this.#menu = one(root, "#contract", HTMLSelectElement);
    this.#tabs = all(root, "[role=tab]");
    this.output = new Output(this);
    this.options = new OptionsForm(this);
    this.files = new FilesTab(this);
    this.paste = new PasteTab(this);
    this.live = new LiveTab(this);
    this.demo = new DemoTab(this);
    if (example !== undefined) {
      this.#hasContent = true;
      this.paste.load(example, { isExample: true });
    }
    // On the site's own page, the controls could be used before this script came.
    if (this.paste.touched || this.options.summary) this.output.forgetOpening();
    if (this.#menu.selectedIndex > 0) this.setContract(this.#menu.value);
    for (const name of ["contract", "replan-every", "modes", "mode", "fault"]) {
      if (host.hasAttribute(name)) this.readAttribute(name);
    }
    one(root, "[data-action=share]").hidden = !engine.site && !host.hasAttribute("standalone");
    this.files.acceptDrops(host);
    this.#menu.addEventListener("change", () => {
      this.follows = false;
      this.setContract(this.#menu.value);
    });
    listen(this);
  }

  /**
   * Reports whether the current tab holds a source, and so can change it.
   * @param {string} source
   */
  holds(source) {
    return this.mode === "paste"
      ? source === EDITOR_NAME
      : this.files.entries.filter(({ name }) => name === source).length === 1;
  }

  /**
   * @param {import("./channel.js").Channel} channel
   * @param {string} hint
   */
  newPane(channel, hint) {
    return new Pane(channel, hint, (pane) => {
      if (pane === this.pane) this.output.show(pane);
      if (pane.busy) return;
      // A Worker that died took every result that it kept with it.
      if (pane.error?.name === "EngineError") this.paste.pane.stale = this.files.pane.stale = true;
      if (pane === this.paste.pane) this.paste.showResult();
      this.onChange();
      const detail = pane.reply?.report;
      if (detail) this.host.dispatchEvent(new CustomEvent("report", { detail, bubbles: true, composed: true }));
      if (pane === this.pane && pane.reply) this.#followContent(pane.reply.contract);
    });
  }

  /** @returns {Pane} */
  get pane() {
    return this[this.mode].pane;
  }

  get report() {
    return this.pane.reply?.report;
  }

  get contract() {
    return this.#menu.value;
  }

  /**
   * Judges saved input.
   * @param {Pane} pane
   * @param {import("./protocol.js").Source[]} inputs
   */
  async judge(pane, inputs) {
    const fields = requestFields({ ...this.options.read("paste"), token: this.live.token });
    const how = { contract: this.chosenContract, loose: !this.host.hasAttribute("contract") };
    return pane.channel.ask({ op: "check", slot: pane.slot, ...fields, ...how, inputs: [...fields.inputs, ...inputs] });
  }

  /** @param {string} name */
  readAttribute(name) {
    const value = this.host.getAttribute(name);
    try {
      if (name === "contract") {
        this.#menu.hidden = value !== null;
        this.setContract(value ?? "");
      } else if (name === "replan-every") {
        one(this.root, "[name=replanEvery]", HTMLInputElement).value = value ?? "";
        this.optionsChanged();
      } else if (name === "fault") {
        this.demo.choose(value ?? "");
        this.refresh();
      } else {
        for (const tab of this.#tabs) tab.hidden = !this.offers(tab.dataset.mode ?? "");
        this.setMode(name === "mode" ? (value ?? "") : this.mode);
      }
    } catch (error) {
      this.start().then(() => this.output.complain(error));
    }
  }

  /** @param {string} mode */
  offers(mode) {
    const modes = this.host.getAttribute("modes")?.match(/paste|files|live|demo/g);
    return modes?.some((name) => name === mode) ?? true;
  }

  /** @param {string} name "" leaves it to the content */
  setContract(name) {
    const option = [...this.#menu.options].find(({ value }) => value === name || !name);
    if (!option)
      throw new Error(
        `there is no contract "${name}": choose one of ${[...this.#menu.options].map((o) => o.value).join(", ")}`,
      );
    // The first contract is also what the engine falls back on.
    this.chosenContract = option.index === 0 && !this.host.hasAttribute("contract") ? "" : name;
    this.#showContract(option.value, true);
    this.refresh();
  }

  /**
   * @param {string} name
   * @param {boolean} withExample whether the editor's example, if it still has one, changes too
   */
  #showContract(name, withExample) {
    this.#menu.value = name;
    const opening = this.#menu.selectedOptions[0].dataset.opening ?? "";
    if (withExample && !this.paste.touched && !this.#hasContent && this.paste.text !== opening) {
      this.paste.load(opening, { isExample: true });
    }
    this.optionsChanged({ recheck: false });
  }

  /**
   * Shows the controls of the contract that new input turned out to have.
   * @param {string} name
   */
  #followContent(name) {
    if (!this.follows || name === this.contract || this.host.hasAttribute("contract") || this.report?.error) return;
    const before = this.options.summary;
    this.chosenContract = "";
    this.#showContract(name, this.mode !== "paste");
    this.pane.stale = this.options.summary !== before;
    this.refresh();
  }

  /**
   * Moves to a contract that takes the scheme of a URL as it is typed.
   * @param {string} url
   */
  followScheme(url) {
    const scheme = /^\s*(\w+):\/\//.exec(url)?.[1].toLowerCase() ?? "";
    const takers = [...this.#menu.options].filter((option) => option.dataset.schemes?.split(" ").includes(scheme));
    if (takers.length === 0 || takers.some(({ selected }) => selected) || this.host.hasAttribute("contract")) return;
    this.chosenContract = "";
    this.#showContract(takers[0].value, true);
  }

  optionsChanged({ recheck = true } = {}) {
    for (const { pane } of [this.paste, this.files, this.demo]) pane.stale = true;
    if (this.options.summary) this.output.forgetOpening();
    this.#layOut();
    if (recheck) this.refresh();
  }

  /** @param {string} mode */
  setMode(mode) {
    this.#turnTo(mode);
    this.refresh();
  }

  /** @param {string} mode */
  #turnTo(mode) {
    const offered = this.#tabs.filter((tab) => !tab.hidden).map((tab) => tab.dataset.mode);
    this.mode = /** @type {Mode} */ (offered.includes(mode) ? mode : offered[0]);
    if (this.mode !== "paste") this.output.forgetOpening();
    this.#layOut();
    if (this.#started || this.mode !== "paste") this.output.show(this.pane);
    this.onChange();
  }

  #layOut() {
    for (const tab of this.#tabs) {
      const selected = tab.dataset.mode === this.mode;
      Object.assign(tab, { tabIndex: selected ? 0 : -1 }).setAttribute("aria-selected", String(selected));
    }
    for (const control of all(one(this.root, ".input"), "[data-for], [data-in]"))
      control.hidden = !applies(control, this.contract, this.mode);
    this.live.url.placeholder = this.#menu.selectedOptions[0].dataset.url ?? "";
    one(this.root, "#changed").textContent = this.options.summary;
  }

  /** Brings the result up to date. Until now, changes of state have only gathered. */
  start() {
    this.#started = true;
    return this.refresh();
  }

  /** Lets changes of state gather again, until the next start. */
  hold() {
    this.#started = false;
  }

  /** Brings the current tab's result up to date. A live run starts only by its button. */
  async refresh(force = false) {
    if (!this.#started) return;
    if (this.mode === "live") await this.live.prepare();
    else if (force || this.pane.stale) await this[this.mode].check().catch(shown);
  }

  /** @param {Mode} mode */
  #enter(mode) {
    this.follows = true;
    this.#turnTo(mode);
    this.#started = true;
  }

  /** @param {string} [text] */
  check(text) {
    this.#enter("paste");
    return text === undefined ? this.paste.check() : this.paste.setText(String(text));
  }

  /** @param {import("./files.js").Entry[]} entries */
  addFiles(entries) {
    // A paste that is too long for the editor comes here, whatever the page offers.
    one(this.root, "#tab-files").hidden = false;
    this.#enter("files");
    return this.files.add(entries);
  }

  /** @param {string} fault */
  runDemo(fault) {
    this.demo.choose(fault);
    this.#enter("demo");
    return this.demo.check();
  }

  /** @param {string} file */
  async showExample(file, { asFile = false } = {}) {
    const menu = one(this.root, `.examples[data-for="${this.contract}"]`, HTMLSelectElement);
    const { data } = await this.engine.shared
      .ask({ op: "example", contract: this.contract, name: file })
      .catch((error) => {
        this.output.complain(error);
        throw error;
      });
    const isText = [...menu.options].some(({ value, dataset }) => value === file && "text" in dataset);
    menu.value = isText && !asFile ? file : "";
    if (!menu.value) return this.addFiles([{ name: file, data: new Blob([data]), sample: true }]);
    this.#enter("paste");
    return this.paste.setText(new TextDecoder().decode(data), { isExample: true });
  }

  /** Frees what the engine holds for an element that has left the page. A run still closes its session. */
  release() {
    for (const { pane } of [this.paste, this.files]) {
      pane.stale = true;
      if (pane.reply || pane.busy) pane.channel.ask({ op: "release", slot: pane.slot }).catch(shown);
    }
    for (const tab of [this.live, this.demo]) {
      tab.cancel();
      tab.pane.run(async () => void tab.pane.channel.stop()).catch(() => Object.assign(tab.pane, { stale: true }));
    }
  }
}
