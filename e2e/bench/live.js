// A default live run against the reference host, beside the same requests replayed bare.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openPage } from "../page-support.js";
import { hostcheckPath, run, scratch } from "../support.js";
import { ms, row, sideBySide, timed } from "./measure.js";

/** Decodes a saved run's requests once, and returns a function that sends them. It runs in Node and in the page. */
function prepareReplay(entries) {
  const bearers = { none: {}, wrong: { Authorization: "Bearer hostcheck-deliberately-wrong-token-0" } };
  const requests = entries.map(({ request: { method, url, postData }, _hostcheck }) => ({
    method,
    url,
    headers: {
      ...(bearers[_hostcheck.bearer] ?? { Authorization: "Bearer any" }),
      ...(postData && { "Content-Type": postData.mimeType }),
    },
    body: postData?.encoding ? Uint8Array.from(atob(postData.text), (c) => c.charCodeAt(0)) : postData?.text,
  }));
  return async () => {
    let session;
    for (const [i, { url, ...init }] of requests.entries()) {
      const response = await fetch(url.replace(/session-\d+/, session), init);
      session = /session-\d+/.exec(await response.text())?.[0] ?? session;
      if (response.status !== entries[i].response.status) throw new Error(`${url} got ${response.status}`);
    }
  };
}

export async function live(browser, site) {
  const saved = join(scratch(), "run.har");
  await run(hostcheckPath, ["--url", site.host, "--har", saved]);
  const { entries } = JSON.parse(readFileSync(saved, "utf8")).log;
  const report = (where, [ours, bare]) =>
    row(`A default live run, ${where}`, ms(ours), `${ms(bare)}, its requests replayed`, `+${ms(ours - bare)}`);

  report(
    "as a whole process",
    await sideBySide(
      9,
      timed(() => run(hostcheckPath, ["--url", site.host])),
      timed(prepareReplay(entries)),
    ),
  );

  const page = await openPage(browser, site.url);
  await page.evaluate(`window.replay = (${prepareReplay})(${JSON.stringify(entries)}); 0`);
  await page.getByRole("tab", { name: "Live host" }).click();
  await page.fill("#url", site.host);
  const clickAndWait = (button) =>
    new Promise((resolve) => {
      document.addEventListener("report", resolve, { once: true });
      button.click();
    }).then(() => {});
  // A handle, since a locator would search the page again in each timed round.
  const button = await page.getByRole("button", { name: "Check host" }).elementHandle();
  report(
    "in the page",
    await sideBySide(
      9,
      timed(() => button.evaluate(clickAndWait)),
      timed(() => page.evaluate(() => replay())),
    ),
  );
  await page.close();
}
