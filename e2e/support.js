// What every end-to-end test needs: the built programs, child processes and Chromium.
import { execFile, spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const hostcheckPath = join(root, "bin/hostcheck");
export const devserverPath = join(root, "bin/devserver");
export const pythonPath = join(root, ".tools/venv/bin/python");

const cleanups = [];
process.on("exit", () => {
  for (const cleanup of cleanups) cleanup();
});

/** Makes a folder that is removed when the test file ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "hostcheck-"));
  cleanups.push(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a program to its end, and resolves to its status and output. */
export function run(program, args, { env, cwd, input } = {}) {
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (error && typeof error.code !== "number") reject(error);
      else resolve({ status: error?.code ?? 0, stdout, stderr });
    });
    child.stdin.on("error", () => {}); // the program need not read its input
    child.stdin.end(input);
  });
}

/** Runs the command with --json, and adds the parsed report to what run gives. */
export async function hostcheck(args, options) {
  const result = await run(hostcheckPath, ["--json", ...args], options);
  return { ...result, report: result.stdout ? JSON.parse(result.stdout) : undefined };
}

/** Maps each check's id to its status. */
export function statuses(report) {
  return Object.fromEntries(report.checks.map((check) => [check.id, check.status]));
}

/**
 * Starts a server that picks its own port and prints its loopback URL.
 * Resolves to the first such URL, a function that gives all the output so far, and one that stops it.
 */
export function serve(program, args, { env, cwd, ready = /(?:http|ws|tcp)s?:\/\/127\.0\.0\.1:\d+(?=\D)/ } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, PYTHONUNBUFFERED: "1", ...env } });
  const stop = () => child.kill("SIGKILL");
  cleanups.push(stop);
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const found = ready.exec(output);
        if (!found) return;
        for (const handle of [child, child.stdin, child.stdout, child.stderr]) handle.unref();
        resolve({ url: found[0], output: () => output, stop, child });
      });
    }
    child.on("error", reject);
    child.on("exit", (status) => reject(new Error(`${program} ended with ${status}:\n${output}`)));
  });
}

/** Finds a browser in an environment variable or on PATH. A missing one fails the test. */
export function findBrowser(variable, names, install) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? candidates.find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`${names[0]} is not installed. Run "${install}", or set ${variable} to its path.`);
  return path;
}

/** Starts headless Chromium. */
export function launchChromium(args = []) {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  return chromium.launch({
    executablePath: findBrowser("CHROMIUM", names, "sudo apt-get install chromium"),
    args: ["--disable-quic", ...args],
  });
}
