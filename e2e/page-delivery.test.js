// How the site reaches people: any server and path, plain http, one file, an update, a failed load.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import * as ui from "./page-support.js";
import { launchChromium, scratch } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION, failed } = ui;
const browser = await launchChromium(["--host-resolver-rules=MAP room.test 127.0.0.1"]);
const host = await ui.referenceHost();
const built = (name) => readFileSync(join(ui.staticPath, name));
after(() => browser.close());

/** Opens a page, and lists the URL of each request that it or its Workers make. */
async function open(t, url, options) {
  const page = await ui.openPage(browser, "about:blank", { wait: false, ...options });
  t.after(() => page.close());
  page.asked = [];
  page.context().on("request", (request) => /^(blob|data):/.test(request.url()) || page.asked.push(request.url()));
  await page.goto(url, { waitUntil: "commit" });
  return page;
}

async function everyMode(page) {
  assert.deepEqual(failed(await ui.paste(page, BROKEN_DECLARATION)), ["health.horizon"]);
  const buffer = Buffer.from(DECLARATION);
  assert.equal((await ui.dropFiles(page, [{ name: "healthz.json", mimeType: "application/json", buffer }])).ok, true);
  assert.equal((await ui.runDemo(page)).complete, true);
  assert.match(String(await ui.download(page, "HTML")), /<svg/);
  await page.getByRole("button", { name: "Share" }).click();
  assert.match(await page.getByLabel("Share link").inputValue(), /#share=1\./);
}

test("the loader is under 15 kB gzipped, and imports nothing until it is needed", () => {
  assert.ok(gzipSync(built("hostcheck.js")).length < 15_000);
  assert.doesNotMatch(String(built("hostcheck.js")), /^import /m);
});

test("the opening verdict needs no script, and is the one that the engine then gives", async (t) => {
  const site = await ui.serveStatic();
  const plain = await open(t, `${site.url}/`, { javaScriptEnabled: false });
  await plain.locator(".exports").waitFor();
  const opening = await plain.locator("#result").innerText();
  assert.match(opening, /^The declaration passes\s+15 checks need a live host/);
  const page = await open(t, `${site.url}/`);
  await ui.settled(page);
  assert.equal(await page.locator("#result").innerText(), opening);
});

test("text typed before the engine arrives is kept and checked", async (t) => {
  let release;
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  const site = await ui.serveStatic({ intercept: (path) => /wasm|-ui/.test(path) && gate });
  const page = await open(t, `${site.url}/`);
  await page.locator(".verdict", { hasText: "The declaration passes" }).waitFor();
  await page.fill("#text", BROKEN_DECLARATION);
  await page.locator("#result", { hasText: "Loading" }).waitFor();
  const warns = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  assert.deepEqual([await page.locator(".verdict").count(), await warns()], [0, true]);
  release();
  assert.deepEqual([failed(await ui.settled(page)), await warns()], [["health.horizon"], false]);
});

for (const encoded of [false, true]) {
  test(`the engine reports its download's progress${encoded ? ", under Content-Encoding too" : ""}`, async (t) => {
    const engine = built("hostcheck-lean.wasm.gz");
    const half = engine.length >> 1;
    let finish;
    const site = await ui.serveStatic({
      intercept(path, response) {
        if (!path.endsWith(".gz")) return false;
        response.writeHead(200, encoded ? { "Content-Encoding": "gzip" } : {}).write(engine.subarray(0, half));
        finish = () => response.end(engine.subarray(half));
        return true;
      },
    });
    const page = await open(t, `${site.url}/`);
    await page.waitForFunction(() => customElements.get("host-check"));
    await page.locator("host-check").evaluate(async (element) => {
      window.engine = (await element[Symbol.for("hostcheck.app")]()).engine;
      window.seen = [window.engine.progress];
      window.engine.addEventListener("progress", () => seen.push(window.engine.progress));
    });
    const midway = await (await page.waitForFunction(() => seen.find((p) => p.loaded > p.total / 4))).jsonValue();
    assert.ok(midway.total === engine.length && midway.loaded < engine.length * 0.75);
    finish();
    await ui.settled(page);
    const loaded = await page.evaluate(() => seen.map((progress) => progress?.loaded));
    assert.deepEqual([loaded.pop(), loaded.at(-1)], [undefined, engine.length]);
    assert.ok(loaded.every((bytes, i) => i === 0 || bytes >= loaded[i - 1]));
  });
}

test("a server that answers with a page in place of the engine is named, with the cure", async (t) => {
  const site = await ui.serveStatic({ intercept: (path, response) => path.endsWith(".gz") && response.end(EMBED) });
  const page = await open(t, `${site.url}/`);
  await page.locator("#notice", { hasText: /something else for hostcheck.wasm.gz.*optimizeDeps.exclude/ }).waitFor();
});

test("the site works under a sub-path over plain http, and asks only its own origin and the host", async (t) => {
  const site = await ui.serveStatic({ prefix: "/tools/v1" });
  const base = `${site.url.replace("127.0.0.1", "room.test")}/`;
  const page = await open(t, base);
  await everyMode(page);
  assert.equal(await page.evaluate(() => isSecureContext), false);
  assert.equal((await ui.runLive(page, host.url, { frameSize: "64x48" })).complete, true);
  assert.ok(page.asked.some((url) => url.startsWith(host.url)));
  assert.deepEqual(
    page.asked.filter((url) => !url.startsWith(base) && !url.startsWith(`${host.url}/`)),
    [],
  );
  assert.equal(site.requests.filter((path) => path.endsWith(".wasm.gz")).length, 1);
  assert.deepEqual(page.problems, []);
});

test("a server may send the engine with Content-Encoding", async (t) => {
  const intercept = (path, response) => void (path.endsWith(".gz") && response.setHeader("Content-Encoding", "gzip"));
  const page = await open(t, `${(await ui.serveStatic({ intercept })).url}/`);
  assert.equal((await ui.settled(page)).ok, true);
});

test("the offline file does everything alone, with no request", async (t) => {
  const site = await ui.serveStatic();
  const hosted = await open(t, `${site.url}/`);
  const [saved] = await Promise.all([
    hosted.waitForEvent("download"),
    hosted.getByRole("link", { name: "Offline file" }).click(),
  ]);
  const path = join(scratch(), "hostcheck.html");
  copyFileSync(await saved.path(), path);
  const url = pathToFileURL(path).href;
  const page = await open(t, url);
  await everyMode(page);
  await ui.paste(page, BROKEN_DECLARATION);
  await page.getByRole("link", { name: "health.horizon" }).first().click();
  await page.locator('[id="health.horizon"]').getByRole("link", { name: "Open it in the validator" }).first().click();
  await page.locator("#tab-demo[aria-selected=true]").waitFor();
  assert.deepEqual(failed(await ui.settled(page)), ["health.horizon"]);
  await page.goBack();
  await page.getByRole("heading", { name: "The checks", exact: true }).waitFor();
  await page.getByRole("link", { name: "Validator", exact: true }).click();
  assert.deepEqual(page.asked, [url]);
  assert.equal((await ui.runLive(page, host.url, { frameSize: "64x48" })).complete, true);
  assert.deepEqual(page.problems, []);
});

test("every link between the offline file's pages works in a new tab", async (t) => {
  const url = pathToFileURL(join(ui.staticPath, "hostcheck.html")).href;
  const context = await browser.newContext();
  t.after(() => context.close());
  const page = await context.newPage();
  await page.goto(url);
  await ui.paste(page, BROKEN_DECLARATION);
  const middleClick = async (link) =>
    (await Promise.all([context.waitForEvent("page"), link.first().click({ button: "middle" })]))[0];

  const reference = await middleClick(page.getByRole("link", { name: "health.horizon" }));
  const example = reference.locator('[id="health.horizon"]').getByRole("link", { name: "Open it in the validator" });
  await reference.bringToFront();
  const validator = await middleClick(example);
  await validator.bringToFront();
  await validator.locator("#tab-demo[aria-selected=true]").waitFor();
  assert.deepEqual(failed(await ui.settled(validator)), ["health.horizon"]);
  const guide = await middleClick(validator.getByRole("link", { name: "Guide" }));
  await guide.bringToFront();
  await guide.getByRole("heading", { name: "A five-minute tour" }).waitFor();
  const targets = await page.locator("a[href]").evaluateAll((links) => links.map(({ href }) => href.split("#")[0]));
  assert.deepEqual(new Set(targets.filter((target) => target.startsWith("file:"))), new Set([url]));
});

const EMBED = '<!doctype html><script type="module" src="hostcheck.js"></script><host-check></host-check>';

for (const part of ["hostcheck.wasm.gz", "hostcheck-ui.js"]) {
  test(`a failed load of ${part} is shown, and can be tried again`, async (t) => {
    let broken = true;
    const site = await ui.serveStatic({
      intercept(path, response) {
        if (path === "/embed.html") return response.setHeader("Content-Type", "text/html").end(EMBED);
        return broken && path.replace("-lean", "").endsWith(part) && response.writeHead(503).end();
      },
    });
    const page = await open(t, `${site.url}/embed.html`);
    await page.locator("#notice", { hasText: /could not be loaded/ }).waitFor();
    broken = false;
    await page.getByRole("button", { name: "Try again" }).click();
    assert.equal((await ui.settled(page)).ok, true);
  });

  test(`a cached script refuses the ${part} of another build, and a reload mends it`, async (t) => {
    const [build] = /\d+\.\d+\.\d+-[0-9a-f]{12}/.exec(built("hostcheck.js"));
    const renamed = (data) =>
      Buffer.from(data.toString("latin1").replaceAll(build, build.replace(/.{12}$/, "0".repeat(12))), "latin1");
    const newer = (name) =>
      name.endsWith(".gz") ? gzipSync(renamed(gunzipSync(built(name))), { level: 1 }) : renamed(built(name));
    let updated = [];
    const site = await ui.serveStatic({
      headers: { "Cache-Control": "max-age=86400" },
      intercept(path, response) {
        const name = path.slice(1);
        if (name.endsWith(".html"))
          return response.setHeader("Content-Type", "text/html").end(name === "embed.html" ? EMBED : "");
        return updated.includes(name) && response.setHeader("Content-Type", "text/javascript").end(newer(name));
      },
    });
    const page = await open(t, `${site.url}/blank.html`);
    const parts = ["hostcheck.wasm.gz", "hostcheck-ui.js"];
    const cached = ["hostcheck.js", ...parts.filter((name) => name !== part).map((name) => `${name}?build=${build}`)];
    await page.evaluate((names) => Promise.all(names.map(async (name) => (await fetch(name)).blob())), cached);
    updated = ["hostcheck.js", "hostcheck-lean.wasm.gz", ...parts];
    await page.goto(`${site.url}/embed.html`);
    await page.locator("#notice", { hasText: "has been updated" }).waitFor();
    assert.equal(await page.evaluate(() => document.querySelector("host-check").report), undefined);
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Reload" }).click()]);
    assert.equal((await ui.settled(page)).ok, true);
  });
}
