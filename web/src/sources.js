/** @import { Source } from "./protocol.js" */

/** checks.MaxRun. */
export const MAX_RUN = 256 << 20;

/** @param {Source} source */
async function read({ data, ...source }) {
  if (typeof data === "string") return { ...source, data: new TextEncoder().encode(data) };
  if (!(data instanceof Blob)) return { ...source, data };
  try {
    return { ...source, data: new Uint8Array(await data.arrayBuffer()) };
  } catch {
    throw new Error(`${source.name} cannot be read: if it has changed since it was chosen, add it again`);
  }
}

/**
 * Turns every source into bytes. Sources that add up to more than the limit are
 * left unread, and the engine refuses them by their sizes.
 * @param {Source[]} sources
 * @returns {Promise<(Source & {data: Uint8Array})[]>}
 */
export async function readSources(sources) {
  const sized = sources.map((s) => ({ ...s, size: s.size ?? (s.data instanceof Blob ? s.data.size : s.data.length) }));
  if (sized.reduce((sum, { size }) => sum + size, 0) > MAX_RUN)
    return sized.map((s) => ({ ...s, data: new Uint8Array() }));
  return Promise.all(sized.map(read));
}
