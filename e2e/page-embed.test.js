// <host-check> in other people's pages: plain HTML, MkDocs Material, and Vite with React.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import * as ui from "./page-support.js";
import { launchChromium, pythonPath, root, run, scratch, serve } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION, failed } = ui;
const browser = await launchChromium();
const assets = await ui.serveStatic();
const host = await ui.referenceHost();
const script = `<script type="module" src="${assets.url}/hostcheck.js"></script>`;
after(() => browser.close());

/** The policy as the manual prints it, so that the manual is what is tested. */
const documented = /^Content-Security-Policy: (.*)$/m.exec(readFileSync(join(root, "docs/embedding.md"), "utf8"))[1];
const policy = documented.replaceAll("ASSETS", assets.url).replaceAll("MODEL_HOST", host.url);

function writeTree(files) {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

async function succeed(program, args, cwd) {
  const { status, stdout, stderr } = await run(program, args, { cwd });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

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
  assert.deepEqual(assets.requests.slice(before).sort(), ["/hostcheck-ui.js", "/hostcheck.js", "/hostcheck.wasm.gz"]);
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

test("the npm tarball in Vite and React: built, in the dev server, on a server, and with its types", async (t) => {
  const modules = join(root, "e2e/node_modules");
  const folder = writeTree({
    "package.json": '{"type": "module"}',
    "index.html":
      '<!doctype html><meta charset="utf-8"><div id="root"></div><script type="module" src="/main.jsx"></script>',
    "main.jsx": `import { check } from "hostcheck";
      import { useEffect, useState } from "react";
      import { createRoot } from "react-dom/client";
      function App() {
        const [seen, setSeen] = useState();
        const [direct, setDirect] = useState();
        useEffect(() => void check(${JSON.stringify(DECLARATION)}).then(setDirect), []);
        return <>
          <output>{seen && direct && seen.summary.fail + " and " + direct.summary.fail}</output>
          <host-check value={${JSON.stringify(BROKEN_DECLARATION)}} onreport={(event) => setSeen(event.detail)} />
        </>;
      }
      createRoot(document.getElementById("root")).render(<App />);`,
    "server.js": `import { check } from "hostcheck"; console.log((await check(process.argv[2])).summary.fail);`,
    "typed.ts": `import { check, checkHost, type Report } from "hostcheck";
      const report: Report = await check([new Uint8Array(), ""], { replanEvery: 5 });
      document.querySelector("host-check")?.addEventListener("report", (event) => event.detail.ok === report.ok);
      // @ts-expect-error
      checkHost("", { replan_every: 5 });`,
  });
  const tarball = (await succeed("npm", ["pack", "--silent", `${ui.staticPath}/`], folder)).trim();
  await succeed("npm", ["install", "--offline", "--no-audit", "--no-fund", `./${tarball}`], folder);
  for (const name of ["react", "react-dom"]) symlinkSync(join(modules, name), join(folder, "node_modules", name));

  assert.equal(await succeed(process.execPath, ["server.js", BROKEN_DECLARATION], folder), "1\n");
  await succeed(
    join(modules, ".bin/tsc"),
    ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "typed.ts"],
    folder,
  );
  await succeed(join(modules, ".bin/vite"), ["build", "--base", "/app/"], folder);
  const built = await ui.serveStatic({ folder: join(folder, "dist"), prefix: "/app" });
  const dev = await serve(join(modules, ".bin/vite"), ["--host", "127.0.0.1", "--port", "0"], {
    cwd: folder,
    env: { NO_COLOR: "1" },
  });
  t.after(dev.stop);
  for (const { url } of [built, dev]) {
    const page = await open(t, `${url}/`);
    await page.locator("output", { hasText: "1 and 0" }).waitFor();
    assert.equal(await page.locator("a.id[href]").count(), 0, "a bundle has no check reference to link to");
    assert.deepEqual(page.problems, []);
  }
});
