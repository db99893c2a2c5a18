import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { ABI_VERSION, type Boot, Header, type QueryAnswer } from "../../../../sdk/abi.ts";
import { checkKeys, checkList, checkText, isRecord } from "../../../../sdk/checks.ts";
import type { LoaderCall, PropInput } from "../../../../sdk/map-objects/loader-abi.ts";
import type { ModLimits } from "../../../content/config.ts";
import type { Mod, Script } from "../../../content/content.ts";
import type { Ground } from "../../../content/ground/terrain.ts";
import { messageOf } from "../../../formats/wording.ts";
import { attempt } from "../../../runtime/attempt.ts";
import { resolveIsolatedVm } from "../../../runtime/isolated-vm.ts";
import { distFile } from "../../../runtime/package-paths.ts";
import type { Engine } from "../../../sandbox/context.ts";
import { ModIsolate, type Outcome, type Thrown } from "../../../sandbox/mod-isolate.ts";
import { OBJECT_LIMITS } from "./object-limits.ts";

/** Everything that a script can find out about its surroundings in the loader. */
export interface ScriptEnvironment {
  readonly mod: Pick<Mod, "id" | "settings" | "sounds" | "images"> & { readonly script: Script };
  readonly limits: ModLimits;
  /** The ids that `mods.has` knows. */
  readonly mods: ReadonlySet<string>;
  /** Null while only the declarations are read. */
  readonly ground: Ground | null;
}

/** The script's reply for one prop. `answer` has not been checked. */
export type Reply = { readonly log: string } & (
  | { readonly answer: Readonly<Record<string, unknown>> }
  | { readonly threw: Thrown }
);

/** This many answers of the largest size fit in one report. */
const PROPS_PER_CALL = 64;
/** After this many overruns, the rest of a mod's props are not tried. */
const MOST_OVERRUNS = 3;
const NO_ROWS = { memoryOf: () => undefined };
/** The answers of an empty world, for the queries that a script makes as it loads. */
const EMPTY_WORLD = new Map<unknown, unknown>([
  ...["players", "find", "storedKeys"].map((query) => [query, []] as const),
  ...["player", "entity", "stored", "timer", "published"].map((query) => [query, null] as const),
]);
const NO_WORLD =
  "a script that declares map objects also runs in the loader, where there is no world; move this into a hook";

export async function openEngine(): Promise<Engine> {
  const ivm = createRequire(import.meta.url)(await resolveIsolatedVm());
  return { ivm, guest: readFileSync(distFile("guest.js"), "utf8") };
}

/** A mod's script in an isolate of the loader's, hardened as the session's are. No hook of it is ever called. */
export class ObjectScript {
  readonly #engine: Engine;
  readonly #environment: ScriptEnvironment;
  #isolate: ModIsolate<typeof NO_ROWS> | undefined;

  constructor(engine: Engine, environment: ScriptEnvironment) {
    this.#engine = engine;
    this.#environment = environment;
  }

  /** The script's declarations, which have not been checked, or the error that stopped it. */
  readKinds(): unknown[] | Thrown {
    const outcome = this.#load() ?? this.#call({ ask: "kinds" });
    return Array.isArray(outcome) || "message" in outcome ? outcome : this.#faultOf(outcome);
  }

  /** One reply for each prop, in order. A kind that overruns fails for all its props, and the others go on. */
  *ask(ask: "build" | "view", props: readonly PropInput[]): Generator<Reply> {
    const failed = new Map<string, Thrown>();
    let fatal: Thrown | undefined;
    for (let [at, size] = [0, PROPS_PER_CALL]; at < props.length; ) {
      const { kind } = props[at] as PropInput;
      fatal ??= this.#load();
      const threw = failed.get(kind) ?? fatal;
      if (threw) {
        yield { threw, log: "" };
        at++;
        continue;
      }
      const batch = props.slice(at, at + size);
      const firstFailed = batch.findIndex((prop) => failed.has(prop.kind));
      if (firstFailed > 0) batch.length = firstFailed;
      const outcome = this.#call({ ask, props: batch });
      if (Array.isArray(outcome)) {
        for (const index of batch.keys()) yield readReply(outcome[index]);
        at += batch.length;
        size = Math.min(PROPS_PER_CALL, size + 1);
      } else if (batch.length > 1 && !(outcome.kind === "cut" && outcome.event === 0)) {
        // Several props used the time together, so retry them one at a time to find the slow one.
        size = 1;
      } else if (failed.set(kind, this.#faultOf(outcome)).size >= MOST_OVERRUNS) {
        fatal = { message: `was not run, because ${MOST_OVERRUNS} other kinds of its mod had overrun`, stack: "" };
      }
    }
  }

  close(): void {
    this.#isolate?.dispose();
    this.#isolate = undefined;
  }

  /** Loads the script if it is not loaded. Returns the error if that fails. */
  #load(): Thrown | undefined {
    if (this.#isolate) return undefined;
    const { mod, limits } = this.#environment;
    const { id, settings, sounds, images } = mod;
    const memory = { state: "{}", rows: [], ids: [], timers: [], storageSize: 0, nextRequest: 1 };
    const boot: Boot = { abi: ABI_VERSION, mod: id, gamemode: "", limits, settings, sounds, images, ...memory };
    try {
      this.#isolate = new ModIsolate(this.#engine, mod.script, limits, NO_ROWS, boot, (query) => this.#answer(query));
    } catch (error) {
      return { message: messageOf(error), stack: "" };
    }
    this.#isolate.header.set([0x9e3779b9, 0x85ebca6b, 0xc2b2ae35, 1], Header.random);
    const outcome = this.#isolate.call(undefined, OBJECT_LIMITS.callMs);
    if (outcome.kind === "done") return undefined;
    this.close();
    return this.#faultOf(outcome);
  }

  #call(loader: LoaderCall): unknown[] | Outcome {
    const isolate = this.#isolate as ModIsolate<typeof NO_ROWS>;
    const outcome = isolate.call(JSON.stringify({ loader }), OBJECT_LIMITS.callMs);
    const report = outcome.kind === "done" ? attempt(() => JSON.parse(outcome.report ?? "")) : null;
    if (Array.isArray(report)) return report;
    this.close();
    return outcome;
  }

  #faultOf(outcome: Outcome): Thrown {
    if (outcome.kind === "failed") return outcome.thrown;
    if (outcome.kind === "done") return { message: "gave no readable answer", stack: "" };
    const { heapMb } = this.#environment.limits;
    const message =
      outcome.limit === "memory"
        ? `went over its ${heapMb} MB of heap`
        : `ran for more than ${OBJECT_LIMITS.callMs} ms, as an endless loop would`;
    return { message, stack: "" };
  }

  #answer(json: string): QueryAnswer {
    const { ground, mods } = this.#environment;
    const query: unknown = attempt(() => JSON.parse(json));
    const [name, x, z] = Array.isArray(query) ? query : [];
    if (name === "ground" && ground && Number.isFinite(x) && Number.isFinite(z)) {
      return { value: [ground.heightAt(x, z), ground.waterAt(x, z), ground.blockAt(x, z)] };
    }
    if (name === "hasMod") return { value: mods.has(x) };
    return EMPTY_WORLD.has(name) ? { value: EMPTY_WORLD.get(name) } : { error: NO_WORLD };
  }
}

function readReply(value: unknown): Reply {
  try {
    if (!isRecord(value)) throw new TypeError();
    const log = checkText(value.log ?? "", "", 2000);
    if (value.problems !== undefined) checkList(value.problems, "", 100);
    if (value.threw === undefined) return { answer: value, log };
    const { message, stack } = checkKeys(value.threw, "", ["message", "stack"]);
    return { threw: { message: checkText(message, "", 2000), stack: checkText(stack, "", 4000) }, log };
  } catch {
    return { threw: { message: "gave no readable answer", stack: "" }, log: "" };
  }
}
