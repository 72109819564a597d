/** A textarea over a coloured copy of its text, which has the line numbers and the marks. */
import { make } from "./dom.js";

/** @typedef {{start: number, end: number, level: string}} Mark  Offsets count UTF-16 units. */

const TOKEN =
  /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')(\s*:)?|(?<![\w.+/])(?:-?\d+(?:\.\d+)?(?:e[+-]?\d+)?|true|false|null|none)(?![\w.+/])/gi;
/** A longer text is not coloured: its thousands of spans would be slow to lay out. */
const COLOUR_LIMIT = 12_000;

/**
 * @param {string} line
 * @param {Mark[]} marks relative to the line
 * @param {boolean} colour
 */
function drawLine(line, marks, colour) {
  // Text with no quote or bracket in it is a dump or base64, where digits are not numbers.
  const coloured = colour && /["'[\]]|^\s*-?[\d.]+,?$/.test(line);
  const tokens = [...(coloured ? line.matchAll(TOKEN) : [])].map(({ 0: whole, 1: quoted, 2: colon, index }) => ({
    start: index,
    end: index + (quoted ?? whole).length,
    name: colon ? "key" : quoted ? "string" : "literal",
  }));
  const edges = [...tokens, ...marks].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set([0, line.length, ...edges])].sort((a, b) => a - b);
  const levels = marks.map(({ level }) => `is-${level}`);
  const row = make("div", { className: levels.includes("is-fail") ? "is-fail" : (levels[0] ?? "") });
  let next = 0;
  for (const [i, at] of cuts.slice(0, -1).entries()) {
    if (tokens[next]?.end <= at) next++;
    const names = marks.filter(({ start, end }) => start <= at && at < end).map(({ level }) => `mark-${level}`);
    if (tokens[next]?.start <= at) names.push(tokens[next].name);
    const text = line.slice(at, cuts[i + 1]);
    row.append(names.length > 0 ? make("span", { className: names.join(" ") }, text) : text);
  }
  return row;
}

export class Editor {
  #area;
  #lines;
  /** @type {string[]} What each row was drawn from. */
  #drawn = [];

  /**
   * @param {HTMLTextAreaElement} area
   * @param {HTMLElement} lines
   */
  constructor(area, lines) {
    this.#area = area;
    this.#lines = lines;
    lines.replaceChildren();
    lines.classList.add("ready");
    this.draw();
  }

  /**
   * Turns the engine's span of UTF-8 bytes into one of the UTF-16 units that a textarea counts.
   * @param {{offset: number, length: number}} span
   */
  range({ offset, length }) {
    const bytes = new TextEncoder().encode(this.#area.value);
    const units = (/** @type {number} */ end) =>
      new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, end)).length;
    return { start: units(offset), end: units(offset + length) };
  }

  /**
   * Redraws the rows that have changed.
   * @param {Mark[]} marks
   */
  draw(marks = []) {
    const colour = this.#area.value.length <= COLOUR_LIMIT;
    let offset = 0;
    const rows = this.#area.value.split("\n").map((line) => {
      const from = offset;
      offset += line.length + 1;
      const own = marks
        .filter(({ start, end }) => start < offset && Math.max(end, start + 1) > from)
        .map(({ start, end, level }) => ({
          start: Math.min(start < from ? line.search(/\S|$/) : start - from, line.length),
          end: Math.min(Math.max(end, start + 1) - from, line.length),
          level,
        }));
      return { line, own, key: `${colour}${JSON.stringify(own)}${line}` };
    });
    const old = this.#drawn;
    const most = Math.min(old.length, rows.length);
    let head = 0;
    let tail = 0;
    while (head < most && old[head] === rows[head].key) head++;
    while (head + tail < most && old.at(-1 - tail) === rows.at(-1 - tail)?.key) tail++;
    const elements = [...this.#lines.children];
    for (const element of elements.slice(head, old.length - tail)) element.remove();
    const fresh = new DocumentFragment();
    for (const { line, own } of rows.slice(head, rows.length - tail)) fresh.append(drawLine(line, own, colour));
    this.#lines.insertBefore(fresh, elements[old.length - tail] ?? null);
    this.#drawn = rows.map(({ key }) => key);
  }

  /** @param {{start: number, end: number}} range */
  select({ start, end }) {
    this.#area.focus({ preventScroll: true });
    this.#area.setSelectionRange(start, end);
    const row = this.#lines.children[this.#area.value.slice(0, start).split("\n").length - 1];
    (row?.querySelector("[class*=mark-]") ?? row)?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Replaces a range as typing would, so that the browser's own undo takes it back.
   * @param {{start: number, end: number}} range
   * @param {string} text
   */
  replace(range, text) {
    const before = this.#area.value;
    const after = before.slice(0, range.start) + text + before.slice(range.end);
    this.select(range);
    document.execCommand(text ? "insertText" : "delete", false, text);
    if (this.#area.value !== after) this.#area.value = after;
  }
}
