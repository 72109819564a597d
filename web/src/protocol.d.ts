// What passes between the page and the engine. wasm/internal/bridge has the other side.
import type { Report } from "../npm/hostcheck.js";

export interface Source {
  name: string;
  role?: string;
  /** Set once `data` has been read, or left empty for being too large. */
  size?: number;
  data: string | Uint8Array | Blob;
}

export interface Request {
  op:
    | "check"
    | "live"
    | "demo"
    | "example"
    | "shareable"
    | "fragment"
    | "export"
    | "download"
    | "release"
    | "give-up"
    | "redact"
    | "mark";
  /** The name under which the result is kept and rendered. */
  slot?: string;
  contract?: string;
  loose?: boolean;
  options?: object;
  token?: string;
  inputs?: Source[];
  url?: string;
  relay?: Relay;
  name?: string;
  /** True if the caller gave up before the request could be sent. */
  cancelled?: boolean;
}

export interface Reply {
  error?: string;
  /** The lean engine's answer to a request that it leaves to the whole one. */
  needsWhole?: boolean;
  report: Report;
  html: string;
  spoken: string;
  contract: string;
  step?: string;
  progress?: boolean;
  episodes?: Episode[];
  /** Marks a note on the session that a run has open: `held`, or none. */
  holding?: boolean;
  held?: Held;
  /** Marks a note that the run only waits for a busy host. */
  waiting?: boolean;
  session?: string;
  /** True when the editor held the declaration that judged the files. */
  usedEditor?: boolean;
  name: string;
  type: string;
  data: Uint8Array<ArrayBuffer>;
}

export interface Episode {
  id: string;
  label: string;
  /** Tells it from an episode of the same id on a later server. */
  key: string;
  /** The number of decisions that reaches its cap. */
  steps?: number;
  spent?: boolean;
}

/** The request that closes a session, but for its bearer. */
export interface Held {
  method: string;
  url: string;
  contentType?: string;
  body?: string;
  /** The bearer that the run sent, if the user gave none. */
  placeholder?: string;
  command?: string;
  /** The relay's endpoint, if the request must go through it. */
  relay?: string;
}

export interface Relay {
  target: string;
  endpoint: string;
}

/** What the dev server says of itself. It is empty on any other server. */
export interface DevServer {
  hosts?: Record<string, string>;
  relay?: Relay;
}

export type ToWorker = { module: WebAssembly.Module } | { cancel: number } | { id: number; request: Request };

export type FromWorker = { dead: string } | { id: number; reply: Reply; last: boolean };

/** The page's end of a Worker, in a browser or in Node. */
export interface Port {
  post(message: ToWorker): void;
  /** Says whether the process must stay alive for an answer. */
  hold(busy: boolean): void;
  stop(): void;
}
