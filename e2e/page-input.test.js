// The Paste and Files tabs, in Chromium.
import assert from "node:assert/strict";
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { encode } from "@msgpack/msgpack";
import * as ui from "./page-support.js";
import { hostcheck, launchChromium, scratch, statuses } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION, failed } = ui;
const browser = await launchChromium();
const site = await ui.serveStatic();
const folder = scratch();
after(() => browser.close());

const open = (t) => ui.openForTest(t, browser, `${site.url}/`);

function file(name, data) {
  writeFileSync(join(folder, name), data);
  return join(folder, name);
}

const plan = (length) => Array.from({ length }, (_, i) => [0.5 * (i + 1) + 0.01, 0.01, 0.01]);
const answer = (length) => encode({ ok: true, trajectories: [plan(length)], dt_s: 0.1 });
const selection = (page) =>
  page.locator("#text").evaluate((area) => area.value.slice(area.selectionStart, area.selectionEnd));

test("typing is checked, and the fault is marked, announced and found by a click", async (t) => {
  const page = await open(t);
  assert.equal((await ui.paste(page, DECLARATION)).ok, true);
  await page.locator("#text").evaluate((area) => {
    area.focus();
    area.selectionStart = area.selectionEnd = area.value.indexOf("6.4");
  });
  assert.deepEqual(failed(await ui.nextReport(page, () => page.keyboard.type("-"))), ["health.horizon"]);
  assert.deepEqual(await page.locator("#lines .mark-fail").allTextContents(), ["-6.4"]);
  assert.match(await page.locator("#spoken").textContent(), /^1 check fails\..*health\.horizon/);
  await page.getByRole("button", { name: "line 5" }).click();
  assert.equal(await selection(page), "-6.4");
});

test("a fix changes that value alone, and the button and the keyboard each undo it", async (t) => {
  const page = await open(t);
  await ui.paste(page, BROKEN_DECLARATION);
  const click = (name) => ui.nextReport(page, () => page.getByRole("button", { name, exact: true }).click());
  for (const undo of [() => click("Undo"), () => ui.nextReport(page, () => page.keyboard.press("ControlOrMeta+z"))]) {
    assert.equal((await click("Apply")).ok, true);
    assert.equal(await page.inputValue("#text"), DECLARATION);
    assert.equal((await undo()).ok, false);
    assert.equal(await page.inputValue("#text"), BROKEN_DECLARATION);
  }
});

test("a fix made for older text is not applied", async (t) => {
  const page = await open(t);
  await ui.paste(page, BROKEN_DECLARATION);
  await ui.nextReport(page, () =>
    page.locator("#text").evaluate((area) => {
      area.value = `\n\n${area.value}`;
      area.getRootNode().querySelector("[data-action=apply]").click();
    }),
  );
  assert.equal(await page.inputValue("#text"), `\n\n${BROKEN_DECLARATION}`);
});

test("broken JSON gets its line, and markup stays text", async (t) => {
  const page = await open(t);
  const report = await ui.paste(page, DECLARATION.replace("6.4,", "6.4"));
  assert.equal(report.checks.find(({ status }) => status === "fail").findings[0].line, 6);
  const markup = "<img src=x onerror=alert(1)>";
  await ui.paste(page, DECLARATION.replace("alpamayo-4cam", markup));
  assert.match(await page.locator("#result").textContent(), /<img src=x/);
  assert.equal(await page.locator("host-check img[src=x]").count(), 0);
});

test("the page says how it read a terminal paste, and marks the text as pasted", async (t) => {
  const page = await open(t);
  await ui.paste(page, `HTTP/1.1 200 OK\nContent-Type: application/json\n\n${BROKEN_DECLARATION}`);
  assert.match(await page.locator("#read-as").textContent(), /^Read as: curl -i/);
  assert.deepEqual(await page.locator("#lines .mark-fail").allTextContents(), ['"6.4"']);
});

test("an example never costs what was typed, nor does another tab or contract", async (t) => {
  const page = await open(t);
  await ui.paste(page, DECLARATION);
  await ui.chooseContract(page, "loongforge");
  await ui.settled(page);
  assert.equal(await page.inputValue("#contract"), "loongforge");
  await ui.openTab(page, "Live host");
  await ui.chooseContract(page, "model-host");
  await ui.openTab(page, "Paste");
  assert.equal(await page.inputValue("#text"), DECLARATION);
  await ui.settled(page);
  await ui.nextReport(page, () => page.locator(".examples:visible").selectOption("healthz-broken.json"));
  await page.getByRole("button", { name: "Undo" }).click();
  assert.equal(await page.inputValue("#text"), DECLARATION);
});

test("every contract opens on a sound example, and its content moves the menu", async (t) => {
  const page = await open(t);
  const contracts = await page
    .locator('#contract option:not([value=""])')
    .evaluateAll((options) => options.map((o) => [o.value, o.dataset.opening]));
  assert.ok(contracts.length >= 3);
  for (const [name] of contracts.toReversed()) {
    const report = await ui.nextReport(page, () => ui.chooseContract(page, name));
    assert.ok(report.ok && report.summary.pass > 0, `${name}: ${report.error}`);
  }
  await ui.paste(page, contracts.find(([name]) => name === "loongforge")[1]);
  assert.equal(await page.getAttribute("#contract", "data-contract"), "loongforge");
});

test("options change a declaration's verdict, and a bad one is named", async (t) => {
  const page = await open(t);
  assert.deepEqual(failed(await ui.nextReport(page, () => ui.setOptions(page, { replanEvery: 1 }))), [
    "health.observation",
  ]);
  await assert.rejects(
    ui.nextReport(page, () => ui.setOptions(page, { replanEvery: "0,5" })),
    /Replan every.*whole number.*"0,5"/,
  );
  assert.equal(await page.locator(".verdict").count(), 0);
});

test("files give the very report that the command gives", async (t) => {
  const page = await open(t);
  const files = {
    "healthz.json": BROKEN_DECLARATION,
    "a.msgpack": answer(64),
    "cut.msgpack": answer(64).subarray(0, 99),
  };
  const report = await ui.dropFiles(
    page,
    Object.entries(files).map(([name, data]) => file(name, data)),
  );
  const command = await hostcheck(Object.keys(files), { cwd: folder });
  assert.equal(report.ok, false);
  assert.deepEqual(report, command.report);
  assert.deepEqual(JSON.parse(await ui.download(page, "JSON")), command.report);
  const saved = file("run.har", await ui.download(page, "Save run"));
  assert.deepEqual((await ui.dropFiles(page, [saved])).summary, report.summary);
});

test("answers are judged by the user's declaration, and never by the untouched example", async (t) => {
  const page = await open(t);
  const seen = (report) => ["health.shape", "invoke.horizon"].map((id) => statuses(report)[id]);
  assert.equal(seen(await ui.dropFiles(page, [file("short.msgpack", answer(20))]))[0], "skipped");
  assert.match(await page.locator("#result").textContent(), /judged with no declaration/);
  await ui.paste(page, DECLARATION.replace("6.4", "2"));
  await ui.openTab(page, "Files");
  assert.deepEqual(seen(await ui.settled(page)), ["pass", "pass"]);
  assert.match(await page.locator("#result").textContent(), /against the declaration in the Paste tab/);
  const own = file("own.json", DECLARATION);
  assert.deepEqual(seen(await ui.nextReport(page, () => page.locator("#pick-files").setInputFiles(own))), [
    "pass",
    "warn",
  ]);
  assert.match(await page.locator("#result").textContent(), /against the declaration in own\.json/);
});

test("a fix to a dropped file can be saved and undone", async (t) => {
  const page = await open(t);
  await ui.dropFiles(page, [file("mend.json", BROKEN_DECLARATION)]);
  assert.equal(await page.locator(".excerpt mark").textContent(), '"6.4"');
  assert.equal((await ui.nextReport(page, () => page.getByRole("button", { name: "Apply" }).click())).ok, true);
  assert.equal(String(await ui.download(page, "Save")), DECLARATION);
  assert.equal((await ui.nextReport(page, () => page.getByRole("button", { name: "Undo the fix" }).click())).ok, false);
});

test("a file or a folder can be dropped anywhere, and a run record's videos stay unread", async (t) => {
  const page = await open(t);
  const devtools = await page.context().newCDPSession(page);
  const drop = (path) =>
    ui.nextReport(page, async () => {
      const data = { items: [], files: [path], dragOperationsMask: 1 };
      for (const type of ["dragEnter", "dragOver", "drop"])
        await devtools.send("Input.dispatchDragEvent", { type, x: 300, y: 20, data });
    });
  assert.deepEqual(failed(await drop(file("dropped.json", BROKEN_DECLARATION))), ["health.horizon"]);
  mkdirSync(join(folder, "run/episodes/e1"), { recursive: true });
  for (const name of ["manifest.json", "episodes/e1/result.json", "episodes/e1/video.mp4"]) file(`run/${name}`, "{}");
  await drop(join(folder, "run"));
  const names = await page.locator("#file-list .name").allTextContents();
  assert.deepEqual(names, ["dropped.json", "run/episodes/e1/result.json", "run/manifest.json"]);
});

test("a paste too long for the editor is checked as a file, and the editor keeps its text", async (t) => {
  const page = await open(t);
  const before = await page.inputValue("#text");
  const report = await ui.nextReport(page, () =>
    page.locator("#text").evaluate((area, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text + " ".repeat(2 << 20));
      area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
    }, BROKEN_DECLARATION),
  );
  assert.deepEqual(failed(report), ["health.horizon"]);
  assert.equal(await page.inputValue("#text"), before);
});

test("bad and oversized input ends in a message, and the page goes on", async (t) => {
  const page = await open(t);
  const key = [0x81, 0xac, ...Buffer.from("trajectories")];
  for (const rest of [[0xdd, 0xff, 0xff, 0xff, 0xff], Array(100_000).fill(0x91)]) {
    assert.equal((await ui.dropFiles(page, [file("bad.msgpack", Buffer.from(key.concat(rest)))])).ok, false);
  }
  truncateSync(file("huge.bin", ""), 3 * 2 ** 30);
  const report = await ui.dropFiles(page, [join(folder, "huge.bin")]);
  assert.match(report.error, /huge\.bin is past hostcheck's limit of 256 MiB/);
  assert.equal(report.summary.fail, 0);
  assert.equal((await ui.paste(page, DECLARATION)).ok, true);
});

test("an engine that dies is replaced, and the input stays", async (t) => {
  const page = await open(t);
  const [worker] = page.workers();
  await worker.evaluate(() => {
    globalThis.hostcheckRuntime._inst = {
      exports: {
        resume: function overflow() {
          overflow();
          overflow();
        },
      },
    };
  });
  await assert.rejects(ui.paste(page, BROKEN_DECLARATION), /engine stopped.*input is kept/);
  assert.equal(await page.inputValue("#text"), BROKEN_DECLARATION);
  const report = await ui.nextReport(page, () => page.getByRole("button", { name: "Try again" }).click());
  assert.deepEqual(failed(report), ["health.horizon"]);
  assert.notEqual(page.workers().at(-1), worker);
});

test("a slow result never replaces a newer one", async (t) => {
  const page = await open(t);
  const big = file("big.msgpack", answer(200_000));
  await page.evaluate(() => {
    window.reports = [];
    document.addEventListener("report", ({ detail }) => window.reports.push(detail.ok));
  });
  const slow = await page.evaluate(
    async ([broken, sound]) => {
      const element = document.querySelector("host-check");
      const first = element.check(broken);
      await Promise.resolve();
      await element.check(sound);
      return first;
    },
    [BROKEN_DECLARATION, DECLARATION],
  );
  assert.equal(slow.ok, false);
  assert.deepEqual(await page.evaluate(() => window.reports), [true]);

  await page.locator("#pick-files").setInputFiles(big);
  await ui.paste(page, BROKEN_DECLARATION);
  await page.waitForFunction(() => window.reports.length === 3);
  assert.equal(await page.locator(".problem").getAttribute("data-check"), "health.horizon");
});

test("a saved run dropped on its own sources gives each finding once", async (t) => {
  const page = await open(t);
  const findings = ({ checks }) => checks.flatMap(({ findings }) => findings.map(({ message }) => message));
  const sources = [ui.upload("h.json", BROKEN_DECLARATION), ui.upload("cut.msgpack", answer(64).subarray(0, 99))];
  const before = findings(await ui.dropFiles(page, sources));
  assert.ok(before.length >= 2);
  assert.deepEqual(
    findings(await ui.addFiles(page, [ui.upload("run.har", await ui.download(page, "Save run"))])),
    before,
  );
});

test("demo calls that overlap each get their own report", async (t) => {
  const page = await open(t);
  const reports = await page.evaluate(() => {
    const element = document.querySelector("host-check");
    return Promise.all([element.runDemo("nan-waypoint"), element.runDemo()]);
  });
  assert.deepEqual(reports.map(failed), [["invoke.trajectories"], []]);
});
