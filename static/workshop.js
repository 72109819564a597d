/** The guide page: the tour's steps, and the marking of the exercises. */
import { all, one } from "./src/dom.js";

/** @import { HostCheckElement, Report } from "./hostcheck.js" */

const workshop = one(document, ".workshop");
const cards = all(workshop, "[data-check]");

/** @param {string} selector */
async function validator(selector) {
  await customElements.whenDefined("host-check");
  return /** @type {HostCheckElement} */ (one(workshop, selector));
}

/** @param {HTMLElement} button */
async function play({ dataset }) {
  const stage = await validator("[data-stage]");
  // The element shows a failure to load by itself.
  await (dataset.paste ? stage.check(dataset.paste) : stage.runDemo(dataset.fault)).catch(() => {});
}

/** @param {number} index */
function goTo(index) {
  all(workshop, "nav [data-go]").forEach((button, i) => {
    button.ariaCurrent = String(i === index);
  });
  all(workshop, ".workshop-stop").forEach((stop, i) => {
    stop.hidden = i !== index;
    if (!stop.hidden) one(stop, "[data-play]").focus({ preventScroll: true });
  });
}

/**
 * What the engine still has against an attempt, or nothing if it is right.
 * @param {Report} report
 * @param {string} id the check or advice that caught the exercise's mistake
 * @returns {{id: string, message: string} | undefined}
 */
function objection(report, id) {
  if (report.error) return { id: "the text", message: report.error };
  const unmended = report.checks.find((check) => check.id === id && check.status !== "pass");
  return report.checks.find((check) => check.status === "fail") ?? report.advice[0] ?? unmended;
}

/**
 * @param {HTMLElement} card
 * @param {string} state
 * @param {string} text
 */
function tell(card, state, text) {
  card.dataset.state = state;
  one(card, ".workshop-mark").textContent = text;
  const solved = cards.filter((other) => other.dataset.state === "right").length;
  one(workshop, "[data-score]").textContent = `${solved} of ${cards.length} solved`;
}

/**
 * @param {HTMLElement} card
 * @param {string} action
 */
async function act(card, action) {
  const area = /** @type {HTMLTextAreaElement} */ (one(card, "textarea"));
  const { check = "", keep = "", whenLost, solution = "" } = card.dataset;
  if (action === "reset" || action === "solve") {
    area.value = action === "solve" ? solution : area.defaultValue;
    return tell(card, "", action === "solve" ? "This is one solution." : "");
  }
  const attempt = area.value;
  const wrong = objection(await (await validator("[data-marker]")).check(attempt), check);
  const squeezed = (/** @type {string} */ text) => text.replace(/\s/g, "");
  if (wrong) tell(card, "wrong", action === "hint" ? `✕ ${wrong.message}` : `✕ Not yet: see ${wrong.id}.`);
  else if (!squeezed(attempt).includes(squeezed(keep))) tell(card, "wrong", `✕ That passes, but ${whenLost}.`);
  else tell(card, "right", "✓ Right.");
}

workshop.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("button");
  if (!button) return;
  const card = cards.find((candidate) => candidate.contains(button));
  if (card) act(card, button.dataset.act ?? "").catch((error) => tell(card, "wrong", `✕ ${error.message}.`));
  else if (button.dataset.go) goTo(Number(button.dataset.go));
  else play(button);
});
