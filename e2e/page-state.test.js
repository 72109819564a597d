// Share links, links from the check reference, and what a reload keeps.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { gzipSync, inflateSync } from "node:zlib";
import * as ui from "./page-support.js";
import { launchChromium } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION, failed, linkTo, upload } = ui;
const browser = await launchChromium();
const site = await ui.serveStatic();
after(() => browser.close());

async function open(t, fragment = "", options = {}) {
  const page = await ui.openPage(browser, `${site.url}/index.html${fragment}`, options);
  t.after(() => page.close());
  return page;
}

async function share(page) {
  await page.getByRole("button", { name: "Share" }).click();
  const { hash, search } = new URL(await page.getByLabel("Share link").inputValue());
  assert.equal(search, "");
  return { hash, content: String(inflateSync(Buffer.from(hash.replace("#share=1.", ""), "base64url"))) };
}

const TOKEN = "tok-4f9a1c77e2b8d6053a";
const CURL = `> GET /healthz HTTP/1.1
> Host: 127.0.0.1:8765
> Authorization: Bearer ${TOKEN}
>
< HTTP/1.1 200 OK
< Content-Type: application/json
<
${BROKEN_DECLARATION}`;

test("a link carries the text and the options, and a later reload keeps what was typed since", async (t) => {
  const page = await open(t);
  await ui.setOptions(page, { replanEvery: 7 });
  const report = await ui.paste(page, BROKEN_DECLARATION);
  const other = await open(t, (await share(page)).hash);
  assert.deepEqual(await ui.settled(other), report);
  assert.equal(await other.inputValue("[name=replanEvery]"), "7");
  await ui.paste(other, DECLARATION);
  await other.reload();
  assert.equal((await ui.settled(other)).ok, true);
  assert.equal(await other.inputValue("#text"), DECLARATION);
});

test("no token reaches a link or storage, from a paste, the form or the URL", async (t) => {
  const page = await open(t);
  const report = await ui.paste(page, CURL);
  const { hash, content } = await share(page);
  assert.match(content, /Authorization: Bearer \*+/);
  await ui.fillLive(page, `ws://user:${TOKEN}@127.0.0.1:9/?key=${TOKEN}`, { contract: "loongforge" });
  const stored = await page.evaluate(() => JSON.stringify([sessionStorage, localStorage, location.href]));
  assert.match(stored, /ws:\/\/127\.0\.0\.1:9/);
  assert.ok(![content, stored, JSON.stringify(report)].join().includes(TOKEN));
  assert.deepEqual(failed(await ui.settled(await open(t, hash))), failed(report));
});

test("small files travel in a link; big ones are offered as a file, and none has its token", async (t) => {
  const page = await open(t);
  const report = await ui.dropFiles(page, [upload("healthz.json", BROKEN_DECLARATION)]);
  assert.deepEqual(await ui.settled(await open(t, (await share(page)).hash)), report);
  const big = DECLARATION.replace("café", randomBytes(20_000).toString("hex"));
  const { summary } = await ui.dropFiles(page, [upload("input", big)]);
  await page.getByRole("button", { name: "Share" }).click();
  await page.locator("#shared", { hasText: /too big for a link/ }).waitFor();
  const saved = await ui.download(page, "Save as a file");
  assert.deepEqual((await ui.dropFiles(page, [upload("run.har", saved)])).summary, summary);

  const sender = await open(t);
  const packed = await ui.dropFiles(sender, [upload("input", gzipSync(CURL))]);
  const { hash, content } = await share(sender);
  assert.ok(!atob(JSON.parse(content).files[0].data).includes(TOKEN));
  assert.deepEqual((await ui.settled(await open(t, hash))).summary, packed.summary);
  assert.match(await sender.locator("#shared").innerText(), /The text around them.*are left out/);
});

test("a link fills in the live form, and starts nothing", async (t) => {
  const host = await ui.serveStatic();
  const page = await open(t);
  await ui.fillLive(page, site.url, { token: TOKEN });
  const state = {
    mode: "live",
    url: host.url,
    options: { decisions: "2", deep: true, evict: true, spendEpisode: "e1" },
  };
  await page.evaluate((hash) => location.assign(hash), linkTo(state));
  await page.waitForURL((url) => !url.hash);
  assert.deepEqual([await page.inputValue("#url"), await page.inputValue("#token")], [host.url, ""]);
  assert.equal(await page.locator("#changed").textContent(), "--decisions 2");
  await ui.runDemo(page);
  assert.deepEqual(host.requests, []);
});

test("a link that is damaged, newer or expands too far says so, and the page works", async (t) => {
  const page = await open(t);
  await ui.paste(page, BROKEN_DECLARATION);
  for (const [hash, message] of [
    [linkTo({ text: DECLARATION }).slice(0, -12), /damaged or cut short/],
    ...[null, [], 7, { text: 7 }, { options: null }, { files: {} }, { files: [{ name: "a", data: "%" }] }].map(
      (state) => [linkTo(state), /damaged or cut short/],
    ),
    [linkTo({ text: " ".repeat(200_001) }), /more text than the editor takes/],
    ["#share=2.abc", /newer hostcheck/],
    [linkTo({ text: " ".repeat(50 << 20) }), /limit of 1 MiB/],
    ["#demo=model-host/no-such", /no fault "no-such"/],
    ["#example=no-such/file", /no contract "no-such"/],
  ]) {
    await page.locator("#notice").evaluate((notice) => notice.replaceChildren());
    await page.evaluate((to) => location.assign(to), hash);
    assert.match(await page.locator("#notice:not(:empty)").textContent(), message);
    assert.equal(await page.inputValue("#text"), BROKEN_DECLARATION);
  }
  assert.equal((await ui.paste(page, DECLARATION)).ok, true);
});

test("a finding links to its check, whose example opens in the validator", async (t) => {
  const page = await open(t, "#example=model-host/healthz-broken.json");
  assert.ok(failed(await ui.settled(page)).includes("health.horizon"));
  const [reference] = await Promise.all([
    page.waitForEvent("popup"),
    page.getByRole("link", { name: "health.horizon" }).click(),
  ]);
  await reference.locator(":target").getByRole("link", { name: "Open it in the validator" }).first().click();
  assert.deepEqual(failed(await ui.settled(reference)), ["health.horizon"]);
});

// Links and stored state outlive the version that made them. Add to this file; never change what it has.
const kept = JSON.parse(readFileSync(new URL("testdata/page-state.json", import.meta.url)));

test("the links of earlier versions open", async (t) => {
  for (const { hash, mode, failed: expected } of kept.links) {
    const page = await open(t, hash);
    assert.deepEqual(failed(await ui.settled(page)), expected);
    assert.equal(await page.locator("[role=tab][aria-selected=true]").getAttribute("data-mode"), mode);
  }
});

test("the stored state of earlier versions opens", async (t) => {
  for (const { storage, values } of kept.stored) {
    const page = await open(t, "", { wait: false });
    await page.addInitScript((items) => Object.assign(sessionStorage, items), storage);
    await page.reload();
    await ui.settled(page);
    for (const [selector, value] of Object.entries(values)) assert.equal(await page.inputValue(selector), value);
  }
});
