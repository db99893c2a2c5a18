// Between the supervisor and the simulation. The supervisor owns the clock: it sends a step and gets the output, both
// as bytes, and everything that the simulation's course depends on is in those steps. Recordings store them.
//
//   step    varint ticks, u8 1 to bring peers up to date at its end, input*
//   input   u8 kind, varint peer, then: join: text id, text name | messages: sized bytes | place: 3 f64
//                                       | file: text id, sized bytes, which recordings leave empty
//                                       | budget: varint bytes | host: json FromHost | disable: text mod
//   output  varint tick, (varint peer, sized packet)*
import type { QueryAnswer } from "../../sdk/abi.ts";
import type { Vec3 } from "../../sdk/vectors.ts";
import type { ModLimits } from "../content/config.ts";
import type { Content, Script } from "../content/content.ts";
import type { LogEntry, Rules } from "../sandbox/context.ts";
import type { GivenId } from "../sandbox/entity-data.ts";
import type { FromHost, ToHost } from "../sandbox/host-messages.ts";
import type { RecordChange, SaveRecord } from "../saves/records.ts";
import { ByteReader, type ByteWriter } from "../wire/bytes.ts";
import type { ModFigures, Sight, SightRequest } from "../wire/dev.ts";
import type { Systems } from "./systems.ts";
import type { Difference } from "./trace/difference.ts";
import type { Expectation } from "./trace/tracer.ts";

/** `peer` is a connection's number, which is never used again. */
export type Input = { readonly peer: number } & (
  | { readonly kind: "join"; readonly id: string; readonly name: string }
  /**
   * After "pause" or "hide", the peer is sent nothing. After "resume", it gets a full snapshot of its view, and also what
   * was said while it was paused, but not what was said while the world was hidden from it.
   */
  | { readonly kind: "leave" | "pause" | "hide" | "resume" }
  /** The bytes that the peer's link can take in each send from now on. It does not affect the world and is not recorded. */
  | { readonly kind: "budget"; readonly bytes: number }
  /** The peer's `PeerMessage`s, which the supervisor has checked. */
  | { readonly kind: "messages"; readonly bytes: Uint8Array }
  /** The harness's teleport. */
  | { readonly kind: "place"; readonly position: Vec3 }
  /** A file that the simulation has asked for. Its `peer` is 0. */
  | { readonly kind: "file"; readonly id: string; readonly bytes: Uint8Array }
  /** From the harness, with a `peer` of 0: see `SystemContext.mustFinishLoads`. */
  | { readonly kind: "finish-loads" }
  /** From the embedding program and from the console, each with a `peer` of 0. */
  | { readonly kind: "host"; readonly message: FromHost }
  | { readonly kind: "disable"; readonly mod: string }
  /** The inputs after it belong to the step's next tick. Its `peer` is 0. */
  | { readonly kind: "next-tick" }
);

export interface Step {
  readonly ticks: number;
  readonly flush: boolean;
  /** They go into the first tick, up to the first "next-tick". */
  readonly inputs: readonly Input[];
}

export interface Start {
  readonly content: Content;
  readonly rules: Rules;
  /** For a new world; a saved one has its own. */
  readonly seed: number;
  /** Empty for a new world. */
  readonly records: readonly SaveRecord[];
  /** What `on_start` is told, unless the mod is new to the world. */
  readonly reason: "restore" | "reload";
  /** Who is connected. Anyone else who was in the saved world leaves it. */
  readonly peers: readonly { readonly peer: number; readonly id: string; readonly name: string }[];
  /** The ids of mods that must not run. */
  readonly disabled: readonly string[];
  readonly epoch: number;
  /** The ids of the mods to reset. */
  readonly reset?: readonly string[];
}

export interface NewScript {
  readonly mod: string;
  readonly script: Script;
}

export interface StartFailure {
  /** "" when no mod is to blame. */
  readonly mod: string;
  readonly problem: string;
}

/** `cpuMs` and `wireBytes` are sums. */
export type ModUsage = ModFigures & { readonly id: string };

export interface EntitySummary {
  readonly archetype: string;
  /** The id that the entity's owner gave it, or "". */
  readonly id: string;
  readonly position: Vec3;
}

export type Reports = {
  readonly [Name in keyof Systems]: Systems[Name] extends { report(): infer Report } ? Report : undefined;
};

/** What the supervisor can ask between steps, and the answers. */
export interface Requests {
  /** Makes a spare isolate for each of these limits, and changes nothing in the world. Await it before any other request. */
  prepare(limits: readonly ModLimits[]): Promise<void>;
  /** Replaces the world, if there is one. Answers its tick. */
  start(start: Start): number;
  /** As `start`, but if one of `mustRun` fails to start, the new world is discarded and the old one goes on. */
  tryStart(start: Start, mustRun: readonly string[]): StartFailure[];
  /** Gives each mod a new isolate. One whose new script fails to start keeps the old. */
  swapScripts(scripts: readonly NewScript[]): StartFailure[];
  /** What each mod has used since this was last asked. */
  usage(): { ticks: number; mods: ModUsage[] };
  sight(playerId: string, gaze: SightRequest): Sight;
  /** Sends a checkpoint now. */
  checkpoint(): void;
  entities(): (EntitySummary & { readonly uid: number })[];
  entityCount(): number;
  /** The ids of the mods that are held back now. */
  heldBack(): string[];
  /** The report of each system that has one, or of `only` that one. */
  reports(only?: keyof Systems): Reports;
  /** For the harness: see `System.answerTest`. A request that `writes` is saved at once, and recorded. */
  askSystem(name: keyof Systems, request: unknown, writes: boolean): QueryAnswer;
  /** From the next start on, each start and step sends its trace. */
  record(): void;
  /** In a replay: compares the next start, step or request with this recorded trace, and reports differences. */
  expect(expectation: Expectation): void;
  /** The ids that entities' owners have set since this was last asked; the first time, all of them. */
  changedIds(): [uid: number, id: GivenId][];
}

export type ToSimulation = {
  [Name in keyof Requests]: { readonly name: Name; readonly args: Parameters<Requests[Name]> };
}[keyof Requests];

/** The events that a step or a request causes are sent before its output or its answer. */
export type FromSimulation = { readonly type: "answer"; readonly value: unknown } | SimulationEvent;

export type SimulationEvent =
  | { readonly type: "logs"; readonly entries: readonly LogEntry[] }
  | { readonly type: "trace"; readonly trace: Uint8Array }
  | { readonly type: "differences"; readonly differences: readonly Difference[] }
  | { readonly type: "disabled"; readonly mod: string }
  /** A mod has kicked this peer, or denied its join. */
  | { readonly type: "disconnect"; readonly peer: number; readonly message: string; readonly hadJoined: boolean }
  | { readonly type: "host"; readonly message: ToHost }
  /** With no input, so many ticks are expected to have nothing to do. If that is wrong, some work is only done late. */
  | { readonly type: "quiet"; readonly ticks: number }
  | { readonly type: "files"; readonly ids: readonly string[] }
  | { readonly type: "checkpoint"; readonly tick: number; readonly changes: readonly RecordChange[] };

const KINDS = [
  "join",
  "leave",
  "pause",
  "resume",
  "messages",
  "place",
  "file",
  "finish-loads",
  "hide",
  "budget",
  "host",
  "disable",
  "next-tick",
] as const;

export function writeStep(out: ByteWriter, { ticks, flush, inputs }: Step): void {
  out.varint(ticks);
  out.u8(flush ? 1 : 0);
  for (const input of inputs) {
    out.u8(KINDS.indexOf(input.kind));
    out.varint(input.peer);
    if (input.kind === "join") for (const text of [input.id, input.name]) out.text(text);
    else if (input.kind === "messages") out.sized(input.bytes);
    else if (input.kind === "budget") out.varint(input.bytes);
    else if (input.kind === "host") out.json(input.message);
    else if (input.kind === "disable") out.text(input.mod);
    else if (input.kind === "place") for (const part of input.position) out.f64(part);
    else if (input.kind === "file") {
      out.text(input.id);
      out.sized(input.bytes);
    }
  }
}

export function readStep(bytes: Uint8Array): Step {
  const reader = new ByteReader(bytes);
  const ticks = reader.varint();
  const flush = reader.u8() > 0;
  const inputs: Input[] = [];
  while (!reader.done) {
    const kind = KINDS[reader.u8()] ?? "leave";
    const peer = reader.varint();
    if (kind === "join") inputs.push({ kind, peer, id: reader.text(), name: reader.text() });
    else if (kind === "messages") inputs.push({ kind, peer, bytes: reader.sized() });
    else if (kind === "budget") inputs.push({ kind, peer, bytes: reader.varint() });
    else if (kind === "host") inputs.push({ kind, peer, message: reader.json() as FromHost });
    else if (kind === "disable") inputs.push({ kind, peer, mod: reader.text() });
    else if (kind === "place") inputs.push({ kind, peer, position: [reader.f64(), reader.f64(), reader.f64()] });
    else if (kind === "file") inputs.push({ kind, peer, id: reader.text(), bytes: reader.sized() });
    else inputs.push({ kind, peer });
  }
  return { ticks, flush, inputs };
}
