import { Thread } from "./thread.js";

/** @import { Engine } from "./engine.js" */
/** @import { Reply, Request } from "./protocol.js" */
/** @typedef {Parameters<Thread["ask"]>[1]} How */

/** The requests that make a slot's result. Any other with a slot goes to the Worker that made it. */
const MAKERS = ["check", "live", "demo"];

/** The way to an engine: the lean one while that can answer, and then the whole one. Each has a Worker of its own. */
export class Channel {
  #engine;
  #threads;
  /** @type {Map<string, Thread>} */
  #slots = new Map();

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    this.#threads = {
      lean: new Thread(() => engine.compile("lean")),
      whole: new Thread(() => engine.compile("whole")),
    };
  }

  /** @param {string} [contract] the one that will be asked for, if that is known */
  async start(contract) {
    await this.#threads[await this.#engine.choose(contract)].start();
  }

  /**
   * An abort asks the engine to clean up and end. The reply still comes.
   * @param {Request} request
   * @param {How} [how]
   * @returns {Promise<Reply>}
   */
  async ask(request, how) {
    const holder = MAKERS.includes(request.op) ? undefined : this.#slots.get(request.slot ?? "");
    const thread = holder ?? this.#threads[await this.#engine.choose(request.contract)];
    const reply = await this.#askOf(thread, request, how);
    if (!reply.needsWhole) return reply;
    const second = await this.#askOf(this.#threads.whole, request, how);
    if (second.needsWhole) throw new Error("the server sent the lean engine for hostcheck.wasm.gz");
    return second;
  }

  /**
   * @param {Thread} thread
   * @param {Request} request
   * @param {How} how
   */
  #askOf(thread, request, how) {
    const { op, slot } = request;
    if (slot && MAKERS.includes(op)) this.#slots.set(slot, thread);
    if (slot && op === "release") this.#slots.delete(slot);
    return thread.ask(request, how).finally(() => this.#dropLean());
  }

  /** Frees the lean Worker once no request can go to it any more. */
  #dropLean() {
    const { lean } = this.#threads;
    if (this.#engine.hasWhole && lean.isIdle && ![...this.#slots.values()].includes(lean)) lean.stop();
  }

  stop() {
    for (const thread of Object.values(this.#threads)) thread.stop();
  }
}
