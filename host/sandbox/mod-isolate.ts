import type IsolatedVm from "isolated-vm";
import {
  type Boot,
  type CallInput,
  Header,
  type HostText,
  type QueryAnswer,
  SCRIPT_FILENAME,
  Status,
} from "../../sdk/abi.ts";
import { logLine } from "../../sdk/rules.ts";
import type { ModLimits } from "../content/config.ts";
import type { Script } from "../content/content.ts";
import { attempt } from "../runtime/attempt.ts";
import { ContactWriter } from "./contact-writer.ts";
import type { Cutoff, Engine } from "./context.ts";
import type { QueuedEvent } from "./inbox.ts";
import { makeBlankIsolate, memoryLimitOf } from "./new-isolate.ts";
import type { RowPages } from "./row-pages.ts";

/** `event` is the index of the event that was running, or -1. */
export type Outcome =
  /** `report` is the commands as JSON, unchecked. `rejection` is an unhandled promise rejection. */
  | { readonly kind: "done"; readonly report: string | undefined; readonly rejection: Thrown | null }
  | { readonly kind: "failed"; readonly event: number; readonly thrown: Thrown }
  | Cutoff;

export interface Thrown {
  readonly message: string;
  readonly stack: string;
}

const MAX_REPORT_LENGTH = 64 * 2 ** 20;
const MAX_QUERY_LENGTH = 8 * 2 ** 20;

// The guest gets plain functions, because a Reference or an ExternalCopy would let it escape the sandbox.
const START = `
  const { start } = guest;
  const script = globalThis.script;
  return start({ header: $0, contacts: $1, query: $2, page: $3, moreContacts: $4, report: $5 }, $6, script);`;

/** One isolate with one script in it. The first `call` loads the script. */
export class ModIsolate<Rows extends Pick<RowPages, "memoryOf"> = RowPages> {
  readonly script: Script;
  readonly rows: Rows;
  readonly header = new Float64Array(new SharedArrayBuffer(Header.size * 8));
  readonly contacts = new ContactWriter();
  /** What the isolate must be told at its next call; see `CallInput`. */
  updates = noUpdates();

  /** Set once a call has not returned. The script's memory may hold what was never committed, so it gets no more calls. */
  isStale = false;

  readonly #isolate: IsolatedVm.Isolate;
  readonly #run: IsolatedVm.Reference<(input?: HostText) => void>;
  #report: string | undefined;
  #deadline = Infinity;
  #overdue = false;

  /** Throws if the script does not compile. No line of it runs yet. */
  constructor(
    engine: Engine,
    script: Script,
    limits: ModLimits,
    rows: Rows,
    boot: Boot,
    answer: (query: string) => QueryAnswer,
  ) {
    const { ivm } = engine;
    this.script = script;
    this.rows = rows;
    const memoryLimit = memoryLimitOf(limits);
    const { isolate, context } = engine.spares?.take(memoryLimit) ?? makeBlankIsolate(engine, memoryLimit);
    this.#isolate = isolate;
    try {
      // The bundle is a whole program, so it cannot close this function early. The brackets make V8 parse it only once.
      const wrapped = `globalThis.script = (function (module, exports, require) { "use strict";\n${script.code}\n}); 0`;
      context.evalSync(wrapped, { filename: SCRIPT_FILENAME, lineOffset: -1 });

      const callbacks = [
        (query: unknown) =>
          forIsolate(
            JSON.stringify(isText(query, MAX_QUERY_LENGTH) ? answer(query) : { error: "that query is too long" }),
          ),
        (index: unknown) => (typeof index === "number" ? rows.memoryOf(index) : undefined),
        () => this.contacts.writeNext(),
        (report: unknown) => {
          this.#report = isText(report, MAX_REPORT_LENGTH) ? report : "";
        },
      ].map((callback) => new ivm.Callback((argument: unknown) => (this.isInTime() ? callback(argument) : undefined)));
      const shared = [this.header.buffer, this.contacts.memory].map((memory) =>
        new ivm.ExternalCopy(memory).copyInto({ release: true }),
      );
      this.#run = context.evalClosureSync(START, [...shared, ...callbacks, JSON.stringify(boot)], {
        result: { reference: true },
      });
      context.release();
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  get heapBytes(): number {
    if (this.#isolate.isDisposed) return 0;
    const { used_heap_size, externally_allocated_size } = this.#isolate.getHeapStatisticsSync();
    return used_heap_size + externally_allocated_size;
  }

  call(input: string | undefined, timeoutMs: number): Outcome {
    const { header } = this;
    header[Header.event] = -1;
    header[Header.status] = Status.running;
    this.#report = undefined;
    this.#deadline = performance.now() + timeoutMs;
    let thrown: Thrown | null = null;
    try {
      const timeout = Math.ceil(timeoutMs);
      const text = input === undefined ? input : forIsolate(input);
      const returned: unknown = Array.isArray(text)
        ? this.#run.applySync(undefined, [text], { timeout, arguments: { copy: true } })
        : this.#run.applySync(undefined, [text], { timeout });
      if (isText(returned, MAX_REPORT_LENGTH)) this.#report = returned;
    } catch (error) {
      thrown =
        error instanceof Error
          ? { message: logLine(`${error.name}: ${error.message}`), stack: logLine(error.stack ?? "") }
          : { message: logLine(String(error)), stack: "" };
    }
    const claimed = header[Header.event] as number;
    const event = Number.isInteger(claimed) && claimed >= 0 && claimed < 2 ** 30 ? claimed : -1;
    if (this.#overdue || (thrown && performance.now() >= this.#deadline - 1))
      return { kind: "cut", event, limit: "time" };
    if (this.#isolate.isDisposed) return { kind: "cut", event, limit: "memory" };
    const status = header[Header.status];
    if (status === Status.done && this.#report !== "") return { kind: "done", report: this.#report, rejection: thrown };
    return {
      kind: "failed",
      event,
      thrown: readFailure(this.#report) ??
        thrown ?? { message: "its call gave no readable answer, or one over 64 MB", stack: "" },
    };
  }

  /** Moves the running call's deadline, for time that another mod has used in the middle of it. */
  extendDeadline(ms: number): void {
    this.#deadline += ms;
  }

  /** What the isolate must be told before a call with these events, as JSON. Undefined if there is nothing. */
  takeInput(queued: readonly QueuedEvent[]): string | undefined {
    const { gone, stale, rewritten, expired, named } = this.updates;
    if (queued.length + gone.length + stale.size + rewritten.size + expired.length + named.size === 0) return undefined;
    this.updates = noUpdates();
    return JSON.stringify({
      events: this.contacts.begin(queued),
      gone,
      stale: [...stale],
      rewritten: [...rewritten].map(([uid, components]) => [uid, ...components]),
      expired,
      named: [...named.values()],
    } satisfies CallInput);
  }

  dispose(): void {
    if (!this.#isolate.isDisposed) this.#isolate.dispose();
  }

  /** If not, the call is cut off. isolated-vm stops its timeout's clock during callbacks, so they must ask. */
  isInTime(): boolean {
    if (performance.now() < this.#deadline) return true;
    this.#overdue = true;
    this.dispose();
    return false;
  }
}

function noUpdates() {
  return {
    gone: [] as number[],
    stale: new Set<number>(),
    rewritten: new Map<number, Set<number>>(),
    expired: [] as string[],
    named: new Map<number, [uid: number, id: string, alive: boolean]>(),
  };
}

/**
 * isolated-vm keeps a string of 1 KB or more outside the isolate's heap, where it brings on no garbage collection and
 * piles up as far as `heap_mb`. Inside an array it is copied into the heap.
 */
function forIsolate(text: string): HostText {
  return text.length < 512 ? text : [text];
}

function isText(value: unknown, maxLength: number): value is string {
  return typeof value === "string" && value.length <= maxLength;
}

function readFailure(report: string | undefined): Thrown | undefined {
  return attempt(() => {
    const [[, , , message, stack]] = JSON.parse(isText(report, 100_000) ? report : "");
    return isText(message, 10_000) && isText(stack, 10_000) ? { message, stack } : undefined;
  });
}
