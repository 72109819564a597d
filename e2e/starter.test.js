// The starter host, downloaded from the page and run as it is.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertConforms, env, faults, startDevserver, token } from "./cors-support.js";
import { download, openPage, paste, runLive } from "./page-support.js";
import { hostcheck, launchChromium, pythonPath, root, run, scratch, serve } from "./support.js";

const browser = await launchChromium();
const page = await openPage(browser, (await startDevserver()).url);
after(() => browser.close());

const folder = scratch();
const files = [];
async function start(t, declaration, { edit = (source) => source, variables = env } = {}) {
  await paste(page, typeof declaration === "string" ? declaration : JSON.stringify(declaration));
  const file = join(folder, `host${files.length}.py`);
  writeFileSync(file, edit(String(await download(page, "Starter host"))));
  files.push(file);
  const host = await serve(pythonPath, [file, "--port", "0"], { env: variables });
  t.after(host.stop);
  return host;
}

const declare = (profile, observation, rest) => ({
  ok: true,
  family: "mine",
  camera_profile: profile,
  capabilities: { observation },
  ...rest,
});
const small = ["--frame-size", "64x36"];
const declarations = [
  declare("alpamayo-4cam", { frameHistoryOffsetsS: [-0.30000000000000004, -0.2, -0.1, 0] }),
  declare(
    "alpamayo-6cam",
    { frameHistoryOffsetsS: [0], egoHistoryS: 0.1 },
    { samples: { session: 6 }, horizon_s: 8.05 },
  ),
  declare("qwen-drive-3cam", { frameHistoryOffsetsS: [-1.5, -1, -0.5, 0], requiresRoute: true }, { horizon_s: 5 }),
];

for (const declaration of declarations) {
  test(`it passes 21 of 21 under --strict for ${declaration.camera_profile}, and the deep probes`, async (t) => {
    const { url } = await start(t, declaration);
    for (const args of [[], [...small, "--replan-every", "3", "--decisions", "12"]]) {
      const { report, status } = await hostcheck(["--url", url, "--strict", ...args], { env });
      assertConforms(report);
      assert.deepEqual({ status, advice: report.advice }, { status: 0, advice: [] });
    }
    const { report, status } = await hostcheck(["--url", url, "--strict", ...small, "--deep"], { env });
    // Its stand-in for a model reads no route.
    const advice = declaration.capabilities.observation.requiresRoute ? ["host.ignores_input"] : [];
    assert.deepEqual({ status, advice: report.advice.map(({ id }) => id) }, { status: 0, advice });
    assertConforms(await runLive(page, url, { token, frameSize: "64x36" }));
  });
}

test("whatever text a declaration holds is served back as text", async (t) => {
  const awkward = `"""'''\\\n}\nprint("run")\r\u2028\u0000 é 🚗 ORIGIN ${"long ".repeat(40)}`;
  const rest = { family: awkward, [awkward]: [{ a: [[1, 2.5e-7]], b: {} }, [], null, Array(80).fill(false)] };
  const declaration = declare("alpamayo-4cam", { frameHistoryOffsetsS: [0] }, rest);
  const host = await start(t, JSON.stringify(declaration).replace("{", '{"note": 1, "note": 2,'));
  const served = await fetch(`${host.url}/healthz`, { headers: { Authorization: `Bearer ${token}` } });
  assert.deepEqual(await served.json(), { ...declaration, note: 2 });
  assert.doesNotMatch(host.output(), /^run$/m);
});

test("with no token set it makes one up, and a crash in predict is a 500 that the page can read", async (t) => {
  const edit = (source) => source.replace("    heading = ", "    assert not windows, windows[0][0].shape\n$&");
  const host = await start(t, declarations[0], { edit, variables: { SIMFORGE_MODEL_HOST_TOKEN: "" } });
  const report = await runLive(page, host.url, {
    token: /this start is (\S+)/.exec(host.output())[1],
    frameSize: "64x36",
  });
  assert.deepEqual(faults(report), ["invoke.accepted fail"]);
  assert.match(report.checks.find((c) => c.id === "invoke.accepted").message, /500.*internal_error.*36, 64, 3/);
});

test("every download is clean under ruff and mypy", async () => {
  assert.ok(files.length > 0);
  const linters = { ruff: ["check", "--no-cache", "--config"], mypy: ["--strict", "--config-file"] };
  for (const [linter, args] of Object.entries(linters)) {
    const result = await run(pythonPath, ["-m", linter, ...args, "pyproject.toml", ...files], { cwd: root });
    assert.equal(result.status, 0, result.stdout + result.stderr);
  }
});
