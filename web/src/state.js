/** Share links, and the form in which input may leave the screen. Every later version reads both. */
import { button, copy, make, one, sentence } from "./dom.js";
import { onScreen } from "./work.js";

/** @import { App } from "./app.js" */
/** @import { Request } from "./protocol.js" */
/** @import { Entry } from "./files.js" */
/** @import { Work } from "./work.js" */
/** @typedef {{name: string, data: string, sample?: boolean}} PackedFile  `data` is base64. */
/** @typedef {Omit<Work, "files"> & {files?: PackedFile[]}} State  Work as JSON. */

const LINK_VERSION = "1";
/** Chat and mail programs cut longer links. */
const MAX_LINK = 8000;
const MAX_EXPANDED = 1 << 20;
const HOLDS_MESSAGES =
  "It holds the judged messages, their status and a short list of harmless headers. " +
  "The text around them, a URL’s user and query values and every other header’s value are left out. " +
  "In what remains, only the token that you gave and those that a credential header or a URL shows are starred.";
/** What each tab's link holds. */
const HOLDS = {
  paste: HOLDS_MESSAGES,
  files: HOLDS_MESSAGES,
  live: "It fills in the form, with no token; Save run has the results.",
  demo: "It runs the demo with this fault and these options.",
};

/** @param {Uint8Array} bytes */
function toBase64(bytes) {
  const step = 8192; // a call takes only so many arguments
  let text = "";
  for (let at = 0; at < bytes.length; at += step) text += String.fromCharCode(...bytes.subarray(at, at + step));
  return btoa(text);
}

/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/**
 * @param {Entry[]} entries
 * @returns {Promise<PackedFile[]>}
 */
export function packFiles(entries) {
  const pack = async (/** @type {Entry} */ { name, data, sample }) => ({
    name,
    data: toBase64(new Uint8Array(await data.arrayBuffer())),
    sample,
  });
  return Promise.all(entries.map(pack));
}

/**
 * @param {PackedFile[]} files
 * @returns {Entry[]}
 */
export function unpackFiles(files) {
  return files.map(({ name, data, sample }) => ({ name, data: new Blob([fromBase64(data)]), sample }));
}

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
 * The work that a link holds. Throws on one that could be put on screen only in part.
 * @param {State} state
 * @returns {Work}
 */
function workOf(state) {
  const { contract = "", chosen, mode = "paste", text, url, fault = "", options = {}, files } = state;
  const names = files === undefined ? [] : files.map(({ name }) => name);
  const texts = [contract, mode, text, url, fault, ...names].filter((value) => value !== undefined);
  const isObject = (/** @type {object} */ value) => Object.getPrototypeOf(value) === Object.prototype;
  const isWhole = [state, options].every(isObject) && names.every(Boolean);
  if (!isWhole || texts.some((value) => typeof value !== "string")) throw new TypeError();
  if (text && text.length > 200_000) throw new RangeError("the link holds more text than the editor takes");
  /** @type {Work} */
  const work = { contract, chosen, mode, fault, options };
  if (text !== undefined) work.text = text;
  if (url !== undefined) work.url = url;
  if (files) work.files = unpackFiles(files);
  // The sender's files are not judged by the reader's declaration, nor the reader's files by the sender's.
  if (text || files) work.alone = !(text && files);
  return work;
}

/**
 * @param {string} payload what follows "#share="
 * @returns {Promise<Work>}
 */
export async function decodeLink(payload) {
  const [version, packed] = payload.split(".");
  if (/^\d+$/.test(version) && version !== LINK_VERSION) throw new Error("This link was made by a newer hostcheck");
  try {
    const bytes = await through(
      fromBase64(packed.replaceAll("-", "+").replaceAll("_", "/")),
      new DecompressionStream("deflate"),
    );
    return workOf(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    throw error instanceof RangeError ? error : new Error("This link is damaged or cut short: ask for it again");
  }
}

/**
 * Has the engine take all that may be secret out of inputs.
 * @param {App} app
 * @param {Pick<Request, "op" | "inputs" | "name">} request
 */
async function clean(app, request) {
  const how = { contract: app.menu.chosen, loose: true, token: app.live.token };
  const { data } = await app.engine.shared.ask({ ...request, ...how });
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(data);
}

/**
 * A text that gives the same verdict, and holds only what was judged. The storage also keeps one that is half typed.
 * @param {App} app
 * @param {string} text
 * @param {"link" | "storage"} purpose
 */
export async function redact(app, text, purpose) {
  if (!text.trim()) return text;
  return clean(app, { op: "redact", name: purpose, inputs: [{ name: "text", role: "paste", data: text }] });
}

/**
 * Files that give the same verdict, and hold only what was judged. Some may be left out, or all be one saved run.
 * @param {App} app
 * @param {Entry[]} entries
 * @returns {Promise<PackedFile[]>}
 */
export async function cleanFiles(app, entries) {
  if (entries.length === 0) return [];
  return JSON.parse(await clean(app, { op: "shareable", inputs: entries.map(({ name, data }) => ({ name, data })) }));
}

/**
 * Work without the form's token, and with a URL that lacks the parts where a token may lie.
 * @param {App} app
 * @param {Omit<Work, "files">} work
 * @returns {State}
 */
export function withoutTokens(app, { text, url, options, ...rest }) {
  const token = app.live.token.trim().replace(/^Bearer\s+/, "");
  const holdsToken = (/** @type {unknown} */ value) => token.length >= 8 && String(value).includes(token);
  const isClean = (/** @type {unknown} */ value) => !holdsToken(value) && !/bearer\s/i.test(String(value));
  const address = url?.replace(/[?#].*/, "").replace(/^(\s*\w+:\/\/)?[^/]*@/, "$1");
  return {
    ...rest,
    text: holdsToken(text) ? text?.replaceAll(token, "*".repeat(token.length)) : text,
    url: isClean(address) ? address : undefined,
    options: options && Object.fromEntries(Object.entries(options).filter(([, value]) => isClean(value))),
  };
}

/**
 * The link to what the current tab shows, and no more.
 * @param {App} app
 */
async function link(app) {
  const tooBig = new RangeError("This input is too big for a link");
  if (app.mode === "files") await app.pane.finished();
  const { files, ...work } = onScreen(app);
  const { contract, chosen, mode, options, url, fault } = withoutTokens(app, work);
  /** @type {State} */
  const state = { contract, chosen, mode, options };
  if (mode === "paste" || app.pane.reply?.usedEditor) state.text = await redact(app, app.paste.text, "link");
  if (mode === "live") state.url = url || undefined;
  if (mode === "demo") state.fault = fault;
  if (mode === "files") {
    if (files.reduce((sum, { data }) => sum + data.size, 0) > MAX_EXPANDED / 2) throw tooBig;
    state.files = await cleanFiles(app, files);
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
    const holds = HOLDS[app.mode];
    box.append(make("span", { className: "hint" }, `${copied ? "Link copied." : "Copy this link."} ${holds}`));
  } catch (error) {
    const save = button("Save as a file", () => app.output.save("export", "har"));
    box.replaceChildren(make("span", {}, `${sentence(error)} A saved run opens to the same report.`), save);
  }
}
