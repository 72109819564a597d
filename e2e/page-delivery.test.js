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
  release();
  assert.deepEqual(failed(await ui.settled(page)), ["health.horizon"]);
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

const EMBED = '<!doctype html><script type="module" src="hostcheck.js"></script><host-check></host-check>';

for (const part of ["hostcheck.wasm.gz", "hostcheck-ui.js"]) {
  test(`a failed load of ${part} is shown, and can be tried again`, async (t) => {
    let broken = true;
    const site = await ui.serveStatic({
      intercept(path, response) {
        if (path === "/embed.html") return response.setHeader("Content-Type", "text/html").end(EMBED);
        return broken && path.endsWith(part) && response.writeHead(503).end();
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
    updated = ["hostcheck.js", ...parts];
    await page.goto(`${site.url}/embed.html`);
    await page.locator("#notice", { hasText: "has been updated" }).waitFor();
    assert.equal(await page.evaluate(() => document.querySelector("host-check").report), undefined);
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Reload" }).click()]);
    assert.equal((await ui.settled(page)).ok, true);
  });
}
