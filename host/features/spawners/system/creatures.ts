import { TICKS_PER_SECOND } from "../../../../sdk/abi.ts";
import { WALK_SPEED } from "../../../../sdk/fields.ts";
import { ONE, type Quat, type Vec3, vec, ZERO } from "../../../../sdk/vectors.ts";
import type { ColliderHit } from "../../../physics/collider-world.ts";
import { squareKey } from "../../../physics/grid.ts";
import type { UprightBox } from "../../../physics/obstruction.ts";
import type { HostedMod } from "../../../sandbox/hosted-mod.ts";
import type { ModHost } from "../../../sandbox/mod-host.ts";
import { HOST } from "../../../world/entity-table.ts";
import type { Walks } from "../../movement/system/walks.ts";
import { INTEREST_REGION } from "../population.ts";
import { POPULATION_LIMITS, type WorkCounter } from "./limits.ts";
import type { LiveRule, LiveSpawner } from "./live-spawner.ts";
import type { PlaceProbe } from "./place-probe.ts";

/** Each creature is checked once in this many ticks. */
export const CHECK_INTERVAL_TICKS = 15;
/** In metres beyond the rule's `max`, so that a player at that distance does not make creatures come and go. */
export const DESPAWN_MARGIN = 16;
/** A creature that is led home is teleported there after twice the expected walking time, plus this. */
const GRACE_TICKS = 2 * TICKS_PER_SECOND;

/** Where a creature is put. */
export interface Spot {
  readonly floor: ColliderHit;
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly box: UprightBox;
}

interface Creature {
  readonly slot: number;
  readonly spawner: LiveSpawner;
  readonly rule: LiveRule;
  readonly payer: HostedMod;
  readonly home: Spot;
  /** How far it may go from the region's centre: the spawner's leash, or more if it was spawned further out. */
  readonly range: number;
  /** While it is led home: the tick by which it must be back. */
  deadline: number;
}

/** Counts the creatures that spawners have made, leads strays home, and removes those with no player near. */
export class Creatures {
  readonly #host: ModHost;
  readonly #walks: Walks;
  readonly #probe: PlaceProbe;
  readonly #all = new Map<number, Creature>();
  readonly #buckets = Array.from({ length: CHECK_INTERVAL_TICKS }, () => new Set<Creature>());
  /** How many creatures each mod pays for. */
  readonly #perMod = new Map<HostedMod, number>();
  /** For each spawner, how many of its creatures are charged to its own mod and not to a patch. */
  readonly #unpatched = new Map<LiveSpawner, number>();
  /** Counts by region, then by rule and by category. They are valid for one tick, and taken after creatures move. */
  readonly #density = { tick: -1, regions: new Map<number, Map<LiveRule | number, number>>() };
  readonly #work: WorkCounter;
  #workLimit = 0;

  constructor(host: ModHost, walks: Walks, probe: PlaceProbe, work: WorkCounter) {
    this.#work = work;
    this.#host = host;
    this.#walks = walks;
    this.#probe = probe;
  }

  get count(): number {
    return this.#all.size;
  }

  countOf(mod: HostedMod): number {
    return this.#perMod.get(mod) ?? 0;
  }

  /** Counts the creatures in the interest region of this point. */
  densityAt(point: Vec3, rule: LiveRule): { ofRule: number; ofCategory: number } {
    const { tick, table } = this.#host.world;
    const density = this.#density;
    if (density.tick !== tick) {
      density.tick = tick;
      density.regions.clear();
      for (const creature of this.#all.values()) this.#countInRegion(creature.rule, table.position(creature.slot));
    }
    const counts = density.regions.get(regionOf(point));
    return { ofRule: counts?.get(rule) ?? 0, ofCategory: counts?.get(rule.category) ?? 0 };
  }

  /** The mod to charge for one more creature here: the spawner's, unless only another mod's patch allows it. */
  payerAt(point: Vec3, spawner: LiveSpawner, rule: LiveRule): HostedMod {
    const { ofRule, ofCategory } = this.densityAt(point, rule);
    const counts = [
      [spawner.definition.maxAliveRaise, this.#unpatched.get(spawner) ?? 0],
      [rule.perRegionRaise, ofRule],
      [rule.categoryPerRegionRaise, ofCategory],
    ] as const;
    const [raise] = counts.find(([each, count]) => each && count >= each.from) ?? [];
    return (raise && this.#host.named(raise.mod)) ?? spawner.mod;
  }

  spawn(spawner: LiveSpawner, rule: LiveRule, home: Spot): void {
    const { world, events } = this.#host;
    const payer = this.payerAt(home.floor.point, spawner, rule);
    const transform = [...home.position, ...home.rotation, ...ONE];
    const slot = world.spawn(
      rule.archetypeIndex,
      spawner.mod.index,
      transform,
      0,
      undefined,
      payer === spawner.mod ? undefined : payer.index,
    );
    spawner.mod.hostSpawned.add(slot);
    events.sendHostSpawnEvent(slot, events.declarersOf(slot), payer.index);
    world.setField(slot, "origin", { spawner: spawner.definition.id, rule: rule.id, position: home.floor.point }, HOST);
    const range = Math.max(spawner.definition.leash, groundDistance(home.position, spawner.center) + 1);
    const creature = { slot, spawner, rule, payer, home, range, deadline: 0 };
    this.#all.set(slot, creature);
    this.#bucketOf(slot).add(creature);
    this.#count(creature, 1);
    this.#countInRegion(rule, home.position);
    this.#probe.take(home.box);
  }

  /** Stops tracking the entity. Returns its spawner, if it was a creature. */
  forget(slot: number): LiveSpawner | undefined {
    const creature = this.#all.get(slot);
    if (!creature) return undefined;
    this.#all.delete(slot);
    this.#bucketOf(slot).delete(creature);
    this.#count(creature, -1);
    return creature.spawner;
  }

  /** Removes the creatures whose spawner, rule, archetype or payer is this disabled mod. */
  removeAllOf(mod: HostedMod): void {
    for (const { slot, spawner, rule, payer } of this.#all.values())
      if (spawner.mod === mod || payer === mod || rule.mods.includes(mod)) this.#remove(slot);
  }

  tick(players: readonly Vec3[]): void {
    const { table, physics, tick } = this.#host.world;
    this.#workLimit = this.#work.done + POPULATION_LIMITS.work / 2;
    for (const creature of this.#buckets[tick % CHECK_INTERVAL_TICKS] ?? []) {
      const position = table.position(creature.slot);
      const limit = creature.rule.maxDistance + DESPAWN_MARGIN;
      const isNear = players.some((player) => vec.distance(player, position) <= limit);
      if (isNear && !physics.map.isPending(position)) this.#checkLeash(creature, position);
      else this.#remove(creature.slot);
    }
  }

  #checkLeash(creature: Creature, position: Vec3): void {
    const { table, tick } = this.#host.world;
    const walks = this.#walks;
    const { slot, spawner, home, range } = creature;
    const strayed = groundDistance(position, spawner.center);
    const { journey, attachment } = table.read(slot);
    if (walks.isHostControlled(slot)) {
      if (strayed <= range / 2) walks.release(slot);
      else if (tick > creature.deadline) this.#putHome(creature);
    } else if (strayed > range && !attachment) {
      const speed = Math.max(WALK_SPEED.usual, Math.min(WALK_SPEED.most, journey?.speed ?? 0));
      creature.deadline =
        tick + GRACE_TICKS + ((2 * groundDistance(position, home.position)) / speed) * TICKS_PER_SECOND;
      walks.takeOver(slot, { to: home.position, speed }, () => {
        // A creature that is blocked inside its range has come far enough.
        if (groundDistance(table.position(slot), spawner.center) < range) walks.release(slot);
        else creature.deadline = 0;
      });
    }
  }

  /** Teleports a creature home. If the spot is taken, or the tick's work is used up, it is removed instead. */
  #putHome({ slot, home: { floor, rotation } }: Creature): void {
    const { world } = this.#host;
    const bounds = world.boundsAt(slot);
    const box = this.#work.done < this.#workLimit && this.#probe.findFreeBox(bounds, floor, rotation, slot);
    if (!box) {
      this.#remove(slot);
      return;
    }
    this.#probe.take(box);
    world.pose(slot, vec.sub(floor.point, [0, bounds.min[1], 0]), rotation);
    world.attachments.follow(world.table.uid(slot));
    world.colliders.setMotion(slot, [ZERO, ZERO]);
    this.#walks.release(slot);
  }

  /** The creature is forgotten first, so that its despawn does not count as a death. */
  #remove(slot: number): void {
    this.forget(slot);
    this.#host.world.despawn(slot, HOST);
  }

  #count({ spawner, payer }: Creature, more: 1 | -1): void {
    spawner.alive += more;
    this.#perMod.set(payer, this.countOf(payer) + more);
    if (payer === spawner.mod) this.#unpatched.set(spawner, (this.#unpatched.get(spawner) ?? 0) + more);
  }

  #countInRegion(rule: LiveRule, position: Vec3): void {
    const { regions } = this.#density;
    const counts = regions.get(regionOf(position)) ?? new Map<LiveRule | number, number>();
    regions.set(regionOf(position), counts);
    counts.set(rule, (counts.get(rule) ?? 0) + 1);
    counts.set(rule.category, (counts.get(rule.category) ?? 0) + 1);
  }

  #bucketOf(slot: number): Set<Creature> {
    return this.#buckets[this.#host.world.table.uid(slot) % CHECK_INTERVAL_TICKS] as Set<Creature>;
  }
}

function regionOf([x, , z]: Vec3): number {
  return squareKey(Math.floor(x / INTEREST_REGION), Math.floor(z / INTEREST_REGION));
}

function groundDistance(a: Vec3, b: Vec3): number {
  return Math.hypot(a[0] - b[0], a[2] - b[2]);
}
