import { Channel } from "./channel.js";

/** @import { DevServer } from "./protocol.js" */

/** The site generator writes the build's id here, and below it what the two engines weigh and the lean one judges. */
export const BUILD = "__BUILD__";
const SIZES = {
  lean: { packed: Number("__LEAN_PACKED__"), unpacked: Number("__LEAN_UNPACKED__") },
  whole: { packed: Number("__WHOLE_PACKED__"), unpacked: Number("__WHOLE_UNPACKED__") },
};
const LEAN_CONTRACT = "__LEAN_CONTRACT__";

/** A server that has no such file often answers with its first page. */
const NOT_THE_ENGINE =
  "the server sent something else for hostcheck.wasm.gz: serve that file beside the script, " +
  "and in Vite's dev server add the package to optimizeDeps.exclude";

/** @typedef {"lean" | "whole"} Edition */
/** @typedef {{loaded: number, total: number}} Progress */
/**
 * @typedef {object} Delivery
 * @property {(edition: Edition) => Promise<ReadableStream<Uint8Array>>} download
 * @property {() => Promise<unknown>} [refresh]
 * @property {string} [site]
 * @property {boolean} [hasLean] whether the lean engine is worth asking for
 */

/** The compiled engines, which every element and call of a page shares. It fires "progress" as one loads. */
export class Engine extends EventTarget {
  /** True once the whole engine is compiled. */
  hasWhole = false;
  #delivery;
  /** @type {Partial<Record<Edition, Promise<WebAssembly.Module>>>} */
  #modules = {};
  /** @type {Partial<Record<Edition, Progress>>} */
  #progress = {};
  /** The Worker that judges saved input. */
  shared = this.channel();
  /** The URL of the folder that has the site's pages, or "" for this document's. A bundle has none. */
  site;

  /** @param {Delivery} delivery */
  constructor(delivery) {
    super();
    this.#delivery = delivery;
    this.site = delivery.site;
  }

  /** Makes a Worker apart, so that a large paste cannot spoil a live run's timing or strand its session. */
  channel() {
    return new Channel(this);
  }

  /** How many bytes have come, from the start of a load until the engine is compiled or has failed. */
  get progress() {
    return this.#progress.whole ?? this.#progress.lean;
  }

  /**
   * Says which engine to ask first. That is the whole one if the site has no lean one of this build.
   * @param {string} [contract]
   * @returns {Promise<Edition>}
   */
  async choose(contract) {
    const mayBeLean = this.#delivery.hasLean && (!contract || contract === LEAN_CONTRACT);
    const onlyWholeIsComing = this.#modules.whole && !this.#modules.lean;
    if (!mayBeLean || onlyWholeIsComing) return "whole";
    const lean = this.hasWhole ? undefined : await this.compile("lean").catch(() => undefined);
    return lean && !this.hasWhole ? "lean" : "whole";
  }

  /** @param {Edition} edition */
  compile(edition) {
    this.#modules[edition] ??= this.#load(edition)
      .catch((error) => {
        delete this.#modules[edition]; // so that the next call tries again
        if (error.name === "UpdateError") throw error;
        throw Object.assign(new Error(`the engine could not be loaded (${error.message})`), { name: "EngineError" });
      })
      .finally(() => this.#report(edition, undefined));
    return this.#modules[edition];
  }

  /**
   * @param {Edition} edition
   * @param {number | undefined} share how much of the engine has come, from 0 to 1
   */
  #report(edition, share) {
    const total = SIZES[edition].packed;
    this.#progress[edition] =
      share === undefined ? undefined : { loaded: Math.round(Math.min(share, 1) * total), total };
    this.dispatchEvent(new Event("progress"));
  }

  /** @param {Edition} edition */
  async #load(edition) {
    this.#report(edition, 0);
    const reader = (await this.#delivery.download(edition)).getReader();
    let chunk = (await reader.read()).value;
    // A server that adds Content-Encoding has had the browser unpack it already.
    const packed = chunk?.[0] === 0x1f;
    if (!packed && chunk?.[0] !== 0) throw new Error(NOT_THE_ENGINE);
    let received = 0;
    let stream = new ReadableStream({
      pull: async (controller) => {
        if (!chunk) return controller.close();
        received += chunk.length;
        this.#report(edition, received / SIZES[edition][packed ? "packed" : "unpacked"]);
        controller.enqueue(chunk);
        chunk = (await reader.read()).value;
      },
    });
    if (packed) stream = stream.pipeThrough(new DecompressionStream("gzip"));
    const module = await WebAssembly.compileStreaming(
      new Response(stream, { headers: { "Content-Type": "application/wasm" } }),
    );
    const build = new TextDecoder().decode(WebAssembly.Module.customSections(module, "hostcheck.build")[0]);
    if (edition === "lean" && build !== BUILD) throw new Error("the lean engine is left from another build");
    await this.expectBuild(build);
    this.hasWhole ||= edition === "whole";
    return module;
  }

  /**
   * Refuses a part of another build, and clears the way for a reload to get a matching set.
   * @param {string} build
   */
  async expectBuild(build) {
    if (build === BUILD) return;
    await this.#delivery.refresh?.().catch(() => {});
    throw Object.assign(new Error("hostcheck has been updated since this page was loaded: reload the page"), {
      name: "UpdateError",
    });
  }

  /**
   * Asks the dev server for its relay and reference hosts. Only a page on its own origin may use them.
   * @returns {Promise<DevServer>}
   */
  async devServer() {
    if (!this.site || new URL(this.site).origin !== globalThis.origin || !this.site.startsWith("http")) return {};
    return fetch(`${this.site}devserver.json`, { cache: "no-store" })
      .then((response) => response.json())
      .catch(() => ({}));
  }
}
