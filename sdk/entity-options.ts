import { checkKeys, checkNumber, checkText, checkVector, describe, isRecord } from "./checks.ts";
import { componentNamed, findWith, hasComponent } from "./components.ts";
import type { ArchetypeName, ComponentFields, ComponentName, EntityData, ParticlesName } from "./declarations.ts";
import type { Light, LoopingSound } from "./effect-settings.ts";
import type { Player } from "./player.ts";
import { archetypeNamed } from "./runtime/archetypes.ts";
import { handleOf, listSpawned, recordOf, recordsById } from "./runtime/entities.ts";
import type { EntityHandle, EntityRecord } from "./runtime/entity-record.ts";
import { session } from "./runtime/session.ts";
import { type Quat, type Vec3, vec } from "./vectors.ts";

/**
 * The starting values of a new entity. Each key sets the `Entity` property of the same name.
 *
 * @example
 * Entity.spawn("arrow", { position: eye, velocity: [0, 0, 40], gravityScale: 0.2, continuous: true, lifetime: 5 });
 */
export interface SpawnOptions {
  position?: Vec3;
  rotation?: Quat;
  yaw?: number;
  scale?: Vec3 | number;
  visible?: boolean;
  visibleTo?: readonly Player[] | null;
  color?: string | null;
  label?: string;
  data?: EntityData;
  /** The fields to `set` in each of these components. */
  components?: { readonly [C in ComponentName]?: ComponentFields<C> };
  lifetime?: number | null;
  gravityScale?: number;
  continuous?: boolean;
  group?: number;
  ignoreGroups?: readonly number[];
  velocity?: Vec3;
  angularVelocity?: Vec3;
  light?: Partial<Light> | null;
  particles?: ParticlesName | null;
  sound?: LoopingSound | null;
}

/**
 * Filters for `Entity.find()`. An entity must match every key that is given.
 *
 * @example
 * const targets = Entity.find({ archetype: "creep", near: tower.position, within: 8 });
 */
export interface FindOptions<A extends ArchetypeName = ArchetypeName> {
  /** Also finds instances of the archetypes that extend it. */
  archetype?: A;
  /** Finds the entities that have this component. */
  with?: ComponentName;
  /** Finds the entities whose id, as this mod has set it, starts with this text. */
  idPrefix?: string;
  /** Finds the entities whose position is at most `within` metres from this point. Give both keys together. */
  near?: Vec3;
  within?: number;
}

const SPAWN_KEYS = [
  "position",
  "rotation",
  "yaw",
  "scale",
  "visible",
  "visibleTo",
  "color",
  "label",
  "data",
  "components",
  "lifetime",
  "gravityScale",
  "continuous",
  "group",
  "ignoreGroups",
  "velocity",
  "angularVelocity",
  "light",
  "particles",
  "sound",
] as const satisfies (keyof SpawnOptions)[];

export function applyOptions(entity: EntityHandle, options: unknown, skip?: readonly string[]): void {
  if (isRecord(options) && "id" in options) {
    throw new TypeError('an id is no option; use Entity.ensure("id", "archetype", options), or setId("id") afterwards');
  }
  const given = checkKeys(options, "the options", SPAWN_KEYS);
  if (given.yaw !== undefined && given.rotation !== undefined) throw new TypeError("give rotation or yaw, not both");
  for (const key in given) {
    const value = given[key as keyof SpawnOptions];
    if (value === undefined || skip?.includes(key)) continue;
    if (key === "components") setComponents(entity, value);
    else Reflect.set(entity, key, value);
  }
}

function setComponents(entity: EntityHandle, components: unknown): void {
  if (!isRecord(components))
    throw new TypeError(`components must be an object such as { health: { current: 5 } }, not ${describe(components)}`);
  for (const [name, fields] of Object.entries(components)) {
    if (fields !== undefined) entity.set(name as ComponentName, fields as ComponentFields<ComponentName>);
  }
}

export function findEntities(query: unknown): EntityHandle[] {
  const options = typeof query === "string" ? { archetype: query } : query;
  const given = checkKeys(options, "the options", ["archetype", "with", "idPrefix", "near", "within"]);
  if ((given.near === undefined) !== (given.within === undefined)) {
    throw new TypeError("near and within go together, as in { near: [0, 0, 0], within: 10 }");
  }
  const info = given.archetype === undefined ? null : archetypeNamed(given.archetype);
  const archetype = info?.index ?? null;
  const near = given.near === undefined ? null : checkVector(given.near, "near");
  const within = checkNumber(given.within ?? 0, "within", 0, Infinity);
  const component = given.with === undefined ? undefined : componentNamed(given.with);
  if (component === null) return [];
  const isNear = (entity: EntityHandle): boolean => !near || vec.distance(entity.position, near) <= within;
  const matches = (record: EntityRecord): boolean =>
    (!info || record.archetype === info || record.archetype.bases.includes(info.name)) && isNear(handleOf(record));

  if (given.idPrefix !== undefined) {
    const prefix = checkText(given.idPrefix, "idPrefix", 200);
    return [...recordsById.values()]
      .filter((record) => record.id.startsWith(prefix) && matches(record))
      .filter((record) => !component || hasComponent(record, component))
      .map(handleOf)
      .sort(byAge);
  }
  if (component) return findWith(component, { archetype, near, within }, matches).map(handleOf).sort(byAge);
  const own = listSpawned(archetype);
  const found = near ? own.filter(isNear) : own.slice();
  const count = found.length;
  for (const extender of info?.extenders ?? [])
    for (const each of listSpawned(extender)) if (isNear(each)) found.push(each);
  const others = session().ask("find", { archetype, near, within }).map(recordOf);
  for (const record of others) if (!record.despawnedHere) found.push(handleOf(record));
  return found.length > count ? found.sort(byAge) : found;
}

function byAge(a: EntityHandle, b: EntityHandle): number {
  return a.uid - b.uid;
}
