// What the tests that build other people's sites share.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { run, scratch } from "./support.js";

/** Writes files, by their paths, into a new folder. */
export function writeTree(files) {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Runs a program that must exit with 0, and resolves to its output. */
export async function succeed(program, args, cwd) {
  const { status, stdout, stderr } = await run(program, args, { cwd });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}
