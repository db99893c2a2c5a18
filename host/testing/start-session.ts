import type { EventFields } from "../../sdk/abi.ts";
import { checkName } from "../../sdk/checks.ts";
import { copyOfJson, type Json } from "../../sdk/json.ts";
import { type EventOutcome, outcomeOf } from "../../sdk/proposals.ts";
import { MAX_EVENT_KB } from "../../sdk/rules.ts";
import type { Vec3 } from "../../sdk/vectors.ts";
import type { SpawnerReport } from "../features/spawners/report.ts";
import type { Verdict } from "../features/system.ts";
import { checkHostOptions, SESSION_OPTIONS } from "../server/check-options.ts";
import type { HostControls } from "../server/services/types.ts";
import type { Host, Log } from "../server/start-host.ts";
import { modStatuses } from "../server/summaries.ts";
import type { HookFigures } from "../wire/dev.ts";
import { FaultChecker } from "./fault-checker.ts";
import { Harness } from "./harness.ts";
import { joinPlayer } from "./join-player.ts";
import type { SessionOptions } from "./session-options.ts";
import { currentTracker } from "./session-tracker.ts";
import { requestComponent } from "./test-components.ts";
import type { JoinOptions, TestPlayer } from "./test-player.ts";

/** A player, one of `session.entities()`, or the id that an entity's spawner gave it. */
type ComponentHolder = TestPlayer | { readonly archetype: string } | string;

/**
 * A real session on a clock that only the test advances. After each awaited call, every peer is up to date.
 * `request` steps until the mod has answered.
 */
export interface TestSession extends HostControls {
  /** What the mods and the host have logged, oldest first. It grows as the session runs. */
  readonly logs: Log[];
  readonly tick: number;
  readonly mods: Host["mods"];
  /** A browser can join here too. */
  readonly url: string;
  /** Takes one tick, in which `on_join` runs. A refusal rejects. */
  join(name: string, options?: JoinOptions): Promise<TestPlayer>;
  step(ticks?: number): Promise<void>;
  /**
   * Steps until the condition holds, looking after `every` ticks (1 unless given). Rejects once `within` ticks have
   * passed (3,600, which is a minute, unless given).
   *
   * @example
   * await session.stepUntil(() => ada.grounded);
   */
  stepUntil(condition: () => unknown, options?: { within?: number; every?: number }): Promise<void>;
  /**
   * Reads the workshop again and restarts every mod, as an edit does under `modyard dev`: module variables go, and
   * `on_start` runs with the reason "reload". Rejects, with the old version still running, if a running mod is now
   * broken or its `on_start` throws.
   */
  reload(): Promise<void>;
  /** Every live entity, oldest first. `id` is as its spawner set it, or "". */
  entities(): Promise<{ archetype: string; id: string; position: Vec3; readonly uid: number }[]>;
  /**
   * A component of an entity or a player, or undefined if they lack it. Give its full name, or its id if only one mod
   * declares that.
   *
   * @example
   * expect(await session.getComponent(ada, "health")).toEqual({ current: 90, max: 100 });
   */
  getComponent(holder: ComponentHolder, component: string): Promise<Record<string, Json> | undefined>;
  /** Sets some of a component's fields as its own mod would, or with null removes it. It takes no tick. */
  setComponent(holder: ComponentHolder, component: string, fields?: Record<string, Json> | null): Promise<void>;
  /**
   * How each spawner is doing, and why it is not spawning.
   *
   * @example
   * const [pasture] = await session.spawners();
   * expect(pasture.alive, pasture.why.join("\n")).toBe(4);
   */
  spawners(): Promise<SpawnerReport[]>;
  /**
   * Runs the hooks of a mod's event, with `by` null. `on_after` follows in the next tick.
   *
   * @example
   * const { data } = await session.propose("games:survival/event/damage", { player: ada.id, amount: 10 });
   */
  propose(event: string, data?: EventFields): Promise<EventOutcome>;
  /** How often each hook has been called, and has denied, changed or failed. Each event's hooks are in their order. */
  hooks(): Promise<HookFigures[]>;
  /**
   * Says that a mod is meant to throw or overrun with this message, before or after it does. If none has by the end of
   * the test, or by `close()` outside a mod's own tests, that fails.
   */
  expectError(message: RegExp | string): void;
  close(): Promise<void>;
}

/**
 * Starts the real simulation, sandbox, physics and wire for a test. `init` and `on_start` have run when it resolves. The
 * seed is 1 unless you give one.
 *
 * In a mod's own tests it enables that mod and what it needs, it is closed when the test ends, and a mod's error fails
 * the test.
 *
 * @example
 * const session = await startSession({ mods: ["tutorial:balloons"] });
 * const ada = await session.join("ada");
 * await ada.use([0, 1, 3]);
 * await session.close();
 */
export async function startSession(options: SessionOptions = {}): Promise<TestSession> {
  checkHostOptions(options, SESSION_OPTIONS);
  const tracker = currentTracker();
  const faults = new FaultChecker();
  const complete = tracker?.complete(options) ?? options;
  const opening = Harness.open(complete, (fault) => faults.record(fault));
  tracker?.adopt({
    faults,
    close: () =>
      opening.then(
        (harness) => harness.close(),
        () => {},
      ),
  });
  const harness = await opening;
  return {
    logs: harness.logs,
    url: harness.url,
    get tick() {
      return harness.session.tick;
    },
    get mods() {
      return modStatuses(harness.session);
    },
    join: async (name, joinOptions = {}) => joinPlayer(harness, checkName(name, "a player's name"), joinOptions),
    step: (ticks = 1) => harness.step(ticks),
    stepUntil: (condition, pace = {}) => harness.stepUntil(condition, pace),
    entities: async () =>
      (await harness.session.request("entities")).map(({ uid, ...entity }) =>
        // Not enumerable, so that a test can compare entities without it.
        Object.defineProperty({ ...entity, uid }, "uid", { enumerable: false }),
      ),
    getComponent: (holder, name) => requestComponent(harness, holder, name) as ReturnType<TestSession["getComponent"]>,
    setComponent: async (holder, name, fields = {}) => void (await requestComponent(harness, holder, name, fields)),
    spawners: async () => (await harness.session.request("reports")).spawners,
    async propose(name, given = {}) {
      const data = copyOfJson(given, "an event's data", MAX_EVENT_KB);
      const verdict = (await harness.ask("events", { name, data }, true)) as Verdict;
      return outcomeOf(verdict.data, verdict.denial);
    },
    hooks: async () => (await harness.session.request("reports", "events")).events,
    signal: harness.console.controls.signal,
    request: (...args) => harness.request(...args),
    command: (line) => harness.command(line),
    reload: () => harness.reload(),
    expectError: (message) => faults.expect(message),
    async close() {
      await harness.close();
      const [unmet] = tracker ? [] : faults.takeMismatches().unmet;
      if (unmet) throw unmet;
    },
  };
}
