/** The guide page: the tour's steps, and the marking of the exercises. */
import { all, one, sentence, setText, shown } from "./dom.js";

/** @import { App } from "./app.js" */
/** @typedef {{right: boolean, text: string, hint?: string}} Mark internal/exercise has the other side. */

const workshop = one(document, ".workshop");
const stage = one(workshop, "[data-stage]");
const cards = all(workshop, "[data-exercise]");

/** @returns {Promise<App>} */
async function loadStage() {
  await customElements.whenDefined("host-check");
  return Reflect.get(stage, Symbol.for("hostcheck.app")).call(stage);
}

/** @param {HTMLElement} button */
async function play({ dataset }) {
  const app = await loadStage();
  // A step starts from the tour's own contract and folds, whatever the stage has been used for since.
  app.hold();
  app.menu.choose(stage.dataset.stage ?? "");
  await (dataset.paste ? app.check(dataset.paste) : app.runDemo(dataset.fault ?? ""));
  for (const fold of all(app.root, "#result details", HTMLDetailsElement))
    fold.open = /^(plans|declaration)/.test(fold.dataset.hvPanel ?? "");
  // On a phone the step and its result do not fit on one screen.
  const verdict = one(app.root, ".verdict");
  if (verdict.getBoundingClientRect().bottom > innerHeight * 0.75) verdict.scrollIntoView();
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

/** @param {HTMLElement} card */
const areaOf = (card) => one(card, "textarea", HTMLTextAreaElement);

/**
 * Makes a card's box as tall as its text, whose long lines wrap.
 * @param {HTMLElement} card
 */
function fit(card) {
  const area = areaOf(card);
  area.style.minHeight = "";
  area.style.minHeight = `${area.scrollHeight + area.offsetHeight - area.clientHeight}px`;
}

/** @param {HTMLElement} card */
const keyOf = (card) => `hostcheck.exercise.1.${card.dataset.exercise}`;

/**
 * Puts a text to the engine, and resolves to the data of its reply, as text.
 * @param {"mark" | "redact"} op
 * @param {string | undefined} name
 * @param {string} text
 */
async function ask(op, name, text) {
  const { engine } = await loadStage();
  const { data } = await engine.shared.ask({ op, name, inputs: [{ name: "text", role: "paste", data: text }] });
  return new TextDecoder().decode(data);
}

/**
 * Keeps a card's text for a reload: at once, and then without any secret that was pasted with it.
 * @param {HTMLElement} card
 */
async function store(card) {
  const { value, defaultValue } = areaOf(card);
  if (value === defaultValue || !value.trim()) return sessionStorage.removeItem(keyOf(card));
  sessionStorage.setItem(keyOf(card), value);
  const cleaned = await ask("redact", "storage", value);
  if (areaOf(card).value === value) sessionStorage.setItem(keyOf(card), cleaned);
}

/**
 * Takes up a change of a card's text, with which its mark goes.
 * @param {HTMLElement} card
 */
function changed(card, note = "") {
  tell(card, "", note);
  fit(card);
  store(card).catch(() => {}); // storage may be forbidden, and the exercises work without it
}

/** @param {HTMLElement} card */
function restore(card) {
  const area = areaOf(card);
  try {
    if (area.value === area.defaultValue) area.value = sessionStorage.getItem(keyOf(card)) ?? area.value;
  } catch {
    // Storage may be forbidden.
  }
}

/** How often each card has been told something, so that a mark which comes late is dropped. */
const turns = new Map(cards.map((card) => [card, 0]));

/**
 * @param {HTMLElement} card
 * @param {"" | "right" | "wrong"} state
 * @param {string} text
 */
function tell(card, state, text) {
  turns.set(card, (turns.get(card) ?? 0) + 1);
  card.dataset.state = state;
  one(card, ".workshop-mark").textContent = { "": "", right: "✓ ", wrong: "✕ " }[state] + text;
  const score = `${cards.filter((other) => other.dataset.state === "right").length} of ${cards.length} solved`;
  setText(one(workshop, "[data-score]"), score);
}

/**
 * @param {HTMLElement} card
 * @param {boolean} withHint
 */
async function mark(card, withHint) {
  tell(card, "", "Marking…");
  const turn = turns.get(card);
  /** @type {Mark | Error} */
  const outcome = await ask("mark", card.dataset.exercise, areaOf(card).value).then(JSON.parse, (error) => error);
  if (turns.get(card) !== turn) return;
  if (outcome instanceof Error) tell(card, "", `Not marked. ${sentence(outcome)}`);
  else tell(card, outcome.right ? "right" : "wrong", (withHint && outcome.hint) || outcome.text);
}

/**
 * @param {HTMLElement} card
 * @param {string | undefined} action
 */
function act(card, action) {
  if (action === "mark" || action === "hint") return mark(card, action === "hint");
  const area = areaOf(card);
  area.value = action === "solve" ? (card.dataset.solution ?? "") : area.defaultValue;
  changed(card, action === "solve" ? "This is one solution." : "");
}

for (const card of cards) {
  restore(card);
  areaOf(card).addEventListener("input", () => changed(card));
  // The story changes size with the card's width and its type, and not with the text in its box.
  new ResizeObserver(() => fit(card)).observe(one(card, "p"));
}

workshop.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("button");
  if (!button) return;
  const card = cards.find((candidate) => candidate.contains(button));
  if (card) act(card, button.dataset.act);
  else if (button.dataset.go) goTo(Number(button.dataset.go));
  else play(button).catch(shown);
});
