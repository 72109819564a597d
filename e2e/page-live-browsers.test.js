// In Chromium and in Firefox: pages that are not on loopback, and a host that blocks its event loop.
// Each browser maps the names under .test to this file's own loopback servers.
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { assertConforms, env, faults, listenTLS, startDevserver, startFrameworks, token } from "./cors-support.js";
import { referenceHost, serveStatic } from "./page-support.js";
import { findBrowser, launchChromium, run, scratch } from "./support.js";

const frameworks = startFrameworks();
after(frameworks.stop);
const files = await serveStatic();
const securePort = await listenTLS((request, response) => files.server.emit("request", request, response));
const [host, robot] = await Promise.all([referenceHost(), referenceHost("--contract", "openpi")]);
// The workshop's server, which each browser is told lies on the local network.
const room = new URL((await startDevserver()).url);

const launchers = {
  Chromium: () =>
    launchChromium([
      "--no-proxy-server",
      "--host-resolver-rules=MAP *.test 127.0.0.1",
      "--ignore-certificate-errors",
      `--ip-address-space-overrides=${room.host}=local`,
    ]),
  Firefox: () =>
    puppeteer.launch({
      browser: "firefox",
      executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"], "sudo apt-get install firefox-esr"),
      acceptInsecureCerts: true,
      extraPrefsFirefox: {
        "network.dns.localDomains": "docs.test,room.test,gpu.test",
        "network.proxy.type": 0,
        "network.lna.address_space.private.override": room.host,
      },
      timeout: 120_000,
    }),
};

async function until(what, condition) {
  for (const end = Date.now() + 120_000; Date.now() < end; await pause(100)) {
    const value = await condition();
    if (value) return value;
  }
  assert.fail(`it never happened that ${what}`);
}

/** Drives the live form by scripts in the page, which both browsers' drivers can run. */
async function openForm(t, browser, address) {
  const page = await browser.newPage();
  t.after(() => page.close());
  const text = (selector) =>
    page.evaluate((s) => document.querySelector("host-check").shadowRoot.querySelector(s)?.textContent ?? "", selector);
  const press = (label) =>
    page.evaluate((wanted) => {
      const buttons = document.querySelector("host-check").shadowRoot.querySelectorAll("button");
      [...buttons].find((button) => button.textContent.trim() === wanted && button.checkVisibility()).click();
    }, label);
  const fill = (values) =>
    page.evaluate((entries) => {
      for (const [selector, value] of entries) {
        const field = document.querySelector("host-check").shadowRoot.querySelector(selector);
        Object.assign(field, { value }).dispatchEvent(new Event("input", { bubbles: true }));
      }
    }, Object.entries(values));
  const report = () => until("a report came", () => page.evaluate(() => document.querySelector("host-check").report));
  const start = async (url, values = {}) => {
    await fill({ "#url": url, "[name=frameSize]": "64x36", ...values });
    await press("Check host");
  };
  await page.goto(address, { timeout: 120_000 });
  await report();
  await press("Live host");
  return {
    page,
    text,
    press,
    fill,
    start,
    report,
    check: (url, values) => start(url, values).then(report),
    says: (pattern) => until(`the page said ${pattern}`, async () => pattern.test(await text("#left-open"))),
  };
}

const CORS = `from starlette.middleware.cors import CORSMiddleware
app = CORSMiddleware(app, allow_origins=["*"], allow_methods=["*"], allow_headers=["*"])`;

/** Plain FastAPI with room for one session, whose `async def` decides only once `release` has been called. */
async function blockingHost(t, { anyToken = false, cors = true } = {}) {
  const [entered, gate] = ["entered", "gate"].map((name) => join(scratch(), name));
  const edits = {
    "app = FastAPI()": "import os, time\nsessions = set()\napp = FastAPI()",
    "    return SESSION": `    if sessions:
        return JSONResponse(refusal("busy"), 409)
    sessions.add("s1")
    return SESSION`,
    "    answer = plan_answer()": `    open(${JSON.stringify(entered)}, "w").close()
    while not os.path.exists(${JSON.stringify(gate)}):
        time.sleep(0.05)
    answer = plan_answer()`,
    '    return {"ok": True}': '    sessions.discard(session_id)\n    return {"ok": True}',
    ...(anyToken && { "!= BEARER": 'in (None, "Bearer hostcheck-deliberately-wrong-token-0")' }),
  };
  const url = await frameworks.host("FastAPI", edits, `app.get("/count")(lambda: len(sessions))\n${cors ? CORS : ""}`);
  const release = () => writeFileSync(gate, "");
  t.after(release);
  const count = async () => (await fetch(`${url}/count`, { headers: { Authorization: `Bearer ${token}` } })).json();
  return {
    url,
    release,
    count,
    blocked: () => until("the host blocked", () => existsSync(entered)),
    freed: () => until("the session was closed", async () => (await count()) === 0),
  };
}

const withToken = { "#token": token };

for (const [name, launch] of Object.entries(launchers)) {
  describe(name, async () => {
    const browser = await launch();
    after(() => browser.close());

    test("an https page checks hosts on loopback, and names mixed content elsewhere", async (t) => {
      const form = await openForm(t, browser, `https://docs.test:${securePort}/`);
      assertConforms(await form.check(host.url));
      assert.equal((await form.check(robot.url)).ok, true);
      for (const { url } of [host, robot]) {
        const report = await form.check(url.replace("127.0.0.1", "gpu.test"));
        assert.deepEqual(faults(report), []);
        assert.match(report.error, /may not call a plain http or ws address/);
      }
    });

    test("a plain http page from another address checks hosts, and makes a link", async (t) => {
      const form = await openForm(t, browser, `http://room.test:${room.port}/`);
      assert.equal(await form.page.evaluate(() => isSecureContext), false);
      assert.equal((await form.check(robot.url)).ok, true);
      assertConforms(await form.check(host.url.replace("127.0.0.1", "gpu.test")));
      assertConforms(await form.check(host.url));
      await form.press("Share");
      await until("a link was made", async () => /link/i.test(await form.text("#shared .hint")));
      const blocked = await form.check(files.url.replace("http", "ws"));
      assert.match(blocked.error, /no WebSocket opened|does not judge/);
    });

    test("a cancel waits for a host that blocks, and closes the session", async (t) => {
      const [form, slow] = await Promise.all([openForm(t, browser, files.url), blockingHost(t)]);
      await form.start(slow.url, withToken);
      await slow.blocked();
      await form.press("Cancel");
      await form.says(/still open.*curl .*DELETE/);
      slow.release();
      assert.deepEqual(faults(await form.report()), []);
      assert.deepEqual([await slow.count(), await form.text("#left-open")], [0, ""]);
      assertConforms(await form.check(slow.url));
    });

    test("after the deadline, a wait that is stopped leaves a command that closes the session", async (t) => {
      const [form, slow] = await Promise.all([openForm(t, browser, files.url), blockingHost(t)]);
      await form.start(slow.url, { ...withToken, "[name=deadlineMs]": "4000" });
      await form.says(/still open/);
      await form.press("Stop waiting");
      await form.says(/may still be open/);
      slow.release();
      assert.equal(await slow.count(), 1);
      const command = await form.text("#left-open pre");
      assert.ok(!command.includes(token));
      await run("sh", ["-c", command], { env });
      assert.equal(await slow.count(), 0);
    });

    // The engine's own wait lasts 30 s, and what follows is the same in any browser.
    if (name === "Chromium")
      test("the page goes on closing after the verdict is in", async (t) => {
        const [form, slow] = await Promise.all([openForm(t, browser, files.url), blockingHost(t)]);
        await form.start(slow.url, { ...withToken, "[name=deadlineMs]": "4000" });
        assert.deepEqual(faults(await form.report()), ["invoke.deadline fail"]);
        await form.says(/is still open.*Stop trying/);
        slow.release();
        await form.says(/is closed/);
        assert.equal(await slow.count(), 0);
      });

    test("a reload closes the session, by itself if the host needs no token", async (t) => {
      const [form, slow] = await Promise.all([openForm(t, browser, files.url), blockingHost(t, { anyToken: true })]);
      await form.start(slow.url);
      await slow.blocked();
      await form.page.reload();
      await form.says(/still open/);
      slow.release();
      await form.says(/is closed/);
      assert.equal(await slow.count(), 0);
    });

    test("a reload keeps no token, so the close leaves with the page, and the next run makes sure", async (t) => {
      const [form, slow] = await Promise.all([openForm(t, browser, files.url), blockingHost(t)]);
      await form.start(slow.url, withToken);
      await slow.blocked();
      await form.page.reload();
      await form.says(/may still be open.*keeps no token/);
      assert.ok(!(await form.page.evaluate(() => JSON.stringify(sessionStorage))).includes(token));
      slow.release();
      await slow.freed();
      assertConforms(await form.check(slow.url, withToken));
      await form.says(/is closed/);
    });

    test("a reload closes the session through the relay", async (t) => {
      const slow = await blockingHost(t, { anyToken: true, cors: false });
      const form = await openForm(t, browser, (await startDevserver("--relay", slow.url)).url);
      await form.start(slow.url);
      await slow.blocked();
      await form.page.reload();
      slow.release();
      await form.says(/is closed/);
      assert.equal(await slow.count(), 0);
    });
  });
}
