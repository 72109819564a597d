// One walk through the page's modes, which runs inside the page so that any browser's driver can start it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { BROKEN_DECLARATION, failed, listen, referenceHost, serveStatic, staticPath } from "./page-support.js";

async function walk({ text, http, ws, noCors }) {
  await customElements.whenDefined("host-check");
  const element = document.querySelector("host-check");
  await element.check();
  const find = (selector) => element.shadowRoot.querySelector(selector);
  const after = (action) =>
    new Promise((resolve) => {
      element.addEventListener("report", (event) => resolve(event.detail), { once: true });
      action();
    });
  const fill = (selector, value) =>
    Object.assign(find(selector), { value }).dispatchEvent(new Event("input", { bubbles: true }));
  const live = (url) =>
    after(() => {
      find("#tab-live").click();
      fill("#url", url);
      find("#start").click();
    });

  const seen = { paste: await after(() => fill("#text", text)) };
  seen.marked = find("#lines .mark-fail").textContent;
  seen.aligned = Math.abs(find("#text").scrollHeight - find("#lines").offsetHeight) <= 1;
  seen.mended = await after(() => find("[data-action=apply]").click());
  seen.files = await element.addFiles([new File([text], "healthz.json")]);
  seen.demo = await element.runDemo("nan-waypoint");
  for (const [name, url] of Object.entries({ http, noCors, ws })) {
    seen[name] = await live(url);
    await new Promise((resolve) => setTimeout(resolve));
  }
  return seen;
}

/** The hosted site and the offline file, by name. */
export async function deliveries() {
  return {
    site: `${(await serveStatic()).url}/`,
    "offline file": pathToFileURL(join(staticPath, "hostcheck.html")).href,
  };
}

/** `evaluate(function, argument)` runs an async function in the open page. */
export async function checkModes(evaluate) {
  const hosts = await Promise.all([
    referenceHost(),
    referenceHost("--contract", "loongforge"),
    listen((_, response) => response.end()),
  ]);
  const [http, ws, noCors] = hosts.map(({ url }) => url);
  const seen = await evaluate(walk, { text: BROKEN_DECLARATION, http, ws, noCors });
  for (const host of hosts) host.stop();
  assert.deepEqual(
    [failed(seen.paste), seen.marked, seen.aligned, seen.mended.ok],
    [["health.horizon"], '"6.4"', true, true],
  );
  assert.deepEqual(failed(seen.files), ["health.horizon"]);
  assert.deepEqual(failed(seen.demo), ["invoke.trajectories"]);
  assert.deepEqual([seen.http.error, seen.http.summary.pass], [undefined, 21]);
  assert.deepEqual([seen.ws.error, seen.ws.ok], [undefined, true]);
  assert.match(seen.noCors.error, /CORS/);
  assert.deepEqual(failed(seen.noCors), []);
}
