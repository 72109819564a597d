// Files as people really save them, through the command and through the page.
import assert from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { download, dropFiles, openPage, paste, serveStatic } from "./page-support.js";
import { hostcheck, hostcheckPath, launchChromium, root, run, statuses } from "./support.js";

const folder = join(root, "internal/evidence/intake/testdata/inputs");
const token = "example-token-123";
const rows = readFileSync(join(folder, "expected.tsv"), "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => {
    const [file, , exit, pairs, words] = line.split("\t");
    const expected = pairs === "-" ? {} : Object.fromEntries(pairs.split(" ").map((pair) => pair.split("=")));
    return { file, exits: exit.split("|").map(Number), expected, words };
  });

let browser;
let page;
before(async () => {
  browser = await launchChromium();
  page = await openPage(browser, (await serveStatic()).url);
});
after(() => browser.close());

function assertRow({ expected, words, exits }, report) {
  const found = statuses(report);
  assert.equal(report.ok, exits.includes(0));
  assert.ok(!JSON.stringify(report).includes(token));
  for (const [id, status] of Object.entries(expected)) assert.equal(found[id], status, id);
  if (words === "-") {
    for (const [id, status] of Object.entries(found)) assert.ok(status !== "fail" || expected[id] === "fail", id);
    return;
  }
  const findings = report.checks.flatMap((check) => check.findings.flatMap(({ message, fix }) => [message, fix]));
  const said = [report.error, ...findings].join("\n").replaceAll(/wrong-[\w.-]+/g, "");
  assert.match(said, new RegExp(words, "i"));
}

for (const row of rows) {
  test(row.file, async () => {
    const { status, report, stderr } = await hostcheck([row.file], { cwd: folder });
    assert.ok(row.exits.includes(status), `exit ${status}`);
    assert.ok(!stderr.includes(token));
    assertRow(row, report);

    assert.deepEqual(await dropFiles(page, [join(folder, row.file)]), report);
    const shown = await page.locator("#result").innerText();
    for (const { readAs } of report.inputs ?? []) assert.ok(shown.includes(readAs), `the page does not say: ${readAs}`);

    const data = readFileSync(join(folder, row.file));
    if (data.length > 0 && isUtf8(data)) assertRow(row, await paste(page, data.toString()));
  });
}

test("a pasted bearer reaches no export and no storage", async () => {
  await paste(page, readFileSync(join(folder, "healthz-curl-v.txt"), "utf8"));
  for (const name of ["JSON", "JUnit", "HTML", "Markdown", "Save run"]) {
    const text = (await download(page, name)).toString();
    assert.ok(text.length > 0 && !text.includes(token), name);
  }
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, location.href]));
  assert.ok(!stored.includes(token));
  assert.deepEqual(page.problems, []);
});

const observation = '"capabilities": {"observation": {"frameHistoryOffsetsS": [0]}}';
const twoFaults = `{"ok": "true", "horizon_s": "6.4", "family": "a", "camera_profile": "alpamayo-4cam", ${observation}}`;
for (const [form, text, mended] of [
  [
    "curl -i output with its closing prompt",
    `$ curl -i h:1/healthz\nHTTP/1.1 200 OK\nContent-Length: ${twoFaults.length}\n\n${twoFaults}$ `,
    /"ok": true, "horizon_s": 6.4,.*\}\$ $/,
  ],
  ["a printed Python dict", twoFaults.replaceAll('"', "'"), /^\{'ok': True, 'horizon_s': 6.4,/],
]) {
  test(`each Apply in ${form} leaves one finding fewer`, async () => {
    await paste(page, text);
    const buttons = page.locator("#result").getByRole("button", { name: /^Apply/ });
    for (const left of [2, 1]) {
      assert.equal(await buttons.count(), left);
      await buttons.first().click();
      await buttons.nth(left - 1).waitFor({ state: "detached" });
    }
    const edited = await page.locator("#text").inputValue();
    assert.match(edited, mended);
    assert.equal((await paste(page, edited)).ok, true);
  });
}

test("standard input is read like a file", async () => {
  const { status, report } = await hostcheck(["-"], { input: readFileSync(join(folder, "answer-xxd.txt")) });
  assert.equal(status, 1);
  assert.equal(report.checks.find(({ id }) => id === "invoke.cadence").findings[0].source, "stdin");
});

test("a folder that is no run record is misuse, and says what to do", async () => {
  const { status, stderr } = await run(hostcheckPath, [folder]);
  assert.equal(status, 2);
  assert.match(stderr, /no benchkit run record.*name them/);
});
