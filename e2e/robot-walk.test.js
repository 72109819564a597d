// The walk in docs/robot.md, with its own commands and the stock openpi client.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { faults } from "./robot-support.js";
import { hostcheckPath, pythonPath, root, run, scratch, serve } from "./support.js";

const manual = readFileSync(join(root, "docs/robot.md"), "utf8");
const block = (language) => manual.split(`\`\`\`${language}\n`)[1].split("```")[0];
const commands = block("sh")
  .trim()
  .split("\n")
  .map((line) => line.replace(/ +#.*/, "").split(" ").slice(1));
const watch = commands.find(([first]) => first === "watch");
const oneLine = (text) => text.trim().replace(/\s+/g, " ");

/** Makes a folder with my-dataset/ in it. */
function project() {
  const folder = scratch();
  const meta = join(folder, "my-dataset/meta");
  mkdirSync(meta, { recursive: true });
  const names = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"];
  const joints = { dtype: "float32", shape: [6], names: names.map((name) => `${name}.pos`) };
  const camera = { dtype: "video", shape: [480, 640, 3] };
  const cameras = { "observation.images.front": camera, "observation.images.wrist": camera };
  const features = { action: joints, "observation.state": joints, ...cameras };
  const range = { min: [-35, -95, -45, 30, -60, 0], max: [20, 45, 95, 100, 10, 45] };
  writeFileSync(join(meta, "info.json"), JSON.stringify({ codebase_version: "v2.1", fps: 30, features }));
  writeFileSync(join(meta, "stats.json"), JSON.stringify({ action: range, "observation.state": range }));
  return folder;
}

/** Runs a command of the manual, with our client and server for the reader's. */
function type(command, cwd, { mistake = "", url = "" } = {}) {
  const ours = {
    python: [pythonPath],
    "client.py": [join(root, "e2e/peers/own_arm.py"), mistake],
    "ws://gpu-box:8000": [url],
  };
  const args = command.flatMap((word) => ours[word] ?? [word]);
  return run(hostcheckPath, args, { cwd, env: { no_proxy: "*" } });
}

async function verdict(mistake) {
  const { status, stdout } = await type(watch.toSpliced(1, 0, "--json"), project(), { mistake });
  const report = JSON.parse(stdout);
  return [status, faults(report), report.advice.map(({ party, id }) => `${party} ${id}`)];
}

test("each command works as it is printed", async (t) => {
  const cwd = project();
  const args = ["watch", "--robot", join(cwd, "my-dataset"), "--port", "0"];
  const server = await serve(hostcheckPath, args, { ready: /127\.0\.0\.1:\d+(?=\D)/ });
  t.after(server.stop);
  const url = `ws://${server.url}`;
  for (const command of commands) {
    const { status, stdout, stderr } = await type(command, cwd, { url });
    assert.equal(status, 0, `${command.join(" ")}\n${stdout}${stderr}`);
  }
  assert.equal(JSON.parse(readFileSync(join(cwd, "robot.json"), "utf8")).action.joints.length, 6);
});

test("a sound client draws nothing", async () => {
  assert.deepEqual(await verdict(""), [0, [], []]);
});

test("radians for degrees are named in the manual's words", async () => {
  assert.deepEqual(await verdict("radians"), [0, [], ["client state.units"]]);
  const { stdout } = await type(watch, project(), { mistake: "radians" });
  assert.ok(oneLine(stdout).includes(oneLine(block("text"))), stdout);
});

test("float pictures up to 255 fail the client", async () => {
  assert.deepEqual(await verdict("float-pictures"), [1, ["fail picture.range"], []]);
});
