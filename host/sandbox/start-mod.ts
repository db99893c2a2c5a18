import { ABI_VERSION, type Boot, type GuestEvent, Header, type StartReason } from "../../sdk/abi.ts";
import type { Mod, Script } from "../content/content.ts";
import { HOST } from "../world/entity-table.ts";
import { answerQuery } from "./answer-query.ts";
import { type CallResult, callMod, retriesWithFewer, timeoutAfterStall, wasStalled } from "./call-mod.ts";
import type { HostedMod } from "./hosted-mod.ts";
import { ModIsolate } from "./mod-isolate.ts";
import { RowPages } from "./row-pages.ts";

/**
 * Gives the mod a new isolate, loads its script, and runs `init` if it is new to the world, then `on_start`. Returns
 * null, or what went wrong. After a failure nothing was applied, and the mod keeps its old isolate.
 */
export function startMod(mod: HostedMod, definition: Mod, reason: StartReason): string | null {
  const { memory } = mod;
  const previousVersion = memory.version;
  const { script } = definition;
  const succeed = (isolate: ModIsolate | null, hooks: number): void => {
    mod.definition = definition;
    mod.adopt(isolate, hooks);
    memory.version = definition.version;
    memory.unsaved.core = true;
  };
  if (!script) {
    succeed(null, 0);
    // A mod with no script stays new to the world, so that `init` runs once it gets one.
    if (previousVersion === null) memory.version = null;
    return null;
  }
  const strict = reason === "reload" || (previousVersion !== null && previousVersion !== definition.version);
  const events: GuestEvent[] =
    previousVersion === null
      ? [["init"], ["start", "new", null, strict]]
      : [["start", reason, previousVersion, strict]];
  const queued = events.map((event) => ({ event, cause: HOST }));
  const limitMs = mod.budget.startTimeoutMs;

  for (let stalls = 0, timeoutMs = limitMs; ; stalls++) {
    const plan = { ticks: 0, checksStateAfterEachEvent: true, timeoutMs };
    let isolate: ModIsolate;
    try {
      mod.host.context.activity.enter("load", mod.index, plan.timeoutMs);
      isolate = createIsolate(mod, definition, script);
    } catch (error) {
      return `its script cannot be loaded: ${error instanceof Error ? error.message : String(error)}`;
    }
    let result = callMod(mod, isolate, { ...plan, queued: [], phase: "load" });
    let hook = "";
    if (result.outcome.kind === "done") {
      const hooks = isolate.header[Header.hooks] as number;
      mod.isStarting = true;
      result = callMod(mod, isolate, { ...plan, queued, phase: "call" }, () => succeed(isolate, hooks));
      mod.isStarting = false;
      if (result.outcome.kind === "done") return null;
      hook = events[result.outcome.event]?.[0] === "init" ? "init" : "on_start";
    }
    isolate.dispose();
    if (wasStalled(result, limitMs, stalls)) timeoutMs = timeoutAfterStall(result, limitMs, timeoutMs);
    else if (!retriesWithFewer(mod, result)) return describeFault(mod, script, result, limitMs, hook);
  }
}

/** What went wrong in a call that did not return, and its remedy. `hook` is "" while the script loads. */
export function describeFault(
  mod: HostedMod,
  script: Script,
  { outcome }: CallResult,
  limitMs: number,
  hook: string,
): string {
  const during = hook === "" ? "while its script loaded" : `in ${hook}`;
  const places = mod.log.placesOf(script, outcome.kind === "failed" ? outcome.thrown.stack : "", hook);
  if (outcome.kind === "failed") return `${outcome.thrown.message} (${places}, ${during})`;
  return outcome.kind === "cut" && outcome.limit === "memory"
    ? `it went over its ${mod.limits.heapMb} MB of heap ${during} (${places}); keep less in module variables, or raise heap_mb under [limits] in server.toml`
    : `it ran for more than ${limitMs} ms ${during} (${places}); look for an endless loop, spread the work over several ticks, or raise call_ms under [limits] in server.toml`;
}

function createIsolate(mod: HostedMod, { settings, sounds, images }: Mod, script: Script): ModIsolate {
  const { memory, limits, world } = mod;
  const { table } = world;
  const rows = new RowPages(world, mod.index, limits.entities);
  const boot: Boot = {
    ...{ abi: ABI_VERSION, mod: mod.id, limits, settings, sounds, images },
    state: memory.state,
    rows: [...mod.entities]
      .filter((slot) => !mod.hostSpawned.has(slot))
      .map((slot) => [rows.adopt(slot), table.uid(slot), table.family(slot)]),
    ids: [...memory.entityData].flatMap(([slot, { id }]) =>
      id === "" ? [] : [[table.uid(slot), id, table.isAlive(slot)] as const],
    ),
    timers: [...memory.timers.keys()],
    gamemode: mod.host.context.content.gamemode,
    storageSize: memory.storageSize,
    nextRequest: memory.nextRequest,
  };
  return new ModIsolate(mod.host.context.engine, script, limits, rows, boot, (query) => answerQuery(mod, query));
}
