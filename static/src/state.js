/** What a share link holds and a reload keeps. Both are read by every later version. */
import { button, copy, make, one, sentence } from "./dom.js";

/** @import { App } from "./app.js" */
/**
 * @typedef {object} State
 * @property {string} [contract]
 * @property {boolean} [chosen] whether the user chose the contract, and not the content
 * @property {string} [mode]
 * @property {string} [text]
 * @property {string} [url]
 * @property {string} [fault]
 * @property {Record<string, unknown>} [options]
 * @property {{name: string, data: string}[]} [files] in base64
 */

export const STORAGE_KEY = "hostcheck.state.1";
const LINK_VERSION = "1";
/** Chat and mail programs cut longer links. */
const MAX_LINK = 8000;
const MAX_EXPANDED = 1 << 20;

/** @param {Uint8Array} bytes */
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {CompressionStream | DecompressionStream} transform
 */
async function through(bytes, transform) {
  const reader = /** @type {ReadableStream} */ (new Response(bytes).body).pipeThrough(transform).getReader();
  const chunks = [];
  for (let size = 0, read = await reader.read(); !read.done; read = await reader.read()) {
    size += read.value.length;
    if (size > MAX_EXPANDED) throw new RangeError("the link expands past hostcheck's limit of 1 MiB");
    chunks.push(read.value);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/**
 * Throws on a state that could be put on screen only in part.
 * @param {State} state
 */
function wellFormed(state) {
  const { contract = "", mode = "", text = "", url = "", fault = "", options = {}, files = [] } = state;
  const texts = [contract, mode, text, url, fault, ...files.flatMap(({ name, data }) => [name, atob(data)])];
  const isObject = (/** @type {object} */ value) => Object.getPrototypeOf(value) === Object.prototype;
  if (![state, options].every(isObject) || texts.some((value) => typeof value !== "string")) throw new TypeError();
  if (text.length > 200_000) throw new RangeError("the link holds more text than the editor takes");
  return state;
}

/**
 * @param {string} payload what follows "#share="
 * @returns {Promise<State>}
 */
export async function decodeLink(payload) {
  const [version, packed] = payload.split(".");
  if (/^\d+$/.test(version) && version !== LINK_VERSION) throw new Error("This link was made by a newer hostcheck");
  try {
    const bytes = await through(
      fromBase64(packed.replaceAll("-", "+").replaceAll("_", "/")),
      new DecompressionStream("deflate"),
    );
    return wellFormed(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    throw error instanceof RangeError ? error : new Error("This link is damaged or cut short: ask for it again");
  }
}

/**
 * The state, with no token: the text is the engine's redacted copy, and the URL loses the parts where one may lie.
 * @param {App} app
 * @returns {State}
 */
export function snapshot(app) {
  const url = app.live.typedUrl.replace(/[?#].*/, "").replace(/^(\s*\w+:\/\/)?[^/]*@/, "$1");
  const token = app.live.token.trim().replace(/^Bearer\s+/, "");
  const clean = (/** @type {unknown} */ value) =>
    !(token.length >= 8 && String(value).includes(token)) && !/bearer\s/i.test(String(value));
  return {
    contract: app.contract,
    chosen: app.menu.chosen !== "",
    mode: app.mode,
    text: app.paste.touched && clean(app.paste.redacted.replace(/bearer\s/gi, "")) ? app.paste.redacted : undefined,
    url: (clean(url) && url) || undefined,
    fault: app.demo.fault || undefined,
    options: Object.fromEntries(Object.entries(app.options.save()).filter(([, value]) => clean(value))),
  };
}

/**
 * Puts a state on screen. It never starts a live run.
 * @param {App} app
 * @param {State} state
 */
export function restore(app, state) {
  app.hold();
  app.menu.choose(state.contract ?? "");
  if (!state.chosen) app.menu.chosen = "";
  app.options.restore(state.options ?? {});
  app.optionsChanged({ recheck: false });
  if (typeof state.text === "string") {
    app.paste.load(state.text);
    app.paste.redacted = state.text;
  }
  if (typeof state.url === "string") {
    // A token that was typed for one host must not go to the host of a link.
    if (state.url !== app.live.url.value) one(app.root, "#token", HTMLInputElement).value = "";
    app.live.url.value = state.url;
    app.live.url.dispatchEvent(new Event("input"));
  }
  app.demo.choose(state.fault ?? "");
  const files = state.files?.map(({ name, data }) => ({ name, data: new Blob([fromBase64(data)]) }));
  if (files) app.files.set(files).catch(() => {});
  app.setMode(state.mode ?? "paste");
}

/**
 * The link to what the current tab shows, and no more.
 * @param {App} app
 */
async function link(app) {
  const tooBig = new RangeError("This input is too big for a link");
  if (app.mode === "paste" || app.mode === "files") await app.paste.check().catch(() => {});
  const { contract, chosen, mode, options, text, url, fault } = snapshot(app);
  /** @type {State} */
  const state = { contract, chosen, mode, options };
  if (app.mode === "paste") state.text = app.paste.redacted;
  if (app.mode === "live") state.url = url;
  if (app.mode === "demo") state.fault = fault;
  if (app.mode === "files") {
    const inputs = app.files.entries.map(({ name, data }) => ({ name, data }));
    if (inputs.reduce((sum, { data }) => sum + data.size, 0) > MAX_EXPANDED / 2) throw tooBig;
    await app.engine.shared.ask({ op: "shareable", inputs, token: app.live.token });
    state.files = [];
    for (const { name, data } of inputs)
      state.files.push({ name, data: toBase64(new Uint8Array(await data.arrayBuffer())) });
    if (app.files.pane.reply?.usedEditor) state.text = text;
  }
  const packed = toBase64(
    await through(new TextEncoder().encode(JSON.stringify(state)), new CompressionStream("deflate")),
  );
  if (packed.length > MAX_LINK) throw tooBig;
  const page = app.host.hasAttribute("standalone") ? location.href.split("#")[0] : `${app.engine.site}index.html`;
  return `${page}#share=${LINK_VERSION}.${packed.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** @param {App} app */
export async function share(app) {
  const box = one(app.root, "#shared");
  try {
    const field = make("input", { value: await link(app), readOnly: true });
    field.addEventListener("focus", () => field.select());
    field.setAttribute("aria-label", "Share link");
    box.replaceChildren(field);
    const copied = await copy(field.value, () => field.focus());
    const holds =
      app.mode === "live"
        ? "It fills in the form, with no token; Save run has the results."
        : "It holds the input, and no token.";
    box.append(make("span", { className: "hint" }, `${copied ? "Link copied." : "Copy this link."} ${holds}`));
  } catch (error) {
    const save = button("Save as a file", () => app.output.save("export", "har"));
    box.replaceChildren(make("span", {}, `${sentence(error)} A saved run opens to the same report.`), save);
  }
}
