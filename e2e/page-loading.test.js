// The page while its engine is on the way: no verdict for other input, and nothing typed is lost.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import * as ui from "./page-support.js";
import { launchChromium } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION, failed, linkTo, upload } = ui;
const browser = await launchChromium();
const engine = await readFile(join(ui.staticPath, "hostcheck-lean.wasm.gz"));
after(() => browser.close());

/** Opens the page on a link that stalls half way through the engine, until `finish` is called. */
async function openStalled(t, fragment = "") {
  let finish;
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const site = await ui.serveStatic({
    async intercept(path, response) {
      if (!path.endsWith("-lean.wasm.gz")) return false;
      response.setHeader("Cache-Control", "no-store").write(engine.subarray(0, engine.length >> 1));
      await finished;
      return response.end(engine.subarray(engine.length >> 1));
    },
  });
  const page = await ui.openForTest(t, browser, `${site.url}/${fragment}`, { wait: false });
  t.after(site.stop);
  await mounted(page);
  return { page, finish };
}

const mounted = (page) => page.locator("#lines.ready").waitFor({ state: "attached" });
const stored = (page) => page.evaluate(() => JSON.stringify(sessionStorage));

async function assertLoading(page) {
  assert.equal(await page.locator(".verdict").count(), 0);
  await page.locator("#result", { hasText: /^Loading.* [45]\d%/ }).waitFor();
  assert.ok(await page.getByRole("progressbar").isVisible());
  assert.equal(await page.getByRole("button", { name: "Share" }).count(), 0);
}

for (const [change, act, expected] of [
  ["new text", (page) => page.fill("#text", BROKEN_DECLARATION), "health.horizon"],
  ["a new option", (page) => ui.setOptions(page, { replanEvery: 1 }), "health.observation"],
  ["a file", (page) => page.setInputFiles("#pick-files", upload("h.json", BROKEN_DECLARATION)), "health.horizon"],
  ["an example", (page) => page.selectOption(".examples:visible", "healthz-broken.json"), "health.horizon"],
]) {
  test(`after ${change}, the opening verdict gives way to the download's progress`, async (t) => {
    const { page, finish } = await openStalled(t);
    assert.match(await page.locator(".verdict").textContent(), /passes/);
    await act(page);
    await assertLoading(page);
    finish();
    assert.ok(failed(await ui.settled(page)).includes(expected));
  });
}

test("a link shows no verdict but its own, and a broken one none until the user goes on", async (t) => {
  for (const fragment of [linkTo({ text: BROKEN_DECLARATION }), "#example=model-host/healthz-broken.json"])
    await assertLoading((await openStalled(t, fragment)).page);
  const { page, finish } = await openStalled(t, "#share=1.cut");
  await page.locator("#notice", { hasText: "damaged or cut short" }).waitFor();
  assert.equal(await page.locator(".verdict").count(), 0);
  finish();
  await ui.settled(page);
  assert.equal(await page.locator(".verdict").count(), 0);
  await page.getByRole("button", { name: "Go on without it" }).click();
  assert.match(await page.locator(".verdict").textContent(), /passes/);
  assert.equal(await page.locator("#notice").textContent(), "");
});

test("text and files are kept before the engine has come, and the text is cleaned once it has", async (t) => {
  const token = "tok-4f9a1c77e2b8d6053a";
  const text = `> GET /healthz HTTP/1.1\n> Authorization: Bearer ${token}\n>\n< HTTP/1.1 200 OK\n<\n${DECLARATION}`;
  const { page, finish } = await openStalled(t);
  await page.setInputFiles("#pick-files", upload("early.json", DECLARATION));
  await page.waitForFunction(() => JSON.stringify(sessionStorage).includes("early.json"));
  await ui.openTab(page, "Paste");
  await page.fill("#text", text);
  await page.reload();
  await mounted(page);
  assert.equal(await page.inputValue("#text"), text);
  assert.deepEqual(await ui.fileNames(page), ["early.json"]);
  await assertLoading(page);
  finish();
  await ui.settled(page);
  assert.match(await stored(page), /Bearer \*+/);
  assert.ok(!(await stored(page)).includes(token));
});

test("text is kept, and cleaned, when an option stops its check", async (t) => {
  const { page, finish } = await openStalled(t);
  finish();
  await ui.settled(page);
  await ui.setOptions(page, { egoSpeed: "fast" });
  await page.fill("#text", "Authorization: Bearer tok-4f9a1c77e2b8d6053a\nmine");
  await page.waitForFunction(() => /Bearer \*+/.test(JSON.stringify(sessionStorage)));
  await page.goto("about:blank");
  await page.goBack();
  await page.locator("#notice", { hasText: /Ego speed.*"fast"/ }).waitFor();
  assert.match(await page.inputValue("#text"), /mine$/);
  assert.equal(await page.locator(".verdict").count(), 0);
  await ui.nextReport(page, () => ui.setOptions(page, { egoSpeed: "5,5" }));
  assert.equal(await page.locator("#changed").textContent(), "--ego-speed 5.5");
});

test("a slow check takes the old verdict down", async (t) => {
  const { page, finish } = await openStalled(t);
  finish();
  await ui.settled(page);
  await page.workers()[0].evaluate(() => {
    const receive = globalThis.onmessage;
    const held = [];
    globalThis.onmessage = (event) => held.push(event);
    globalThis.resume = () => held.forEach(receive);
  });
  await page.fill("#text", BROKEN_DECLARATION);
  await page.locator("#result", { hasText: /^Checking…$/ }).waitFor();
  await page.workers()[0].evaluate(() => globalThis.resume());
  assert.deepEqual(failed(await ui.settled(page)), ["health.horizon"]);
});

test("calls that overlap each get their own report, and the last is shown", async (t) => {
  const { page, finish } = await openStalled(t);
  await page.evaluate(
    ([broken, sound]) => {
      const element = document.querySelector("host-check");
      const calls = [broken, "", sound].map((text) => element.check(text));
      calls.push(...[broken, sound].map((text) => element.addFiles([new File([text], "h.json")])));
      window.outcomes = Promise.all(calls.map((call) => call.then(({ ok }) => ok, String)));
    },
    [BROKEN_DECLARATION, DECLARATION],
  );
  finish();
  const outcomes = await page.evaluate(() => window.outcomes);
  assert.deepEqual(outcomes, [false, "Error: there is nothing to check", true, false, true]);
  assert.equal((await ui.settled(page)).ok, true);
});
