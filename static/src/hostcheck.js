/** The script that a page or a program loads. Importing it fetches nothing, and needs no DOM. */
import { defineElement } from "./element.js";
import { Engine } from "./engine.js";
import { isInput, requestFields, toSource } from "./request.js";

/** @import { Channel } from "./channel.js" */

// A bundler knows this form, and copies the file that it names.
const engineUrl = () => new URL("./hostcheck.wasm.gz?build=__BUILD__", import.meta.url);

/** The folder of the site, if this script is served from it as it is, and not from a package or a bundle. */
const site = /^(?!.*\/node_modules\/)([^?#]*\/)hostcheck\.js(?:$|[?#])/.exec(import.meta.url)?.[1];
const uiUrl = `${site}hostcheck-ui.js?build=__BUILD__`;

const engine = new Engine({
  site,
  async download() {
    const url = engineUrl();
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

/** @type {typeof import("../hostcheck.js").check} */
export async function check(inputs, options = {}) {
  const list = isInput(inputs) || !inputs?.[Symbol.iterator] ? [inputs ?? []].flat() : [...inputs];
  const sources = list.map((input, i) => toSource(input, `input ${i + 1}`));
  const fields = requestFields(options);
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
  const fields = requestFields(options);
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
