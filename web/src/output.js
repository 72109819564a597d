/** The pane of results, which shows the current tab's. */

import { all, button, make, one, sentence, setText } from "./dom.js";
import { Sight } from "./sight.js";
import { attachViews, saveFile } from "./views.js";

/** @import { App } from "./app.js" */
/** @import { Pane } from "./pane.js" */
/** @import { Reply } from "./protocol.js" */

/** How long a verdict outlasts its input. Most checks end sooner, and so the pane does not flicker. */
const GRACE_MS = 300;

export class Output {
  sight;
  #app;
  #result;
  #notice;
  #views;
  /** @type {Reply | string | undefined} What is drawn: a reply, a hint, or nothing while the opening verdict stands. */
  #drawn;
  /** @type {Set<string | undefined>} */
  #openFolds = new Set();
  /** @type {unknown} The problem that the notice tells of. */
  #told;
  /** @type {unknown} Why a link could not be opened. While it stands, a verdict would be taken for the link's. */
  #linkProblem;
  /** How many inputs are on their way to the screen, such as an example or a dropped folder. */
  #awaited = 0;
  /** @type {number | undefined} Set from the start of a wait to its end. */
  #graceTimer;
  #graceIsOver = false;
  #redraw = () => this.show(this.#app.pane);

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#result = one(app.root, "#result");
    this.#notice = one(app.root, "#notice");
    this.#views = attachViews(this.#result, (name) => this.#ask("fragment", name));
    this.#linkReference();
    this.sight = new Sight(app);
    for (const type of ["input", "change"]) app.root.addEventListener(type, () => this.forgetLink());
  }

  /**
   * @param {"fragment" | "export" | "download"} op
   * @param {string} name
   */
  #ask(op, name) {
    const { channel, slot } = this.#app.pane;
    return channel.ask({ op, slot, name });
  }

  /**
   * @param {"export" | "download"} op
   * @param {string} name
   */
  save(op, name) {
    return this.#ask(op, name).then(saveFile, (error) => this.complain(error));
  }

  /**
   * Shows a problem that is no verdict.
   * @param {unknown} error
   */
  complain(error) {
    this.#told = error;
    const name = error instanceof Error ? error.name : "";
    this.#notice.replaceChildren(
      make("span", {}, sentence(error), name === "EngineError" ? " Your input is kept." : ""),
    );
    if (name === "UpdateError") this.#notice.append(button("Reload", () => location.reload()));
    // A live run is never repeated but by its own button.
    if (name === "EngineError" && this.#app.mode !== "live")
      this.#notice.append(button("Try again", () => this.#app.refresh(true)));
    else if (error === this.#linkProblem) this.#notice.append(button("Go on without it", () => this.forgetLink()));
    this.sight.follow({ isFinal: true });
  }

  /**
   * Says why a link could not be opened, and shows no verdict until the user goes on.
   * @param {unknown} error
   */
  refuseLink(error) {
    this.#linkProblem = error;
    this.#told = undefined;
    this.sight.revealNext();
    this.#redraw();
  }

  forgetLink() {
    if (!this.#linkProblem) return;
    this.#linkProblem = undefined;
    this.#redraw();
  }

  /** Takes down the verdict that came with the page, when it is not that of the input. */
  forgetOpening() {
    if (this.#drawn !== undefined) return;
    this.#drawn = "";
    this.#redraw();
  }

  /** Marks the result as one that a check will soon replace. */
  dim() {
    if (this.#app.mode === "paste") this.#result.setAttribute("aria-busy", "true");
  }

  /**
   * Shows that input is on its way. The caller then checks it; a failure is shown here.
   * @template T
   * @param {Promise<T>} input
   */
  async waitFor(input) {
    this.#awaited++;
    this.#drawn ??= "";
    this.#redraw();
    try {
      return await input.finally(() => this.#awaited--);
    } catch (error) {
      this.#redraw();
      this.complain(error);
      throw error;
    }
  }

  /** @param {Pane} pane */
  show(pane) {
    const { reply, error } = pane;
    const waiting = (pane.busy && !reply?.progress) || this.#awaited > 0;
    const openingStands = this.#drawn === undefined && !reply && (waiting || !error || error.name === "EngineError");
    this.#watch(waiting);
    this.#result.setAttribute("aria-busy", String(waiting && !openingStands));
    const problem = this.#linkProblem ?? error;
    if (this.#told && !problem) {
      this.#told = undefined;
      this.#notice.replaceChildren();
      this.sight.follow({ isFinal: false });
    }
    if (!openingStands) this.#draw(this.#linkProblem ? "" : this.#content(pane, waiting), waiting);
    if (problem && problem !== this.#told) this.complain(problem);
  }

  /**
   * Redraws during a wait: as the engine loads, and when the old verdict has to go.
   * @param {boolean} waiting
   */
  #watch(waiting) {
    if (waiting) {
      this.#app.engine.addEventListener("progress", this.#redraw);
      this.#graceTimer ??= window.setTimeout(() => {
        this.#graceIsOver = true;
        this.#redraw();
      }, GRACE_MS);
    } else {
      this.#app.engine.removeEventListener("progress", this.#redraw);
      clearTimeout(this.#graceTimer);
      this.#graceTimer = undefined;
      this.#graceIsOver = false;
    }
  }

  /**
   * @param {Pane} pane
   * @param {boolean} waiting
   * @returns {Reply | string}
   */
  #content({ reply, error, hint }, waiting) {
    const { progress } = this.#app.engine;
    const isDrawn = reply !== undefined && reply === this.#drawn;
    if (!waiting) return reply ?? (error ? "" : hint);
    if (progress) return `Loading the checker… ${Math.floor((100 * progress.loaded) / progress.total)}%`;
    return isDrawn && !this.#graceIsOver ? reply : "Checking…";
  }

  /**
   * @param {Reply | string} next
   * @param {boolean} waiting
   */
  #draw(next, waiting) {
    if (next === this.#drawn && next !== "") return;
    const { root } = this.#app;
    const reply = typeof next === "string" ? undefined : next;
    const continues = typeof this.#drawn === "object" && this.#drawn.progress && reply?.progress;
    const hadFocus = this.#result.matches(":focus-within");
    this.#drawn = next;
    one(root, "#exports").hidden = !reply?.report;
    one(root, "#shared").replaceChildren();
    for (const fold of all(this.#result, "[data-fold]", HTMLDetailsElement)) {
      this.#openFolds[fold.open ? "add" : "delete"](fold.dataset.fold);
    }
    if (typeof next === "string") this.#drawLine(next, waiting);
    else this.#drawReply(next);
    if (reply && !continues) this.#result.scrollTop = 0;
    if (hadFocus) this.#result.focus({ preventScroll: true });
    this.sight.follow({ isFinal: Boolean(reply && !reply.progress) });
  }

  /**
   * @param {string} text
   * @param {boolean} waiting
   */
  #drawLine(text, waiting) {
    const line = make("p", { className: waiting ? "empty waiting" : "empty" }, make("span", {}, text));
    const { progress } = this.#app.engine;
    if (waiting && progress)
      line.append(make("progress", { max: progress.total, value: progress.loaded, ariaLabel: "Loading" }));
    this.#result.replaceChildren(text && line);
    one(this.#app.root, "#spoken").textContent = "";
  }

  /** @param {Reply} next */
  #drawReply(next) {
    this.#result.innerHTML = next.html; // templ has escaped it
    for (const fold of all(this.#result, "[data-fold]", HTMLDetailsElement))
      fold.open = this.#openFolds.has(fold.dataset.fold);
    // A fix can be applied only to a source that the page holds, and not to a part of one, such as a body in a HAR.
    for (const apply of all(this.#result, "[data-action=apply]"))
      apply.hidden = !this.#app.holds(apply.dataset.source ?? "");
    this.#linkReference();
    this.#views.refresh();
    if (next.report) setText(one(this.#app.root, "#spoken"), next.spoken);
  }

  #linkReference() {
    const { host, engine } = this.#app;
    const page = host.getAttribute("reference") ?? (engine.site === undefined ? "" : `${engine.site}checks.html`);
    for (const link of all(this.#result, "[data-reference]", HTMLAnchorElement)) {
      if (!page) link.removeAttribute("href");
      else Object.assign(link, { href: `${page}#${link.dataset.reference}`, target: "_blank" }); // leaving would lose files and runs
    }
  }
}
