// The evidence panels and the check reference, in the real page.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { decode, encode } from "@msgpack/msgpack";
import {
  download,
  dropFiles,
  openPage,
  paste,
  runDemo,
  runLive,
  serveStatic,
  settled,
  staticPath,
} from "./page-support.js";
import { launchChromium } from "./support.js";
import { assertNoSecret, axeViolations, overflow, secret, serveAwkwardHost } from "./views-support.js";

let browser;
let site;
let page;
before(async () => {
  [browser, site] = await Promise.all([launchChromium(), serveStatic()]);
  page = await openPage(browser, site.url, { permissions: ["clipboard-read", "clipboard-write"] });
});
after(async () => {
  await browser.close();
  assert.deepEqual(page.problems, []);
});

const panel = (id) => page.locator(`[data-hv-panel=${id}]`);
const loaded = () =>
  page.locator(".hv [aria-busy], .hv details[open] > [data-hv-load]").first().waitFor({ state: "detached" });
const selectedBytes = async () => (await page.locator(".hv-digits .hv-selected").allTextContents()).join(" ");

async function click(locator) {
  await locator.click();
  await loaded();
}

function dropAnswer(answer) {
  const buffer = Buffer.from(encode({ ok: true, reasoning: ["clear"], ...answer }));
  return dropFiles(page, [{ name: "answer.msgpack", mimeType: "application/octet-stream", buffer }]);
}

const straight = (length) => Array.from({ length }, (_, i) => [0.5 * i + 0.501, 0.001, 0.001]);

test("the declaration is redrawn as it is edited, and a closed panel stays closed", async () => {
  const declare = (profile) =>
    paste(
      page,
      `{"ok": true, "family": "f", "camera_profile": "${profile}", "capabilities": {"observation": {"frameHistoryOffsetsS": [0]}}}`,
    );
  await declare("alpamayo-6cam");
  await page.getByRole("img", { name: /cameras of alpamayo-6cam.*5 rear right/ }).waitFor();
  assert.match(await panel("declaration0").innerText(), /Horizon\s+6\.4 s default/);
  await panel("declaration0").locator("summary").click();
  await declare("qwen-drive-3cam");
  assert.equal(await panel("declaration0").locator("svg:visible").count(), 0);
  await panel("declaration0").locator("summary").click();
  await page.getByRole("img", { name: /cameras of qwen-drive-3cam/ }).waitFor();
});

test("a finding selects its bytes, and the tree and the hex view follow each other", async () => {
  await runDemo(page, "nan-waypoint");
  await click(page.getByRole("button", { name: "Show bytes" }));
  assert.match(await selectedBytes(), /^cb 7f f8( 0\d){6}$/);
  assert.match(await page.locator(".hv-node:focus").innerText(), /NaN\s+float64/);

  await click(page.locator(".hv-node:focus").locator("xpath=preceding-sibling::*[1]"));
  assert.equal(await selectedBytes(), "cb 40 34 80 00 00 00 00 00");
  await click(page.getByRole("button", { name: "Later bytes" }));
  assert.equal(await selectedBytes(), "");
  await click(page.locator(".hv-digits i").nth(12));
  assert.match(await page.locator(".hv-hex .hv-note").innerText(), /^trajectories\[0\]\[4\d\]\[\d\]: float64, 9 bytes/);

  await page.getByLabel("Message", { exact: true }).selectOption({ label: await optionNamed("decision 1 request") });
  await loaded();
  for (const row of [/^cameras/, /^0/, /^jpeg/])
    await click(panel("bytes").locator("summary.hv-node").filter({ hasText: row }).first());
  const image = panel("bytes").locator("img");
  assert.equal(await image.evaluate((element) => element.decode().then(() => element.naturalWidth)), 1920);
});

async function optionNamed(start) {
  return (await panel("bytes").locator("option").allTextContents()).find((text) => text.startsWith(start));
}

test("a check links to its exchange, whose body and curl line can be taken away", async () => {
  await runDemo(page, "invoke-500");
  await click(page.getByRole("button", { name: "decision 1", exact: true }).first());
  assert.match(await page.locator("summary:focus").innerText(), /decision 1\s+500\s+POST \/v1\/sessions\/.*\/invoke/);
  assert.match(await page.locator(".hv-entry[open]").innerText(), /Internal Server Error/);
  assert.equal(decode(await download(page, "Save decision-1-request.msgpack")).cameras.length, 16);
  await page.locator(".hv-entry[open]").getByRole("button", { name: "Copy" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^curl .*@decision-1-request\.msgpack/s);
});

test("a packed image is shown in its own colours", async () => {
  const data = new Uint8Array(6 * 7 * 3);
  data.set([250, 120, 10]);
  await dropAnswer({ trajectories: { __ndarray__: true, dtype: "|u1", shape: [6, 7, 3], data } });
  await click(page.getByRole("button", { name: "Show bytes" }).first());
  const seen = await panel("bytes")
    .locator("img")
    .evaluate(async (image) => {
      await image.decode();
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context.drawImage(image, 0, 0);
      return [image.naturalWidth, image.naturalHeight, ...context.getImageData(0, 0, 1, 1).data];
    });
  assert.deepEqual(seen, [7, 6, 250, 120, 10, 255]);
});

test("a 10 MB answer is drawn and inspected with a small page", async () => {
  const plan = straight(360_000);
  plan[345_678][1] = Number.NaN;
  await dropAnswer({ trajectories: [plan] });
  await page.getByRole("img", { name: /Waypoint 345678 of plan 0 is faulty/ }).waitFor();
  await click(page.getByRole("button", { name: "Show bytes" }));
  assert.match(await page.locator(".hv-hex .hv-note").innerText(), /^trajectories\[0\]\[345678\]\[1\]: float64/);
  for (const row of ["10000 … 19999", "12300 … 12399"])
    await click(panel("bytes").locator("summary").filter({ hasText: row }));
  assert.match(await panel("bytes").innerText(), /12345\s+\[6173\.001, /);
  assert.ok((await page.locator(".hv *").count()) < 5000);
});

test("a host's markup stays text in every panel and download, and its echo of the bearer in none", async () => {
  const host = await serveAwkwardHost();
  await runLive(page, host.url, { token: secret });
  host.stop();
  await click(page.getByRole("button", { name: "Show bytes" }).first());
  const closed = page.locator("#result details:not([open])");
  for (let depth = 0; depth < 3; depth++) {
    await closed.evaluateAll((all) => {
      for (const details of all) if (!/^(ego|cameras|traj)/.test(details.textContent)) details.open = true;
    });
    await loaded();
  }
  assert.equal(await page.locator("marquee, img[src=x]").count(), 0);
  assert.match(await panel("exchanges").innerText(), /x-echo: \*{3}\n/i);
  assert.match(await panel("exchanges").innerText(), /cache-control: <marquee>Bearer \*{24}/i);
  assertNoSecret(await page.locator("#result").innerHTML(), "the page");
  for (const name of ["JSON", "JUnit", "HTML", "Markdown", "Save run", "Save decision-1-reply.msgpack"])
    assertNoSecret((await download(page, name)).toString(), name);
});

test("the open panels are accessible in both themes, and fit a phone", async () => {
  await page.setViewportSize({ width: 375, height: 700 });
  await runDemo(page, "packed-array");
  await click(page.getByRole("button", { name: "decision 1", exact: true }).first());
  await click(page.getByRole("button", { name: "Show bytes" }));
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    assert.deepEqual(await axeViolations(page), []);
  }
  assert.equal(await overflow(page), 0);
});

test("an example of the check reference opens in the validator, on the site and in the offline file", async () => {
  for (const url of [site.url, pathToFileURL(join(staticPath, "hostcheck.html")).href]) {
    const reader = await openPage(browser, url);
    await reader.getByRole("link", { name: "Checks", exact: true }).click();
    const article = reader.locator('[id="invoke.cadence"]');
    const shown = await article.locator(".hv-result").first().innerText();
    await article.getByRole("link", { name: "Open it in the validator" }).first().click();
    await reader.waitForFunction(() => document.querySelector("host-check")?.report?.summary.fail === 1);
    const failed = (await settled(reader)).checks.find(({ status }) => status === "fail");
    assert.equal(failed.id, "invoke.cadence");
    assert.ok(shown.includes(failed.message));
    await reader.close();
  }
});

test("the check reference is accessible, and fits a phone", async () => {
  const viewport = { width: 375, height: 700 };
  const reader = await openPage(browser, `${site.url}/checks.html`, { wait: false, viewport, colorScheme: "dark" });
  assert.deepEqual(await axeViolations(reader), []);
  assert.equal(await overflow(reader), 0);
});
