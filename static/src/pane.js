import { shown } from "./dom.js";

/** @import { Channel } from "./channel.js" */
/** @import { Reply } from "./protocol.js" */
/** @import { Report } from "../hostcheck.js" */

let panes = 0;

/**
 * The result of one tab. It runs one task at a time, and of those that wait
 * only the newest, so a slow result never replaces a newer one.
 */
export class Pane {
  /** The name under which the engine keeps the result. */
  slot = `pane ${++panes}`;
  channel;
  /** What to show while there is no result. */
  hint;
  /** @type {Reply | undefined} */
  reply;
  /** @type {Error | undefined} */
  error;
  busy = false;
  /** True while the input is newer than the result. */
  stale = true;
  #changed;
  /** @type {(() => Promise<Reply | undefined>) | undefined} */
  #next;
  /** @type {Promise<Report> | undefined} */
  #draining;

  /**
   * @param {Channel} channel
   * @param {string} hint
   * @param {(pane: Pane) => void} changed
   */
  constructor(channel, hint, changed) {
    this.channel = channel;
    this.hint = hint;
    this.#changed = changed;
  }

  /**
   * Resolves to the newest task's report. A task with nothing to check gives no reply.
   * @param {() => Promise<Reply | undefined>} task
   */
  run(task) {
    this.#next = task;
    this.#draining ??= this.#drain();
    return this.#draining;
  }

  /** Resolves once no task is left, whatever came of them. */
  async settled() {
    await this.#draining?.catch(shown);
  }

  async #drain() {
    this.busy = true;
    this.error = undefined;
    this.#changed(this);
    /** @type {{reply?: Reply, error?: Error}} */
    let outcome = {};
    for (let task = this.#next; task; task = this.#next) {
      this.#next = undefined;
      this.stale = false;
      outcome = await task().then(
        (reply) => ({ reply }),
        (error) => ({ error }),
      );
    }
    this.#draining = undefined;
    this.busy = false;
    this.reply = outcome.reply;
    this.error = outcome.error;
    this.#changed(this);
    if (!outcome.reply) throw outcome.error ?? new Error("there is nothing to check");
    return outcome.reply.report;
  }

  /**
   * Shows a verdict so far.
   * @param {Reply} note
   */
  progress(note) {
    this.reply = note;
    this.#changed(this);
  }
}
