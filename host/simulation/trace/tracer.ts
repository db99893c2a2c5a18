// A trace is what one start or step did that its inputs do not determine, which is how long things took, and a digest
// of each of its ticks. Given the trace, a replay makes the same decisions, and can tell where it parts from the original.
//
//   timing  u8 1, varint tick, text subject, varint sixteenths of a ms, u8 cut (0, 1 time, 2 memory), signed event
//   digest  u8 2, varint tick, sized digest

import { addTo } from "../../formats/multimap.ts";
import type { Cutoff, Measurements, Timing } from "../../sandbox/context.ts";
import type { ModHost } from "../../sandbox/mod-host.ts";
import { ByteReader, ByteWriter } from "../../wire/bytes.ts";
import type { Difference } from "./difference.ts";
import { compareDigests, type Mismatch, tickDigester } from "./tick-digest.ts";

export interface Expectation {
  readonly trace: Uint8Array;
  /** The mods whose recorded timings are ignored, as when they were edited. "all" includes the host's own. */
  readonly remeasured: readonly string[] | "all";
}

const TIMING = 1;
const DIGEST = 2;
const STEPS_PER_MS = 16;
const LIMITS = [undefined, "time", "memory"] as const;

/** Writes traces while a session is recorded, follows them while one is replayed, and otherwise does nothing. */
export class Tracer implements Measurements {
  #mode: "off" | "record" | "replay" = "off";
  #host: ModHost | undefined;
  #digester: (() => Uint8Array) | undefined;
  readonly #out = new ByteWriter();
  /** By tick and subject, in order. */
  #timings = new Map<string, Timing[]>();
  #digests = new Map<number, Uint8Array[]>();
  #differences: Difference[] = [];

  startRecording(): void {
    this.#mode = "record";
  }

  /** For the next start, step or request. */
  expect({ trace, remeasured }: Expectation): void {
    this.#mode = "replay";
    this.#timings = new Map();
    this.#digests = new Map();
    for (const reader = new ByteReader(trace); !reader.done; ) {
      const [kind, tick] = [reader.u8(), reader.varint()];
      if (kind === DIGEST) {
        addTo(this.#digests, tick, reader.sized());
        continue;
      }
      const subject = reader.text();
      const ms = reader.varint() / STEPS_PER_MS;
      const limit = LIMITS[reader.u8()];
      const event = reader.signed();
      if (remeasured !== "all" && !remeasured.includes(subject.split(" ")[0] as string))
        addTo(this.#timings, `${tick} ${subject}`, { ms, cut: limit ? { kind: "cut", limit, event } : null });
    }
  }

  /** Call with each new world, before anything is in it. */
  follow(host: ModHost): void {
    this.#host = host;
    this.#digester = this.#mode === "off" ? undefined : tickDigester(host);
  }

  /** Call before starting a world that may be discarded. Returns a function that goes back to the current world. */
  mark(): () => void {
    const [host, digester] = [this.#host, this.#digester];
    return () => {
      this.#host = host;
      this.#digester = digester;
      this.#out.length = 0;
    };
  }

  recall(subject: string): Timing | undefined {
    return this.#mode === "replay" ? this.#timings.get(`${this.#host?.world.tick} ${subject}`)?.shift() : undefined;
  }

  record(subject: string, ms: number, cut: Cutoff | null): number {
    if (this.#mode !== "record") return ms;
    const out = this.#begin(TIMING);
    const steps = Math.round(ms * STEPS_PER_MS);
    out.text(subject);
    out.varint(steps);
    out.u8(LIMITS.indexOf(cut?.limit));
    // The index comes from the isolate, so anything invalid becomes -1.
    out.signed(cut && Number.isInteger(cut.event) && Math.abs(cut.event) < 2 ** 30 ? cut.event : -1);
    return steps / STEPS_PER_MS;
  }

  /** Call at the end of every tick, before its changes are cleared. */
  endTick(): void {
    const host = this.#host;
    if (!host || !this.#digester) return;
    const digest = this.#digester();
    if (this.#mode === "record") {
      this.#begin(DIGEST).sized(digest);
      return;
    }
    const recorded = this.#digests.get(host.world.tick)?.shift();
    const mismatch = recorded && compareDigests(recorded, digest);
    if (mismatch) this.#differences.push(describe(host, mismatch));
  }

  /** What has been written since it was last taken; null if nothing has. */
  takeTrace(): Uint8Array | null {
    if (this.#out.length === 0) return null;
    const trace = this.#out.subarray().slice();
    this.#out.length = 0;
    return trace;
  }

  takeDifferences(): Difference[] {
    return this.#differences.splice(0);
  }

  #begin(kind: number): ByteWriter {
    this.#out.u8(kind);
    this.#out.varint(this.#host?.world.tick ?? 0);
    return this.#out;
  }
}

function describe(host: ModHost, { uid, mod }: Mismatch): Difference {
  const { tick, table } = host.world;
  const slot = uid === null ? undefined : table.slotOf(uid);
  if (slot === undefined) return { tick, entity: uid === null ? null : { uid }, mod };
  return { tick, entity: host.summaryOf(slot), mod: host.mods[table.owner(slot)]?.id ?? mod };
}
