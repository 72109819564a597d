// Options that the page makes from a protocol's description, and the party of a finding.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import * as ui from "./page-support.js";
import { launchChromium, scratch } from "./support.js";

const browser = await launchChromium();
const site = await ui.serveStatic();
after(() => browser.close());

const joints = { dtype: "float32", shape: [3], names: ["pan", "lift", "gripper"] };
const camera = { dtype: "video", shape: [48, 64, 3] };
const features = { action: joints, "observation.state": joints, "observation.images.front": camera };
const INFO = { codebase_version: "v2.1", fps: 30, features };

/** A LeRobot dataset, whose episodes.jsonl has the name of a run record's. */
function dataset() {
  const folder = join(scratch(), "cups");
  for (const part of ["meta", "videos"]) mkdirSync(join(folder, part), { recursive: true });
  writeFileSync(join(folder, "meta/info.json"), JSON.stringify(INFO));
  writeFileSync(
    join(folder, "meta/episodes.jsonl"),
    '{"episode_index": 0, "tasks": ["stack the cups"], "length": 9}\n',
  );
  writeFileSync(join(folder, "videos/episode_0.mp4"), "not read");
  return folder;
}

test("a dataset's folder sets the robot of a live run, until it is removed", async (t) => {
  const host = await ui.referenceHost("--contract", "openpi");
  const page = await ui.openForTest(t, browser, `${site.url}/`);
  await ui.openTab(page, "Live host");
  await ui.chooseContract(page, "openpi");
  await page.click("details.options summary");
  const robot = page.locator(".file-set", { has: page.locator('[name="robot"]') });
  await robot.locator("[webkitdirectory]").setInputFiles(dataset());
  await page.locator("#changed", { hasText: "--robot" }).waitFor();
  const withRobot = await ui.runLive(page, host.url);
  assert.match(JSON.stringify(withRobot), /robot/);
  assert.match(String(await ui.download(page, "Save robot.json")), /"gripper"/);

  await robot.getByRole("button", { name: "Remove" }).click();
  assert.deepEqual(ui.failed(await ui.runLive(page, host.url)), []);
  assert.equal(await page.getByRole("button", { name: "Save robot.json" }).count(), 0);
  assert.deepEqual(page.problems, []);
});

test("of a dataset's folder, Files reads the descriptions and no video", async (t) => {
  const page = await ui.openForTest(t, browser, `${site.url}/`);
  await ui.openTab(page, "Files");
  const report = await ui.nextReport(page, () => page.setInputFiles("#pick-folder", dataset()));
  assert.deepEqual(report.inputs.map(({ name }) => name).sort(), ["cups/meta/episodes.jsonl", "cups/meta/info.json"]);
});

test("the JS API takes a robot as an object or as files", async (t) => {
  const page = await ui.openForTest(t, browser, `${site.url}/`);
  const errors = await page.evaluate(async (info) => {
    const { check } = await import("./hostcheck.js");
    const robots = [info, [new File([JSON.stringify(info)], "info.json")], "{}"];
    return Promise.all(
      robots.map((robot) =>
        check([], { robot }).then(
          () => false,
          () => true,
        ),
      ),
    );
  }, INFO);
  assert.deepEqual(errors, [false, false, true]);
});
