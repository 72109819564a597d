import { readSources } from "./sources.js";

/** @import { FromWorker, Port, Reply, Request } from "./protocol.js" */

/**
 * @param {string} script
 * @param {(message: FromWorker) => void} receive
 * @returns {Port}
 */
function browserPort(script, receive) {
  // A blob, because a Worker's script cannot come from another origin.
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(url);
  worker.onmessage = (event) => receive(event.data);
  worker.onerror = (event) => {
    event.preventDefault();
    receive({
      dead: event.message || "its Worker could not start; a Content-Security-Policy must allow worker-src blob:",
    });
  };
  return {
    post: (message) => worker.postMessage(message),
    hold() {},
    stop() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}

/** @type {typeof browserPort} */
function nodePort(script, receive) {
  // getBuiltinModule, because a bundler would try to follow an import.
  const worker = new (process.getBuiltinModule("node:worker_threads").Worker)(script, { eval: true, execArgv: [] });
  worker.on("message", receive).on("error", (error) => receive({ dead: String(error) }));
  return {
    post: (message) => worker.postMessage(message),
    hold: (busy) => (busy ? worker.ref() : worker.unref()),
    stop: () => worker.terminate(),
  };
}

/** One Worker with an engine in it. It starts when first needed, and again after it has died. */
export class Thread {
  #compile;
  /** @type {Port | undefined} */
  #port;
  /** @type {Map<number, {resolve(reply: Reply): void, reject(error: Error): void, notify?(note: Reply): void}>} */
  #pending = new Map();
  #nextId = 0;

  /** @param {() => Promise<WebAssembly.Module>} compile */
  constructor(compile) {
    this.#compile = compile;
  }

  get isIdle() {
    return this.#pending.size === 0;
  }

  async start() {
    const module = await this.#compile();
    if (!this.#port) {
      const script = new TextDecoder().decode(WebAssembly.Module.customSections(module, "hostcheck.worker")[0]);
      const port = (globalThis.Worker ? browserPort : nodePort)(script, (message) => {
        if (port === this.#port) this.#receive(message);
      });
      port.post({ module });
      this.#port = port;
    }
    return this.#port;
  }

  /** @param {FromWorker} message */
  #receive(message) {
    if ("dead" in message) return this.stop(`the engine stopped (${message.dead})`);
    const call = this.#pending.get(message.id);
    if (!message.last) return call?.notify?.(message.reply);
    this.#pending.delete(message.id);
    this.#port?.hold(this.#pending.size > 0);
    if (message.reply.error) call?.reject(new Error(message.reply.error));
    else call?.resolve(message.reply);
  }

  /**
   * An abort asks the engine to clean up and end. The reply still comes.
   * @param {Request} request
   * @param {{signal?: AbortSignal, notify?(note: Reply): void}} [how]
   * @returns {Promise<Reply>}
   */
  async ask(request, { signal, notify } = {}) {
    // A Worker reads files itself, off the page's thread. Node cannot pass it one, and in WebKit a page on disk cannot.
    const readHere = !globalThis.Worker || globalThis.location?.protocol === "file:";
    const inputs = readHere ? await readSources(request.inputs ?? []) : request.inputs;
    const port = await this.start();
    const id = this.#nextId++;
    const cancel = () => port.post({ cancel: id });
    try {
      return await new Promise((resolve, reject) => {
        port.post({ id, request: { ...request, inputs, cancelled: signal?.aborted } });
        port.hold(true);
        this.#pending.set(id, { resolve, reject, notify });
        signal?.addEventListener("abort", cancel);
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  stop(reason = "the engine was stopped") {
    this.#port?.stop();
    this.#port = undefined;
    for (const call of this.#pending.values()) call.reject(Object.assign(new Error(reason), { name: "EngineError" }));
    this.#pending.clear();
  }
}
