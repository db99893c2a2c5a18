import { MAX_COORDINATE } from "../../../../sdk/checks.ts";
import { type Vec3, vec } from "../../../../sdk/vectors.ts";
import { countWhile } from "../../../formats/binary-search.ts";
import type { Bounds } from "../../../formats/vectors.ts";
import type { HostedMod } from "../../../sandbox/hosted-mod.ts";
import type { Spawner, SpawnRule } from "../population.ts";
import type { SpawnRefusal } from "../report.ts";
import type { SavedSpawner } from "../saved-forms.ts";
import { Respawns } from "./respawns.ts";

/** A spawn rule, with its names resolved in this world. */
export interface LiveRule extends SpawnRule {
  readonly archetypeIndex: number;
  /** The rule's own mod and its archetype's mod. It spawns only while both run. */
  readonly mods: readonly HostedMod[];
}

/** An attempt that made nothing. `found` is what was there, where that helps: a block, a light, a mod. */
export interface RefusedSpawn {
  readonly reason: SpawnRefusal;
  readonly found?: string;
}

export class LiveSpawner {
  readonly definition: Spawner;
  /** Its creatures count toward this mod's limits. */
  readonly mod: HostedMod;
  readonly rules: readonly LiveRule[];
  /** Its region in metres, clamped to the world. */
  readonly box: Bounds;
  readonly center: Vec3;
  /** The furthest from a player that any of its rules spawns. */
  readonly reach: number;
  readonly respawns: Respawns;
  checked: number | null;
  /** The tick of its next check; null while it sleeps. */
  due: number | null = null;
  alive = 0;
  attempts = 0;
  spawned = 0;
  /** For each reason, the count and the latest refusal. */
  readonly refusals = new Map<SpawnRefusal, RefusedSpawn & { readonly count: number; readonly rule: LiveRule }>();

  /** For each rule, the sum of the weights up to it. */
  readonly #sums: readonly number[];

  constructor(definition: Spawner, mod: HostedMod, rules: readonly LiveRule[], timers: SavedSpawner | undefined) {
    const { min, max } = definition.region;
    this.definition = definition;
    this.mod = mod;
    this.rules = rules;
    this.box = { min: inWorld(min), max: inWorld(vec.add(max, [1, 1, 1])) };
    this.center = vec.lerp(this.box.min, this.box.max, 0.5);
    this.reach = rules.reduce((most, { maxDistance }) => Math.max(most, maxDistance), 0);
    this.respawns = new Respawns(definition.respawnDelay, timers?.deaths ?? []);
    this.checked = timers?.checked ?? null;
    let sum = 0;
    this.#sums = rules.map(({ weight }) => {
      sum += weight;
      return sum;
    });
  }

  get isOn(): boolean {
    const { enabled, attemptsPerEval, catchUpMax } = this.definition;
    return enabled && attemptsPerEval > 0 && catchUpMax > 0 && this.mod.running;
  }

  /** How many more creatures it may have. */
  roomAt(tick: number): number {
    return this.definition.maxAlive - this.alive - this.respawns.countAt(tick);
  }

  /** `random` is from 0 up to 1. */
  ruleFor(random: number): LiveRule {
    const target = random * (this.#sums.at(-1) as number);
    return (this.rules[countWhile(this.#sums, (sum) => sum <= target)] ?? this.rules.at(-1)) as LiveRule;
  }

  /** The distance to the nearest point of its region. */
  distanceTo(point: Vec3): number {
    const { min, max } = this.box;
    const gap = (axis: 0 | 1 | 2): number => Math.max(0, min[axis] - point[axis], point[axis] - max[axis]);
    return Math.sqrt(gap(0) ** 2 + gap(1) ** 2 + gap(2) ** 2);
  }

  refuse(rule: LiveRule, refused: RefusedSpawn): void {
    this.refusals.set(refused.reason, { ...refused, rule, count: (this.refusals.get(refused.reason)?.count ?? 0) + 1 });
  }
}

function inWorld([x, y, z]: Vec3): Vec3 {
  const clamp = (value: number): number => Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, value));
  return [clamp(x), clamp(y), clamp(z)];
}
