/** The controls that stand for the command's flags. */
import { all, one } from "./dom.js";

/** @import { App } from "./app.js" */
/** @import { Mode, Options } from "../hostcheck.js" */

/**
 * Reports whether a control is for this contract and mode.
 * @param {HTMLElement} element
 * @param {string} contract
 * @param {Mode} mode
 */
export function applies({ dataset }, contract, mode) {
  return (dataset.for?.split(" ").includes(contract) ?? true) && (dataset.in?.split(" ").includes(mode) ?? true);
}

/** @param {HTMLInputElement} control */
const isSet = (control) => (control.type === "checkbox" ? control.checked : control.value.trim() !== "");

export class OptionsForm {
  #app;
  #controls;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#controls = all(app.root, "#options [name]", HTMLInputElement);
    one(app.root, "#options").addEventListener("input", () => app.optionsChanged());
  }

  /**
   * The controls that are set and on show in a mode. No hidden one has a say in a verdict.
   * @param {Mode} mode
   */
  #inForce(mode) {
    return this.#controls.filter((c) => isSet(c) && applies(c.closest("label") ?? c, this.#app.contract, mode));
  }

  /**
   * @param {Mode} mode
   * @returns {Options}
   */
  read(mode) {
    const entries = this.#inForce(mode).map((control) => {
      const text = control.value.trim();
      if (control.type === "checkbox") return [control.name, true];
      if (control.type === "file") return [control.name, control.files?.[0]];
      if (!control.dataset.kind) return [control.name, text];
      const whole = control.inputMode === "numeric";
      if (!(whole ? /^-?\d{1,15}$/ : /^-?(\d+\.?\d*|\.\d+)$/).test(text)) {
        const label = control.closest("label")?.textContent?.trim();
        throw new Error(`${label} must be ${whole ? "a whole number" : "a number, such as 5.5"}, not "${text}"`);
      }
      return [control.name, Number(text)];
    });
    return Object.fromEntries(entries);
  }

  /** The options in force, as the command's flags. */
  get summary() {
    const flags = this.#inForce(this.#app.mode).map(({ name, type, value }) => {
      const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
      return ["text", "select-one"].includes(type) ? `${flag} ${value.trim()}` : flag;
    });
    return flags.join(" ");
  }

  /**
   * What is stored and shared. Deep probes cost the host, so each user asks for them anew.
   * @returns {Record<string, string | boolean>}
   */
  save() {
    const kept = this.#controls.filter(
      (control) => isSet(control) && control.type !== "file" && control.name !== "deep",
    );
    return Object.fromEntries(kept.map(({ name, type, value }) => [name, type === "checkbox" || value]));
  }

  /** @param {Record<string, unknown>} saved */
  restore(saved) {
    for (const control of this.#controls) {
      const value = control.type === "file" || control.name === "deep" ? undefined : saved[control.name];
      if (control.type === "checkbox") control.checked = value === true;
      else control.value = String(value ?? "");
    }
  }
}
