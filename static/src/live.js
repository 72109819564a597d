/** The Live host tab. */
import { make, one, shown } from "./dom.js";
import { requestFields } from "./request.js";

/** @import { App } from "./app.js" */
/** @import { Reply } from "./protocol.js" */

/** @param {Event} event */
const warnBeforeUnload = (event) => event.preventDefault();

export class LiveTab {
  pane;
  url;
  #app;
  #episode;
  /** @type {AbortController | undefined} */
  #running;
  /** The URL that the page filled in by itself, which it may replace. */
  #suggested = "";
  /** The URL whose episodes are in the menu. */
  #listed = "";

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.pane = app.newPane(app.engine.channel(), "Give a host's URL. Each check shows here as it ends.");
    this.url = one(app.root, "#url", HTMLInputElement);
    this.#episode = one(app.root, "#episode", HTMLSelectElement);
    this.url.addEventListener("input", () => {
      app.menu.followScheme(this.url.value);
      // Consent is for one server's episode.
      if (this.url.value !== this.#listed) this.#episode.length = 1;
    });
    one(app.root, "#live").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit().catch(shown);
    });
  }

  get token() {
    return one(this.#app.root, "#token", HTMLInputElement).value;
  }

  /** The URL, if it is the user's own. */
  get typedUrl() {
    return this.url.value === this.#suggested ? "" : this.url.value;
  }

  /** Gets the Worker ready, and fills in what the dev server offers. */
  async prepare() {
    this.pane.channel.start().catch(shown); // a run meets the same failure, and shows it
    const { hosts, relay } = await this.#discover();
    if (this.typedUrl || this.#running) return;
    this.#suggested = this.url.value = relay?.target ?? hosts?.[this.#app.contract] ?? "";
    if (!relay && this.#suggested)
      this.#tell("#relay", "This is the dev server's reference host. Replace it with your own.");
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
    Object.assign(one(this.#app.root, selector), { textContent: text, hidden: !text });
  }

  /** @param {string} episode */
  #confirm(episode) {
    const dialog = one(this.#app.root, "#spend", HTMLDialogElement);
    one(dialog, "#spend-id").textContent = episode;
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) =>
      dialog.addEventListener("close", () => resolve(dialog.returnValue === "spend"), { once: true }),
    );
  }

  async #submit() {
    const spendEpisode = this.#episode.closest("[hidden]") ? "" : this.#episode.value;
    if (this.#running || (spendEpisode && !(await this.#confirm(spendEpisode)))) return;
    const running = new AbortController();
    this.#setRunning(running);
    this.#episode.value = "";
    this.#tell("#session", "");
    this.pane.reply = undefined;
    // A tab that closes in the middle of an episode leaves the server holding it.
    if (spendEpisode) addEventListener("beforeunload", warnBeforeUnload);
    await this.pane
      .run(() => this.#run(spendEpisode, running.signal))
      .finally(() => {
        removeEventListener("beforeunload", warnBeforeUnload);
        this.#setRunning(undefined);
      });
  }

  /**
   * @param {string} spendEpisode
   * @param {AbortSignal} signal
   */
  async #run(spendEpisode, signal) {
    const app = this.#app;
    const url = this.url.value;
    const evict = one(app.root, "#evict", HTMLInputElement);
    const options = { ...app.options.read("live"), spendEpisode, evict: evict.checked && !evict.closest("[hidden]") };
    const fields = requestFields({ ...options, token: this.token });
    const contract = app.menu.chosen;
    app.menu.follows = true;
    let step = { label: "starting", since: performance.now() };
    const tick = () => {
      const seconds = ((performance.now() - step.since) / 1000).toFixed(1);
      this.#tell("#step", `${signal.aborted ? "Cancelling: " : ""}${step.label}, ${seconds} s`);
    };
    const timer = setInterval(tick, 100);
    /** @param {Reply} note */
    const notify = (note) => {
      if (note.step) step = { label: note.step, since: performance.now() };
      else this.pane.progress(note);
      if (note.session) this.#tell("#session", note.session);
      tick();
    };
    try {
      const { relay } = await this.#discover();
      const reply = await this.pane.channel.ask(
        { op: "live", slot: this.pane.slot, ...fields, contract, url, relay },
        { signal, notify },
      );
      if (reply.session) this.#tell("#session", reply.session);
      if (reply.episodes && url === this.url.value) {
        this.#listed = url;
        this.#episode.replaceChildren(
          this.#episode.options[0],
          ...reply.episodes.map(({ id, label }) => make("option", { value: id }, label)),
        );
      }
      return reply;
    } finally {
      clearInterval(timer);
      this.#tell("#step", "");
    }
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

  cancel() {
    this.#running?.abort();
  }
}
