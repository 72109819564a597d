// The guide page, as a room gets it: over plain http, which is no secure context.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { failed, nextReport, openPage, serveStatic, settled, staticPath } from "./page-support.js";
import { devserverPath, launchChromium, serve } from "./support.js";
import { axeViolations, overflow } from "./views-support.js";

const server = await serve(devserverPath, ["--addr", "127.0.0.1:0", "--dir", staticPath]);
const browser = await launchChromium(["--host-resolver-rules=MAP presenter.test 127.0.0.1"]);
after(() => browser.close());

async function openGuide(t, options, site = server) {
  const url = `${site.url.replace("127.0.0.1", "presenter.test")}/workshop.html`;
  const page = await openPage(browser, url, { wait: false, ...options });
  t.after(async () => {
    await page.close();
    assert.deepEqual(page.problems, []);
  });
  return page;
}

const cardsOf = (page) => page.locator("[data-exercise]").all();
const press = (card, name) => card.getByRole("button", { name }).click();
const markOf = (card) => card.locator(".workshop-mark", { hasNotText: "Marking" }).textContent();

async function attempt(card, button, text) {
  if (text !== undefined) await card.locator("textarea").fill(text);
  await press(card, button);
  return markOf(card);
}

async function play(page, step) {
  await page.locator("nav [data-go]").nth(step).click();
  return nextReport(page, () => page.locator("[data-play]:visible").click());
}

/** How much of an element is on the screen, and cut off by no pane around it, from 0 to 1. */
const shareInView = (locator) =>
  locator.evaluate(
    (element) =>
      new Promise((resolve) => new IntersectionObserver(([seen]) => resolve(seen.intersectionRatio)).observe(element)),
  );

const TOP_VIEW = "[data-hv-panel=plans] .hv-svg >> nth=0";
const STEPS = [
  { fails: [], shows: [TOP_VIEW, ...[0, 1].map((i) => `[data-hv-panel^=declaration] .hv-svg >> nth=${i}`)] },
  { fails: ["health.observation"], shows: [".problem", "[data-fold=skipped] > summary"] },
  { fails: ["invoke.trajectories"], shows: [".problem", "button:text('Show bytes')", TOP_VIEW] },
  { fails: [], advice: ["plan.sideways"], shows: [".problem", TOP_VIEW] },
  { fails: ["health.observation", "health.horizon"], shows: ["#text", ".problem >> nth=0", ".problem >> nth=1"] },
];

for (const [width, height, large] of [
  [1280, 720, true],
  [1024, 768, true],
  [1920, 1080, true],
  [1280, 720, false],
]) {
  test(`each step shows what it speaks of at ${width}x${height}${large ? ", in large type" : ""}`, async (t) => {
    const page = await openGuide(t, { viewport: { width, height } });
    assert.equal(await page.evaluate(() => isSecureContext), false);
    await page.getByLabel("Large type").setChecked(large);
    await settled(page);
    for (const [step, { fails, advice = [], shows }] of STEPS.entries()) {
      const report = await play(page, step);
      assert.deepEqual([failed(report), report.advice.map(({ id }) => id)], [fails, advice]);
      for (const selector of [".workshop-stop:visible", ".verdict", ...shows])
        assert.ok((await shareInView(page.locator(selector))) > 0.99, `step ${step + 1} hides ${selector}`);
      assert.deepEqual([await page.evaluate(() => scrollY), await overflow(page)], [0, 0]);
      if (fails[0] === "invoke.trajectories") {
        await page.getByRole("button", { name: "Show bytes" }).click();
        await page.locator(".hv-tree [data-hv-target]:focus").waitFor();
        for (const selector of [".hv-tree [data-hv-target]", ".hv-dump .hv-selected >> nth=0", ".workshop h1"])
          assert.ok((await shareInView(page.locator(selector))) > 0.99, `Show bytes hides ${selector}`);
      }
      // What the presenter opens and scrolls must not hide the next step's result.
      await page.locator("[data-fold=passed] > summary").click();
      await page.locator("#result").evaluate((result) => result.scrollTo(0, result.scrollHeight));
    }
  });
}

test("the tour works after a change of contract, and its last step mends", async (t) => {
  const page = await openGuide(t);
  await settled(page);
  for (const [step, contract] of ["benchkit", "loongforge", "openpi", "benchkit", "loongforge"].entries()) {
    await nextReport(page, () => page.selectOption("#contract", contract));
    const report = await play(page, step);
    assert.deepEqual([report.contract, failed(report)], ["simforge.model-host/v1", STEPS[step].fails]);
  }
  const apply = () => nextReport(page, () => page.getByRole("button", { name: "Apply" }).first().click());
  await apply();
  assert.equal((await apply()).ok, true);
});

test("each exercise is wrong as set, right once solved, and wrong where it leaves its story", async (t) => {
  const page = await openGuide(t);
  const cards = await cardsOf(page);
  const score = () => page.locator("[data-score]").textContent();
  for (const card of cards) {
    assert.equal(await attempt(card, "Mark"), `✕ Not yet: see ${await card.getAttribute("data-check")}.`);
    await press(card, "Solution");
    assert.equal(await attempt(card, "Mark"), "✓ Right.");
  }
  assert.equal(await score(), "8 of 8 solved");

  const departures = [
    ["-1.0, -0.5, ", "", /asks for 2 frames/],
    ['"session": 6', '"session": 1', /six plans, not 1/],
    ["0.4}", "0.2}", /a longer delay/],
    ['"lens.distortion": 0', "", /distorted images/],
    ['Route": true', 'Route": false', /no route/],
    [/\[(\[\[.*\]\])\]/, "[$1, $1]", /has 2 plans/],
    ["'dt_s': 0.1,", "", /dt_s is gone/],
    [/\[([\d.]+), 0\]/g, "[$1, $1]", /5 m\/s straight ahead/],
  ];
  for (const [i, [from, to, said]] of departures.entries()) {
    const area = cards[i].locator("textarea");
    await area.fill((await area.inputValue()).replace(from, to));
    assert.deepEqual(
      [await markOf(cards[i]), await score()],
      ["", `${7 - i} of 8 solved`],
      "a mark goes with its text",
    );
    assert.match(await attempt(cards[i], "Mark"), said);
  }
  await press(cards[4], "Start over");
  assert.match(await attempt(cards[4], "Hint"), /requires_route is not requiresRoute/);
  assert.match(await attempt(cards[0], "Mark", '{"ok": true,}'), /^✕ A syntax slip.*line 1, column 12/);
});

test("a reload keeps the attempts, but for a secret and one that was started over", async (t) => {
  const page = await openGuide(t);
  const cards = await cardsOf(page);
  const texts = () => Promise.all(cards.map((card) => card.locator("textarea").inputValue()));
  for (const card of cards) await press(card, "Solution");
  for (const card of cards.slice(1, 3)) await card.locator("textarea").fill("{half done");
  await press(cards[2], "Start over");
  await cards[0].locator("textarea").fill("curl -H 'Authorization: Bearer s3cret-of-the-user' localhost:8765");
  const before = await texts();
  await attempt(cards[0], "Mark"); // the engine answers in order, so the texts have been cleaned by then
  await page.reload();
  const after = await texts();
  assert.deepEqual(after.slice(1), before.slice(1));
  assert.doesNotMatch(after[0], /s3cret/);
});

test("marks asked for while the engine loads go each to its own card and text", async (t) => {
  let release;
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  const page = await openGuide(t, {}, await serveStatic({ intercept: (path) => path.endsWith(".gz") && gate }));
  const [wrong, right, edited, last] = await cardsOf(page);
  for (const card of [right, edited]) await press(card, "Solution");
  for (const card of [wrong, right, edited, last]) await press(card, "Mark");
  await edited.locator("textarea").fill("{}");
  release();
  await markOf(last);
  assert.deepEqual(await Promise.all([wrong, right, edited].map(markOf)), [
    "✕ Not yet: see health.observation.",
    "✓ Right.",
    "",
  ]);
});

test("on a phone a link leads to the exercises, whose texts are whole, and a step's verdict comes into view", async (t) => {
  for (const colorScheme of ["light", "dark"]) {
    const page = await openGuide(t, { colorScheme, viewport: { width: 375, height: 667 } });
    await settled(page);
    await play(page, 2);
    assert.ok((await shareInView(page.locator(".verdict"))) > 0.99);
    await page.getByRole("link", { name: "Exercises", exact: true }).click();
    assert.ok((await shareInView(page.locator("#workshop-exercises"))) > 0.99);
    const hidden = (area) => [area.scrollWidth - area.clientWidth, area.scrollHeight - area.clientHeight];
    for (const card of await cardsOf(page)) assert.deepEqual(await card.locator("textarea").evaluate(hidden), [0, 0]);
    await attempt((await cardsOf(page))[0], "Hint");
    assert.deepEqual([await axeViolations(page), await overflow(page)], [[], 0]);
  }
});

test("the offline file has the guide too", async (t) => {
  const page = await openPage(browser, pathToFileURL(join(staticPath, "hostcheck.html")).href);
  t.after(() => page.close());
  await page.getByRole("link", { name: "Exercises", exact: true }).click();
  assert.match(await attempt((await cardsOf(page))[0], "Hint"), /strictly increasing/);
  assert.deepEqual(page.problems, []);
});
