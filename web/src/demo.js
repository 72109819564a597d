/** The Demo tab. */
import { all, one, shown } from "./dom.js";
import { requestFields } from "./request.js";

/** @import { App } from "./app.js" */

export class DemoTab {
  pane;
  #app;
  /** @type {AbortController | undefined} */
  #running;
  /** For the runs whose reports a caller waits for. */
  #owed = new AbortController();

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

  /** Runs the demo in place of any that the page itself has started. */
  check() {
    this.#running?.abort();
    this.#running = new AbortController();
    return this.pane.run(this.#task(this.#running.signal));
  }

  /** Resolves to the report of the fault that is chosen now, whatever is run after it. */
  checkOwn() {
    this.#running?.abort();
    return this.pane.runOwn(this.#task(this.#owed.signal));
  }

  /** @param {AbortSignal} signal */
  #task(signal) {
    const { contract, root, options } = this.#app;
    const { fault } = this;
    return async () => {
      const step = one(root, "#demo-step");
      const flags = `--contract ${contract}${fault && ` --fault ${fault}`}`;
      one(root, "#demo-command").textContent = `hostcheck reference-host ${flags}`;
      const fields = requestFields(options.read("demo", contract));
      return this.pane.channel
        .ask(
          { op: "demo", slot: this.pane.slot, ...fields, contract, name: fault },
          { signal, notify: (note) => step.replaceChildren(note.step ?? "") },
        )
        .finally(() => step.replaceChildren());
    };
  }

  cancel() {
    this.#running?.abort();
    this.#owed.abort();
    this.#owed = new AbortController();
  }
}
