/** `<host-check>` as a page has it from the start: a stub that fetches the rest when it is about to be seen or used. */

/** @import { Engine } from "./engine.js" */
/** @import { App } from "./app.js" */
/** @import { HostCheckElement, Mode } from "../hostcheck.js" */

const STUB_STYLE = `:host{display:block}:host([hidden]){display:none}
div{min-height:20em;padding:1em;border:1px solid #8885;border-radius:12px;overflow:auto}
slot{display:block;white-space:pre-wrap;font:.9em ui-monospace,monospace}button{font:inherit;margin-left:.6em}`;

/**
 * @param {Engine} engine
 * @param {() => Promise<typeof import("./ui.js")>} importUi
 */
export function defineElement(engine, importUi) {
  if (!globalThis.customElements || customElements.get("host-check")) return;

  /** @implements {HostCheckElement} */
  class HostCheck extends HTMLElement {
    static observedAttributes = ["contract", "modes", "mode", "fault", "replan-every"];
    /** @type {App | undefined} */
    #app;
    /** @type {Promise<App> | undefined} */
    #loading;
    /** @type {string | undefined} */
    #value;
    #observer = new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && this.#wake(), {
      rootMargin: "300px",
    });

    connectedCallback() {
      if (!this.shadowRoot) {
        const root = this.attachShadow({ mode: "open" });
        const sheet = new CSSStyleSheet();
        sheet.replaceSync(STUB_STYLE);
        root.adoptedStyleSheets = [sheet];
        root.innerHTML = '<div><p id="notice" role="status"></p><slot></slot></div>';
      }
      // A property that was set before the element was defined hides the accessor.
      for (const name of ["value", "mode"].filter((name) => Object.hasOwn(this, name))) {
        const value = Reflect.get(this, name);
        Reflect.deleteProperty(this, name);
        Reflect.set(this, name, value);
      }
      if (this.#app) this.#app.refresh();
      else if (this.hasAttribute("standalone")) this.#wake();
      else this.#observer.observe(this);
    }

    disconnectedCallback() {
      this.#observer.disconnect();
      // An element that only moves is back before this runs.
      queueMicrotask(() => this.isConnected || this.#app?.release());
    }

    /** @param {string} name */
    attributeChangedCallback(name) {
      this.#app?.readAttribute(name);
    }

    /** Loads, where nobody waits for the outcome. A failure is shown in the element. */
    #wake() {
      this.#load().catch(() => {});
    }

    #load() {
      this.#observer.disconnect();
      this.#loading ??= this.#mount().catch((error) => {
        this.#loading = undefined;
        const stale = error.name === "UpdateError";
        const button = Object.assign(document.createElement("button"), {
          type: "button",
          textContent: stale ? "Reload" : "Try again",
        });
        button.onclick = () => (stale ? location.reload() : this.#wake());
        this.#say(stale ? `${error.message}.` : `hostcheck could not be loaded (${error.message}).`, button);
        throw error;
      });
      return this.#loading;
    }

    /** @param {(string | Node)[]} content */
    #say(...content) {
      this.shadowRoot?.getElementById("notice")?.replaceChildren(...content);
    }

    async #mount() {
      if (!this.hasAttribute("standalone")) this.#say("Loading hostcheck…");
      engine.shared.start().catch(() => {}); // the first check meets the same failure, and shows it
      const ui = await importUi();
      await engine.expectBuild(ui.build);
      this.#app = ui.mount(this, engine, this.#value ?? this.#example());
      return this.#app;
    }

    /**
     * The element's content, without the indentation of the HTML around it.
     * @returns {string | undefined}
     */
    #example() {
      const holder = this.querySelector("code") ?? this.querySelector("script, textarea, pre") ?? this;
      const text = (holder.textContent ?? "").replace(/^\s*\n/, "").trimEnd();
      const indent = /^[ \t]*/.exec(text)?.[0] ?? "";
      return text ? `${text.replace(new RegExp(`^${indent}`, "gm"), "")}\n` : undefined;
    }

    get value() {
      return this.#app?.paste.text ?? this.#value ?? this.#example() ?? "";
    }

    set value(text) {
      this.#value = String(text);
      this.#app?.paste.setText(this.#value).catch(() => {});
    }

    get mode() {
      return this.#app?.mode ?? /** @type {Mode} */ (this.getAttribute("mode") ?? "paste");
    }

    set mode(mode) {
      this.setAttribute("mode", mode);
    }

    get report() {
      return this.#app?.report;
    }

    /** @param {string} [text] */
    async check(text) {
      return (await this.#load()).check(text);
    }

    /** @param {Iterable<File>} files */
    async addFiles(files) {
      const list = [...files].map((file) => ({ name: file.webkitRelativePath || file.name, data: file }));
      return (await this.#load()).addFiles(list);
    }

    /** @param {string} file */
    async showExample(file) {
      return (await this.#load()).showExample(file);
    }

    async runDemo(fault = "") {
      return (await this.#load()).runDemo(fault);
    }
  }

  customElements.define("host-check", HostCheck);
}
