// The capture kit, downloaded from the page and run with sh; what it saves is dropped on the page.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertConforms, env, faults, startDevserver, startFrameworks } from "./cors-support.js";
import { download, dropFiles, openPage, paste, runLive } from "./page-support.js";
import { hostcheck, launchChromium, run, scratch, statuses } from "./support.js";

const frameworks = startFrameworks();
const browser = await launchChromium();
const page = await openPage(browser, (await startDevserver()).url);
after(async () => {
  frameworks.stop();
  await browser.close();
});

test("the steps that the page gives lead from a blocked host to the verdict of a live run", async () => {
  const sound = await frameworks.host("FastAPI");
  const broken = await frameworks.host("Flask", { "answer = plan_answer()": 'answer = plan_answer() | {"dt_s": 0.5}' });
  await runLive(page, sound);
  const command = await page.locator('.help pre[aria-label="curl command"]').textContent();
  await paste(page, (await run("sh", ["-c", command], { env })).stdout);
  const cwd = scratch();
  writeFileSync(join(cwd, "kit.tar.gz"), await download(page, "Capture kit"));
  assert.deepEqual(await run("tar", ["xzf", "kit.tar.gz"], { cwd }), { status: 0, stdout: "", stderr: "" });

  for (const url of [sound, broken]) {
    const captured = await run("sh", ["hostcheck-capture/capture.sh", url], { cwd, env });
    assert.deepEqual([captured.status, captured.stderr], [0, ""]);
    const report = await dropFiles(page, [join(cwd, "hostcheck-run.har")]);
    assert.deepEqual(statuses(report), statuses((await hostcheck(["--url", url], { env })).report));
    if (url === sound) assertConforms(report);
    else assert.deepEqual(faults(report), ["invoke.cadence fail"]);
  }
});
