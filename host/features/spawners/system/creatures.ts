import { TICKS_PER_SECOND } from "../../../../sdk/abi.ts";
import { WALK_SPEED } from "../../../../sdk/fields.ts";
import { ONE, type Quat, type Vec3, vec, ZERO } from "../../../../sdk/vectors.ts";
import type { ColliderHit } from "../../../physics/collider-world.ts";
import { squareKey } from "../../../physics/grid.ts";
import type { UprightBox } from "../../../physics/room.ts";
import type { HostedMod } from "../../../sandbox/hosted-mod.ts";
import type { ModHost } from "../../../sandbox/mod-host.ts";
import { HOST } from "../../../world/entity-table.ts";
import type { Walks } from "../../movement/system/walks.ts";
import { INTEREST_REGION } from "../population.ts";
import { type Effort, POPULATION_LIMITS } from "./limits.ts";
import type { LiveRule, LiveSpawner } from "./live-spawner.ts";
import type { PlaceProbe } from "./place-probe.ts";

/** Each creature is looked at once in this many ticks. */
export const ROUND_TICKS = 15;
/** In metres beyond its rule's `max`. Without it, a player who paces at that distance would make it come and go. */
export const DESPAWN_MARGIN = 16;
/** A stray that has not got home in twice the time that the way should take, and this much more, is put there. */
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
  /** From the middle of the region: its spawner's leash, unless it was spawned further out. */
  readonly range: number;
  /** While it is led: the tick by which it must be back. */
  deadline: number;
}

/** The creatures that spawners have made: it counts them, leads strays back, and removes those that nobody is near. */
export class Creatures {
  readonly #host: ModHost;
  readonly #walks: Walks;
  readonly #probe: PlaceProbe;
  readonly #all = new Map<number, Creature>();
  readonly #rounds = Array.from({ length: ROUND_TICKS }, () => new Set<Creature>());
  /** By the mod that pays for them. */
  readonly #perMod = new Map<HostedMod, number>();
  /** How many of each spawner's are not a patch's doing. */
  readonly #unpatched = new Map<LiveSpawner, number>();
  /** By region, then by rule and by category. It is good for one tick, in which creatures have already moved. */
  readonly #density = { tick: -1, regions: new Map<number, Map<LiveRule | number, number>>() };
  readonly #effort: Effort;
  #effortLimit = 0;

  constructor(host: ModHost, walks: Walks, probe: PlaceProbe, effort: Effort) {
    this.#effort = effort;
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

  /** In the interest region of this point. */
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

  /** The mod to charge for one more creature here: the spawner's, unless only another's patch leaves room for it. */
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
    const slot = world.spawn(rule.archetypeIndex, spawner.mod.index, transform, 0, undefined, payer.index);
    spawner.mod.rowless.add(slot);
    events.tellOfHostSpawn(slot, [events.declarerOf(slot)], payer.index);
    world.setField(slot, "origin", { spawner: spawner.definition.id, rule: rule.id, position: home.floor.point }, HOST);
    const range = Math.max(spawner.definition.leash, groundDistance(home.position, spawner.center) + 1);
    const creature = { slot, spawner, rule, payer, home, range, deadline: 0 };
    this.#all.set(slot, creature);
    this.#roundOf(slot).add(creature);
    this.#count(creature, 1);
    this.#countInRegion(rule, home.position);
    this.#probe.take(home.box);
  }

  /** Returns its spawner, if it was a creature. */
  forget(slot: number): LiveSpawner | undefined {
    const creature = this.#all.get(slot);
    if (!creature) return undefined;
    this.#all.delete(slot);
    this.#roundOf(slot).delete(creature);
    this.#count(creature, -1);
    return creature.spawner;
  }

  /** Those that a disabled mod had a part in. */
  removeAllOf(mod: HostedMod): void {
    for (const { slot, spawner, rule, payer } of this.#all.values())
      if (spawner.mod === mod || payer === mod || rule.mods.includes(mod)) this.#remove(slot);
  }

  tick(players: readonly Vec3[]): void {
    const { table, physics, tick } = this.#host.world;
    this.#effortLimit = this.#effort.units + POPULATION_LIMITS.work / 2;
    for (const creature of this.#rounds[tick % ROUND_TICKS] ?? []) {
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
    if (walks.isLed(slot)) {
      if (strayed <= range / 2) walks.release(slot);
      else if (tick > creature.deadline) this.#putHome(creature);
    } else if (strayed > range && !attachment) {
      const speed = Math.max(WALK_SPEED.usual, Math.min(WALK_SPEED.most, journey?.speed ?? 0));
      creature.deadline =
        tick + GRACE_TICKS + ((2 * groundDistance(position, home.position)) / speed) * TICKS_PER_SECOND;
      walks.lead(slot, { to: home.position, speed }, () => {
        // One that is stopped within its range has been led far enough.
        if (groundDistance(table.position(slot), spawner.center) < range) walks.release(slot);
        else creature.deadline = 0;
      });
    }
  }

  /** If its home has been built over, or too many are put home at once, it goes, and its spawner will make another. */
  #putHome({ slot, home: { floor, rotation } }: Creature): void {
    const { world } = this.#host;
    const bounds = world.boundsAt(slot);
    const box = this.#effort.units < this.#effortLimit && this.#probe.findFreeBox(bounds, floor, rotation, slot);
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

  /** It is forgotten first, so this is no death. */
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

  #roundOf(slot: number): Set<Creature> {
    return this.#rounds[this.#host.world.table.uid(slot) % ROUND_TICKS] as Set<Creature>;
  }
}

function regionOf([x, , z]: Vec3): number {
  return squareKey(Math.floor(x / INTEREST_REGION), Math.floor(z / INTEREST_REGION));
}

function groundDistance(a: Vec3, b: Vec3): number {
  return Math.hypot(a[0] - b[0], a[2] - b[2]);
}
