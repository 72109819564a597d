/** The script that a page or a program loads. Importing it fetches nothing, and needs no DOM. */
import { defineElement } from "./element.js";
import { Engine } from "./engine.js";
import { isInput, requestFields, toSource } from "./request.js";

/** @import { Channel } from "./channel.js" */

// Bundlers know both these forms, and copy the files that they name.
const engineUrl = () => new URL("./hostcheck.wasm.gz?build=__BUILD__", import.meta.url);
// @ts-expect-error The generator links src/ui.js into this file.
const importUi = () => import("./hostcheck-ui.js?build=__BUILD__");

const unbundled = /^([^?#]*\/)hostcheck\.js(?:$|[?#])/.exec(import.meta.url)?.[1];

const engine = new Engine({
  site: unbundled?.includes("/node_modules/") ? undefined : unbundled,
  async download() {
    const url = engineUrl();
    if (url.protocol === "file:" && "process" in globalThis) {
      return new Uint8Array(await process.getBuiltinModule("node:fs/promises").readFile(url));
    }
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url.pathname} answered with status ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  },
  refresh() {
    const urls = [import.meta.url, engineUrl(), ...(unbundled ? [`${unbundled}hostcheck-ui.js?build=__BUILD__`] : [])];
    return Promise.all(urls.map((url) => fetch(url, { cache: "reload" }).then((response) => response.arrayBuffer())));
  },
});

let failures = 0;
defineElement(engine, () => {
  // A browser remembers that a module failed, so another try needs another URL.
  const again = `${unbundled}hostcheck-ui.js?build=__BUILD__&try=${failures}`;
  const loading = failures > 0 && unbundled ? import(/* @vite-ignore */ /* webpackIgnore: true */ again) : importUi();
  return loading.catch((error) => {
    failures++;
    throw error;
  });
});

/** @type {typeof import("../hostcheck.js").check} */
export async function check(inputs, options = {}) {
  const list = isInput(inputs) || !inputs?.[Symbol.iterator] ? [inputs ?? []].flat() : [...inputs];
  const sources = await Promise.all(list.map((input, i) => toSource(input, `input ${i + 1}`)));
  const fields = await requestFields(options);
  if (list.length === 0 && options.healthzFile == null && options.answerFile == null)
    throw new TypeError("check needs an input");
  return (await engine.shared.ask({ op: "check", ...fields, inputs: [...fields.inputs, ...sources] })).report;
}

/**
 * The Worker of the last live run, kept for the next.
 * @type {Channel | undefined}
 */
let idle;

/** @type {typeof import("../hostcheck.js").checkHost} */
export async function checkHost(url, { signal, ...options } = {}) {
  const [fields, { relay }] = await Promise.all([requestFields(options), engine.devServer()]);
  const channel = idle ?? engine.channel();
  idle = undefined;
  try {
    return (await channel.ask({ op: "live", url: String(url ?? ""), relay, ...fields }, { signal })).report;
  } finally {
    if (idle) channel.stop();
    else idle = channel;
  }
}
