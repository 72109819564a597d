import { shown } from "./dom.js";

/** @import { Channel } from "./channel.js" */
/** @import { Reply } from "./protocol.js" */
/** @import { Report } from "../npm/hostcheck.js" */
/** @typedef {() => Promise<Reply | undefined>} Task  One with nothing to check gives no reply. */
/** @typedef {{task: Task, owed: boolean}} Job  A job is owed when a caller waits for its own report. */

/** How often a verdict so far is drawn. A quick host would otherwise have the page do little else. */
export const PROGRESS_MS = 100;

let panes = 0;

/** @param {Reply | undefined} reply */
function reportOf(reply) {
  if (!reply) throw new Error("there is nothing to check");
  return reply.report;
}

/**
 * Every finding of a report. Those of advice have the level "advice".
 * @param {Report} report
 */
export function findingsOf({ checks, advice = [] }) {
  const advised = advice.flatMap(({ findings = [] }) => findings).map((finding) => ({ ...finding, level: "advice" }));
  return [...checks.flatMap(({ findings }) => findings), ...advised];
}

/** The result of one tab. It runs one task at a time and shows only the last, so a slow result never replaces a newer one. */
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
  /** @type {Job[]} */
  #waiting = [];
  /** @type {Promise<Report> | undefined} */
  #draining;
  /** @type {number | undefined} */
  #progressTimer;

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
   * Resolves to the newest task's report. A task that is still waiting when another comes is never run.
   * @param {Task} task
   */
  run(task) {
    return this.#enqueue({ task, owed: false });
  }

  /**
   * Resolves to this task's own report, even if a newer one takes its place on screen.
   * @param {Task} task
   */
  async runOwn(task) {
    /** @type {ReturnType<Task> | undefined} */
    let outcome;
    const remembered = () => {
      outcome = task();
      return outcome;
    };
    await this.#enqueue({ task: remembered, owed: true }).catch(shown);
    return reportOf(await outcome);
  }

  /** Resolves once no task is left, whatever came of them. */
  async finished() {
    await this.#draining?.catch(shown);
  }

  /** @param {Job} job */
  #enqueue(job) {
    this.#waiting = [...this.#waiting.filter(({ owed }) => owed), job];
    this.busy = true;
    this.error = undefined;
    this.#changed(this);
    this.#draining ??= this.#drain();
    return this.#draining;
  }

  async #drain() {
    /** @type {{reply?: Reply, error?: Error}} */
    let outcome = {};
    for (let job = this.#waiting.shift(); job; job = this.#waiting.shift()) {
      this.stale = false;
      outcome = await job.task().then(
        (reply) => ({ reply }),
        (error) => ({ error }),
      );
    }
    this.#draining = undefined;
    clearTimeout(this.#progressTimer);
    this.#progressTimer = undefined;
    this.busy = false;
    this.reply = outcome.reply;
    this.error = outcome.error;
    this.#changed(this);
    if (outcome.error) throw outcome.error;
    return reportOf(outcome.reply);
  }

  /**
   * Shows a verdict so far.
   * @param {Reply} note
   */
  progress(note) {
    this.reply = note;
    this.#progressTimer ??= window.setTimeout(() => {
      this.#progressTimer = undefined;
      this.#changed(this);
    }, PROGRESS_MS);
  }
}
