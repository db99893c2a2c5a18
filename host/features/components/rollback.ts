import type { ComponentChange, ComponentChanges } from "../../../sdk/component-changes.ts";
import { modOf } from "../../checkpoints/records.ts";
import type { RollbackRules, RollbackScope } from "../../checkpoints/rollback/rules.ts";

const RECORD = "player-components";

/** A mod's components go back whole. In other mods' components, its removals and the values that it was the last to write go back. */
export const COMPONENT_ROLLBACK: RollbackRules = {
  sharedFields: ["components"],

  takeBackFields(now, then, scope) {
    if (!now.components && !then?.components) return now;
    return { ...now, components: takeBackAll(now.components ?? {}, then && (then.components ?? {}), scope) ?? null };
  },

  takeBack({ now, then, ...scope }) {
    for (const id of new Set([...now.bytes(RECORD).keys(), ...then.bytes(RECORD).keys()])) {
      // The world may have forgotten a player since.
      if (now.bytes("player").has(id))
        now.set(RECORD, id, takeBackAll(now.get(RECORD, id) ?? {}, then.get(RECORD, id) ?? {}, scope));
    }
  },
};

/** `then` is undefined for an entity that is newer than the snapshot. It keeps what its spawner gave it. */
function takeBackAll(
  now: ComponentChanges,
  then: ComponentChanges | undefined,
  { mod, isUndo }: RollbackScope,
): ComponentChanges | undefined {
  const entries = Object.keys({ ...now, ...then }).flatMap((name) => {
    const earlier = then?.[name];
    let change = then && modOf(name) === mod ? earlier : takeBackWrites(now[name], earlier, mod);
    if (isUndo && earlier) change = repeatWrites(change, earlier, mod);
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

/** Makes the mod's removal, or its writes, in `then` again. */
function repeatWrites(
  now: ComponentChange | undefined,
  then: ComponentChange,
  mod: string,
): ComponentChange | undefined {
  const written = then.fields.filter(([, , by]) => by === mod);
  if (then.by !== mod && written.length === 0) return now;
  if (!then.has || !now?.has) return then;
  const others = now.fields.filter(([name]) => !written.some(([each]) => each === name));
  return { ...now, by: then.by, fields: [...others, ...written] };
}
