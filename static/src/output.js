/** The pane of results, which shows the current tab's. */
import { attachViews, saveFile } from "../views.js";
import { all, button, make, one, sentence } from "./dom.js";

/** @import { App } from "./app.js" */
/** @import { Pane } from "./pane.js" */
/** @import { Reply } from "./protocol.js" */

export class Output {
  #app;
  #result;
  #notice;
  #views;
  /** @type {Reply | string | undefined} What is drawn: a reply, a hint, or nothing while the opening verdict stands. */
  #drawn;
  /** @type {Set<string | undefined>} */
  #openFolds = new Set();

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#result = one(app.root, "#result");
    this.#notice = one(app.root, "#notice");
    this.#views = attachViews(this.#result, (name) => this.#ask("fragment", name));
    this.#linkReference();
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
    const name = error instanceof Error ? error.name : "";
    this.#notice.replaceChildren(
      make("span", {}, sentence(error), name === "EngineError" ? " Your input is kept." : ""),
    );
    if (name === "UpdateError") this.#notice.append(button("Reload", () => location.reload()));
    // A live run is never repeated but by its own button.
    if (name === "EngineError" && this.#app.mode !== "live")
      this.#notice.append(button("Try again", () => this.#app.refresh(true)));
  }

  /** Takes down the verdict that came with the page, when it is not that of the input. */
  forgetOpening() {
    this.#drawn ??= "";
  }

  /** @param {Pane} pane */
  show(pane) {
    const { reply, error, busy } = pane;
    if (error) this.complain(error);
    else this.#notice.replaceChildren();
    this.#result.setAttribute("aria-busy", String(busy && !reply?.progress && this.#drawn !== undefined));
    if (this.#drawn === undefined && !reply && this.#app.mode === "paste" && (busy || error?.name === "EngineError"))
      return;
    one(this.#app.root, "#exports").hidden = !reply?.report;
    const next = reply ?? (busy ? "Checking…" : error ? "" : pane.hint);
    if (next === this.#drawn && next !== "") return;
    const continues = typeof this.#drawn === "object" && this.#drawn.progress && reply?.progress;
    this.#drawn = next;
    one(this.#app.root, "#shared").replaceChildren();
    for (const fold of all(this.#result, "[data-fold]", HTMLDetailsElement)) {
      this.#openFolds[fold.open ? "add" : "delete"](fold.dataset.fold);
    }
    if (typeof next === "string") return this.#result.replaceChildren(next && make("p", { className: "empty" }, next));
    const hadFocus = this.#result.matches(":focus-within");
    this.#result.innerHTML = next.html; // templ has escaped it
    if (!continues) this.#result.scrollTop = 0;
    if (hadFocus) this.#result.focus({ preventScroll: true });
    for (const fold of all(this.#result, "[data-fold]", HTMLDetailsElement))
      fold.open = this.#openFolds.has(fold.dataset.fold);
    // A fix can be applied only to a source that the page holds, and not to a part of one, such as a body in a HAR.
    for (const apply of all(this.#result, "[data-action=apply]"))
      apply.hidden = !this.#app.holds(apply.dataset.source ?? "");
    this.#linkReference();
    this.#views.refresh();
    const spoken = one(this.#app.root, "#spoken");
    if (next.report && spoken.textContent !== next.spoken) spoken.textContent = next.spoken;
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
