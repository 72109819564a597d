// Hosts that misbehave on the wire, as the command, the browser's fetch and the relay meet them.
import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { after, test } from "node:test";
import { faults, listenTLS, startDevserver } from "./cors-support.js";
import { listen, openPage } from "./page-support.js";
import { hostcheck, launchChromium } from "./support.js";

const CORS = {
  "Access-Control-Allow-Origin": "*",
  "Access-Control-Allow-Headers": "Authorization, Content-Type",
  "Access-Control-Allow-Methods": "DELETE",
  // A browser resends a request whose reused connection closes. With none to reuse, a second copy would be hostcheck's.
  Connection: "close",
};
const EPISODE = "reach-0";
const plain = await startDevserver();
const browser = await launchChromium();
after(() => browser.close());

let strayed = 0;
const elsewhere = await listen((_, response) => response.end(`${strayed++}`));

/** The front of a sound host. It gives the first request that `scene.picks` to `scene.act`. */
let scene;
const front = await listen(async (request, response) => {
  for (const [name, value] of Object.entries(CORS)) response.setHeader(name, value);
  if (request.method === "OPTIONS") return response.writeHead(204).end();
  const { behind, calls, picks, act } = scene;
  const body = await buffer(request);
  const call = { method: request.method, url: request.url, body: body.toString("latin1") };
  const first = picks(call) && !calls.some(picks);
  calls.push(call);
  const headers = Object.entries(request.headers).filter(([name]) => ["authorization", "content-type"].includes(name));
  const answer = await fetch(behind + request.url, {
    method: request.method,
    headers,
    body: body.length ? body : null,
  });
  const data = Buffer.from(await answer.arrayBuffer());
  response.statusCode = answer.status;
  for (const name of ["Content-Type", "Cache-Control"]) response.setHeader(name, answer.headers.get(name) ?? "");
  if (first) act(response, data);
  else response.end(data);
});

const sized = (response, length) => response.setHeader("Content-Length", length);
// `short` marks those that only the deadline ends. `says` is what the finding, or for our own limit the error, tells.
const behaviours = {
  "never answers": { short: true, says: /within 4000 ms/, act() {} },
  "drips a byte a second": {
    short: true,
    says: /within 4000 ms/,
    act(response, data) {
      let sent = 0;
      const timer = setInterval(() => response.write(data.subarray(sent, ++sent)), 1000);
      sized(response, data.length).on("close", () => clearInterval(timer));
    },
  },
  "sends an endless body": {
    ours: true,
    says: /past hostcheck's limit of 64 MiB/,
    act(response) {
      const chunk = Buffer.alloc(1 << 20, " ");
      response.on("drain", () => response.write(chunk)).write(chunk);
    },
  },
  "claims more bytes than it sends": {
    says: /connection broke/,
    act: (response, data) => sized(response, data.length + 9).end(data),
  },
  "claims fewer bytes than it sends": {
    says: /cut short|ends? |truncated|not closed/,
    act: (response, data) => sized(response, data.length - 9).end(data),
  },
  "resets mid-body": {
    says: /connection broke/,
    // A reset that overtakes the headers is, to a page, a request that was blocked.
    mayBeBlocked: true,
    act(response, data) {
      sized(response, data.length).write(data.subarray(0, 9));
      setTimeout(() => response.socket?.resetAndDestroy(), 500);
    },
  },
  redirects: {
    says: /redirect|HTTP 307/,
    act: (response) => response.writeHead(307, { Location: elsewhere.url }).end(),
  },
};

const isOp = (op) => (call) => call.body.replaceAll(" ", "").includes(`"op":"${op}"`);
const protocols = {
  "model-host": {
    options: { frameSize: "64x36" },
    picks: (call) => call.url.endsWith("/invoke"),
    closes: (call) => call.method === "DELETE",
    check: (behaviour) => (behaviour.short ? /^invoke\.deadline fail$/ : /^invoke\.accepted fail$/),
  },
  benchkit: {
    options: { spendEpisode: EPISODE },
    picks: isOp("step"),
    closes: isOp("finish"),
    check: () => /^(http|envelope|json)\.\w+ fail$/,
  },
};

const flag = ([name, value]) => [`--${name.replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`)}`, `${value}`];
const checkInPage = (page, url, options) =>
  page.evaluate(async (args) => (await import("./hostcheck.js")).checkHost(...args), [url, options]);
const pages = {
  fetch: await openPage(browser, plain.url),
  relay: await openPage(browser, (await startDevserver("--relay", front.url)).url),
};
const ways = {
  command: async (url, options) => (await hostcheck(["--url", url, ...Object.entries(options).flatMap(flag)])).report,
  fetch: (url, options) => checkInPage(pages.fetch, url, options),
  relay: (url, options) => checkInPage(pages.relay, url, options),
};
const words = (report) => [report.error, ...report.checks.filter((c) => c.status === "fail").map((c) => c.message)];

for (const [contract, protocol] of Object.entries(protocols)) {
  for (const [name, behaviour] of Object.entries(behaviours)) {
    for (const [way, check] of Object.entries(ways)) {
      test(`${contract}, ${way}: a host that ${name}`, async (t) => {
        const fresh = await startDevserver(); // an episode is spent only once
        t.after(fresh.stop);
        const { hosts } = await (await fetch(`${fresh.url}/devserver.json`)).json();
        scene = { behind: hosts[contract], calls: [], picks: protocol.picks, act: behaviour.act };
        const report = await check(front.url, {
          contract,
          ...protocol.options,
          deadlineMs: behaviour.short ? 4000 : 120_000,
        });

        const told = words(report).join("\n");
        if (behaviour.ours || (behaviour.mayBeBlocked && way === "fetch" && report.error)) {
          assert.deepEqual([report.ok, faults(report)], [false, []], told);
        } else {
          assert.equal(report.error, undefined);
          assert.match(faults(report).join(), protocol.check(behaviour), told);
        }
        assert.match(told, report.error && !behaviour.ours ? /dropped the connection/ : behaviour.says);
        const at = scene.calls.findIndex(protocol.picks);
        assert.ok(protocol.closes(scene.calls[at + 1]), "the next request closes the session, and is no retry");
        assert.equal(strayed, 0, "a redirect was followed");
      });
    }
  }
}

test("a host with an untrusted certificate is sent nothing, and only the browser is unsure why", async () => {
  const url = `https://127.0.0.1:${await listenTLS((_, response) => response.end(`${strayed++}`))}`;
  const relayed = await openPage(browser, (await startDevserver("--relay", url)).url);

  for (const contract of Object.keys(protocols)) {
    const report = await ways.command(url, { contract });
    assert.equal(faults(report).length, 1);
    assert.match(words(report).join(), /certificate is not trusted/);
    assert.deepEqual((await checkInPage(relayed, url, { contract })).checks, report.checks);
    const blocked = await ways.fetch(url, { contract });
    assert.deepEqual(faults(blocked), []);
    assert.match(blocked.error, /^nothing answered.*certificate/);
  }
  assert.equal(strayed, 0);
});
