import { decodeJson } from "../../checkpoints/records.ts";
import { slotOf } from "../../sandbox/answer-query.ts";
import type { QueryHandlers } from "../../sandbox/hosted-mod.ts";
import type { System, SystemContext } from "../system.ts";
import type { SavedProp } from "./saved-forms.ts";
import { spawnProps } from "./spawn-props.ts";

/** Puts a map's props into the world, and tells scripts what the map says of each map object. */
export function mapSystem(context: SystemContext): System {
  const { props, ground } = context.host.world.map;
  const objects = new Map(props.flatMap((prop) => (prop.object ? [[prop.archetype, prop]] : [])));
  let unsaved: Uint8Array | undefined;
  return {
    queries: {
      prop(mod, uid) {
        const slot = slotOf(mod, uid) ?? -1;
        const prop = objects.get(mod.world.table.archetypes[slot] as number);
        if (prop?.object?.mod !== mod.id) return null;
        const { seed, fields, placement } = prop.object;
        // A level's objects are copies of the props, and each has a key of its own.
        const key = ground.kind === "levels" ? (mod.memory.entityData.get(slot)?.id ?? "") : prop.key;
        return { key, seed, fields, placement };
      },
    } satisfies QueryHandlers<"prop">,

    placedUids() {
      const record = context.records("props").get("");
      return record ? decodeJson<SavedProp[]>(record).map(([, uid]) => uid) : [];
    },
    start() {
      unsaved = spawnProps(context);
    },

    save(changes) {
      if (unsaved) changes.push(["props", "", unsaved]);
      unsaved = undefined;
    },
  };
}
