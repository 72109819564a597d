// The site generator lists the contracts in ContractName and their options in Options, from their descriptions.

/** One input: text, bytes, or a file, which lends its name to the findings. */
export type Input = string | Uint8Array | ArrayBuffer | Blob | File;

export type ContractName = string;

/** The command's flags, in camel case. A flag that names a file takes the file's content. */
export interface Options {
  /** By default the content, or the URL's scheme, decides. */
  contract?: ContractName;
  /** The bearer of a live run. It is masked wherever the evidence holds it. */
  token?: string;
  [option: string]: unknown;
  /**
   * Cancels the call. `check` rejects with the signal's reason. `checkHost` still closes its session, and
   * resolves to a report with an `error`.
   */
  signal?: AbortSignal;
}

export interface HostOptions extends Options {}

export interface Finding {
  source: string;
  level: "fail" | "warn";
  path: string;
  /** `offset` and `length` count bytes of the source. */
  offset: number;
  length: number;
  /** `line` and `column` count from 1, and are set for text only. */
  line?: number;
  column?: number;
  found?: string;
  message: string;
  fix: string;
  /** The fix as source code. */
  code?: string;
  /** The fix as a change of the source's bytes. */
  edit?: { offset: number; length: number; text: string };
  runError?: string;
}

/** Who has to change. */
export type Party = "server" | "client";

export interface Check {
  id: string;
  party: Party;
  status: "pass" | "warn" | "fail" | "skipped";
  message: string;
  skipReason?: "prerequisite" | "no-evidence" | "blocked" | "not-applicable";
  /** The error that the real run would end with. */
  runError?: string;
  findings: Finding[];
  /** How many findings there are beyond those listed. */
  omitted?: number;
  /** The labels of the exchanges or frames that the check read. */
  evidence?: string[];
}

/** A probable mistake that the contract allows. It never changes the verdict. */
export interface Advice {
  id: string;
  party: Party;
  message: string;
  fix?: string;
  findings?: Finding[];
}

/** How long the decisions took. */
export interface Timings {
  count: number;
  firstMs: number;
  p50Ms?: number;
  p95Ms?: number;
  p99Ms?: number;
  maxMs?: number;
  /** The decisions that all the clients together got in a second. */
  perSecond?: number;
  /** The median of the time that the server reports as its own, and that of the rest. */
  serverP50Ms?: number;
  otherP50Ms?: number;
}

/** The document that `hostcheck --json` prints. */
export interface Report {
  schema: string;
  contract: string;
  dialect?: string;
  /** Set when a live run with no contract met another kind of server than its URL's scheme suggests. */
  detected?: { sign: string; contract?: string; scheme?: string };
  tool: { name: string; version: string };
  /** True when the command would exit with 0. */
  ok: boolean;
  /** True when every skip is `not-applicable`. */
  complete: boolean;
  /** Why hostcheck could not carry out the run. It is never the host's failure. */
  error?: string;
  summary: { pass: number; warn: number; fail: number; skipped: number };
  checks: Check[];
  advice: Advice[];
  /** What else was done, or left undone. */
  notes?: string[];
  inputs?: { name: string; readAs: string }[];
  timings?: Timings;
  /** How many decisions were judged, and are no longer in the evidence. */
  leftOut?: number;
  /** How many messages were not judged. */
  unjudged?: number;
}

/** Judges saved input. It rejects on misuse, and when the engine cannot load or dies. */
export function check(inputs: Input | Iterable<Input>, options?: Options | null): Promise<Report>;

/** Checks a running host. It rejects on misuse, and when the engine cannot load or dies. */
export function checkHost(url: string | URL, options?: HostOptions | null): Promise<Report>;

export type Mode = "paste" | "files" | "live" | "demo";

/** `<host-check>`. Each method shows its result in the element, and resolves to the report of its own input. */
export interface HostCheckElement extends HTMLElement {
  /** The text of the Paste tab. Setting it checks it; null and undefined leave the element's own content, or no text. */
  get value(): string;
  set value(text: string | null | undefined);
  mode: Mode;
  /** The report that is on screen. */
  readonly report: Report | undefined;
  /** With no text it checks `value`. It rejects if `modes` leaves out `paste`. */
  check(text?: string | null): Promise<Report>;
  /** It adds the Files tab if `modes` leaves it out. */
  addFiles(files: Iterable<File> | File): Promise<Report>;
  /** Opens one of the contract's examples, by its file name. */
  showExample(file: string): Promise<Report>;
  /** It rejects if `modes` leaves out `demo`. */
  runDemo(fault?: string | null): Promise<Report>;
}

declare global {
  interface HTMLElementTagNameMap {
    "host-check": HostCheckElement;
  }
  interface GlobalEventHandlersEventMap {
    report: CustomEvent<Report>;
  }
}
