// <host-check> in other people's pages: plain HTML and MkDocs Material.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { succeed, writeTree } from "./page-embed-support.js";
import * as ui from "./page-support.js";
import { launchChromium, pythonPath, root } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION, failed } = ui;
const browser = await launchChromium();
const assets = await ui.serveStatic();
const host = await ui.referenceHost();
const script = `<script type="module" src="${assets.url}/hostcheck.js"></script>`;
after(() => browser.close());

/** The policy as the manual prints it, so that the manual is what is tested. */
const documented = /^Content-Security-Policy: (.*)$/m.exec(readFileSync(join(root, "docs/embedding.md"), "utf8"))[1];
const policy = documented.replaceAll("ASSETS", assets.url).replaceAll("MODEL_HOST", host.url);

async function open(t, url) {
  const page = await ui.openPage(browser, "about:blank", { wait: false });
  t.after(() => page.close());
  page.violations = [];
  page.on(
    "console",
    (message) => /Content.Security.Policy/.test(message.text()) && page.violations.push(message.text()),
  );
  await page.goto(url);
  return page;
}

async function embed(t, body, csp = `default-src 'none'; ${policy}`) {
  const folder = writeTree({ "index.html": `<!doctype html><meta charset="utf-8">${script}${body}` });
  return open(t, `${(await ui.serveStatic({ folder, headers: { "Content-Security-Policy": csp } })).url}/`);
}

test("the documented policy is all that the element needs, in every mode", async (t) => {
  const page = await embed(t, `<host-check>\n${BROKEN_DECLARATION.replace(/^/gm, "    ")}</host-check>`);
  assert.deepEqual(failed(await ui.settled(page)), ["health.horizon"]);
  assert.equal(await page.inputValue("#text"), BROKEN_DECLARATION);
  assert.equal(
    await page.getByRole("link", { name: "health.horizon" }).getAttribute("href"),
    `${assets.url}/checks.html#health.horizon`,
  );
  await ui.runDemo(page, "nan-waypoint");
  await page.getByRole("button", { name: "Show bytes" }).first().click();
  await page.locator(".hv-inspector").waitFor();
  assert.equal((await ui.runLive(page, host.url, { frameSize: "64x48" })).complete, true);
  assert.match(String(await ui.download(page, "JUnit")), /<testsuite/);
  assert.deepEqual([page.violations, page.problems], [[], []]);
  assert.match((await ui.runLive(page, (await ui.serveStatic()).url)).error, /Content-Security-Policy/);
});

for (const missing of ["'wasm-unsafe-eval'", "worker-src blob:"]) {
  test(`a policy without ${missing} gets a message`, async (t) => {
    const page = await embed(t, "<host-check></host-check>", `default-src 'none'; ${policy.replace(missing, "")}`);
    await page
      .locator("#notice", { hasText: /Content.Security.Policy/ })
      .getByRole("button", { name: "Try again" })
      .waitFor();
  });
}

test("the engine loads once, and only when an element is about to be seen or used", async (t) => {
  const before = assets.requests.length;
  const page = await embed(t, `${"<p>Text.</p>".repeat(300)}<host-check></host-check><host-check></host-check>`);
  await page.evaluate(async () => {
    await customElements.whenDefined("host-check");
    for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
  });
  assert.deepEqual(assets.requests.slice(before), ["/hostcheck.js"]);
  await page.evaluate(() => document.querySelector("host-check").scrollIntoView());
  await ui.settled(page);
  const second = await page
    .locator("host-check")
    .last()
    .evaluate((element, text) => element.check(text), BROKEN_DECLARATION);
  assert.deepEqual([second.ok, (await ui.settled(page)).ok], [false, true]);
  assert.deepEqual(assets.requests.slice(before).sort(), [
    "/hostcheck-lean.wasm.gz",
    "/hostcheck-ui.js",
    "/hostcheck.js",
  ]);
  assert.equal(page.workers().length, 1);
});

test("attributes choose the modes, the interval, the fault and the theme, and variables the look", async (t) => {
  const page = await embed(
    t,
    '<host-check modes="demo paste" replan-every="1" theme="dark" contract="model-host"></host-check>',
  );
  assert.deepEqual(failed(await ui.settled(page)), ["health.observation"]);
  assert.deepEqual(await page.getByRole("tab").allTextContents(), ["Paste", "Demo"]);
  assert.equal(await page.locator("#contract").isVisible(), false);
  const element = page.locator("host-check");
  const look = () =>
    page
      .locator(".output")
      .evaluate((card) => ["backgroundColor", "fontSize"].map((name) => getComputedStyle(card)[name]));
  assert.deepEqual(await look(), ["rgb(23, 26, 33)", "15px"]);
  await page.evaluate(() =>
    Object.assign(document.body.style, { cssText: "--hostcheck-background: red; --hostcheck-font-size: 24px" }),
  );
  assert.deepEqual(await look(), ["rgb(255, 0, 0)", "24px"]);
  const report = await ui.nextReport(page, () =>
    element.evaluate((e) => {
      e.removeAttribute("replan-every");
      e.setAttribute("fault", "close-500");
      e.mode = "demo";
    }),
  );
  assert.deepEqual(failed(report), ["session.close"]);
});

test("an element that leaves the page stops its Workers, and works again when it is back", async (t) => {
  const page = await embed(t, '<host-check mode="demo"></host-check>');
  await ui.settled(page);
  const element = await page.locator("host-check").elementHandle();
  await Promise.all([
    Promise.any(page.workers().map((worker) => worker.waitForEvent("close"))),
    element.evaluate((e) => e.remove()),
  ]);
  await element.evaluate((e) => document.body.append(e));
  assert.equal((await ui.settled(page)).complete, true);
});

test("MkDocs Material on another origin, under the policy and after its instant navigation", async (t) => {
  const folder = writeTree({
    "docs/index.md": "# Home\n\n[The declaration](declaration.md)\n",
    "docs/declaration.md": `# Declaration\n\n<div>\n<host-check>\n\`\`\`json\n${BROKEN_DECLARATION}\`\`\`\n</host-check>\n</div>\n`,
    "docs/plain.md": `# Plain\n\n<div><host-check><pre>\n${DECLARATION}</pre></host-check></div>\n`,
  });
  // The theme has inline scripts and styles of its own.
  const csp = `default-src 'self'; style-src 'self' 'unsafe-inline'; ${policy.replace(/(script|worker|connect|img)-src/g, "$& 'self'")}`;
  const headers = { "Content-Security-Policy": csp.replace("script-src", "$& 'unsafe-inline'") };
  const docs = await ui.serveStatic({ folder: join(folder, "site"), headers });
  writeFileSync(
    join(folder, "mkdocs.yml"),
    `site_name: Docs
site_url: ${docs.url}/
theme: {name: material, font: false, features: [navigation.instant, content.code.copy]}
markdown_extensions: [pymdownx.superfences]
extra_javascript: [{path: "${assets.url}/hostcheck.js", type: module}]
`,
  );
  await succeed(pythonPath, ["-m", "mkdocs", "build", "--quiet"], folder);
  const page = await open(t, "about:blank");
  await Promise.all([
    page.waitForResponse("**/sitemap.xml").then((response) => response.finished()),
    page.goto(`${docs.url}/`),
  ]);
  await page.evaluate(() => Object.assign(window, { sameDocument: true }));
  await page.getByRole("link", { name: "The declaration" }).click();
  assert.deepEqual(failed(await ui.settled(page)), ["health.horizon"]);
  assert.equal(await page.inputValue("#text"), BROKEN_DECLARATION);

  // To the theme, these letters mean "search" and "next page".
  await page.locator("#text").press("ControlOrMeta+End");
  await page.keyboard.type("sn/f.");
  assert.equal(await page.inputValue("#text"), `${BROKEN_DECLARATION}sn/f.`);

  await page.getByRole("link", { name: "Plain" }).first().click();
  await page.getByRole("heading", { name: "Plain" }).waitFor();
  assert.equal((await ui.settled(page)).ok, true);
  assert.equal((await ui.runLive(page, host.url, { frameSize: "64x48" })).complete, true);
  assert.equal(await page.evaluate(() => window.sameDocument), true);
  assert.deepEqual([page.violations, page.problems], [[], []]);
});

test("overlapping calls each resolve to their own report", async (t) => {
  const page = await embed(t, "<host-check hidden></host-check>");
  const reports = await page
    .locator("host-check")
    .evaluate(
      (element, texts) => Promise.all(texts.map((text) => element.check(text))),
      [BROKEN_DECLARATION, DECLARATION, BROKEN_DECLARATION],
    );
  assert.deepEqual(reports.map(failed), [["health.horizon"], [], ["health.horizon"]]);
});

test("misuse of the element gets a clear error, and changes nothing", async (t) => {
  const page = await embed(t, '<host-check modes="demo"></host-check><host-check modes="paste"></host-check>');
  const before = await ui.settled(page);
  for (const [index, method, args, message] of [
    [0, "check", [BROKEN_DECLARATION], /check needs the paste tab: add paste to the modes/],
    [1, "runDemo", [], /runDemo needs the demo tab/],
    [0, "runDemo", [{ fault: "close-500" }], /takes the name of a fault/],
    [0, "runDemo", ["none"], /no fault "none"/],
    [1, "check", [{ ok: true }], /must be a string: use JSON.stringify/],
    [1, "check", [DECLARATION, { replanEvery: 1 }], /takes no options/],
    [1, "addFiles", [], /takes Files/],
    [1, "addFiles", [DECLARATION], /takes Files/],
    [1, "showExample", [], /takes the file name/],
  ]) {
    const element = page.locator("host-check").nth(index);
    await assert.rejects(
      element.evaluate((e, [method, args]) => e[method](...args), [method, args]),
      message,
    );
  }
  assert.deepEqual([await ui.settled(page), page.problems], [before, []]);
});

test("null and undefined are no text, and no word to be checked", async (t) => {
  const page = await embed(t, `<host-check></host-check><host-check>${DECLARATION}</host-check>`);
  await ui.settled(page);
  const outcomes = await page.locator("host-check").evaluateAll(async ([bare, filled], broken) => {
    const checked = [await bare.check(broken, null), await bare.check(null), await filled.check(broken)];
    bare.value = undefined;
    filled.value = null;
    return [checked.map(({ ok }) => ok), bare.value, filled.value];
  }, BROKEN_DECLARATION);
  assert.deepEqual(outcomes, [[false, false, false], "", DECLARATION]);
  await page.locator("host-check").first().getByText("Paste something").waitFor();
  await page.locator("host-check").last().getByText("The declaration passes").first().waitFor();
  const report = await page
    .locator("host-check")
    .first()
    .evaluate((element, text) => element.addFiles(new File([text], "healthz.json")), BROKEN_DECLARATION);
  assert.deepEqual(failed(report), ["health.horizon"]);
});
