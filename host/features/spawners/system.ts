import { decodeJson, encodeJson } from "../../checkpoints/records.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import type { ModHost } from "../../sandbox/mod-host.ts";
import type { RecordChange } from "../../saves/records.ts";
import { HOST } from "../../world/entity-table.ts";
import { Schedule } from "../../world/schedule.ts";
import { COST } from "../../world/workload.ts";
import type { Walks } from "../movement/system/walks.ts";
import type { System, SystemContext } from "../system.ts";
import type { SpawnerReport } from "./report.ts";
import type { SavedSpawner } from "./saved-forms.ts";
import { Creatures } from "./system/creatures.ts";
import { describeSpawner } from "./system/describe-spawner.ts";
import { type AttemptContext, findSpot } from "./system/find-spot.ts";
import { POPULATION_LIMITS, WORK, type WorkCounter } from "./system/limits.ts";
import { type LiveRule, LiveSpawner } from "./system/live-spawner.ts";
import { PlaceProbe } from "./system/place-probe.ts";
import { randomFor } from "./system/random.ts";
import { WakeGrid } from "./system/wake-grid.ts";

/** A spawner's check in progress. When a tick's work limit is reached, the check continues in the next tick. */
interface Check {
  readonly spawner: LiveSpawner;
  readonly random: () => number;
  attempts: number;
  spawns: number;
}

/** One mod's spawners that are due, oldest first. */
interface CheckQueue {
  readonly due: Set<LiveSpawner>;
  check: Check | null;
}

/** Each tick runs the due spawners near players, up to a limit, and checks one fifteenth of the creatures. */
export class SpawnerSystem implements System {
  readonly spawners: readonly LiveSpawner[];
  /** The spawners whose timers have changed since the last checkpoint. */
  readonly #unsaved = new Set<LiveSpawner>();
  /** The keys of the records that the next checkpoint deletes. */
  readonly #dropped: string[];
  /** The total of all work so far. */
  readonly work: WorkCounter = { done: 0 };

  readonly #host: ModHost;
  readonly #probe: PlaceProbe;
  readonly #creatures: Creatures;
  readonly #wakeGrid: WakeGrid;
  readonly #schedule = new Schedule<LiveSpawner>();
  /** Served round-robin, so that no mod can delay another mod's spawners. */
  readonly #queues = new Map<HostedMod, CheckQueue>();

  constructor({ host, records, reset }: SystemContext, walks: Walks) {
    const saved = [...records("spawner")].map(([key, bytes]) => [key, decodeJson<SavedSpawner>(bytes)] as const);
    const timers = new Map(saved.filter(([, { mod }]) => !reset.includes(mod)));
    const { spawners, rules } = host.context.content.population;
    const liveRules = rules.map((rule): LiveRule => {
      const archetypeIndex = host.registry.indexOf(rule.archetype) as number;
      const ids = [rule.mod, host.world.archetypes[archetypeIndex]?.mod ?? ""];
      return { ...rule, archetypeIndex, mods: ids.flatMap((id) => host.named(id) ?? []) };
    });
    this.spawners = spawners.map((definition) => {
      const own = definition.rules.map((index) => liveRules[index] as LiveRule);
      return new LiveSpawner(definition, host.named(definition.mod) as HostedMod, own, timers.get(definition.key));
    });
    const keys = new Set(spawners.map(({ key }) => key));
    // An absent mod's timers are kept until it is back.
    this.#dropped = saved.flatMap(([key, { mod }]) =>
      !timers.has(key) || (host.named(mod) && !keys.has(key)) ? [key] : [],
    );
    this.#host = host;
    this.#probe = new PlaceProbe(host.world, this.work);
    this.#creatures = new Creatures(host, walks, this.#probe, this.work);
    this.#wakeGrid = new WakeGrid(host.world.players, this.spawners, this.work);
  }

  tick(): void {
    const { world } = this.#host;
    this.#wakeGrid.update(this.#scheduleCheck);
    if (this.#schedule.hasDue(world.tick)) for (const spawner of this.#schedule.take(world.tick)) this.#queue(spawner);
  }

  /** After physics, queries see what scripts built in this tick, and players are where peers will see them. */
  afterPhysics(): void {
    const { world } = this.#host;
    const { work } = this;
    if (this.#queues.size + this.#creatures.count === 0) return;
    const players = [...world.players.present].map((player) => player.position);
    const limit = work.done + POPULATION_LIMITS.work;
    this.#creatures.tick(players);
    const attempt = { world, creatures: this.#creatures, probe: this.#probe, work, players };
    for (const [mod, queue] of this.#queues) {
      if (work.done >= limit) break;
      if (queue.check) this.#attempt(queue.check, attempt);
      else queue.check = this.#begin(queue);
      if (queue.check && !this.#continues(queue.check)) {
        this.#scheduleCheck(queue.check.spawner);
        queue.check = null;
      }
      this.#queues.delete(mod);
      if (queue.check || queue.due.size > 0) this.#queues.set(mod, queue);
    }
    // Spawners have their own limit, so their work is charged to the host and not to mods.
    world.workload.add(HOST, (work.done - limit + POPULATION_LIMITS.work) * COST.query);
  }

  /** A creature counts as killed when anything but its spawner removes it. */
  despawned(slot: number): void {
    const spawner = this.#creatures.forget(slot);
    if (!spawner) return;
    spawner.respawns.add(this.#host.world.tick);
    this.#unsaved.add(spawner);
  }

  save(changes: RecordChange[]): void {
    for (const key of this.#dropped.splice(0)) changes.push(["spawner", key, null]);
    for (const { definition, checked, respawns } of this.#unsaved) {
      const timers: SavedSpawner = { mod: definition.mod, checked, deaths: respawns.waitingAt(this.#host.world.tick) };
      changes.push(["spawner", definition.key, encodeJson(timers)]);
    }
    this.#unsaved.clear();
  }

  report(): SpawnerReport[] {
    const { tick, players } = this.#host.world;
    const feet = [...players.present].map((player) => player.position);
    return this.spawners.map((spawner) => describeSpawner(spawner, tick, feet));
  }

  modDisabled(mod: HostedMod): void {
    this.#queues.delete(mod);
    this.#creatures.removeAllOf(mod);
  }

  /** Schedules the spawner's next check, or queues it now if it is overdue. */
  readonly #scheduleCheck = (spawner: LiveSpawner): void => {
    const { tick } = this.#host.world;
    spawner.due = Math.max(tick, (spawner.checked ?? -Infinity) + spawner.definition.cadence);
    if (spawner.due > tick) this.#schedule.set(spawner, spawner.due);
    else this.#queue(spawner);
  };

  #queue(spawner: LiveSpawner): void {
    if (!spawner.mod.running) return;
    const queue = this.#queues.get(spawner.mod) ?? { due: new Set<LiveSpawner>(), check: null };
    this.#queues.set(spawner.mod, queue);
    queue.due.add(spawner);
  }

  /** Begins the next check. Returns null, and puts the spawner to sleep, if no player is near any more. */
  #begin({ due }: CheckQueue): Check | null {
    const { world, context } = this.#host;
    const spawner = due.values().next().value as LiveSpawner;
    const { key, attemptsPerEval, catchUpMax } = spawner.definition;
    due.delete(spawner);
    this.work.done += WORK.check;
    if (!this.#wakeGrid.hasPlayerNear(spawner)) {
      spawner.due = null;
      return null;
    }
    spawner.checked = world.tick;
    this.#unsaved.add(spawner);
    return { spawner, random: randomFor(context.seed, key, world.tick), attempts: attemptsPerEval, spawns: catchUpMax };
  }

  #continues({ spawner, attempts, spawns }: Check): boolean {
    return attempts > 0 && spawns > 0 && spawner.roomAt(this.#host.world.tick) > 0;
  }

  #attempt(check: Check, attempt: AttemptContext): void {
    const { spawner, random } = check;
    const rule = spawner.ruleFor(random());
    const spot = findSpot(attempt, spawner, rule, random);
    this.work.done += WORK.attempt;
    check.attempts--;
    spawner.attempts++;
    if ("reason" in spot) {
      spawner.refuse(rule, spot);
      return;
    }
    this.work.done += WORK.spawn;
    check.spawns--;
    spawner.spawned++;
    this.#creatures.spawn(spawner, rule, spot);
  }
}
