// The lean engine comes first, and the whole one only when input needs it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import * as ui from "./page-support.js";
import { launchChromium } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION, failed } = ui;
const [LEAN, WHOLE] = ["/hostcheck-lean.wasm.gz", "/hostcheck.wasm.gz"];
const METADATA = '{"protocol_version": "1.0", "action_horizon": 8, "action_dim": 7, "model_type": "pi05"}';
const browser = await launchChromium();
const built = (name) => readFileSync(join(ui.staticPath, name));
after(() => browser.close());

async function open(t, intercept, path = "/") {
  const site = await ui.serveStatic({ intercept });
  const page = await ui.openForTest(t, browser, site.url + path);
  t.after(site.stop);
  return { page, engines: () => site.requests.filter((name) => name.endsWith(".wasm.gz")) };
}

test("the engines stay under their ceilings, of 2.6 MB and 4 MB gzipped", () => {
  assert.ok(built(LEAN).length <= 2_600_000, `the lean engine has ${built(LEAN).length} bytes`);
  assert.ok(built(WHOLE).length <= 4_000_000, `the whole engine has ${built(WHOLE).length} bytes`);
});

test("SimForge's pastes, typos, files, demo, live run, exports and links need only the lean engine", async (t) => {
  const host = await ui.referenceHost();
  const { page, engines } = await open(t);
  assert.equal((await ui.paste(page, DECLARATION.replace(",", ""))).ok, false);
  assert.deepEqual(failed(await ui.paste(page, BROKEN_DECLARATION)), ["health.horizon"]);
  await page.getByRole("button", { name: "Share" }).click();
  assert.match(await page.getByLabel("Share link").inputValue(), /#share=1\./);
  assert.equal((await ui.dropFiles(page, [ui.upload("healthz.json", DECLARATION)])).ok, true);
  assert.equal((await ui.runLive(page, host.url, { frameSize: "64x48" })).complete, true);
  assert.match(String(await ui.download(page, "HTML")), /<svg/);
  assert.equal((await ui.runDemo(page)).complete, true);
  assert.deepEqual(engines(), [LEAN]);
});

test("other input loads the whole engine, with progress and no stale verdict, and nothing is lost", async (t) => {
  let finish;
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const whole = built(WHOLE);
  const { page, engines } = await open(t, async (path, response) => {
    if (path !== WHOLE) return false;
    response.write(whole.subarray(0, whole.length >> 1));
    await finished;
    return response.end(whole.subarray(whole.length >> 1));
  });
  const ofFiles = await ui.dropFiles(page, [ui.upload("healthz.json", BROKEN_DECLARATION)]);
  await ui.openTab(page, "Paste");
  await page.fill("#text", METADATA);
  await page.locator("#result", { hasText: /^Loading.* [45]\d%/ }).waitFor();
  assert.equal(await page.locator(".verdict").count(), 0);
  finish();
  assert.match((await ui.settled(page)).contract, /^loongforge/);
  assert.equal(await page.inputValue("#text"), METADATA);

  await ui.openTab(page, "Files");
  assert.deepEqual(await ui.settled(page), ofFiles);
  assert.deepEqual(JSON.parse(await ui.download(page, "JSON")), ofFiles);
  assert.deepEqual(engines(), [LEAN, WHOLE]);
});

test("the lean engine's Worker ends once it holds no result", async (t) => {
  const { page } = await open(t);
  const closed = page.workers()[0].waitForEvent("close");
  await ui.paste(page, METADATA);
  await closed;
  assert.deepEqual(failed(await ui.paste(page, BROKEN_DECLARATION)), ["health.horizon"]);
  assert.equal(page.workers().length, 1);
});

test("a live server of another kind is detected by the whole engine", async (t) => {
  const host = await ui.referenceHost("--contract", "benchkit");
  const { page, engines } = await open(t);
  const report = await ui.runLive(page, host.url);
  assert.deepEqual([report.detected.contract, report.ok, engines()], ["benchkit", true, [LEAN, WHOLE]]);
});

test("a failed load of the whole engine gives no verdict, keeps the input, and can be tried again", async (t) => {
  let broken = true;
  const { page } = await open(t, (path, response) => broken && path === WHOLE && response.writeHead(503).end());
  await assert.rejects(ui.paste(page, METADATA), /could not be loaded/);
  assert.equal(await page.locator(".verdict").count(), 0);
  assert.equal(await page.inputValue("#text"), METADATA);
  await page.fill("#text", BROKEN_DECLARATION);
  assert.deepEqual(failed(await ui.settled(page)), ["health.horizon"]);
  broken = false;
  assert.match((await ui.paste(page, METADATA)).contract, /^loongforge/);
});

test("an element that is fixed on another contract never loads the lean engine", async (t) => {
  const html = '<script type="module" src="hostcheck.js"></script><host-check contract="openpi"></host-check>';
  const embed = (path, response) => path === "/embed.html" && response.setHeader("Content-Type", "text/html").end(html);
  const { engines } = await open(t, embed, "/embed.html");
  assert.deepEqual(engines(), [WHOLE]);
});

function ofAnotherBuild() {
  const [build] = /\d+\.\d+\.\d+-[0-9a-f]{12}/.exec(built("hostcheck.js"));
  const text = gunzipSync(built(LEAN)).toString("latin1");
  return gzipSync(Buffer.from(text.replaceAll(build, build.replace(/.{12}$/, "0".repeat(12))), "latin1"), { level: 1 });
}

for (const [what, answer] of [
  ["is missing", (response) => response.writeHead(404).end()],
  ["is answered with a page", (response) => response.end("<!doctype html>")],
  ["is left from another build", (response) => response.end(ofAnotherBuild())],
]) {
  test(`a site whose lean engine ${what} works with the whole one`, async (t) => {
    const { page, engines } = await open(t, (path, response) => path === LEAN && answer(response));
    assert.deepEqual(failed(await ui.paste(page, BROKEN_DECLARATION)), ["health.horizon"]);
    assert.deepEqual(engines(), [LEAN, WHOLE]);
  });
}
