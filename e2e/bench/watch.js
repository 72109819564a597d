// What hostcheck watch costs a control loop, and how its memory grows.
import { root, run } from "../support.js";
import { ratio, row } from "./measure.js";

async function figures(name, count) {
  const args = ["test", "./internal/network/watch", "-run=^$", `-bench=${name}`, `-benchtime=${count}x`];
  const { stdout } = await run("go", args, { cwd: root });
  return (unit) => Number(new RegExp(`([\\d.]+) ${unit}`).exec(stdout)[1]);
}

export async function watch() {
  const latency = await figures("Latency", 1000);
  const [watched, direct] = [latency("watched-ms"), latency("direct-ms")];
  const label = "A call with two 224x224 views through watch, at the median";
  row(label, `${watched.toFixed(2)} ms`, `${direct.toFixed(2)} ms, direct`, ratio(watched, direct));

  const memory = await figures("Memory", 1);
  const [late, early] = [memory("late-MB"), memory("early-MB")];
  const beside = `${early.toFixed(1)} MB, over the first 10,000`;
  row("watch's heap at 100,000 decisions", `${late.toFixed(1)} MB`, beside, ratio(late, early));
}
