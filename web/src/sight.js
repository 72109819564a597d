/** Keeps the verdict in sight, above all on a phone, where the result lies below the input. */
import { one } from "./dom.js";

/** @import { App } from "./app.js" */

/** By type of event, the controls whose use asks for a verdict. Typing does not: it must not move the page. */
const ASKS_FOR_A_VERDICT = {
  click: "[data-action=apply], [data-action=sample], [data-action=demo]",
  change: ".faults, #panel-files input",
  submit: "#live",
};

export class Sight {
  #app;
  /** The line that repeats the verdict at the foot of the screen, while the verdict itself is below it. */
  #strip;
  #observer = new IntersectionObserver((seen) => this.#showStrip(seen[seen.length - 1]), { threshold: [0, 1] });
  #asked = false;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#strip = one(app.root, "#glance");
    this.#strip.addEventListener("click", () => {
      one(app.root, "#result").focus({ preventScroll: true });
      one(app.root, ".output").scrollIntoView();
    });
    for (const [type, controls] of Object.entries(ASKS_FOR_A_VERDICT)) {
      app.root.addEventListener(type, ({ target }) => {
        if (/** @type {Element} */ (target).closest(controls)) this.revealNext();
      });
    }
    this.follow({ isFinal: false });
  }

  /** Has the page scroll to the next verdict, if that is out of sight. */
  revealNext(wanted = true) {
    this.#asked = wanted;
  }

  /**
   * Takes up what has just been drawn.
   * @param {{isFinal: boolean}} drawn whether it is a new verdict or a notice, and no step on the way to one
   */
  follow({ isFinal }) {
    const { root, host } = this.#app;
    const head = root.querySelector("#notice:not(:empty), #result .verdict, #result .waiting");
    this.#observer.disconnect();
    this.#strip.hidden = true;
    if (!head) return;
    const headline = head.querySelector("h2, span") ?? head;
    this.#observer.observe(headline);
    if (!isFinal) return;
    const { top, bottom } = head.getBoundingClientRect();
    const inUse = host.hasAttribute("standalone") || host.matches(":focus-within");
    const scrolledInto = inUse && top < 0 && one(root, ".output").getBoundingClientRect().bottom > 0;
    if (scrolledInto || (this.#asked && (top < 0 || bottom > innerHeight))) head.scrollIntoView({ block: "nearest" });
    this.#asked = false;
  }

  /** @param {IntersectionObserverEntry} seen */
  #showStrip({ target, intersectionRatio, boundingClientRect }) {
    const isBelow = intersectionRatio < 0.99 && boundingClientRect.top > 0;
    const isStacked = getComputedStyle(this.#strip.parentElement ?? this.#strip).display !== "none";
    const tones = [...(target.closest(".verdict")?.classList ?? [])].filter((name) => name.startsWith("is-"));
    this.#strip.hidden = !(isBelow && isStacked);
    this.#strip.className = tones.join(" ");
    this.#strip.textContent = this.#strip.hidden ? "" : target.textContent;
  }
}
