/** Files as they come from a drop or a picker, and which of the listed ones they replace. */
import { fileSets, folderFiles } from "./described.js";
import { MAX_RUN } from "./sources.js";

/** @import { Entry } from "./files.js" */

/**
 * Reports whether a path ends as one of the globs does.
 * @param {string} path
 * @param {string[]} globs
 */
export function matches(path, globs) {
  const source = (/** @type {string} */ glob) => glob.replace(/[^\w*]/g, "\\$&").replaceAll("*", "[^/]*");
  return globs.some((glob) => new RegExp(`/${source(glob)}$`).test(`/${path}`));
}

/**
 * Of a folder that is a record or that sets an option, keeps the files that are read, and so
 * leaves out its videos. Of any other it keeps all but hidden files.
 * @template {{name: string}} T
 * @param {T[]} files
 */
export function wanted(files) {
  /** @param {string[]} globs */
  const holds = (globs) => files.some(({ name }) => name.includes("/") && matches(name, globs));
  // A glob such as *.json fits any folder, so only one with a folder in it tells.
  const sets = Object.values(fileSets).filter((globs) => holds(globs.filter((glob) => glob.includes("/"))));
  const read = [...(holds(folderFiles) ? folderFiles : []), ...sets.flat()];
  return files.filter(({ name }) => !name.includes("/") || (read.length ? matches(name, read) : !name.includes("/.")));
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<{name: string, entry: FileSystemFileEntry}[]>}
 */
async function walk(entry) {
  if (entry.isFile) return [{ name: entry.fullPath.slice(1), entry: /** @type {FileSystemFileEntry} */ (entry) }];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat().sort((a, b) => (a.name < b.name ? -1 : 1));
    found.push(...(await Promise.all(batch.map(walk))));
  }
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Entry[]>}
 */
export async function dropped(transfer) {
  // The items are readable only until the event's handler returns.
  const items = [...transfer.items]
    .filter(({ kind }) => kind === "file")
    .map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const lists = items.map(async ({ entry, file }) => {
    if (!entry?.isDirectory) return file ? [{ name: file.name, data: file }] : [];
    const files = wanted(await walk(entry)).map(async ({ name, entry }) => {
      /** @type {File} */
      const data = await new Promise((resolve, reject) => entry.file(resolve, reject));
      return { name, data };
    });
    return Promise.all(files);
  });
  return (await Promise.all(lists)).flat();
}

/** Making a Blob of bytes holds up the page, for about a millisecond a megabyte. */
const PIECE = 4 << 20;

/** @param {Blob} file */
async function copyOf(file) {
  const pieces = [];
  for (let at = 0; at < file.size; at += PIECE) pieces.push(new Blob([await file.slice(at, at + PIECE).arrayBuffer()]));
  return new Blob(pieces);
}

/**
 * Copies files into memory, since a browser refuses to read one that has changed on disk since it was chosen.
 * One that is past the limit, or cannot be read, stays as it is, and its check says so.
 * @param {Entry[]} entries
 */
export async function readNow(entries) {
  let room = MAX_RUN;
  const copies = entries.map(async (entry) => {
    if (entry.data.size > room) return;
    room -= entry.data.size;
    entry.data = await copyOf(entry.data);
  });
  await Promise.allSettled(copies);
}

/**
 * The listed files that a new one may be another version of. A file has its folder in its name only if it came with it.
 * @param {Entry} fresh
 * @param {Entry[]} listed
 */
function namesakes({ name }, listed) {
  const exact = listed.filter((old) => old.name === name);
  return exact.length > 0
    ? exact
    : listed.filter((old) => old.name.endsWith(`/${name}`) || name.endsWith(`/${old.name}`));
}

/**
 * Joins new files to a list. A file replaces its older version, and a folder all that it held before.
 * @param {Entry[]} listed
 * @param {Entry[]} added
 * @returns {{entries: Entry[], replaced: Entry[], unclear: Entry[]}} `unclear` are new files with several namesakes
 */
export function join(listed, added) {
  const folderOf = (/** @type {Entry} */ { name }) => name.slice(0, name.indexOf("/") + 1);
  const folders = new Set(added.map(folderOf).filter(Boolean));
  const replaced = new Set(listed.filter((old) => folders.has(folderOf(old))));
  const others = listed.filter((old) => !replaced.has(old));
  /** @type {Entry[]} */
  const unclear = [];
  const fresh = added.map((entry) => {
    const [old, ...more] = namesakes(entry, others);
    if (more.length > 0) unclear.push(entry);
    if (!old || more.length > 0) return { ...entry };
    replaced.add(old);
    // The path is kept, since it tells which episode of a run record a file belongs to.
    return { ...entry, name: old.name.length > entry.name.length ? old.name : entry.name };
  });
  return { entries: [...listed.filter((old) => !replaced.has(old)), ...fresh], replaced: [...replaced], unclear };
}
