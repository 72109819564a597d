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

/** @param {string} list */
function parseIds(list) {
  const ids = list.replace(/^[[,\s]+|[\],\s]+$/g, "").split(",");
  if (!ids.every((id) => /^\s*\d+\s*$/.test(id)))
    throw new TypeError("--camera-ids must be camera indices, such as 0,1,2");
  return ids.map(Number);
}

/**
 * Turns the options of the JS API into the fields of a request.
 * @param {Options} all
 */
export function requestFields({ contract, token, healthzFile, answerFile, rig, requestFile, ...options }) {
  for (const [name, value] of Object.entries(options)) {
    // JSON would turn it into null, which the engine reads as the default.
    if (typeof value === "number" && !Number.isFinite(value))
      throw new TypeError(`the option ${name} must be a number`);
  }
  if (typeof options.cameraIds === "string") options.cameraIds = parseIds(options.cameraIds);
  const inputs = [];
  if (healthzFile != null) inputs.push(toSource(healthzFile, "healthzFile", "declaration"));
  inputs.push(...[answerFile ?? []].flat().map((answer, i) => toSource(answer, `answerFile ${i + 1}`, "answer")));
  if (rig != null) inputs.push(toSource(isInput(rig) ? rig : JSON.stringify(rig), "rig", "rig"));
  if (requestFile != null) inputs.push(toSource(requestFile, "requestFile", "request"));
  return { contract, token, options, inputs };
}
