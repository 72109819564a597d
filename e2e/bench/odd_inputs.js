// Inputs at the limits, whose shapes invite slow work. Each is made only when it is asked for.
import { encode } from "@msgpack/msgpack";

const MiB = 2 ** 20;
const [VALUES, LISTS, OTHERS, KEYS, LINES, BYTES] = [11_990_000, 2_990_000, 1_490_000, 16_300, 499_000, 63 * MiB];

const MARK = "<here>";
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const filled = (item, count) => Buffer.alloc(Buffer.byteLength(item) * Math.floor(count), item);
const upTo = (size, item) => filled(item, size / Buffer.byteLength(item));

/** A msgpack message with packed bytes in the place of MARK. */
function packed(message, value) {
  const [whole, mark] = [Buffer.from(encode(message)), encode(MARK)];
  const at = whole.indexOf(mark);
  return joined(whole.subarray(0, at), value, whole.subarray(at + mark.length));
}

function list(item, count) {
  const head = Buffer.from([0xdd, 0, 0, 0, 0]);
  head.writeUInt32BE(Math.floor(count), 1);
  return joined(head, filled(item instanceof Buffer ? item : Buffer.from(encode(item)), count));
}

/** An array as openpi packs it, with bin keys. */
function array(shape, dtype = "|u1", itemSize = 1) {
  const size = shape.reduce((a, b) => a * b, itemSize);
  const fields = { __ndarray__: true, dtype, shape, data: Buffer.alloc(size, 7) };
  return joined([0x84], ...Object.entries(fields).flatMap(([key, value]) => [encode(Buffer.from(key)), encode(value)]));
}

const json = (message, value) => JSON.stringify(message).replace(`"${MARK}"`, () => value);
const jsonList = (item, count) => `[${`${item},`.repeat(count)}0]`;
const keys = (value, count = KEYS) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`k${i}`, value]));

const observation = { frameHistoryOffsetsS: [0] };
const declaration = { ok: true, family: "m", camera_profile: "alpamayo-4cam", capabilities: { observation } };
const answer = (plans) => packed({ ok: true, trajectories: MARK }, plans);
const openpiReply = (actions) => packed({ actions: MARK, server_timing: { infer_ms: 1 } }, actions);
const loongforge = (fields, value) => packed({ protocol_version: "1.0", request_id: "a", ...fields }, value);
const gr00tConfig = { __ModalityConfig__: true, as_json: { delta_indices: [0], modality_keys: ["a"] } };
const jsonNumpy = (shape) => {
  const data = Buffer.alloc(shape.reduce((a, b) => a * b)).toString("base64");
  return JSON.stringify({ __numpy__: data, dtype: "|u1", shape });
};
const statistics = (width) => ({ mean: Array(width).fill(1), std: Array(width).fill(1) });
const line = (value) => `${JSON.stringify(value)}\n`;
const traceback = 'Traceback (most recent call last):\n  File "openpi_client/websocket_client_policy.py"\nE: x\n';
const entry = {
  request: { method: "GET", url: "http://h/healthz" },
  response: { status: 200, content: { text: "{}" } },
};
const frame = { type: "receive", opcode: 2, time: 1, data: openpiReply(encode([[1]])).toString("base64") };
const socket = { request: { url: "ws://h" }, _webSocketMessages: MARK };

/** These are just inside the limits. */
export const oddInputs = {
  "a declaration of keys": () => JSON.stringify({ ...declaration, ...keys(0) }),
  "a declaration of offsets": () =>
    json({ ...declaration, capabilities: { observation: { frameHistoryOffsetsS: MARK } } }, jsonList(0, 4_000_000)),
  "a declaration with late NaNs": () =>
    json({ ...declaration, a: MARK }, `[${"0,".repeat(4_000_000)}${"NaN,".repeat(2000)}0]`),
  "null plans": () => answer(list(null, OTHERS)),
  "empty plans": () => answer(list([], LISTS)),
  "plans of one waypoint": () => answer(list([[0, 0, 0]], LISTS / 2)),
  "short waypoints": () => answer(joined([0x91], list([0], LISTS))),
  "deep plans": () => answer(joined(filled(Buffer.from([0x91]), 60), list(0, VALUES))),
  "an answer in JSON": () => json({ ok: true, trajectories: [MARK] }, jsonList("[0,0,0]", LISTS)),
  "a request's cameras": () => packed({ t_s: 0, ego_history_xyz: [], cameras: MARK }, list(0, VALUES)),
  "actions in short rows": () => openpiReply(list([0], MiB)),
  "actions in one array": () => openpiReply(array([1024, 1024])),
  "actions in tiny arrays": () => openpiReply(list(array([1]), OTHERS / 9)),
  "a shape that claims a terabyte": () => openpiReply(array([2 ** 40, 0])),
  "a state in one array": () => packed({ "observation/state": MARK, prompt: "go" }, array([BYTES])),
  "a picture in lists": () => packed({ "observation/image": [MARK], prompt: "go" }, list([0, 0, 0], LISTS)),
  "numbers for images": () => loongforge({ type: "infer", payload: { images: MARK } }, list(0, VALUES)),
  "numbers for a type": () => loongforge({ type: MARK, payload: {} }, list(0, VALUES)),
  "maps beside a request": () => loongforge({ type: "infer", payload: { a: MARK } }, list({}, OTHERS)),
  "a modality config of keys": () => encode({ video: gr00tConfig, ...keys(gr00tConfig) }),
  "a modality config of steps": () =>
    packed({ video: { ...gr00tConfig, as_json: { delta_indices: MARK } } }, list(0, VALUES)),
  "actions under many keys": () => encode([keys([[[0]]]), {}]),
  "actions under one key": () => packed([{ arm: [MARK] }, {}], list([0], MiB)),
  "pictures under many keys": () =>
    encode({ type: "observation", payload: { images: keys({ __image__: true }) }, seq: 1, timestamp: 1 }),
  "a json-numpy action": () => jsonNumpy([1024, 1024]),
  "json-numpy steps": () => `[${`${jsonNumpy([1])},`.repeat(Math.floor(OTHERS / 7))}${jsonNumpy([1])}]`,
  "a json-numpy picture": () => json({ image: MARK, instruction: "go" }, jsonNumpy([4000, 4000, 3])),
  "a log of new tokens": () =>
    Array.from({ length: LINES }, (_, i) => `GET http://h/?token=secret-${i}-value\n`).join(""),
  "a client's log of tracebacks": () => filled(traceback, LINES / 3),
  "lines of text": () => filled(`${"a ".repeat(60)}\n`, LINES),
  "a printed answer": () => `{'ok': True, 'trajectories': [${jsonList("[0,0,0]", 524_000)}]}`,
  "an answer in hex": () => answer(list(0, VALUES)).toString("hex"),
  "statistics of episodes": () => filled(line({ episode_index: 0, stats: { action: statistics(8) } }), 99_000),
  "statistics of datasets": () => JSON.stringify(keys({ action: statistics(300) })),
  "a list of tasks": () => upTo(BYTES, line({ task_index: 0, task: "a" })),
  "tasks in a terminal": () => joined("$ cat tasks.jsonl\n", upTo(MiB - 100, line({ task_index: 0, task: "a" }))),
  "names of joints": () =>
    json(
      { codebase_version: "v2.1", fps: 1, features: { action: { dtype: "float32", shape: [1], names: MARK } } },
      jsonList('"a"', OTHERS),
    ),
  "a profile of cameras": () => json({ hostcheckRobot: 1, cameras: MARK }, jsonList('{"key":"a"}', 87_000)),
  "a profile of joints": () =>
    JSON.stringify({
      hostcheckRobot: 1,
      state: Object.keys(keys(0, 128)).map((key) => ({ key, joints: Array(1024).fill({}) })),
    }),
  "a HAR of entries": () => JSON.stringify({ log: { entries: Array(199_000).fill(entry) } }),
  "a HAR of frames": () => json({ log: { entries: [socket] } }, JSON.stringify(Array(199_000).fill(frame))),
};

export const pastLimits = {
  "500,000 keys": () => JSON.stringify({ ...declaration, ...keys(0, 500_000) }),
  "48 million null plans": () => answer(list(null, 48 * MiB)),
  "16 million waypoints": () => answer(joined([0x91], list([0, 0], 16 * MiB))),
  "48 million numbers": () => answer(list(0, 48 * MiB)),
  "actions of 31 million half floats": () => openpiReply(array([31 * 1024, 1024], "<f2", 2)),
  "a json-numpy action of 47 million bytes": () => jsonNumpy([47 * 1024, 1024]),
  "a printed dict of 63 MiB": () => joined("{'a': [", upTo(BYTES, "0,"), "]}"),
  "32 million lines": () => upTo(BYTES, "a\n"),
  "half a million episodes": () => upTo(BYTES, line({ episode_index: 0, stats: { action: statistics(8) } })),
  "a profile of 400,000 cameras": () => json({ hostcheckRobot: 1, cameras: MARK }, jsonList('{"key":"a"}', 400_000)),
  "statistics of 100,000 columns": () => JSON.stringify({ action: statistics(100_000) }),
  "a camera a billion pixels high": () =>
    JSON.stringify({ codebase_version: "v2.1", fps: 1, features: { top: { dtype: "video", shape: [1e9, 8, 3] } } }),
};
