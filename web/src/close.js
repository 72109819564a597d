/** The request that closes a session. It needs no engine, so a page can send it as it unloads. */

/** @import { Held } from "./protocol.js" */

const CLOSED = [404, 410];
const BUSY = [409, 423, 429, 503];
const PAUSE_MS = 2000;
/** A busy host keeps a request waiting. One whose requests fail is down, or has no CORS for this. */
const MAX_FAILURES = 3;

/**
 * Sends the request once, and resolves to the host's status, or to 0 for no answer.
 * @param {Held} held
 * @param {string} token
 * @param {RequestInit} init
 */
export async function sendClose({ method, url, contentType, body, relay }, token, init) {
  // The relay's headers are those of internal/network/relay.
  const headers = {
    Authorization: `Bearer ${token}`,
    ...(contentType && { "Content-Type": contentType }),
    ...(relay && { "Hostcheck-Method": method, "Hostcheck-Url": url }),
  };
  try {
    const response = await fetch(relay ?? url, {
      ...init,
      method: relay ? "POST" : method,
      headers,
      body,
      redirect: "manual",
      credentials: "omit",
    });
    if (!relay) return response.status;
    return Number(JSON.parse(atob(response.headers.get("Hostcheck-Reply") ?? "")).status ?? 0);
  } catch {
    return 0;
  }
}

/**
 * Asks until the host has closed the session or refused to. Resolves to why it may still be open, or to "".
 * @param {Held} held
 * @param {string} token
 * @param {AbortSignal} signal
 */
export async function closeSession(held, token, signal) {
  for (let failures = 0; failures < MAX_FAILURES; ) {
    const status = await sendClose(held, token, { signal });
    if (signal.aborted) return "the wait was stopped";
    if ((status >= 200 && status < 300) || CLOSED.includes(status)) return "";
    if (status === 0) failures++;
    else if (!BUSY.includes(status)) return `the host answered the close with HTTP ${status}`;
    if (failures < MAX_FAILURES) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  return "the close does not get through";
}
