import type { ComponentChange, ComponentChanges } from "../../../sdk/component-changes.ts";
import { modOf } from "../../checkpoints/records.ts";
import type { RollbackRules } from "../../checkpoints/rollback/rules.ts";

const RECORD = "player-components";

/** A mod's components go back whole. In other mods' components, the values that it was the last to write go back. */
export const COMPONENT_ROLLBACK: RollbackRules = {
  sharedFields: ["components"],

  takeBackFields(now, then, mod) {
    if (!now.components && !then?.components) return now;
    return { ...now, components: takeBackAll(now.components ?? {}, then && (then.components ?? {}), mod) ?? null };
  },

  takeBack({ mod, now, then }) {
    for (const id of new Set([...now.bytes(RECORD).keys(), ...then.bytes(RECORD).keys()])) {
      // The world may have forgotten a player since.
      if (now.bytes("player").has(id))
        now.set(RECORD, id, takeBackAll(now.get(RECORD, id) ?? {}, then.get(RECORD, id) ?? {}, mod));
    }
  },
};

/** `then` is undefined for an entity that is newer than the snapshot. It keeps what its spawner gave it. */
function takeBackAll(
  now: ComponentChanges,
  then: ComponentChanges | undefined,
  mod: string,
): ComponentChanges | undefined {
  const entries = Object.keys({ ...now, ...then }).flatMap((name) => {
    const change = then && modOf(name) === mod ? then[name] : takeBackWrites(now[name], then?.[name], mod);
    return change ? [[name, change] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function takeBackWrites(
  now: ComponentChange | undefined,
  then: ComponentChange | undefined,
  mod: string,
): ComponentChange | undefined {
  if (!now?.has) return now?.by === mod ? then : now;
  const fields = now.fields.flatMap((field) =>
    field[2] === mod ? (then?.fields.filter(([name]) => name === field[0]) ?? []) : [field],
  );
  // The mod has added the component since, and no other mod has written to it.
  if (now.by === mod && !now.fields.some(([, , by]) => by !== mod)) return then;
  return { ...now, fields };
}
