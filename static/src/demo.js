/** The Demo tab. */
import { all, one, shown } from "./dom.js";
import { requestFields } from "./request.js";

/** @import { App } from "./app.js" */

export class DemoTab {
  pane;
  #app;
  /** @type {AbortController | undefined} */
  #running;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.pane = app.newPane(app.engine.channel(), "Run the demo to see every check at work.");
    for (const menu of all(app.root, ".faults")) menu.addEventListener("change", () => this.check().catch(shown));
  }

  get #menu() {
    return one(this.#app.root, `[data-for="${this.#app.contract}"] > .faults`, HTMLSelectElement);
  }

  get fault() {
    return this.#menu.value;
  }

  /** @param {string} name */
  choose(name) {
    if (![...this.#menu.options].some(({ value }) => value === name)) {
      throw new Error(`the ${this.#app.contract} reference host has no fault "${name}"`);
    }
    this.#menu.value = name;
    this.pane.stale = true;
  }

  check() {
    this.cancel();
    return this.pane.run(async () => {
      const step = one(this.#app.root, "#demo-step");
      const flags = `--contract ${this.#app.contract}${this.fault && ` --fault ${this.fault}`}`;
      one(this.#app.root, "#demo-command").textContent = `hostcheck reference-host ${flags}`;
      this.#running = new AbortController();
      const { signal } = this.#running;
      const fields = requestFields(this.#app.options.read("demo"));
      return this.pane.channel
        .ask(
          { op: "demo", slot: this.pane.slot, ...fields, contract: this.#app.contract, name: this.fault },
          { signal, notify: (note) => step.replaceChildren(note.step ?? "") },
        )
        .finally(() => step.replaceChildren());
    });
  }

  cancel() {
    this.#running?.abort();
  }
}
