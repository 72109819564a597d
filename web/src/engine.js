import { Channel } from "./channel.js";

/** @import { DevServer } from "./protocol.js" */

/** The site generator writes the build's id here, and the engine's sizes in bytes. */
export const BUILD = "__BUILD__";
const PACKED_SIZE = Number("__PACKED_SIZE__");
const UNPACKED_SIZE = Number("__UNPACKED_SIZE__");

/** A server that has no such file often answers with its first page. */
const NOT_THE_ENGINE =
  "the server sent something else for hostcheck.wasm.gz: serve that file beside the script, " +
  "and in Vite's dev server add the package to optimizeDeps.exclude";

/** @typedef {{download(): Promise<ReadableStream<Uint8Array>>, refresh?(): Promise<unknown>, site?: string}} Delivery */

/** The compiled engine, which every element and call of a page shares. It fires "progress" as it loads. */
export class Engine extends EventTarget {
  /**
   * How many bytes have come, from the start of a load until the engine is compiled or has failed.
   * @type {{loaded: number, total: number} | undefined}
   */
  progress;
  #delivery;
  /** @type {Promise<WebAssembly.Module> | undefined} */
  #module;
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
    return new Channel(() => this.compile());
  }

  compile() {
    this.#module ??= this.#load()
      .catch((error) => {
        this.#module = undefined; // so that the next call tries again
        if (error.name === "UpdateError") throw error;
        throw Object.assign(new Error(`the engine could not be loaded (${error.message})`), { name: "EngineError" });
      })
      .finally(() => this.#report(undefined));
    return this.#module;
  }

  /** @param {number | undefined} share how much of the engine has come, from 0 to 1 */
  #report(share) {
    const loaded = Math.round(Math.min(share ?? 0, 1) * PACKED_SIZE);
    this.progress = share === undefined ? undefined : { loaded, total: PACKED_SIZE };
    this.dispatchEvent(new Event("progress"));
  }

  async #load() {
    this.#report(0);
    const reader = (await this.#delivery.download()).getReader();
    let chunk = (await reader.read()).value;
    // A server that adds Content-Encoding has had the browser unpack it already.
    const packed = chunk?.[0] === 0x1f;
    if (!packed && chunk?.[0] !== 0) throw new Error(NOT_THE_ENGINE);
    let received = 0;
    let stream = new ReadableStream({
      pull: async (controller) => {
        if (!chunk) return controller.close();
        received += chunk.length;
        this.#report(received / (packed ? PACKED_SIZE : UNPACKED_SIZE));
        controller.enqueue(chunk);
        chunk = (await reader.read()).value;
      },
    });
    if (packed) stream = stream.pipeThrough(new DecompressionStream("gzip"));
    const module = await WebAssembly.compileStreaming(
      new Response(stream, { headers: { "Content-Type": "application/wasm" } }),
    );
    await this.expectBuild(new TextDecoder().decode(WebAssembly.Module.customSections(module, "hostcheck.build")[0]));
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
