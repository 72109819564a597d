// What the tests of the evidence panels and of the exports share.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pythonPath, root, serve } from "./support.js";

export const secret = "s3cret/token+of-the-user";

/** Starts the host whose text holds markup and the caller's bearer. */
export function serveAwkwardHost() {
  return serve(pythonPath, [join(root, "e2e/peers/awkward_host.py")]);
}

/** Fails if text has the token, plainly, in a URL or inside a run of base64. */
export function assertNoSecret(text, where) {
  const decoded = (text.match(/[A-Za-z0-9+/]{40,}={0,2}/g) ?? []).map((run) => Buffer.from(run, "base64").toString());
  for (const part of [text, ...decoded]) assert.ok(!/s3cret|of-the-user/.test(part), `the token is in ${where}`);
}

/** Lists what axe-core finds wrong with a page. */
export async function axeViolations(page) {
  await page.evaluate(readFileSync(join(root, "e2e/node_modules/axe-core/axe.min.js"), "utf8"));
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`);
}

/** How far a page scrolls sideways. */
export function overflow(page) {
  return page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
}
