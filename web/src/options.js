/** The controls that stand for the command's flags. */
import { all, one } from "./dom.js";
import { setUpFileSet } from "./file-set.js";
import { flagOf } from "./request.js";

/** @import { App } from "./app.js" */
/** @import { Mode, Options, Report } from "../npm/hostcheck.js" */

/**
 * Reports whether a control is for this contract and mode.
 * @param {HTMLElement} element
 * @param {string} contract
 * @param {Mode} mode
 */
export function applies({ dataset }, contract, mode) {
  return (dataset.for?.split(" ").includes(contract) ?? true) && (dataset.in?.split(" ").includes(mode) ?? true);
}

/**
 * What holds a control and its label, and says when they show.
 * @param {HTMLElement} control
 */
const fieldOf = (control) => /** @type {HTMLElement} */ (control.closest("[data-in]"));

/** @param {HTMLInputElement} control */
export const isSet = (control) => (control.type === "checkbox" ? control.checked : control.value.trim() !== "");

/**
 * A control's text, with a decimal comma as a point. "1,000" is left alone, since it may mean a thousand.
 * @param {HTMLInputElement} control
 */
function textOf(control) {
  const text = control.value.trim();
  return control.inputMode === "decimal" && /^-?\d*,(?!\d{3}$)\d+$/.test(text) ? text.replace(",", ".") : text;
}

/**
 * The value of a control that is set, as the JS API takes it.
 * @param {HTMLInputElement} control
 */
function readControl(control) {
  const text = textOf(control);
  if (control.type === "checkbox") return true;
  if (control.type === "file") return control.multiple ? [...(control.files ?? [])] : control.files?.[0];
  if (!control.dataset.kind) return text;
  const whole = control.inputMode === "numeric";
  if (!(whole ? /^-?\d{1,15}$/ : /^-?(\d+\.?\d*|\.\d+)$/).test(text)) {
    const label = control.closest("label")?.textContent?.trim();
    throw new Error(`${label} must be ${whole ? "a whole number" : "a number, such as 5.5"}, not "${text}"`);
  }
  return Number(text);
}

/**
 * @param {HTMLInputElement[]} controls those that are set
 * @returns {Options}
 */
export const readControls = (controls) =>
  Object.fromEntries(controls.map((control) => [control.name, readControl(control)]));

/**
 * A consent is not stored or shared: it costs the host, so each user gives it anew.
 * @param {HTMLInputElement} control
 */
const isKept = (control) => control.type !== "file" && !control.hasAttribute("data-consent");

/**
 * What a report says stands in the way of a verdict, and how to mend what it found.
 * @param {Report} report
 */
function remedies({ error, checks, advice }) {
  const skips = checks.filter(({ skipReason }) => skipReason && skipReason !== "not-applicable");
  const fixes = [...checks.flatMap(({ findings }) => findings), ...advice].map(({ fix }) => fix);
  return [error, ...skips.map(({ message }) => message), ...fixes].join("\n");
}

export class OptionsForm {
  #app;
  #controls;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#controls = all(app.root, "#options [name]", HTMLInputElement);
    one(app.root, "#options").addEventListener("input", () => app.optionsChanged());
    for (const field of all(app.root, ".file-set")) setUpFileSet(app, field);
  }

  /**
   * The controls that are set and on show in a mode. No hidden one has a say in a verdict.
   * @param {Mode} mode
   */
  #inForce(mode, contract = this.#app.contract) {
    return this.#controls.filter((c) => isSet(c) && applies(fieldOf(c), contract, mode));
  }

  /**
   * @param {Mode} mode
   * @returns {Options}
   */
  read(mode, contract = this.#app.contract) {
    return readControls(this.#inForce(mode, contract));
  }

  /** The options in force, as the command's flags. */
  get summary() {
    const flags = this.#inForce(this.#app.mode).map((control) => {
      const flag = flagOf(control.name);
      return ["text", "select-one"].includes(control.type) ? `${flag} ${textOf(control)}` : flag;
    });
    return flags.join(" ");
  }

  /**
   * The controls that may have a say in a mode, under any contract.
   * @param {Mode} mode
   */
  controlsOf(mode) {
    return this.#controls.filter((control) => fieldOf(control).dataset.in?.split(" ").includes(mode));
  }

  /**
   * Opens the options at those whose flags a report asks for, and marks them.
   * @param {Report | undefined} report
   */
  offer(report) {
    const asked = new Set(report && remedies(report).match(/--[a-z-]+/g));
    for (const control of this.#controls) {
      const label = control.closest("label") ?? control;
      const needed = asked.has(flagOf(control.name)) && !fieldOf(control).hidden;
      if (needed && !label.matches(".needed")) one(this.#app.root, ".options", HTMLDetailsElement).open = true;
      label.classList.toggle("needed", needed);
    }
  }

  /**
   * What is stored and shared.
   * @returns {Record<string, string | boolean>}
   */
  save() {
    const kept = this.#controls.filter((control) => isSet(control) && isKept(control));
    return Object.fromEntries(kept.map(({ name, type, value }) => [name, type === "checkbox" || value]));
  }

  /** @param {Record<string, unknown>} saved */
  restore(saved) {
    for (const control of this.#controls) {
      const value = isKept(control) ? saved[control.name] : undefined;
      if (control.type === "checkbox") control.checked = value === true;
      else control.value = String(value ?? "");
    }
  }
}
