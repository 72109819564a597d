// The GitHub Action: the manual's workflow under actionlint, and the action's shell steps as a runner runs them.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hostcheckPath, pythonPath, root, run, scratch, serve } from "./support.js";

const toJSON = "import json, sys, yaml; print(json.dumps(yaml.safe_load(open(sys.argv[1]))))";
const action = JSON.parse((await run(pythonPath, ["-c", toJSON, join(root, "action.yml")])).stdout);
const temp = scratch();

async function runAction(inputs) {
  const cwd = scratch();
  const files = { GITHUB_STEP_SUMMARY: join(cwd, "summary"), GITHUB_OUTPUT: join(cwd, "output") };
  const given = (_, name) => inputs[name] ?? action.inputs[name].default;
  let result;
  for (const step of action.runs.steps.filter((step) => step.run)) {
    const env = { GITHUB_ACTION_PATH: root, RUNNER_TEMP: temp, ...files };
    for (const [name, value] of Object.entries(step.env ?? {}))
      env[name] = value.replace(/\${{ inputs\.(\w+) }}/, given);
    result = await run("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], { env, cwd });
    if (result.status !== 0) break;
  }
  const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
  return { ...result, cwd, summary: read(files.GITHUB_STEP_SUMMARY), output: read(files.GITHUB_OUTPUT) };
}

test("the manual's workflow passes actionlint, and one with a wrong input does not", async () => {
  const [, workflow] = /```yaml\n(.*?)```/s.exec(readFileSync(join(root, "docs/ci.md"), "utf8"));
  const cwd = scratch();
  for (const folder of [".git", ".github/workflows"]) mkdirSync(join(cwd, folder), { recursive: true });
  cpSync(join(root, "action.yml"), join(cwd, "tools/hostcheck/action.yml"));
  const lint = (text) => {
    writeFileSync(join(cwd, ".github/workflows/check.yml"), text);
    return run(join(root, ".tools/actionlint"), [], { cwd });
  };
  assert.deepEqual(await lint(workflow), { status: 0, stdout: "", stderr: "" });
  assert.match((await lint(workflow.replace("url:", "address:"))).stdout, /"address" is not defined/);
});

test("a sound host passes, a faulty one fails the job, and each gets a summary", async () => {
  const token = "a-token-of-this-test-only";
  for (const [fault, status, said] of [
    ["", 0, /conforms/],
    ["nan-waypoint", 1, /invoke\.trajectories/],
  ]) {
    const args = ["reference-host", "--port=0", "--token-env=ITS_TOKEN", `--fault=${fault}`];
    const host = await serve(hostcheckPath, args, { env: { ITS_TOKEN: token } });
    const result = await runAction({ url: host.url, token, args: "--strict\n\n  --frame-size=64x48\n" });
    host.stop();
    assert.equal(result.status, status, result.stdout + result.stderr);
    assert.equal(result.output, `status=${status}\n`);
    assert.match(result.summary, said);
    assert.ok(!(result.summary + result.stdout).includes(token));
  }
});

test("an input stays text, and misuse leaves no earlier summary", async () => {
  const result = await runAction({ args: "$(touch made); touch made" });
  assert.deepEqual([result.status, result.summary, existsSync(join(result.cwd, "made"))], [2, "", false]);
});
