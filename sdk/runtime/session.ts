import {
  type Boot,
  type Command,
  type GuestEvent,
  Header,
  type HostCalls,
  parseHostText,
  type Queries,
  type QueryAnswer,
} from "../abi.ts";
import { READ_ONLY } from "./read-only.ts";

/** This isolate's link to the host, and the call in progress. */
export class Session {
  readonly host: HostCalls;
  readonly boot: Boot;
  readonly header: Float64Array;
  /** Counts calls. What is read from the host is valid only for the call in which it was read. */
  call = 0;
  phase: "loading" | "hook" | "before" | "idle" = "loading";
  commands: Command[] = [];
  /** The player who caused the current event, or -1. The mod may move that player. */
  actingPlayer = -1;
  /** The event whose hook is running. */
  event: GuestEvent | undefined;

  constructor(host: HostCalls, boot: Boot) {
    this.host = host;
    this.boot = boot;
    this.header = new Float64Array(host.header);
  }

  get tick(): number {
    return this.header[Header.tick] as number;
  }

  ask<Name extends keyof Queries>(name: Name, ...args: Parameters<Queries[Name]>): ReturnType<Queries[Name]> {
    const answer = parseHostText(this.host.query(JSON.stringify([name, ...args]))) as QueryAnswer;
    if ("error" in answer) throw new Error(answer.error);
    return answer.value as ReturnType<Queries[Name]>;
  }

  /** Throws unless the world may be changed now. */
  requireHook(): void {
    if (this.phase === "hook") return;
    if (this.phase === "before") throw new Error(READ_ONLY);
    throw new Error(
      this.phase === "loading"
        ? "the world cannot be changed while the script loads, which happens again at every reload; do this in init() or on_start()"
        : "this runs after its hook has returned, so it cannot change the world; hooks are synchronous, so use timers.after() instead of a promise",
    );
  }

  emit(command: Command): void {
    this.requireHook();
    this.commands.push(command);
  }
}

let current: Session | undefined;

export function connectToHost(host: HostCalls, boot: Boot): Session {
  current = new Session(host, boot);
  return current;
}

export function session(): Session {
  if (current) return current;
  throw new Error('"modyard/sdk" works only in a script that a host runs. To test a mod, use "modyard/testing".');
}

/** False while the script loads, and where there is no session at all. */
export function hasLoaded(): boolean {
  return current !== undefined && current.phase !== "loading";
}

/** True during `on_before`. */
export function isReadOnly(): boolean {
  return current?.phase === "before";
}

/** A value that begins afresh with each call. */
export function perCall<T>(create: () => T): () => T {
  let call = -1;
  let value: T;
  return () => {
    if (call !== session().call) {
      value = create();
      call = session().call;
    }
    return value;
  };
}
