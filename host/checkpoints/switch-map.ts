import type { RecordChange, SaveRecord } from "../saves/records.ts";
import { decodeJson, encodeJson } from "./records.ts";
import type { SavedWorld } from "./saved-forms.ts";

const OTHER_MAP = "shelved";

interface MapSwitch {
  /** The records after `changes` are applied. */
  readonly records: readonly SaveRecord[];
  readonly changes: readonly RecordChange[];
  /** A line for the log; null when the map has not changed. */
  readonly message: string | null;
}

/**
 * A save holds one world for each map that it has been played on. This puts the last world aside, and restores or begins
 * the world for `map`. `storage` is common to all worlds. The tick and the counters continue, so that no value is reused.
 * A new world has `newSeed`, or else the seed of the last world.
 */
export function switchMap(records: readonly SaveRecord[], map: string, newSeed: number | null = null): MapSwitch {
  const last = worldIn(records);
  if (!last || last.map === map) return { records, changes: [], message: null };

  const isWanted = ([kind, key]: SaveRecord) => kind === OTHER_MAP && key.startsWith(`${map} `);
  const stays = (record: SaveRecord) =>
    ["storage", "undo"].includes(record[0]) || (record[0] === OTHER_MAP && !isWanted(record));
  const moved = records.filter((record) => !stays(record));
  const putAside = moved
    .filter((record) => !isWanted(record))
    .map(([kind, key, value]): SaveRecord => [OTHER_MAP, `${last.map} ${kind} ${key}`, value]);
  const returned = moved.filter(isWanted).map(([, name, value]): SaveRecord => {
    const [, kind = "", ...key] = name.split(" ");
    return [kind, key.join(" "), value];
  });
  const { mail = [], running = [], present = [], seed = newSeed ?? last.seed } = worldIn(returned) ?? {};
  const world: SavedWorld = { ...last, map, seed, mail, running, present };
  const added: SaveRecord[] = [
    ...putAside,
    ...returned.filter(([kind]) => kind !== "world"),
    ["world", "", encodeJson(world)],
  ];
  const next =
    returned.length > 0 ? `the world on ${map} goes on from where it was left` : `a new one begins on ${map}`;
  return {
    records: [...records.filter(stays), ...added],
    changes: [...moved.map(([kind, key]): RecordChange => [kind, key, null]), ...added],
    message: `The world on ${last.map} is kept until that map is played again, and ${next}.`,
  };
}

/** The maps of the worlds that are put aside. */
export function otherMapsIn(records: readonly SaveRecord[]): string[] {
  return [...new Set(records.flatMap(([kind, key]) => (kind === OTHER_MAP ? key.slice(0, key.indexOf(" ")) : [])))];
}

export function worldIn(records: readonly SaveRecord[]): SavedWorld | undefined {
  const record = records.find(([kind]) => kind === "world");
  return record && decodeJson<SavedWorld>(record[2]);
}
