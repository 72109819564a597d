/** `<host-check>` as a page has it from the start: a stub that fetches the rest when it is about to be seen or used. */

/** @import { Engine } from "./engine.js" */
/** @import { App } from "./app.js" */
/** @import { HostCheckElement, Mode } from "../npm/hostcheck.js" */

const STUB_STYLE = `:host{display:block}:host([hidden]){display:none}
div{min-height:20em;padding:1em;border:1px solid #8885;border-radius:12px;overflow:auto}
slot{display:block;white-space:pre-wrap;font:.9em ui-monospace,monospace}button{font:inherit;margin-left:.6em}`;

/**
 * Reads the text that a script gives. null and undefined are no text.
 * @param {unknown} text
 * @param {string} what
 */
function readText(text, what) {
  if (text === null || text === undefined) return undefined;
  if (typeof text === "object" || typeof text === "function")
    throw new TypeError(`${what} must be a string: use JSON.stringify for an object, and addFiles for a file`);
  return String(text);
}

/** @param {Iterable<File> | File} files */
function readFiles(files) {
  const list = files instanceof Blob || !files?.[Symbol.iterator] ? [files] : [...files];
  return list.map((file, i) => {
    if (!(file instanceof Blob)) throw new TypeError("addFiles takes Files: give text to check");
    return { name: file.webkitRelativePath || file.name || `input ${i + 1}`, data: file };
  });
}

/**
 * The site's own page can be typed in before its interface has come. This takes the example's verdict from
 * over other input, and warns before a reload loses what is not stored yet, until the signal aborts.
 * @param {ShadowRoot} root
 * @param {AbortSignal} signal
 */
function guardEarlyInput(root, signal) {
  const guard = () => {
    const loading = Object.assign(document.createElement("p"), { className: "empty", textContent: "Loading…" });
    root.getElementById("result")?.replaceChildren(loading);
    root.getElementById("exports")?.setAttribute("hidden", "");
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
  };
  const area = root.querySelector("textarea");
  if (area?.value !== area?.defaultValue) guard();
  else root.addEventListener("input", guard, { signal, once: true });
}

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
    #mounted = new AbortController();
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
      if (this.#app) {
        this.#app.refresh();
      } else if (this.hasAttribute("standalone")) {
        guardEarlyInput(/** @type {ShadowRoot} */ (this.shadowRoot), this.#mounted.signal);
        this.#wake();
      } else {
        this.#observer.observe(this);
      }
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
      // The first check meets the same failure, and shows it.
      engine.shared.start(this.getAttribute("contract") ?? "").catch(() => {});
      const ui = await importUi();
      await engine.expectBuild(ui.build);
      this.#app = ui.mount(this, engine, this.#value ?? this.#example());
      this.#mounted.abort();
      return this.#app;
    }

    /**
     * Loads for a method that shows its result in one tab.
     * @param {Mode} mode
     * @param {string} method
     */
    async #loadFor(mode, method) {
      const app = await this.#load();
      if (!app.offers(mode)) throw new Error(`${method} needs the ${mode} tab: add ${mode} to the modes attribute`);
      return app;
    }

    /** For the site's own guide. It is no part of the API. */
    [Symbol.for("hostcheck.app")]() {
      return this.#load();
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
      this.#value = readText(text, "value") ?? this.#example() ?? "";
      if (this.#app?.offers("paste")) this.#app.paste.setText(this.#value).catch(() => {});
      else this.#app?.paste.load(this.#value);
    }

    get mode() {
      return this.#app?.mode ?? /** @type {Mode} */ (this.getAttribute("mode") ?? "paste");
    }

    set mode(mode) {
      if (mode) this.setAttribute("mode", mode);
      else this.removeAttribute("mode");
    }

    get report() {
      return this.#app?.report;
    }

    /**
     * @param {string | null} [text]
     * @param {unknown} [options] refused, since a verdict that ignored them would mislead
     */
    async check(text, options) {
      if (typeof options === "object" && Object.keys(options ?? {}).length > 0)
        throw new TypeError("the element's check takes no options: set its attributes, or import check from hostcheck");
      const given = readText(text, "the text");
      return (await this.#loadFor("paste", "check")).check(given);
    }

    /** @param {Iterable<File> | File} files */
    async addFiles(files) {
      const list = readFiles(files);
      return (await this.#load()).addFiles(list);
    }

    /** @param {string} file */
    async showExample(file) {
      if (typeof file !== "string") throw new TypeError("showExample takes the file name of an example");
      const app = await this.#load();
      return app.showExample(file, { asFile: !app.offers("paste") });
    }

    /** @param {string | null} [fault] */
    async runDemo(fault) {
      if (typeof (fault ?? "") !== "string") throw new TypeError("runDemo takes the name of a fault, or nothing");
      return (await this.#loadFor("demo", "runDemo")).runDemo(fault ?? "");
    }
  }

  customElements.define("host-check", HostCheck);
}
