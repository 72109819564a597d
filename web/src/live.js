/** The Live host tab. */
import { Consent } from "./consent.js";
import { one, setText, shown } from "./dom.js";
import { downloadKit } from "./kit.js";
import { PROGRESS_MS } from "./pane.js";
import { requestFields } from "./request.js";
import { OpenSessions } from "./sessions.js";

/** @import { App } from "./app.js" */
/** @import { Options } from "../npm/hostcheck.js" */
/** @import { Reply } from "./protocol.js" */

/**
 * @typedef {object} Outcome What came of a run.
 * @property {string} url
 * @property {string} form all that the form held
 * @property {Reply} [reply]
 * @property {Error} [error]
 */

const FIRST_HINT = "Give a host's URL. Each check shows here as it ends.";
const CHANGED_HINT = "The form has changed since the last run. Check host to get its verdict.";

/** @param {Event} event */
const warnBeforeUnload = (event) => event.preventDefault();

export class LiveTab {
  pane;
  url;
  #app;
  #consent;
  #sessions;
  /** @type {AbortController | undefined} */
  #running;
  /** True while a run has nothing left to do but wait for a busy host. */
  #waiting = false;
  /** @type {Outcome | undefined} */
  #last;
  /** The URL that the page filled in by itself, which it may replace. */
  #suggested = "";

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.pane = app.newPane(app.engine.channel(), FIRST_HINT);
    this.url = one(app.root, "#url", HTMLInputElement);
    this.#consent = new Consent(app.root);
    this.#sessions = new OpenSessions(app);
    this.url.addEventListener("input", () => app.menu.followScheme(this.url.value));
    const form = one(app.root, "#live", HTMLFormElement);
    form.addEventListener("input", () => this.#followForm());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit().catch(shown);
    });
    one(app.root, "#result").addEventListener("click", ({ target }) => {
      const button = /** @type {Element} */ (target).closest("button");
      if (button?.matches("[data-kit]")) downloadKit(app);
      if (!button?.matches("[data-detect]")) return;
      app.menu.choose("");
      form.requestSubmit();
    });
  }

  get token() {
    return one(this.#app.root, "#token", HTMLInputElement).value;
  }

  /** The URL, if it is the user's own. */
  get typedUrl() {
    return this.url.value === this.#suggested ? "" : this.url.value;
  }

  /** All that a verdict depends on, as one text. Consent is left out, since a run uses it up. */
  get #form() {
    const { menu, options } = this.#app;
    const values = options.controlsOf("live").map(({ value, checked }) => [value.trim(), checked]);
    return JSON.stringify([this.url.value.trim(), this.token, menu.chosen, values]);
  }

  /** Gets the Worker ready, and fills in what the dev server offers. */
  async prepare() {
    this.#followForm();
    this.pane.channel.start(this.#app.menu.chosen).catch(shown); // a run meets the same failure, and shows it
    const { hosts, relay } = await this.#discover();
    if (this.typedUrl || this.#running) return;
    this.#suggested = this.url.value = relay?.target ?? hosts?.[this.#app.contract] ?? "";
    if (!relay && this.#suggested)
      this.#tell("#relay", "This is the dev server's reference host. Replace it with your own.");
    this.#followForm();
  }

  /** Shows the last run's outcome for as long as the form is as that run had it. */
  #followForm() {
    const app = this.#app;
    const url = this.url.value.trim();
    this.#consent.follow(url);
    if (this.#running || app.mode !== "live") return;
    const here = this.#last?.url === url ? this.#last.reply : undefined;
    this.#followServer(here);
    app.options.offer(here?.report);
    if (!this.#last) return;
    const current = this.#last.form === this.#form;
    const { reply, error } = current ? this.#last : {};
    one(app.root, "#put-aside").hidden = current || !this.#last.reply;
    if (reply === this.pane.reply && error === this.pane.error) return;
    Object.assign(this.pane, { reply, error, hint: CHANGED_HINT });
    app.output.show(this.pane);
  }

  /**
   * Under Detect, shows the controls for the server at the form's URL.
   * @param {Reply | undefined} reply that of the last run, if it went there
   */
  #followServer(reply) {
    const { menu } = this.#app;
    if (menu.chosen || menu.fixed) return;
    // The engine names a contract even for a host that never answered.
    const detected = reply?.report.summary.pass ? reply.contract : "";
    if (!detected) menu.followScheme(this.typedUrl);
    else if (detected !== menu.contract) menu.suggest(detected);
    menu.showDetected(detected);
  }

  async #discover() {
    const server = await this.#app.engine.devServer();
    this.#tell(
      "#relay",
      server.relay ? `The dev server relays to ${server.relay.target}, so that host needs no CORS.` : "",
    );
    return server;
  }

  /**
   * @param {string} selector
   * @param {string} text
   */
  #tell(selector, text) {
    const line = one(this.#app.root, selector);
    setText(line, text);
    line.hidden = !text;
  }

  async #submit() {
    this.#consent.follow(this.url.value.trim());
    const consent = this.#running ? undefined : await this.#consent.take();
    if (!consent || this.#running) return;
    const running = new AbortController();
    const asked = { url: this.url.value.trim(), form: this.#form };
    this.#setRunning(running);
    this.#tell("#session", "");
    one(this.#app.root, "#put-aside").hidden = true;
    this.pane.reply = undefined;
    // A tab that closes in the middle of an episode may leave the server holding it.
    if (consent.episode) addEventListener("beforeunload", warnBeforeUnload);
    await this.pane.run(() => this.#run(asked.url, consent.options, running.signal)).catch(shown);
    removeEventListener("beforeunload", warnBeforeUnload);
    this.#last = { ...asked, reply: this.pane.reply, error: this.pane.error };
    this.#setRunning(undefined);
    this.#followForm();
  }

  /**
   * @param {string} url
   * @param {Options} consent
   * @param {AbortSignal} signal
   */
  async #run(url, consent, signal) {
    const { menu, options } = this.#app;
    const { token, pane } = this;
    const fields = requestFields({ ...options.read("live"), ...consent, token });
    const how = { contract: menu.chosen, loose: !menu.fixed };
    menu.follows = true;
    let step = { label: "starting", since: performance.now() };
    const tick = () => {
      const seconds = ((performance.now() - step.since) / 1000).toFixed(1);
      this.#tell("#step", `${signal.aborted ? "Cancelling: " : ""}${step.label}, ${seconds} s`);
    };
    const timer = setInterval(tick, PROGRESS_MS);
    /** @param {Reply} note */
    const notify = (note) => {
      if (note.step) step = { label: note.step, since: performance.now() };
      if (note.step || note.waiting) this.#setWaiting(Boolean(note.waiting));
      if (note.progress) pane.progress(note);
      if (note.holding) this.#sessions.hold(note.held, token);
      if (note.session) this.#tell("#session", note.session);
    };
    try {
      const { relay } = await this.#discover();
      await this.#sessions.closeAt(url, signal);
      const request = { slot: pane.slot, ...fields, ...how, url, relay };
      const reply = await pane.channel.ask({ op: "live", ...request }, { signal, notify });
      if (reply.session) this.#tell("#session", reply.session);
      this.#consent.list(url, reply.episodes ?? []);
      return reply;
    } finally {
      clearInterval(timer);
      this.#tell("#step", "");
      // The engine's wait has a limit. The page goes on unless the user has stopped it.
      this.#sessions.takeOver({ keepTrying: this.#waiting });
      this.#setWaiting(false);
    }
  }

  /** @param {boolean} waiting */
  #setWaiting(waiting) {
    this.#waiting = waiting;
    setText(one(this.#app.root, "#cancel"), waiting ? "Stop waiting" : "Cancel");
    if (waiting) this.#sessions.showWait();
  }

  /** @param {AbortController | undefined} running */
  #setRunning(running) {
    this.#running = running;
    const start = one(this.#app.root, "#start");
    const cancel = one(this.#app.root, "#cancel");
    // Not disabled, which would drop the keyboard's focus.
    start.setAttribute("aria-disabled", String(Boolean(running)));
    if (!running && cancel.matches(":focus")) start.focus();
    cancel.hidden = !running;
  }

  /** Stops the run, which then closes its session. While it waits for a busy host to do so, stops that too. */
  cancel() {
    this.#running?.abort();
    if (!this.#waiting) return;
    this.#waiting = false;
    this.pane.channel.ask({ op: "give-up", slot: this.pane.slot }).catch(shown);
  }
}
