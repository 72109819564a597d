/** The script that a page or a program loads. Importing it fetches nothing, and needs no DOM. */
import { fileFlags, fileSets } from "./described.js";
import { defineElement } from "./element.js";
import { Engine } from "./engine.js";
import { isInput, requestFields, toSource } from "./request.js";

/** @import { Options } from "../npm/hostcheck.js" */
/** @import { Channel } from "./channel.js" */

// A bundler knows this form, and copies the file that it names.
const engineUrl = () => new URL("./hostcheck.wasm.gz?build=__BUILD__", import.meta.url);

/**
 * Vite's dev server runs a copy of a package's script, from its cache. Before version 8 it leaves the URL
 * above pointing into that cache, so the server is asked where the package's own file is.
 */
async function findEngine() {
  const url = engineUrl();
  if (!import.meta.env?.DEV || !url.pathname.endsWith("/deps/hostcheck.wasm.gz")) return url;
  const locator = `${import.meta.env.BASE_URL}@id/hostcheck/hostcheck.wasm.gz?url`;
  return import(/* @vite-ignore */ /* webpackIgnore: true */ locator).then(
    (found) => new URL(found.default, url),
    () => url,
  );
}

/** The folder of the site, if this script is served from it as it is, and not from a package or a bundle. */
const folder = /^([^?#]*\/)hostcheck\.js(?:$|[?#])/.exec(import.meta.url)?.[1];
const isCopy = folder?.includes("/node_modules/") || (import.meta.env?.DEV && folder?.endsWith("/deps/"));
const site = isCopy ? undefined : folder;
const uiUrl = `${site}hostcheck-ui.js?build=__BUILD__`;

const engine = new Engine({
  site,
  // A bundler copies only the file named above, and on disk there is no download to save.
  hasLean: site?.startsWith("http"),
  async download(edition) {
    const url = edition === "lean" ? new URL(`${site}hostcheck-lean.wasm.gz?build=__BUILD__`) : await findEngine();
    const onDisk = url.protocol === "file:" && "process" in globalThis;
    const response = onDisk
      ? new Response(await process.getBuiltinModule("node:fs/promises").readFile(url))
      : await fetch(url);
    if (!response.ok || !response.body) throw new Error(`${url.pathname} answered with status ${response.status}`);
    return response.body;
  },
  refresh() {
    const urls = [import.meta.url, engineUrl(), ...(site ? [uiUrl] : [])];
    return Promise.all(urls.map((url) => fetch(url, { cache: "reload" }).then((response) => response.arrayBuffer())));
  },
});

let failures = 0;
defineElement(engine, () => {
  // @ts-expect-error The generator links src/ui.js into this file.
  if (!site) return import("./hostcheck-ui.js");
  // A browser remembers that a module failed, so another try needs another URL.
  const url = failures > 0 ? `${uiUrl}&try=${failures}` : uiUrl;
  return import(/* @vite-ignore */ /* webpackIgnore: true */ url).catch((error) => {
    failures++;
    throw error;
  });
});

/**
 * Parts a caller's options into the signal and the fields of a request. It refuses what cannot be sent to the engine.
 * @param {Options | null | undefined} given
 */
function readOptions(given) {
  if (typeof (given ?? {}) !== "object" || Array.isArray(given) || given instanceof AbortSignal)
    throw new TypeError("the options must be an object, such as { replanEvery: 5, signal }");
  const { signal, ...options } = given ?? {};
  if (signal != null && typeof signal.addEventListener !== "function")
    throw new TypeError("the option signal must be an AbortSignal");
  for (const [name, value] of Object.entries(options)) {
    const wantsText = ["contract", "token"].includes(name) && typeof (value ?? "") !== "string";
    if (wantsText || ["function", "symbol", "bigint"].includes(typeof value))
      throw new TypeError(`the option ${name} cannot be this ${typeof value}`);
  }
  const fields = requestFields(options);
  // A copy, because a Worker cannot be sent a proxy, such as a list in a framework's state.
  return { signal: signal ?? undefined, fields: { ...fields, options: JSON.parse(JSON.stringify(fields.options)) } };
}

/**
 * Rejects as soon as a signal aborts, as fetch does.
 * @template T
 * @param {Promise<T>} work
 * @param {AbortSignal | undefined} signal
 * @returns {Promise<T>}
 */
function unlessAborted(work, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** @type {typeof import("../npm/hostcheck.js").check} */
export async function check(inputs, options) {
  const list = isInput(inputs) || !inputs?.[Symbol.iterator] ? [inputs ?? []].flat() : [...inputs];
  const sources = list.map((input, i) => toSource(input, `input ${i + 1}`));
  const { signal, fields } = readOptions(options);
  if (list.length === 0 && Object.keys({ ...fileFlags, ...fileSets }).every((name) => options?.[name] == null))
    throw new TypeError("check needs an input");
  if (signal?.aborted) throw signal.reason;
  const reply = engine.shared.ask({ op: "check", ...fields, inputs: [...fields.inputs, ...sources] });
  return (await unlessAborted(reply, signal)).report;
}

/**
 * The Worker of the last live run, kept for the next.
 * @type {Channel | undefined}
 */
let idle;

/** @type {typeof import("../npm/hostcheck.js").checkHost} */
export async function checkHost(url, options) {
  const { signal, fields } = readOptions(options);
  const { relay } = await engine.devServer();
  const channel = idle ?? engine.channel();
  idle = undefined;
  try {
    return (await channel.ask({ op: "live", url: String(url ?? ""), relay, ...fields }, { signal })).report;
  } finally {
    if (idle) channel.stop();
    else idle = channel;
  }
}
