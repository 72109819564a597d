/** Sessions that a run may leave open on a host: the page closes them, or says that it could not. */
import { closeSession, sendClose } from "./close.js";
import { button, make, one } from "./dom.js";

/** @import { App } from "./app.js" */
/** @import { Held } from "./protocol.js" */

/**
 * @typedef {object} Session
 * @property {Held} held
 * @property {string} token the bearer that opened it, or "" after a reload
 * @property {HTMLElement} notice
 * @property {boolean} [stopped] true while nothing is trying to close it
 * @property {{stop: AbortController, done: Promise<void>}} [closing]
 */

/** Written only as the page unloads, so that a copy of the tab never closes the session of a run that goes on. */
const SESSIONS_KEY = "hostcheck.sessions.1";

/** @param {string} token as people paste it */
const bare = (token) => token.replace(/^\s*Bearer /, "").trim();

/** @param {string} url as it was typed */
function originOf(url) {
  try {
    return new URL(url.includes("://") ? url : `http://${url}`).origin;
  } catch {
    return "";
  }
}

export class OpenSessions {
  #app;
  /** @type {Set<Session>} */
  #open = new Set();
  /** @type {Session | undefined} The one that the running check holds. */
  #current;
  #leave = () => this.#closeOnLeaving();

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    if (app.host.hasAttribute("standalone")) queueMicrotask(() => this.#resume());
  }

  /**
   * Takes note of what the running check holds now.
   * @param {Held | undefined} held
   * @param {string} token
   */
  hold(held, token) {
    if (held) this.takeOver({ keepTrying: false }); // one that was never freed stays on show
    if (this.#current) this.#forget(this.#current);
    this.#current = held && this.#add(held, bare(token));
  }

  /** Says that the running check waits to close its session. */
  showWait() {
    if (this.#current) this.#sayClosing(this.#current);
  }

  /**
   * Takes over a session that the running check has left without closing it.
   * @param {{keepTrying: boolean}} how
   */
  takeOver({ keepTrying }) {
    const session = this.#current;
    this.#current = undefined;
    if (session && keepTrying) this.#close(session);
    else if (session) this.#sayOpen(session, "the host has not answered the close");
  }

  /**
   * Closes what is left at an address, which may have room for only one session.
   * @param {string} url
   * @param {AbortSignal} signal
   */
  async closeAt(url, signal) {
    for (const notice of this.#notices.querySelectorAll(":scope > .hint")) notice.remove();
    for (const session of [...this.#open].filter(({ held }) => originOf(held.url) === originOf(url))) {
      if (signal.aborted) return;
      signal.addEventListener("abort", () => session.closing?.stop.abort());
      await this.#close(session);
    }
  }

  get #notices() {
    return one(this.#app.root, "#left-open");
  }

  /**
   * @param {Held} held
   * @param {string} token
   */
  #add(held, token) {
    /** @type {Session} */
    const session = { held, token: token || (held.placeholder ?? ""), notice: make("div", { className: "left-open" }) };
    this.#open.add(session);
    addEventListener("pagehide", this.#leave);
    return session;
  }

  /** @param {Session} session */
  #forget(session) {
    session.notice.remove();
    this.#open.delete(session);
    if (this.#open.size === 0) removeEventListener("pagehide", this.#leave);
  }

  /** @param {Session} session */
  #close(session) {
    const { live } = this.#app;
    // The form's token is for the form's address alone.
    const typed = originOf(live.url.value.trim()) === originOf(session.held.url) ? bare(live.token) : "";
    const token = session.token || typed;
    if (!token)
      return this.#sayOpen(session, "the page keeps no token over a reload, so enter it to close it from here");
    if (session.closing) return session.closing.done;
    const stop = new AbortController();
    this.#sayClosing(
      session,
      button("Stop trying", () => stop.abort()),
    );
    const done = closeSession(session.held, token, stop.signal).then((reason) => {
      session.closing = undefined;
      if (reason) return this.#sayOpen(session, reason);
      this.#forget(session);
      const said = `The session that was left at ${originOf(session.held.url)} is closed.`;
      this.#notices.append(make("p", { className: "hint" }, said));
    });
    session.closing = { stop, done };
    return done;
  }

  /**
   * @param {Session} session
   * @param {HTMLElement[]} buttons
   */
  #sayClosing(session, ...buttons) {
    session.stopped = false;
    const text = `A session is still open at ${originOf(session.held.url)}. The page closes it once the host answers.`;
    this.#say(session, text, buttons);
  }

  /**
   * @param {Session} session
   * @param {string} reason
   */
  #sayOpen(session, reason) {
    session.stopped = true;
    const text = `A session may still be open at ${originOf(session.held.url)}: ${reason}. The host may refuse a new one.`;
    this.#say(session, text, [
      button("Close it now", () => this.#close(session)),
      button("Dismiss", () => this.#forget(session)),
    ]);
  }

  /**
   * @param {Session} session
   * @param {string} text
   * @param {HTMLElement[]} buttons
   */
  #say({ held, notice }, text, buttons) {
    const hadFocus = notice.matches(":focus-within");
    notice.replaceChildren(make("p", {}, text, held.command ? " To close it from a shell:" : ""));
    if (held.command) {
      const copy = make("button", { type: "button" }, "Copy");
      copy.dataset.copy = "";
      notice.append(make("div", { className: "help-code" }, make("pre", {}, held.command), copy));
    }
    if (buttons.length > 0) notice.append(make("p", { className: "buttons" }, ...buttons));
    if (!notice.isConnected) this.#notices.append(notice);
    if (hadFocus) buttons[0]?.focus();
  }

  /** Sends each close as a request that outlives the page, and leaves a note for the page after a reload. */
  #closeOnLeaving() {
    const sessions = [...this.#open];
    for (const { held, token, stopped } of sessions) if (token && !stopped) sendClose(held, token, { keepalive: true });
    if (!this.#app.host.hasAttribute("standalone")) return;
    // The engine gives no command for a session whose id holds the token.
    const notes = sessions.filter(({ held }) => held.command).map(({ held, stopped }) => ({ held, stopped }));
    try {
      sessionStorage.setItem(SESSIONS_KEY, JSON.stringify(notes));
    } catch {
      // Storage may be forbidden, and the close has been sent.
    }
  }

  #resume() {
    try {
      const notes = JSON.parse(sessionStorage.getItem(SESSIONS_KEY) ?? "[]");
      sessionStorage.removeItem(SESSIONS_KEY);
      for (const { held, stopped } of notes) {
        const session = this.#add(held, "");
        if (stopped) this.#sayOpen(session, "the host has not answered the close");
        else this.#close(session);
      }
    } catch {
      // Storage may be forbidden or damaged, and the page works without it.
    }
  }
}
