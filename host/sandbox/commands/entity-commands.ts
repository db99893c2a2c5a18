import { type Command, OFFSETS, Wrote } from "../../../sdk/abi.ts";
import { checkInteger, checkOneOf, checkText, checkVector, isRecord, MAX_SPEED } from "../../../sdk/checks.ts";
import {
  type Attachment,
  FIELD_CHECKS,
  type Fields,
  type Journey,
  PART_CHECKS,
  type PartFields,
} from "../../../sdk/fields.ts";
import { checkJson, checkSize } from "../../../sdk/json.ts";
import { type Vec3, vec } from "../../../sdk/vectors.ts";
import type { Archetype } from "../../content/content.ts";
import { isDerived } from "../../content/props.ts";
import { DEFAULT_MASS } from "../../physics/traits.ts";
import { Change } from "../../world/changes.ts";
import type { Motion } from "../../world/colliders.ts";
import { Flag } from "../../world/entity-table.ts";
import { checkArchetype, slotOf } from "../answer-query.ts";
import { mayChange, maySpawn } from "../authority.ts";
import type { Commands, Commit } from "../hosted-mod.ts";

/** A limit for each mod, because changed parts are kept in the host, where no heap limit counts them. */
export const MAX_CHANGED_PARTS = 250_000;

const FIELD_NAMES = Object.keys(FIELD_CHECKS) as (keyof Fields)[];
const PART_NAMES = Object.keys(PART_CHECKS) as (keyof PartFields)[];

export const ENTITY_COMMANDS: Partial<Commands<Command[0]>> = {
  spawn(commit, row, archetype) {
    const { mod } = commit;
    // Counted even if it is refused, because the isolate has already told the script the uids of those that follow.
    const uid = commit.nextUid++;
    const index = checkArchetype(mod, archetype);
    const { name, mod: declarer } = mod.world.archetypes[index] as Archetype;
    if (!maySpawn(mod, declarer) || isDerived(name)) throw new Error("it may not spawn that archetype");
    if (mod.entities.size >= mod.limits.entities) throw new RangeError("it has its limit of entities");
    // The isolate has counted only those that it spawned itself.
    if ((mod.entityCounts.get(index) ?? 0) - mod.hostSpawned.size >= (mod.spawnCaps.get(index)?.most ?? Infinity))
      throw new RangeError("it is held back, and may spawn no more of that archetype");
    if (++commit.spawns > mod.limits.entities * 2) throw new RangeError("it has spawned too many in one call");
    mod.host.events.sendSpawnEvent(commit.isolate.rows.spawn(checkInteger(row, "a row", 0, 2 ** 31), index, uid), mod);
  },

  despawn: entityCommand(({ mod }, slot) => {
    const owner = mod.host.mods[mod.world.table.owner(slot)];
    if (owner) mod.host.tally.add(mod.id, "despawn", owner.id, null);
    mod.world.despawn(slot, mod.index);
  }),

  transform: entityCommand(({ mod }, slot, part, value) => {
    const name = checkOneOf(part, "a transform's part", ["position", "rotation", "scale"]);
    const numbers = PART_CHECKS[name](value);
    const transform = mod.world.table.transform(slot);
    if (name !== "scale" && mod.world.table.read(slot).attachment) return;
    if (numbers.every((number, index) => transform[OFFSETS[name] + index] === number)) return;
    transform.set(numbers, OFFSETS[name]);
    mod.world.moved(slot, Wrote[name], mod.index);
  }),

  place: entityCommand(({ mod }, slot) => mod.world.table.changes.mark(slot, Change.placed)),

  field: entityCommand(({ mod }, slot, field, unchecked) => {
    const { world } = mod;
    const name = checkOneOf(field, "a field", FIELD_NAMES);
    const value = FIELD_CHECKS[name](unchecked);
    const isCarried = name === "journey" && value && !(value as Journey).walk;
    if (isCarried && world.table.archetype(slot).body === "dynamic") return;
    if (name === "attachment") {
      if (world.table.has(slot, Flag.worn))
        throw new Error("a player's body cannot be attached or detached; set player.body instead");
      if (value && !world.attachments.allows(slot, (value as Attachment).to))
        throw new Error("that attachment's holder is gone, or its chain is too long");
    }
    // Keep only the ids of known players, so that an audience cannot be used as storage.
    const known = name === "audience" && (value as string[] | null)?.flatMap((id) => world.players.byId(id)?.id ?? []);
    world.setField(slot, name, known || value, mod.index);
  }),

  part: entityCommand(({ mod }, slot, node, field, value) => {
    const nodes = mod.host.registry.sceneOf(mod.world.table.archetypes[slot] as number)?.nodes.length ?? 0;
    const name = checkOneOf(field, "a part's field", PART_NAMES);
    const index = checkInteger(node, "a node", 0, nodes - 1);
    const { table, partCounts } = mod.world;
    if (!table.parts[slot]?.has(index) && (partCounts.get(table.owner(slot)) ?? 0) >= MAX_CHANGED_PARTS)
      throw new RangeError(`a mod's entities can have ${MAX_CHANGED_PARTS} changed parts in all; despawn some`);
    mod.world.setPart(slot, index, name, PART_CHECKS[name](value), mod.index);
  }),

  velocity: motionCommand(MAX_SPEED, ([, spin], value) => [value, spin]),
  angularVelocity: motionCommand(MAX_SPEED, ([velocity], value) => [velocity, value]),
  impulse: motionCommand(1e9, ([before, spin], value, mass) => {
    const velocity = vec.add(before, vec.scale(value, 1 / mass));
    return [vec.scale(velocity, Math.min(1, MAX_SPEED / vec.length(velocity))), spin];
  }),

  id({ mod }, uid, id) {
    const slot = slotOf(mod, uid);
    if (slot !== undefined) mod.host.entityData.set(mod, slot, { id: checkText(id, "an id", 200) });
  },

  data({ mod }, uid, json) {
    const slot = slotOf(mod, uid);
    if (slot === undefined) return;
    const data = checkObjectText(json, "data", mod.limits.dataKb);
    const growth = data.length - (mod.memory.entityData.get(slot)?.data?.length ?? 0);
    if (growth > 0 && mod.memory.dataSize + growth > mod.limits.totalDataKb * 1024)
      throw new RangeError("it has its limit of data");
    mod.host.entityData.set(mod, slot, { data });
  },
};

/** JSON that the host keeps as text, and that a later isolate must be able to read. */
export function checkJsonText(json: unknown, what: string, limitKb: number): [text: string, value: unknown] {
  const text = checkSize(checkText(json, what, Infinity), what, limitKb, "keep less");
  return [text, checkJson(JSON.parse(text), what)];
}

export function checkObjectText(json: unknown, what: string, limitKb: number): string {
  const [text, value] = checkJsonText(json, what, limitKb);
  if (!isRecord(value)) throw new TypeError(`${what} must be an object`);
  return text;
}

type EntityHandler = (commit: Commit, slot: number, ...args: unknown[]) => void;

/** Wraps a command that changes an entity. It is skipped if an earlier command has despawned the entity. */
export function entityCommand(handle: EntityHandler): (commit: Commit, uid?: unknown, ...args: unknown[]) => void {
  return (commit, uid, ...args) => {
    const slot = slotOf(commit.mod, uid);
    if (slot === undefined) throw new Error("there is no entity with that uid");
    if (!mayChange(commit.mod, slot)) throw new Error("that entity belongs to another mod");
    if (commit.mod.world.table.isAlive(slot)) handle(commit, slot, ...args);
  };
}

function motionCommand(
  limit: number,
  apply: (motion: Motion, value: Vec3, mass: number) => Motion,
): ReturnType<typeof entityCommand> {
  return entityCommand(({ mod: { world } }, slot, unchecked) => {
    const value = checkVector(unchecked, "a velocity or an impulse", limit);
    const mass = world.table.archetype(slot).mass ?? DEFAULT_MASS;
    world.colliders.setMotion(slot, apply(world.colliders.motionOf(slot), value, mass));
  });
}
