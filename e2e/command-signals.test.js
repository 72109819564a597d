// The command as a process: signals, pipes, and a real FastAPI host that blocks its event loop.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { hostcheck, hostcheckPath, pythonPath, root, run, scratch, serve, statuses } from "./support.js";

const token = "the-token-of-the-tests";
const env = { SIMFORGE_MODEL_HOST_TOKEN: token };

async function until(condition) {
  for (const end = Date.now() + 60_000; !condition(); await sleep(20)) assert.ok(Date.now() < end, `${condition}`);
}

/** Starts a program in a process group of its own, as a shell starts a job. */
function start(t, program, args) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, detached: true });
  const job = { child, stdout: "", stderr: "", signal: (name) => process.kill(-child.pid, name) };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (job[stream] += chunk));
  job.status = once(child, "close").then(([status, signal]) => status ?? signal);
  t.after(() => child.kill("SIGKILL"));
  return job;
}

async function blockingHost(t) {
  const goOn = join(scratch(), "go-on");
  const host = await serve(pythonPath, [join(root, "e2e/peers/blocking_host.py"), goOn]);
  t.after(host.stop);
  const args = ["--url", host.url, "--frame-size", "16x16"];
  return {
    args,
    thinking: () => until(() => host.output().includes("thinking")),
    goOn: () => writeFileSync(goOn, ""),
    nextRun: async () => (await hostcheck(args, { env })).report,
  };
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", undefined]) {
  test(`after ${signal ?? "a missed deadline"} the command waits for a blocked host to close the session`, async (t) => {
    const host = await blockingHost(t);
    const job = start(t, hostcheckPath, [...host.args, "--json", ...(signal ? [] : ["--deadline-ms", "3000"])]);
    await host.thinking();
    if (signal) job.signal(signal);
    await until(() => /waiting up to .* Ctrl-C gives up/.test(job.stderr));
    if (signal === "SIGHUP") job.signal(signal); // a closing terminal sends two
    if (signal === "SIGINT") await sleep(3000); // past the grace of a run that nobody oversees
    host.goOn();

    assert.equal(await job.status, signal ? 2 : 1);
    const report = JSON.parse(job.stdout);
    assert.deepEqual([statuses(report)["session.close"], report.notes], ["pass", undefined]);
    assert.equal((await host.nextRun()).summary.pass, 21);
  });
}

for (const how of ["a second Ctrl-C", "--close-wait"]) {
  test(`${how} gives up, and the report's command closes the session`, async (t) => {
    const host = await blockingHost(t);
    const har = join(scratch(), "run.har");
    const job = start(t, hostcheckPath, [...host.args, "--har", har, ...(how === "--close-wait" ? [how, "2s"] : [])]);
    await host.thinking();
    job.signal("SIGINT");
    await until(() => job.stderr.includes("waiting"));
    if (how !== "--close-wait") job.signal("SIGINT");
    assert.equal(await job.status, 2);
    assert.ok(!(job.stdout + job.stderr).includes(token));
    const [, command] = /^NOTE the session may still be open.* run: (.*)$/m.exec(job.stdout);
    assert.ok((await hostcheck([har])).report.notes[0].endsWith(command));

    host.goOn();
    assert.match((await host.nextRun()).checks.find(({ status }) => status === "fail").message, /HTTP 409/);
    assert.equal((await run("sh", ["-c", command], { env })).stdout, '{"ok":true}');
    assert.equal((await host.nextRun()).summary.pass, 21);
  });
}

test("Ctrl-C in a pipeline, which ends tee first, still writes the files", async (t) => {
  const host = await blockingHost(t);
  const [har, log] = ["run.har", "log"].map((name) => join(scratch(), name));
  const script = `"$0" "$@" --har '${har}' 2>&1 | tee '${log}'`;
  const job = start(t, "sh", ["-c", script, hostcheckPath, ...host.args]);
  await host.thinking();
  job.signal("SIGINT");
  await sleep(1500); // the notice that it waits meets the broken pipe too
  host.goOn();
  await until(() => existsSync(har));
  assert.equal(statuses((await hostcheck([har])).report)["session.close"], "pass");
});

for (const giveUp of [false, true]) {
  test(`a benchkit server is freed ${giveUp ? "by the report's command" : "after SIGHUP"}`, async (t) => {
    const server = await serve(hostcheckPath, ["reference-host", "--port", "0", "--contract", "benchkit"]);
    t.after(server.stop);
    const withheld = new Set(giveUp ? ["step", "finish"] : ["step"]);
    const seen = new Set();
    const front = createServer(async (request, response) => {
      const body = await buffer(request);
      const op = /"op": ?"(\w+)"/.exec(body)?.[1];
      if (seen.add(op) && withheld.delete(op)) return;
      const headers = Object.entries(request.headers).filter(([name]) => /authorization|content-type/.test(name));
      const answer = await fetch(server.url + request.url, { method: "POST", headers, body });
      response.writeHead(answer.status, [...answer.headers].flat()).end(await answer.text());
    });
    await once(front.listen(0, "127.0.0.1").unref(), "listening");
    const args = ["--url", `http://127.0.0.1:${front.address().port}`, "--contract", "benchkit", "--spend-episode"];

    const job = start(t, hostcheckPath, [...args, "reach-0"]);
    await until(() => seen.has("step"));
    job.signal("SIGHUP");
    if (giveUp) {
      await until(() => job.stderr.includes("waiting"));
      job.signal("SIGTERM");
    }
    assert.equal(await job.status, 2);
    if (giveUp) await run("sh", ["-c", /^NOTE .* run: (.*)$/m.exec(job.stdout)[1]]);
    const next = await hostcheck([...args, "reach-1"]);
    assert.equal(next.status, 0, next.stderr);
  });
}

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`the first ${signal} ends a read, and keeps the earlier output`, async (t) => {
    const [pipe, html] = ["pipe", "report.html"].map((name) => join(scratch(), name));
    await run("mkfifo", [pipe]);
    writeFileSync(html, "earlier");
    const job = start(t, hostcheckPath, [pipe, "--html", html]);
    const writer = await open(pipe, "w"); // opens once the command is reading
    t.after(() => writer.close());
    job.signal(signal);
    assert.deepEqual([await job.status, readFileSync(html, "utf8")], [2, "earlier"]);
    assert.match(job.stderr, /cancelled/);
  });
}
