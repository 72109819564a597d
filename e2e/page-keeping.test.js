// Nothing that was typed or dropped is lost: to a reload, a link, an example or a newer file.
import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { encode } from "@msgpack/msgpack";
import * as ui from "./page-support.js";
import { launchChromium, scratch, statuses } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION, failed, fileNames, linkTo, upload } = ui;
const browser = await launchChromium();
const site = await ui.serveStatic();
const folder = scratch();
after(() => browser.close());

const open = (t, fragment = "") => ui.openForTest(t, browser, `${site.url}/${fragment}`);
const follow = (page, fragment) => ui.nextReport(page, () => page.evaluate((to) => location.assign(to), fragment));
const bringBack = (page) => ui.nextReport(page, () => page.getByRole("button", { name: "Back to my input" }).click());

async function reload(page) {
  await page.reload();
  return ui.settled(page);
}

function file(name, data) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), data);
  return join(folder, name);
}

const plan = Array.from({ length: 64 }, (_, i) => [0.5 * (i + 1) + 0.01, 0.01, 0.01]);
const SOUND = encode({ ok: true, trajectories: [plan], dt_s: 0.1 });
const FAULTY = encode({ ok: true, trajectories: [plan.with(3, [Number.NaN, 0, 0])], dt_s: 0.1 });
const FILES_LINK = linkTo({
  mode: "files",
  files: [{ name: "sent.msgpack", data: Buffer.from(SOUND).toString("base64") }],
});

test("dropped files, and those of a link, survive a reload", async (t) => {
  const page = await open(t, FILES_LINK);
  const sent = await ui.settled(page);
  assert.deepEqual(await reload(page), sent);
  const own = await ui.dropFiles(page, [upload("h.json", DECLARATION), upload("a.msgpack", FAULTY)]);
  assert.deepEqual(await reload(page), own);
  await page.getByRole("button", { name: "Remove all" }).click();
  await page.reload();
  await page.locator("#result", { hasText: "Drop a file" }).waitFor();
});

test("files that are too large or hold no message are not stored, and the page warns", async (t) => {
  const page = await open(t);
  const asksBeforeLeaving = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  for (const [data, reason] of [
    [DECLARATION + " ".repeat(3e6), /over 3 MB/],
    ["tok-4f9a1c77e2b8d6053a", /more than the messages/],
  ]) {
    await ui.dropFiles(page, [upload("unkept.txt", data)]);
    await page.locator("#unkept", { hasText: reason }).waitFor();
    assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /unkept/);
    assert.equal(await asksBeforeLeaving(), true);
  }
  await ui.dropFiles(page, [upload("kept.txt", DECLARATION + " ".repeat(2.9e6))]);
  await page.waitForFunction(() => JSON.stringify(sessionStorage).includes("kept.txt"));
  assert.equal(await page.locator("#unkept").isVisible(), false);
  assert.equal(await asksBeforeLeaving(), false);
});

test("a Files link gives the sender's verdict in a tab that has its own input, which comes back", async (t) => {
  const sent = await ui.settled(await open(t, FILES_LINK));
  const page = await open(t);
  await ui.paste(page, BROKEN_DECLARATION);
  await ui.setOptions(page, { replanEvery: 7 });
  const own = await ui.dropFiles(page, [upload("own.msgpack", FAULTY)]);
  assert.equal(statuses(own)["health.horizon"], "fail");
  assert.deepEqual(await follow(page, FILES_LINK), sent);
  assert.deepEqual(await reload(page), sent);
  assert.equal(await page.inputValue("#text"), BROKEN_DECLARATION);
  assert.match(await page.locator("#aside").innerText(), /your own files and options/);
  assert.deepEqual(await bringBack(page), own);
  assert.equal(await page.locator("#aside").isVisible(), false);
});

test("text outlasts several links, and so does what was typed over a link's", async (t) => {
  const page = await open(t);
  await ui.paste(page, BROKEN_DECLARATION);
  await follow(page, linkTo({ text: '{"ok": true}' }));
  await follow(page, "#example=model-host/healthz-broken.json");
  await ui.paste(page, DECLARATION);
  await reload(page);
  for (const text of [BROKEN_DECLARATION, DECLARATION, BROKEN_DECLARATION]) {
    await bringBack(page);
    assert.equal(await page.inputValue("#text"), text);
  }
  await page.getByRole("button", { name: "Discard" }).click();
  assert.equal(await page.locator("#aside").isVisible(), false);
});

test("in the offline file, a reference example is judged alone", async (t) => {
  const url = pathToFileURL(join(ui.staticPath, "hostcheck.html")).href;
  const example = "#example=model-host/answer.msgpack";
  const expected = await ui.settled(await open(t, example));
  const page = await ui.openForTest(t, browser, url);
  await ui.paste(page, BROKEN_DECLARATION);
  const own = await ui.dropFiles(page, [upload("own.msgpack", FAULTY)]);
  assert.deepEqual(await follow(page, example), expected);
  assert.deepEqual(await fileNames(page), ["answer.msgpack"]);
  assert.deepEqual(await bringBack(page), own);
});

test("mended files replace those of their folder, and a folder all that it held", async (t) => {
  const page = await open(t);
  for (const [name, data] of Object.entries({ a: FAULTY, b: FAULTY, c: SOUND })) file(`caps/${name}.msgpack`, data);
  assert.equal((await ui.dropFolder(page, join(folder, "caps"))).ok, false);
  assert.equal((await ui.addFiles(page, [upload("a.msgpack", SOUND), upload("b.msgpack", SOUND)])).ok, true);
  assert.deepEqual((await fileNames(page)).sort(), ["caps/a.msgpack", "caps/b.msgpack", "caps/c.msgpack"]);
  assert.equal(await page.locator("#file-note").textContent(), "Replaced 2 files.");
  const addFolder = (name) => ui.nextReport(page, () => page.setInputFiles("#pick-folder", join(folder, name)));
  rmSync(join(folder, "caps/b.msgpack"));
  await addFolder("caps");
  file("more/a.msgpack", SOUND);
  await addFolder("more");
  assert.deepEqual((await fileNames(page)).sort(), ["caps/a.msgpack", "caps/c.msgpack", "more/a.msgpack"]);
  await ui.addFiles(page, [upload("a.msgpack", SOUND)]);
  assert.match(await page.locator("#file-note").textContent(), /Several files are called a\.msgpack/);
});

test("files are read when they are dropped", async (t) => {
  const page = await open(t);
  const before = await ui.dropFiles(page, [file("rewritten.msgpack", FAULTY)]);
  file("rewritten.msgpack", "something else");
  assert.deepEqual(failed(await ui.addFiles(page, [upload("h.json", DECLARATION)])), failed(before));
});

test("every file is listed, the faulty ones first", async (t) => {
  const page = await open(t);
  const files = Array.from({ length: 20 }, (_, i) => upload(`${i}.msgpack`, [13, 19].includes(i) ? FAULTY : SOUND));
  await ui.dropFiles(page, files);
  const names = await fileNames(page);
  assert.deepEqual([names.length, ...names.slice(0, 2)], [20, "13.msgpack", "19.msgpack"]);
  assert.equal(await page.locator("#file-list .is-fail").count(), 2);
  await ui.nextReport(page, () => page.getByRole("button", { name: "Remove 18.msgpack" }).click());
  assert.equal((await fileNames(page)).length, 19);
});
