import { fileFlags, fileSets, optionTypes } from "./described.js";

/** @import { Input, Options } from "../npm/hostcheck.js" */
/** @import { Source } from "./protocol.js" */

/** @type {(value: unknown) => value is Input} */
export const isInput = (value) =>
  typeof value === "string" || ArrayBuffer.isView(value) || value instanceof ArrayBuffer || value instanceof Blob;

/**
 * @param {unknown} input
 * @param {string} name what to call an input that has no name
 * @param {string} [role]
 * @returns {Source}
 */
export function toSource(input, name, role) {
  if (!isInput(input)) throw new TypeError(`${name} must be a string, a Uint8Array or a File`);
  if (typeof input === "string") return { name, role, data: input };
  if (ArrayBuffer.isView(input))
    return { name, role, data: new Uint8Array(input.buffer, input.byteOffset, input.byteLength) };
  if (input instanceof ArrayBuffer) return { name, role, data: new Uint8Array(input) };
  const file = /** @type {Partial<File>} */ (input);
  return { name: file.webkitRelativePath || file.name || name, role, data: input };
}

/** @param {string} name an option's name in the JS API */
export const flagOf = (name) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/**
 * @param {string} name
 * @param {string} list
 */
function parseIntegers(name, list) {
  const items = list.replace(/^[[,\s]+|[\],\s]+$/g, "").split(",");
  if (!items.every((item) => /^\s*-?\d+\s*$/.test(item)))
    throw new TypeError(`${flagOf(name)} must be whole numbers, such as 0,1,2`);
  return items.map(Number);
}

/** @param {unknown} value an input, or an object to send as JSON */
const asInput = (value) => (isInput(value) ? value : JSON.stringify(value));

/**
 * The sources in which an option travels if its flag names a file, and otherwise nothing.
 * @param {string} name
 * @param {unknown} value
 */
function sourcesOf(name, value) {
  const flag = fileFlags[name];
  if (flag?.repeatable) return [value].flat().map((input, i) => toSource(input, `${name} ${i + 1}`, flag.role));
  if (flag) return [toSource(value, name, flag.role)];
  const type = optionTypes[name];
  if (Object.hasOwn(fileSets, name)) return [value].flat().map((item) => toSource(asInput(item), name, `set:${name}`));
  if (type === "file") return [toSource(value, name, `file:${name}`)];
  if (type === "json") return [toSource(asInput(value), name, `json:${name}`)];
  return undefined;
}

/**
 * Turns the options of the JS API into the fields of a request.
 * @param {Options} all
 */
export function requestFields({ contract, token, ...given }) {
  /** @type {Record<string, unknown>} */
  const options = {};
  /** @type {Source[]} */
  const inputs = [];
  // In the order of the descriptions, so that a report does not depend on the caller's.
  for (const name of new Set([...Object.keys(fileFlags), ...Object.keys(given)])) {
    const value = given[name];
    if (value == null) continue;
    // JSON would turn it into null, which the engine reads as the default.
    if (typeof value === "number" && !Number.isFinite(value))
      throw new TypeError(`the option ${name} must be a number`);
    const sources = sourcesOf(name, value);
    if (sources) inputs.push(...sources);
    else if (optionTypes[name] === "integers" && typeof value === "string") options[name] = parseIntegers(name, value);
    else options[name] = value;
  }
  return { contract, token, options, inputs };
}
