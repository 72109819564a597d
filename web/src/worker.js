/** The Worker that runs the engine. The site generator puts Go's wasm_exec.js in front of it. */
import { network } from "./network.js";
import { readSources } from "./sources.js";

/** @import { FromWorker, ToWorker } from "./protocol.js" */
/** @typedef {(text: string, html: string, data: Uint8Array<ArrayBuffer>, last: boolean) => void} Send */
/** @typedef {{call(id: number, request: string, blobs: Uint8Array[], send: Send): void, cancel(id: number): void}} Entry */

// A Worker's global scope is in none of the libraries that the page's types come from.
const scope = /** @type {any} */ (globalThis);
const port = scope.postMessage ? scope : process.getBuiltinModule("node:worker_threads").parentPort;

/** @type {(message: FromWorker, transfer?: Transferable[]) => void} */
const post = (message, transfer) => port.postMessage(message, transfer);

/** @param {unknown} cause */
const die = (cause) => post({ dead: String(cause) });
scope.addEventListener?.("unhandledrejection", (/** @type {PromiseRejectionEvent} */ event) => die(event.reason));

scope.hostcheckNetwork = network;
/** @type {Promise<Entry>} */
const ready = new Promise((resolve) => {
  scope.hostcheckReady = (/** @type {Entry["call"]} */ call, /** @type {Entry["cancel"]} */ cancel) =>
    resolve({ call, cancel });
});

/** @param {WebAssembly.Module} module */
async function start(module) {
  const go = new scope.Go();
  scope.hostcheckRuntime = go; // for the benchmarks, which read its memory, and the tests
  await go.run(await WebAssembly.instantiate(module, go.importObject));
  die("it ran out of memory, or met a fault of its own");
}

/** @param {Exclude<ToWorker, {module: unknown}>} message */
async function answer(message) {
  const engine = await ready;
  if ("cancel" in message) return engine.cancel(message.cancel);
  const { id, request } = message;
  /** @type {Send} */
  const send = (text, html, data, last) =>
    post({ id, reply: { ...JSON.parse(text), html, data }, last }, [data.buffer]);
  const sources = await readSources(request.inputs ?? []).catch((/** @type {Error} */ error) => error);
  if (sources instanceof Error) return send(JSON.stringify({ error: sources.message }), "", new Uint8Array(), true);
  const inputs = sources.map(({ name, role, size }) => ({ name, role, size }));
  engine.call(
    id,
    JSON.stringify({ ...request, inputs }),
    sources.map(({ data }) => data),
    send,
  );
}

/** Messages reach the engine in their order, so that a cancel never overtakes its run. */
let queue = Promise.resolve();
port.onmessage = (/** @type {MessageEvent<ToWorker>} */ { data }) => {
  if ("module" in data) start(data.module).catch(die);
  else queue = queue.then(() => answer(data)).catch(die);
};
