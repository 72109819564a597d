/** One `<host-check>`: its contract and its tabs. */
import { listen } from "./actions.js";
import { Aside } from "./aside.js";
import { ContractMenu } from "./contract-menu.js";
import { DemoTab } from "./demo.js";
import { all, one, shown } from "./dom.js";
import { showExample } from "./examples.js";
import { FilesTab } from "./files.js";
import { LiveTab } from "./live.js";
import { applies, OptionsForm } from "./options.js";
import { Output } from "./output.js";
import { Pane } from "./pane.js";
import { EDITOR_NAME, PasteTab } from "./paste.js";
import { requestFields } from "./request.js";

/** @import { Mode } from "../npm/hostcheck.js" */

export class App {
  /** @type {Mode} */
  mode = "paste";
  /** Called when there is something new to store. */
  onChange = () => {};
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
    this.menu = new ContractMenu(this);
    this.#tabs = all(root, "[role=tab]");
    this.aside = new Aside(this);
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
    this.menu.keepEarlyChoice();
    for (const name of ["contract", "replan-every", "modes", "mode", "fault"]) {
      if (host.hasAttribute(name)) this.readAttribute(name);
    }
    one(root, "[data-action=share]").hidden = !engine.site && !host.hasAttribute("standalone");
    this.files.acceptDrops(host);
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
      // The input is marked first, so that the layout which drawing the result needs is the only one.
      if (pane === this.paste.pane && !pane.busy) this.paste.showResult();
      if (pane === this.files.pane && !pane.busy) this.files.showResult();
      if (pane === this.pane) this.output.show(pane);
      this.changed();
      if (pane.busy) return;
      // A Worker that died took every result that it kept with it.
      if (pane.error?.name === "EngineError") this.paste.pane.stale = this.files.pane.stale = true;
      const detail = pane.reply?.report;
      if (detail) this.host.dispatchEvent(new CustomEvent("report", { detail, bubbles: true, composed: true }));
      if (pane === this.pane && pane.reply) this.menu.followContent(pane.reply.contract);
    });
  }

  /** Takes note of input that may have changed. */
  changed() {
    this.aside.update();
    this.onChange();
  }

  /** @returns {Pane} */
  get pane() {
    return this[this.mode].pane;
  }

  get report() {
    return this.pane.reply?.report;
  }

  get contract() {
    return this.menu.contract;
  }

  /**
   * Judges saved input.
   * @param {Pane} pane
   * @param {import("./protocol.js").Source[]} inputs
   */
  async judge(pane, inputs) {
    const fields = requestFields({ ...this.options.read("paste"), token: this.live.token });
    const how = { contract: this.menu.chosen, loose: !this.host.hasAttribute("contract") };
    return pane.channel.ask({ op: "check", slot: pane.slot, ...fields, ...how, inputs: [...fields.inputs, ...inputs] });
  }

  /** @param {string} name */
  readAttribute(name) {
    const value = this.host.getAttribute(name);
    try {
      if (name === "contract") {
        this.menu.readAttribute(value);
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

  /**
   * Puts a contract's opening example in the editor, if that still holds an example of ours.
   * @param {string} opening
   */
  offerOpening(opening) {
    if (this.paste.touched || this.#hasContent || this.paste.text === opening) return;
    this.paste.load(opening, { isExample: true });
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
    const before = this.mode;
    const offered = this.#tabs.filter((tab) => !tab.hidden).map((tab) => tab.dataset.mode);
    this.mode = /** @type {Mode} */ (offered.includes(mode) ? mode : offered[0]);
    if (this.mode !== "paste") this.output.forgetOpening();
    this.#layOut();
    this.output.forgetLink();
    // A result that is for older input is not shown, even while the new one is being made.
    if (this.pane.stale && this.mode !== "live" && this.mode !== before) this.pane.reply = undefined;
    if (this.#started || this.mode !== "paste") this.output.show(this.pane);
    this.changed();
  }

  #layOut() {
    for (const tab of this.#tabs) {
      const selected = tab.dataset.mode === this.mode;
      Object.assign(tab, { tabIndex: selected ? 0 : -1 }).setAttribute("aria-selected", String(selected));
    }
    for (const control of all(one(this.root, ".input"), "[data-for], [data-in]"))
      control.hidden = !applies(control, this.contract, this.mode);
    this.live.url.placeholder = this.menu.usualUrl;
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
    this.menu.follows = true;
    this.#turnTo(mode);
    this.#started = true;
  }

  /** @param {string | null} [text] */
  check(text) {
    this.#enter("paste");
    return text == null ? this.paste.checkOwn() : this.paste.setText(String(text));
  }

  /** @param {import("./files.js").Entry[]} entries */
  addFiles(entries) {
    this.files.add(entries);
    return this.checkFiles();
  }

  checkFiles() {
    // A paste that is too long for the editor comes here, whatever the page offers.
    one(this.root, "#tab-files").hidden = false;
    this.#enter("files");
    return this.files.checkOwn();
  }

  /** @param {string} fault */
  runDemo(fault) {
    this.demo.choose(fault);
    this.#enter("demo");
    return this.demo.checkOwn();
  }

  /** @param {string} file */
  showExample(file, { asFile = false } = {}) {
    return showExample(this, file, { asFile });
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
