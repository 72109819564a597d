// The npm tarball: in Node, with its types, and in a React app under each supported Vite.
import assert from "node:assert/strict";
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { succeed, writeTree } from "./page-embed-support.js";
import * as ui from "./page-support.js";
import { launchChromium, root, scratch, serve } from "./support.js";

const { BROKEN_DECLARATION, DECLARATION } = ui;
const modules = join(root, "e2e/node_modules");
const browser = await launchChromium();
after(() => browser.close());

const APP = {
  "package.json": '{"type": "module"}',
  "index.html":
    '<!doctype html><meta charset="utf-8"><div id="root"></div><script type="module" src="/main.jsx"></script>',
  "main.jsx": `import { check } from "hostcheck";
      import React, { useEffect, useState } from "react";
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
      await check("", { signal: AbortSignal.timeout(1) });
      document.createElement("host-check").value = undefined;
      // @ts-expect-error
      checkHost("", { replan_every: 5 });`,
};

const packed = scratch();
const tarball = join(packed, (await succeed("npm", ["pack", "--silent", `${ui.staticPath}/`], packed)).trim());

async function install() {
  const folder = writeTree(APP);
  await succeed("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball], folder);
  for (const name of ["react", "react-dom"]) symlinkSync(join(modules, name), join(folder, "node_modules", name));
  return folder;
}

/** Moves the app below its node_modules, as a package of a workspace is. */
function intoWorkspace(folder) {
  const app = join(folder, "web");
  mkdirSync(app);
  for (const name of Object.keys(APP)) renameSync(join(folder, name), join(app, name));
  writeFileSync(join(folder, "package.json"), '{"workspaces": ["web"]}');
  return app;
}

async function assertWorks(url) {
  const page = await ui.openPage(browser, url, { wait: false });
  const outcome = page.locator("output", { hasText: "1 and 0" }).or(page.getByText("could not be loaded"));
  assert.equal(await outcome.first().textContent(), "1 and 0");
  assert.equal(await page.locator("a.id[href]").count(), 0, "a bundle has no check reference to link to");
  assert.deepEqual(page.problems, []);
  await page.close();
}

test("the package works on a server, and has its types", async () => {
  const folder = await install();
  assert.equal(await succeed(process.execPath, ["server.js", BROKEN_DECLARATION], folder), "1\n");
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"];
  await succeed(join(modules, ".bin/tsc"), [...flags, "typed.ts"], folder);
});

for (const [version, name] of [
  [6, "vite6"],
  [7, "vite7"],
  [8, "vite"],
]) {
  const vite = join(modules, name, "bin/vite.js");
  const develop = async (t, cwd, base) => {
    const args = [vite, "--host", "127.0.0.1", "--port", "0", "--base", base];
    const server = await serve(process.execPath, args, { cwd, env: { NO_COLOR: "1" } });
    t.after(server.stop);
    assert.match(server.output(), new RegExp(`VITE v${version}\\.`));
    return server.url + base;
  };

  test(`Vite ${version} needs no configuration: built, in the dev server, and there in a workspace`, async (t) => {
    const folder = await install();
    await succeed(process.execPath, [vite, "build", "--base", "/app/"], folder);
    await assertWorks(`${(await ui.serveStatic({ folder: join(folder, "dist"), prefix: "/app" })).url}/`);
    await assertWorks(await develop(t, folder, "/"));
    await assertWorks(await develop(t, intoWorkspace(await install()), "/app/"));
  });
}
