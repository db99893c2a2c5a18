import { MAX_SCALE } from "../../../../sdk/checks.ts";
import { rotationOfYaw, type Vec3, vec } from "../../../../sdk/vectors.ts";
import type { ModLimits } from "../../../content/config.ts";
import { type BakedObject, bakeForSimulation } from "../../../content/ground/baked-level.ts";
import { type LevelEntry, objectId, type WorldLayout } from "../../../content/ground/world-layout.ts";
import { WORLD_LIMITS } from "../../../content/ground/world-limits.ts";
import { sha256 } from "../../../content/sha256.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import { megabytes } from "../../../formats/wording.ts";
import type { BuiltProp } from "../../maps/objects/built-prop.ts";
import type { KindRule } from "../declare.ts";
import type { LevelObject } from "./read-objects.ts";
import type { WorldFaults } from "./world-files.ts";
import type { LevelSource, WorldSource } from "./world-source.ts";
import type { WorldTemplates } from "./world-templates.ts";

/** The same limit as for an id that a script sets. */
const LONGEST_ID = 200;

type ObjectsByLevel = ReadonlyMap<LevelSource, readonly BakedObject[]>;

/** Turns a world's objects into copies of templates. Objects with a fault are left out. */
export async function placeObjects(
  { declared, levels }: WorldSource,
  templates: WorldTemplates,
  faults: WorldFaults,
  limits: ModLimits,
): Promise<{ templates: BuiltProp[]; objects: ObjectsByLevel }> {
  for (const rule of declared.kinds.values()) templates.check(rule);
  const requests = levels.map((level) =>
    level.objects.flatMap((object) => {
      const rule = declared.kinds.get(object.kind);
      const key = rule && templates.add(level, object, rule);
      return rule && key ? { object, rule, key } : [];
    }),
  );
  const built = await templates.build();
  const byKey = new Map(built.map((template) => [template.key, template]));
  const objects = levels.map((level, index) => {
    const baked = (requests[index] ?? []).flatMap(({ object, rule, key }) => {
      const template = byKey.get(key);
      if (!template) return [];
      const data = Object.keys(object.fields).length > 0 ? JSON.stringify(object.fields) : null;
      const transform = transformOf(object, rule, template);
      const copy = { id: object.id, archetype: template.archetype.name, transform, data };
      const fault = findFault(level, copy, limits);
      return fault ? (faults.inObject(level, object, fault) ?? []) : copy;
    });
    return [level, baked] as const;
  });
  return { templates: built, objects: new Map(objects) };
}

/** Bakes every level for the simulation. Returns undefined if a fault was reported. */
export function bakeWorld(
  { declared, levels }: WorldSource,
  objects: ObjectsByLevel,
  faults: WorldFaults,
): { layout: WorldLayout; files: Map<string, Uint8Array> } | undefined {
  const files = new Map<string, Uint8Array>();
  let size = 0;
  const keep = (bytes: Uint8Array): string => {
    const hash = sha256(bytes);
    files.set(hash, bytes);
    size += bytes.length;
    return hash;
  };
  const entries = levels.map((level): LevelEntry => {
    const { ground, peerFile, neighbours, fields } = level;
    const hash = keep(bakeForSimulation(ground, objects.get(level) ?? []));
    const { id, name, area } = ground;
    return { id, name, area, neighbours, fields, hash, peerFile: { hash: keep(peerFile), size: peerFile.length } };
  });
  if (size > WORLD_LIMITS.bakedBytes) {
    const message = `baked, this world has ${megabytes(size)}, and the limit is ${megabytes(WORLD_LIMITS.bakedBytes)}`;
    return faults.add(declared.file.node.diagnose({ code: "map-too-large", message, hint: "split it into several" }));
  }
  const along = (side: number) => entries.map(({ area }) => area[side] as number);
  const top = Math.max(0, ...declared.rules.map(({ height }) => height));
  const bounds = {
    min: [Math.min(...along(0)), levels[0]?.ground.bottom ?? 0, Math.min(...along(1))],
    max: [Math.max(...along(2)), top, Math.max(...along(3))],
  } as const;
  const { loadRadius, unloadRadius } = declared;
  return { layout: { kind: "levels", bounds, levels: entries, loadRadius, unloadRadius }, files };
}

function transformOf(object: LevelObject, { lift, stretch }: KindRule, template: BuiltProp): number[] {
  const { start: position, yaw } =
    template.object?.placement.kind === "line" ? object.line : { start: object.position, yaw: object.yaw };
  const [width, , depth] = vec.sub(template.bounds.max, template.bounds.min);
  const fit = (wanted: number, own: number) =>
    stretch && wanted > 0 && own > 0 ? Math.min(MAX_SCALE, wanted / own) : 1;
  const scale: Vec3 = [fit(object.size[0], width), 1, fit(object.size[1], depth)];
  return [...vec.add(position, [0, template.position[1] + lift, 0]), ...rotationOfYaw(yaw), ...scale];
}

function findFault(
  { ground }: LevelSource,
  { id, data, transform }: BakedObject,
  limits: ModLimits,
): Fault | undefined {
  if (objectId(ground.id, id).length > LONGEST_ID) {
    const message = `with its level's, its id has more than ${LONGEST_ID} characters`;
    return { code: "bad-value", message, hint: "give the level's file a shorter path" };
  }
  if ((data?.length ?? 0) > limits.dataKb * 1024) {
    const message = `its fields are over the ${limits.dataKb} KB that an entity's data may have`;
    return { code: "bad-field", message, hint: "write less in them, or raise data_kb under [limits] in server.toml" };
  }
  if (transform.slice(0, 3).every((part) => Math.abs(part) <= WORLD_LIMITS.reach)) return undefined;
  const message = `it lies more than ${WORLD_LIMITS.reach} m from the origin`;
  return { code: "bad-placement", message, hint: "move it into its level" };
}
