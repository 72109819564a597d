// The files that the command writes, read by programs that are not ours.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { hostcheck, hostcheckPath, launchChromium, pythonPath, root, run, scratch, serve } from "./support.js";
import { assertNoSecret, axeViolations, overflow, secret, serveAwkwardHost } from "./views-support.js";

const formats = ["junit", "html", "markdown", "har"];
let browser;
before(async () => {
  browser = await launchChromium();
});
after(() => browser.close());

/** Checks a host, and writes every export. */
async function exportAll(host) {
  const folder = scratch();
  const paths = Object.fromEntries(formats.map((format) => [format, join(folder, `report.${format}`)]));
  const flags = formats.flatMap((format) => [`--${format}`, paths[format]]);
  const env = { SIMFORGE_MODEL_HOST_TOKEN: secret };
  const result = await hostcheck(["--url", host.url, "--frame-size", "64x48", ...flags], { env });
  host.stop();
  assert.equal(result.status, 1, result.stderr);
  return { ...result, ...paths };
}

function referenceHost(fault) {
  return serve(hostcheckPath, ["reference-host", "--port", "0", "--fault", fault]);
}

async function readJUnit(path) {
  const { status, stdout, stderr } = await run(pythonPath, [join(root, "e2e/peers/read_junit.py"), path]);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

function openEverything(page) {
  return page.evaluate(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
}

test("junitparser reads the verdict of every check", async () => {
  const { report, junit } = await exportAll(await referenceHost("offsets-miss-zero"));
  const { stated, counted, cases } = await readJUnit(junit);
  assert.deepEqual(stated, [21, 1, 0, report.summary.skipped]);
  assert.deepEqual(counted, stated);
  for (const { id, status, message } of report.checks) {
    const kind = { fail: "Failure", skipped: "Skipped" }[status];
    assert.deepEqual(cases[id], kind ? [[kind, message]] : [], id);
  }
});

test("the HTML report stands alone, with its pictures, bytes and bodies", async () => {
  const { html } = await exportAll(await referenceHost("nan-waypoint"));
  const page = await browser.newPage();
  const problems = [];
  page.on("request", (request) => request.url().startsWith("data:") || problems.push(request.url()));
  page.on("console", (message) => problems.push(message.text()));
  await page.goto(pathToFileURL(html).href);
  assert.equal(await page.locator("h1").textContent(), "1 check failed");
  assert.equal(await page.locator("svg:visible").count(), 5);

  await page.getByRole("link", { name: "Show bytes" }).click();
  assert.match(await page.locator("[data-hv-target]").innerText(), /NaN\s+float64/);
  await page.getByRole("link", { name: "decision 2" }).first().click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Save decision-2-reply.msgpack" }).click(),
  ]);
  const again = await hostcheck(["--answer-file", await download.path()]);
  assert.match(again.report.checks.find(({ status }) => status === "fail").message, /\[0\]\[40\]\[1\].*NaN/);

  await openEverything(page);
  const widths = await page.evaluate(() => [...document.images].map((image) => image.naturalWidth));
  assert.deepEqual([...new Set(widths)], [64]);
  assert.deepEqual(problems, [pathToFileURL(html).href]);
});

test("the HTML report is accessible in both themes, and fits a phone", async () => {
  const { html } = await exportAll(await referenceHost("packed-array"));
  for (const colorScheme of ["light", "dark"]) {
    const page = await browser.newPage({ colorScheme, viewport: { width: 375, height: 700 } });
    await page.goto(pathToFileURL(html).href);
    await page.evaluate(() => {
      const first = document.querySelectorAll(".hv-entry")[4];
      for (const details of [first, ...document.querySelectorAll(".hv-panel, .hv-fold")]) details.open = true;
    });
    assert.deepEqual(await axeViolations(page), []);
    await openEverything(page);
    assert.equal(await overflow(page), 0);
  }
});

test("a host's markup stays text, and its echo of the bearer is in no file", async () => {
  const written = await exportAll(await serveAwkwardHost());
  assertNoSecret(written.stdout + written.stderr, "the output");
  for (const format of formats) {
    const text = readFileSync(written[format], "utf8");
    assertNoSecret(text, format);
    assert.ok(text.includes("marquee") && !text.includes("\x1b") && !text.includes("\x07"), format);
  }
  assert.match((await readJUnit(written.junit)).cases["session.close"][0][1], /<\/failure>\]\]><img src=x/);

  const page = await browser.newPage({ viewport: { width: 375, height: 700 } });
  await page.goto(pathToFileURL(written.html).href);
  await openEverything(page);
  assert.equal(await page.locator("marquee, script, img[src=x]").count(), 0);
  assert.match(await page.locator("main").innerText(), /<img src=x onerror=alert\(1\)><marquee>/);
  assert.equal(await overflow(page), 0);
});

test("a saved run gives the same HTML report with no host", async () => {
  const { har, html } = await exportAll(await referenceHost("extra-plans"));
  const again = join(scratch(), "again.html");
  await hostcheck([har, "--html", again]);
  const evidence = (path) => readFileSync(path, "utf8").split("<h2>Failures</h2>")[1];
  assert.ok(evidence(html).includes("<svg"));
  assert.ok(evidence(again) === evidence(html));
});

test("a path that cannot work is refused before anything is checked", async () => {
  const folder = scratch();
  const same = join(folder, "same");
  const input = join(folder, "healthz.json");
  writeFileSync(input, "{}");
  for (const [flags, message] of [
    [["--html", input], /looks like an input/],
    [["--html", join(folder, "missing/report.html")], /there is no folder/],
    [["--junit", folder], /that is a folder/],
    [["--junit", "--strict"], /give the name of the file/],
    [["--junit", same, "--html", same], /--junit writes that file too/],
  ]) {
    const { status, stdout, stderr } = await run(hostcheckPath, [...flags, "-"], { input: "{}" });
    assert.deepEqual([status, stdout, existsSync(same)], [2, "", false]);
    assert.match(stderr, message);
  }
  assert.equal(readFileSync(input, "utf8"), "{}");
});
