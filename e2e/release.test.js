// What `make dist` and `make install` give, from a fresh clone of the last commit.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { openPage, runDemo, serveStatic, settled, staticPath } from "./page-support.js";
import { launchChromium, pythonPath, root, run, scratch, serve } from "./support.js";

async function succeed(program, args, options) {
  const result = await run(program, args, options);
  assert.equal(result.status, 0, result.stdout + result.stderr);
  return result.stdout;
}

const folder = scratch();
const [clone, prefix, dist] = ["clone", "prefix", "dist"].map((name) => join(folder, name));
await succeed("git", ["clone", "--quiet", pathToFileURL(root).href, clone]);
await succeed("make", ["install", "dist", `PREFIX=${prefix}`], { cwd: clone });
const commit = (await succeed("git", ["rev-parse", "--short", "HEAD"], { cwd: clone })).trim();
const leftovers = await succeed("git", ["status", "--porcelain"], { cwd: clone });
renameSync(join(clone, "dist"), dist);
rmSync(clone, { recursive: true });

const { version } = JSON.parse(readFileSync(join(staticPath, "package.json"), "utf8"));
const release = `hostcheck-${version}`;
const browser = await launchChromium();
after(() => browser.close());

async function expectWorkingPrograms(bin) {
  const cwd = scratch();
  for (const name of ["hostcheck", "devserver"]) {
    assert.equal(await succeed(join(bin, name), ["--version"], { cwd }), `${name} ${version} (${commit})\n`);
  }
  const server = await serve(join(bin, "devserver"), ["--addr", "127.0.0.1:0"], { cwd });
  assert.equal((await settled(await openPage(browser, server.url))).ok, true);
  const { hosts } = await (await fetch(`${server.url}/devserver.json`)).json();
  assert.match(await succeed(join(bin, "hostcheck"), ["--url", hosts["model-host"]], { cwd }), /21 passed/);
  server.stop();
}

test("a build leaves nothing that git does not ignore", () => assert.equal(leftovers, ""));

test("the installed programs run from any folder, with the clone gone", () =>
  expectWorkingPrograms(join(prefix, "bin")));

test("every release file is there, with its checksum", () => {
  const programs = ["darwin", "linux", "windows"].flatMap((system) =>
    ["amd64", "arm64"].map((cpu) => `${release}-${system}-${cpu}${system === "windows" ? ".zip" : ".tar.gz"}`),
  );
  const wheels = [
    "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "macosx_12_0_x86_64",
    "macosx_12_0_arm64",
    "win_amd64",
    "win_arm64",
  ].map((tag) => `model_hostcheck-${version}-py3-none-${tag}.whl`);
  const files = [
    ...programs,
    ...wheels,
    `${release}-site.zip`,
    `${release}.tgz`,
    "hostcheck.html",
    "NOTICES.txt",
  ].sort();
  assert.deepEqual(readdirSync(dist).sort(), [...files, "SHA256SUMS"].sort());
  const sum = (name) =>
    `${createHash("sha256")
      .update(readFileSync(join(dist, name)))
      .digest("hex")}  ${name}\n`;
  assert.equal(readFileSync(join(dist, "SHA256SUMS"), "utf8"), files.map(sum).join(""));
});

test("the released programs run, and carry their notices", async () => {
  const name = `${release}-${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
  await succeed("tar", ["-xzf", join(dist, `${name}.tar.gz`)], { cwd: folder });
  await expectWorkingPrograms(join(folder, name));
  const notices = readFileSync(join(folder, name, "NOTICES.txt"), "utf8");
  for (const part of ["a-h/templ", "jsonschema/v5", "msgpack/v5", "coder/websocket", "The Go Authors"]) {
    assert.ok(notices.includes(part), part);
  }
  const listing = await succeed("unzip", ["-l", join(dist, `${release}-windows-arm64.zip`)]);
  assert.match(listing, /devserver\.exe[\s\S]*hostcheck\.exe[\s\S]*LICENSE/);
});

/** Installs into a new environment, which also sees the packages of the tests' own. Resolves to its programs' folder. */
async function pipInstall(args, env) {
  const bin = join(scratch(), "bin");
  await succeed(pythonPath, ["-m", "venv", "--without-pip", join(bin, "..")]);
  const where = ["-c", "import sysconfig; print(sysconfig.get_path('purelib'), end='')"];
  writeFileSync(join(await succeed(join(bin, "python"), where), "tests.pth"), await succeed(pythonPath, where));
  await succeed(join(bin, "python"), ["-m", "pip", "install", "--quiet", ...args], { env, cwd: bin });
  return bin;
}

test("the wheel installs with no Go, and its programs and module work", async () => {
  const env = { PATH: "" };
  const bin = await pipInstall(["--no-index", "--find-links", dist, "model-hostcheck"], env);
  await expectWorkingPrograms(bin);
  const pytest = ["-m", "pytest", "-q", "-p", "no:cacheprovider", join(root, "python/tests")];
  await succeed(join(bin, "python"), pytest, { env, cwd: scratch() });
});

test("pip builds and installs from the repository", async () =>
  expectWorkingPrograms(await pipInstall([`git+${pathToFileURL(root).href}`])));

test("the site archive works under a sub-path, with every link", async () => {
  await succeed("unzip", ["-q", join(dist, `${release}-site.zip`)], { cwd: folder });
  const site = await serveStatic({ folder: join(folder, `${release}-site`), prefix: "/team/tools/check" });
  const page = await openPage(browser, `${site.url}/`);
  const missing = [];
  page.on("response", (response) => response.ok() || missing.push(response.url()));
  assert.equal((await runDemo(page, "nan-waypoint")).summary.fail, 1);
  const links = await page.locator("a[href]").evaluateAll((all) => all.map((link) => link.href.split("#")[0]));
  for (const link of new Set(links.filter((href) => href.startsWith(site.url))))
    assert.equal((await fetch(link)).status, 200, link);
  for (const name of ["checks.html", "workshop.html"])
    await page.goto(`${site.url}/${name}`, { waitUntil: "networkidle" });
  assert.equal((await fetch(`${site.url}/model-host.v1.schema.json`)).status, 200);
  assert.deepEqual([missing, page.problems], [[], []]);
});

test("the offline file opens, and holds its notices", async () => {
  const page = await openPage(browser, pathToFileURL(join(dist, "hostcheck.html")).href);
  assert.equal((await settled(page)).ok, true);
  assert.match(readFileSync(join(dist, "hostcheck.html"), "utf8"), /The Go Authors/);
  assert.doesNotMatch(await page.locator("body").innerText(), /The Go Authors/);
});

test("the npm tarball installs, and checks in Node", async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  await succeed("npm", ["install", "--offline", "--no-audit", "--no-fund", join(dist, `${release}.tgz`)], { cwd });
  writeFileSync(
    join(cwd, "use.js"),
    `import { check } from "hostcheck"; console.log((await check('{"family": ""}')).summary.fail);`,
  );
  assert.equal(await succeed(process.execPath, ["use.js"], { cwd }), "2\n");
});
