import { type ArchetypeInfo, Other, type OtherRef, type Queries, type QueryAnswer } from "../../sdk/abi.ts";
import {
  checkInteger,
  checkKeys,
  checkList,
  checkNumber,
  checkPoint,
  checkText,
  checkVector,
  describe,
  describeAll,
} from "../../sdk/checks.ts";
import { MAX_RAY_LENGTH } from "../../sdk/rules.ts";
import { vec, ZERO } from "../../sdk/vectors.ts";
import type { Archetype } from "../content/content.ts";
import { isDerived } from "../content/props.ts";
import { didYouMean } from "../formats/nearest.ts";
import type { Owner } from "../physics/collider-world.ts";
import { BLOCKING, CollisionLayer } from "../physics/groups.ts";
import { MAP, type OwnerId, ownerIdOf, playerNumberOf } from "../physics/owner-id.ts";
import { castRay, overlapping } from "../physics/queries.ts";
import { HOST } from "../world/entity-table.ts";
import { findAim } from "../world/presses.ts";
import type { World } from "../world/world.ts";
import { mayAlwaysMove, mayChange, maySpawn } from "./authority.ts";
import type { HostedMod, QueryHandlers } from "./hosted-mod.ts";

const MAX_QUERY_LENGTH = 16 * 1024;

/** Never throws. Only "propose" does more than read: it calls other mods' `on_before`. */
export function answerQuery(mod: HostedMod, json: string): QueryAnswer {
  // JSON.parse cannot be interrupted, and nested brackets take fifty times their size in memory.
  if (json.length > MAX_QUERY_LENGTH && !/^\["gone",\[[\d,]*\]\]$/.test(json))
    return { error: "that query is too long" };
  try {
    const [name, ...args] = checkList(JSON.parse(json), "a query", 8);
    const answer = mod.host.queries.get(name as string);
    return answer ? { value: answer(mod, ...args) } : { error: "there is no such query" };
  } catch (error) {
    return { error: error instanceof Error ? error.message : "that query is malformed" };
  }
}

export const ENGINE_QUERIES: Partial<QueryHandlers<keyof Queries>> = {
  archetype(mod, key): ArchetypeInfo {
    const index = typeof key === "string" ? findArchetype(mod, key) : checkArchetype(mod, key);
    const { name, mod: declarer, visible, body, bases = [], light } = mod.world.archetypes[index] as Archetype;
    return {
      index,
      name,
      mod: declarer,
      visible,
      dynamic: body === "dynamic",
      bases: bases.map((base) => mod.world.archetypes[base]?.name ?? ""),
      extenders: mod.host.registry.extendersOf(index),
      spawnable: maySpawn(mod, declarer) && !isDerived(name),
      animations: animationsOf(mod, index),
      light: light?.value,
    };
  },

  entity(mod, uid) {
    const { table } = mod.world;
    const slot = slotOf(mod, uid);
    if (slot === undefined) return null;
    mod.queryQuota.count(slot);
    // Not every mod may read an entity's components, and none should pay for those that it does not use.
    const { components: _, ...fields } = table.changedFields(slot);
    return {
      archetype: table.family(slot),
      alive: table.isAlive(slot),
      writable: mayChange(mod, slot),
      transform: [...table.transform(slot)],
      fields,
      parts: [...(table.parts[slot] ?? [])],
    };
  },

  gone: (mod, uids) =>
    checkList(uids, "uids", Infinity)
      .filter((uid) => slotOf(mod, uid) === undefined)
      .map(Number),

  find(mod, filter) {
    const { instances, avatar } = mod.world;
    const groups: SlotGroups = {
      keys: () => instances.slice(0, avatar).keys(),
      get(index) {
        const hasOnlyRows = instances[index]?.size === mod.entityCounts.get(index) && mod.hostSpawned.size === 0;
        return hasOnlyRows ? undefined : instances[index];
      },
    };
    return findAmong(mod, filter, groups, (slot) => !hasRow(mod, slot));
  },

  spawnCap(mod, archetype) {
    const cap = mod.spawnCaps.get(checkArchetype(mod, archetype));
    return cap ? { most: cap.most, why: cap.why } : null;
  },

  part(mod, archetype, under, path) {
    const index = checkArchetype(mod, archetype);
    const { name } = mod.world.archetypes[index] as Archetype;
    const scene = mod.host.registry.sceneOf(index);
    const parts = mod.host.registry.partsOf(index);
    const wanted = checkText(path, "a part's path", 1000);
    if (!scene || !parts)
      throw new Error(`${name} is a shape, so it has no part ${describe(wanted)}; only a scene has parts`);
    const node = parts.resolve(wanted, checkInteger(under, "a node", -1, scene.nodes.length - 1));
    const found = typeof node === "number" ? scene.nodes[node] : undefined;
    if (found && typeof node === "number") {
      const { position, rotation, scale, visible } = found;
      return { node, path: parts.pathOf(node), position, rotation, scale, visible };
    }
    const paths = [...new Set(parts.paths())];
    if (node === "ambiguous") {
      const matches = paths.filter((each) => each.endsWith(`/${wanted}`));
      throw new Error(
        `${name} has several parts called ${describe(wanted)}; give the whole path: ${describeAll(matches)}`,
      );
    }
    const listing =
      paths.length > 0 ? `its parts are ${describeAll(paths)}` : "name the objects in its model before you export it";
    throw new Error(
      `${name} has no part ${describe(wanted)}; ${didYouMean(wanted, [...scene.nodes.map((each) => each.name), ...paths], listing)}`,
    );
  },

  motion(mod, uid) {
    const slot = slotOf(mod, uid);
    return slot === undefined ? [ZERO, ZERO] : [...mod.world.colliders.motionOf(slot)];
  },

  data: (mod, uid) => mod.memory.entityData.get(slotOf(mod, uid) ?? -1)?.data ?? null,

  players: (mod) => [...mod.world.players.present].map((player) => player.number),

  player(mod, key) {
    const { players } = mod.world;
    const player = typeof key === "string" ? players.byId(key) : players.byNumber(Number(key));
    if (!player) return null;
    const { number, id, name, position, eye, yaw, pitch, input, seat, character } = player;
    return {
      ...{ number, id, name, position, eye, yaw, pitch, input },
      seat: seat && { uid: mod.world.table.uid(seat.slot), isOwn: seat.mod === mod.index },
      isAdmin: mod.host.context.rules.session.admins.includes(id),
      connected: character !== null,
      velocity: player.character?.velocity ?? [0, 0, 0],
      grounded: character?.grounded ?? false,
      movable: mayAlwaysMove(mod, player),
      settings: player.settings.of(mod.index),
      isThirdPerson: player.setting("camera")?.mode === "third",
    };
  },

  aim({ world }, number) {
    const player = world.players.byNumber(Number(number));
    return player ? findAim(world, player).direction : [0, 0, 1];
  },

  bodyAnimations(mod, number) {
    const { players, table } = mod.world;
    return [...(players.byNumber(Number(number))?.settings.all("body") ?? [])].flatMap(([by, uid]) => {
      const slot = by === mod.index ? undefined : table.slotOf(uid);
      return slot === undefined ? [] : animationsOf(mod, table.archetypes[slot] as number);
    });
  },

  stored: (mod, key) => mod.memory.storage.get(String(key)) ?? null,
  storedKeys: (mod) => [...mod.memory.storage.keys()],
  timer: (mod, name) => mod.memory.timers.get(String(name))?.due ?? null,

  raycast(mod, origin, direction, length, ignore) {
    const ignored = new Set(checkList(ignore, "ignore", 64).map(String));
    const ray = {
      origin: checkVector(origin, "origin"),
      direction: vec.normalize(checkVector(direction, "direction", 2)),
      length: checkNumber(length, "maxDistance", 0, MAX_RAY_LENGTH),
    };
    const accept = (owner: Owner): boolean => !ignored.has(String(refOf(mod.world, ownerIdOf(owner))));
    const layers = BLOCKING | CollisionLayer.player;
    mod.queryQuota.beginQuery();
    const hit = castRay(mod.world.physics, ray, layers, ignored.size > 0 ? accept : undefined, mod.queryQuota);
    if (!hit) return null;
    const { owner, ...where } = hit;
    const part = owner.kind === "entity" ? mod.host.registry.partAt(owner.instance.key, owner.node) : "";
    return { other: refOf(mod.world, ownerIdOf(owner)), part, ...where };
  },

  overlap(mod, center, extent) {
    const [x, y, z] = typeof extent === "number" ? ZERO : checkVector(extent, "size", MAX_RAY_LENGTH);
    const volume =
      typeof extent === "number"
        ? { radius: checkNumber(extent, "radius", 0, MAX_RAY_LENGTH) }
        : { size: [Math.abs(x), Math.abs(y), Math.abs(z)] as const };
    const layers = CollisionLayer.solid | CollisionLayer.contact | CollisionLayer.pickUp | CollisionLayer.player;
    const { queryQuota, world } = mod;
    queryQuota.beginQuery();
    const owners = overlapping(world.physics, { center: checkVector(center, "center"), ...volume }, layers, queryQuota);
    const refs = owners.map((owner) => refOf(mod.world, ownerIdOf(owner)));
    return [...new Map(refs.map((ref) => [ref[1] * 4 + ref[0], ref])).values()].sort((a, b) => a[1] - b[1]);
  },

  map({ world: { map, physics } }) {
    return { name: map.name, bounds: physics.map.bounds, spawns: map.spawns, markers: map.markers };
  },

  ground(mod, x, z) {
    const { ground } = mod.world.physics.map;
    const point = checkPoint(x, z);
    return [ground.heightAt(...point), ground.waterAt(...point), ground.blockAt(...point)];
  },

  hasMod: (mod, id) => mod.host.named(String(id))?.running ?? false,

  published(mod, id) {
    const other = mod.host.named(String(id));
    return other?.running ? other.memory.published : null;
  },
};

/** The slots of live entities, by archetype index. */
interface SlotGroups {
  keys(): Iterable<number>;
  get(archetype: number): Iterable<number> | undefined;
}

/**
 * The uids in `groups` that pass `accept` and a script's `FindFilter`, within the mod's quota. An entity with a row may have
 * moved in this call, so its distance is left to the isolate.
 */
export function findAmong(
  mod: HostedMod,
  filter: unknown,
  groups: SlotGroups,
  accept: (slot: number) => boolean,
): number[] {
  const { archetype, near, within } = checkKeys(filter, "a filter", ["archetype", "near", "within"]);
  const { table } = mod.world;
  const center = near === null ? null : checkVector(near, "near");
  const reach = checkNumber(within, "within", 0, Infinity);
  const found: number[] = [];
  mod.queryQuota.beginQuery();
  const base = archetype === null ? null : checkArchetype(mod, archetype);
  const wanted = base === null ? groups.keys() : [base, ...mod.host.registry.extendersOf(base)];
  for (const index of wanted) {
    for (const slot of groups.get(index) ?? []) {
      if (!accept(slot)) continue;
      if (center && !hasRow(mod, slot) && vec.distance(table.position(slot), center) > reach) continue;
      if (mod.queryQuota.mayReturn(slot)) found.push(table.uid(slot));
    }
  }
  return found;
}

function hasRow(mod: HostedMod, slot: number): boolean {
  return mod.world.table.owner(slot) === mod.index && !mod.hostSpawned.has(slot);
}

export function refOf({ table }: World, id: OwnerId): OtherRef {
  if (id >= 0) return [Other.entity, table.uid(id)];
  return id === MAP ? [Other.map, 0] : [Other.player, playerNumberOf(id)];
}

/** The slot of an entity that a mod may know of. Avatars are internal to the host, so they are not found. */
export function slotOf({ world }: HostedMod, uid: unknown): number | undefined {
  const slot = typeof uid === "number" ? world.table.slotOf(uid) : undefined;
  return slot === undefined || (world.table.owner(slot) === HOST && world.table.archetypes[slot] === world.avatar)
    ? undefined
    : slot;
}

export function checkArchetype(mod: HostedMod, index: unknown): number {
  return checkInteger(index, "an archetype", 0, mod.world.avatar - 1);
}

function findArchetype(mod: HostedMod, name: string): number {
  const prefix = `${mod.id}/archetype/`;
  const index = mod.host.registry.indexOf(name.includes(":") ? name : prefix + name);
  if (index !== undefined) return index;
  const declarer = name.includes(":") ? (name.split("/")[0] as string) : mod.id;
  if (!mod.host.named(declarer)) {
    throw new Error(
      `there is no archetype ${describe(name)}, because no mod ${describe(declarer)} is enabled; add it to [needs] in mod.toml, or check mods.has() first. A full name reads "author:mod/archetype/id"`,
    );
  }
  const names = mod.world.archetypes
    .filter((each) => each.mod === declarer && each.family === undefined)
    .map((each) => each.name.replace(prefix, ""));
  const listing =
    names.length > 0
      ? `${declarer} declares ${describeAll(names)}`
      : "declare it in mod.toml under [[declares.archetype]]; one that extends an absent mod's is left out";
  const elsewhere = mod.definition.dependencies
    .map((id) => `${id}/archetype/${name}`)
    .filter((full) => mod.host.registry.indexOf(full) !== undefined);
  throw new Error(`there is no archetype ${describe(name)}; ${didYouMean(name, [...elsewhere, ...names], listing)}`);
}

/** Those that a patch has taken away count too, so that the patch makes no script throw. */
function animationsOf({ host, world }: HostedMod, archetype: number): string[] {
  const names = host.registry.sceneOf(archetype)?.animations.map(({ name }) => name) ?? [];
  return [...names, ...(world.archetypes[archetype]?.lostAnimations ?? [])];
}
