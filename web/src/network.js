/**
 * The Worker's side of the transports in wasm/. Nothing here decides a verdict,
 * and no promise here rejects: a failure is a value.
 */

let policyViolations = 0;
globalThis.addEventListener?.("securitypolicyviolation", (event) => {
  if (event.effectiveDirective === "connect-src" && event.disposition === "enforce") policyViolations++;
});

/**
 * Reads a body, and gives up on one that passes the limit.
 * @param {Response} response
 * @param {number} limit
 */
async function readBody(response, limit) {
  const chunks = [];
  let size = 0;
  for (const reader = response.body?.getReader(); reader; ) {
    const { value } = await reader.read();
    if (!value) break;
    size += value.length;
    if (size > limit) return void reader.cancel().catch(() => {});
    chunks.push(value);
  }
  const body = new Uint8Array(size);
  let offset = 0;
  for (const chunk of chunks) {
    body.set(chunk, offset);
    offset += chunk.length;
  }
  return body;
}

/**
 * The time of the last request without its preflight, or 0. A browser tells it
 * only where the host sends Timing-Allow-Origin.
 * @param {string} url
 */
async function ownTime(url) {
  const find = () => /** @type {PerformanceResourceTiming | undefined} */ (performance.getEntriesByName(url).at(-1));
  // The entry may be added a moment after the body has ended.
  if (!find()) await new Promise((resolve) => setTimeout(resolve));
  const entry = find();
  return entry?.requestStart ? entry.responseEnd - entry.requestStart : 0;
}

/**
 * @param {string} url
 * @param {RequestInit & {headers: [string, string][]}} init
 * @param {number} limit
 */
async function request(url, init, limit) {
  performance.clearResourceTimings();
  const started = performance.now();
  // A cached answer is no evidence. Other methods are never cached, and no-store would cost each of them a preflight.
  const cache = init.method === "GET" ? "no-store" : "default";
  const response = await fetch(url, { ...init, cache, redirect: "manual", credentials: "omit" }).catch(() => {});
  if (!response) return { failure: "blocked" };
  if (response.type === "opaqueredirect") return { failure: "redirect" };
  try {
    const body = await readBody(response, limit);
    if (!body) return { failure: "too-large" };
    const whole = performance.now() - started;
    const own = await ownTime(response.url);
    const preflight = !own && response.type === "cors" && (init.headers.length > 0 || init.method !== "GET");
    return {
      failure: "",
      status: response.status,
      headers: [...response.headers],
      body,
      elapsedMs: own || whole,
      preflight,
    };
  } catch {
    return { failure: "dropped" };
  }
}

/**
 * Reports whether the browser lets a request through, whatever its status.
 * @param {string} url
 * @param {RequestInit} init
 */
async function probe(url, init) {
  const redirect = init.mode === "no-cors" ? "follow" : "manual";
  const response = await fetch(url, { ...init, redirect, cache: "no-store", credentials: "omit" }).catch(() => {});
  response?.body?.cancel().catch(() => {});
  return Boolean(response);
}

/** A WebSocket whose events wait in a queue. Once it has closed, every read gives the close. */
class Socket {
  /** @type {object[]} */
  #queue = [];
  /** @type {object | undefined} */
  #end;
  #wake = () => {};
  /** @type {WebSocket | undefined} */
  #socket;

  /**
   * @param {string} url
   * @param {number} limit
   */
  constructor(url, limit) {
    try {
      this.#socket = new WebSocket(url);
    } catch {
      this.close();
      return;
    }
    let queued = 0;
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#push({ kind: "open" });
    this.#socket.onerror = () => this.#socket?.readyState === WebSocket.CLOSED && setTimeout(() => this.close(), 1000);
    this.#socket.onclose = ({ code, reason }) => this.close({ kind: "close", code, reason });
    this.#socket.onmessage = ({ data }) => {
      const text = typeof data === "string";
      const bytes = text ? new TextEncoder().encode(data) : new Uint8Array(data);
      // What is unread counts towards the limit too, or a server that never stops would fill the memory.
      queued = (this.#queue.length > 0 ? queued : 0) + bytes.length;
      if (queued > limit) this.close({ kind: "too-large" });
      else this.#push({ kind: text ? "text" : "binary", data: bytes });
    };
  }

  /** @param {object} event */
  #push(event) {
    if (!this.#end) this.#queue.push(event);
    this.#wake();
  }

  async next() {
    while (this.#queue.length === 0 && !this.#end) {
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
      });
    }
    return this.#queue.shift() ?? this.#end;
  }

  /**
   * @param {Uint8Array} data
   * @param {boolean} text
   */
  send(data, text) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(text ? new TextDecoder().decode(data) : data);
  }

  /** @param {object} end */
  close(end = { kind: "close", code: 1006, reason: "" }) {
    this.#end ??= end;
    this.#socket?.close(1000);
    this.#wake();
  }
}

/**
 * The state of a permission, or "" where the browser does not know its name.
 * @param {PermissionName} name
 */
async function permission(name) {
  try {
    return (await navigator.permissions.query({ name })).state;
  } catch {
    return "";
  }
}

export const network = {
  request,
  probe,
  permission,
  connect: (/** @type {string} */ url, /** @type {number} */ limit) => new Socket(url, limit),
  // The origin is empty in Node, which has no CORS.
  origin: globalThis.origin ?? "",
  policyViolations: () => policyViolations,
};
