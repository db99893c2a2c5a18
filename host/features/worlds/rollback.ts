import { modOf } from "../../checkpoints/records.ts";
import { endPairs } from "../../checkpoints/rollback/inboxes.ts";
import type { ModRollback, RollbackRules } from "../../checkpoints/rollback/rules.ts";
import type { SavedState } from "../../checkpoints/rollback/saved-state.ts";
import { shiftFields } from "../../checkpoints/rollback/shift-ticks.ts";
import type { SavedInbox } from "../../checkpoints/saved-forms.ts";
import type { ObjectChange } from "./saved-forms.ts";
import { changeIn, keyIn, readRecord } from "./system/level-changes.ts";

type Level = ReturnType<typeof readRecord>;

/** Levels and their objects belong to the world's mod. Any other mod has only its share in those objects. */
export const WORLD_ROLLBACK: RollbackRules = {
  shiftTicks(state, ticks) {
    for (const [id, level] of levelsIn(state)) {
      const shift = ({ fields, ...change }: ObjectChange): ObjectChange => ({
        ...change,
        ...(fields && { fields: shiftFields(fields, ticks) }),
      });
      setLevel(state, id, { ...level, changes: level.changes.map((line) => withChange(line, shift(changeIn(line)))) });
    }
  },

  placedUids: (state) => [...levelsIn(state).values()].flatMap(({ resident }) => resident?.uids ?? []),

  takeBack(rollback) {
    const { mod, now, then } = rollback;
    if (modOf(now.world.map) === mod)
      for (const kind of ["level", "level-source"]) now.copyFrom(then, kind, () => true);
    else takeBackUnloaded(rollback);
    const levels = levelsIn(now);
    now.edit<SavedInbox>("inbox", (inbox) =>
      endPairs(inbox, (opener) => opener[0] === "level" && !levels.get(opener[1])?.resident?.announced),
    );
  },
};

/** A level's record lacks its loaded objects, so it can be compared only if the level is unloaded at both times. */
function takeBackUnloaded({ mod, now, then, takeBackFields }: ModRollback): void {
  const [levelsNow, levelsThen] = [levelsIn(now), levelsIn(then)];
  for (const id of new Set([...levelsNow.keys(), ...levelsThen.keys()])) {
    const [level = { hosts: [], changes: [] }, earlier] = [levelsNow.get(id), levelsThen.get(id)];
    if (level.resident || earlier?.resident) continue;
    const before = new Map(earlier?.changes.map((line) => [keyIn(line), changeIn(line)]));
    const lines = new Map([...before].map(([key, { kind }]) => [key, ` ${key}\t${JSON.stringify({ kind })}`]));
    for (const line of level.changes) lines.set(keyIn(line), line);
    const changes = [...lines].map(([key, line]) => {
      const change = changeIn(line);
      const { fields = {}, notes = [] } = before.get(key) ?? {};
      return withChange(line, {
        ...change,
        fields: takeBackFields(change.fields ?? {}, fields),
        notes: [...(change.notes ?? []).filter(([by]) => by !== mod), ...notes.filter(([by]) => by === mod)],
      });
    });
    setLevel(now, id, { ...level, changes });
  }
}

function levelsIn(state: SavedState): Map<string, Level> {
  return new Map([...state.bytes("level")].map(([id, bytes]) => [id, readRecord(bytes)]));
}

function setLevel(state: SavedState, id: string, { changes, ...level }: Level): void {
  state.bytes("level").set(id, Buffer.from([JSON.stringify(level), ...changes].join("\n")));
}

function withChange(line: string, change: ObjectChange): string {
  return `${line.slice(0, line.indexOf("\t"))}\t${JSON.stringify(change)}`;
}
