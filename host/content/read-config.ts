import {
  anyValue,
  type Field,
  flag,
  integerIn,
  type Located,
  located,
  numberIn,
  oneOf,
  text,
} from "../formats/toml/fields.ts";
import { isTable, listOf, readTable, table, tableEntries } from "../formats/toml/read-table.ts";
import type { TomlNode } from "../formats/toml/toml-node.ts";
import { type Config, DEFAULT_LIMITS, DEFAULT_MOVES_PER_SEND, type Grant, type ModLimits } from "./config.ts";
import { bareName, modId, modIdKey } from "./name-fields.ts";
import { DEFAULT_PHYSICS } from "./physics-build.ts";
import { type FleetChoices, readFleet } from "./read-fleet.ts";
import { NETWORK_FLAGS, readNetwork } from "./read-network.ts";

/** What the host asked for. `config` is for the session, and the rest is for loading. */
export interface HostSettings {
  readonly config: Config;
  readonly fleet: FleetChoices;
  readonly modFilter: ModFilter;
  readonly map: Located<string> | undefined;
  /** Whether `map` came from the file and `mods` from a flag. The flag then decides if the map's mod is enabled. */
  readonly modsOverrideMap: boolean;
  /** Each `[settings."author:mod"]`, which only that mod's manifest can check. */
  readonly settings: ReadonlyMap<string, TomlNode>;
  /** Likewise each `[keys."author:mod"]` and `[commands."author:mod"]`. */
  readonly keys: ReadonlyMap<string, TomlNode>;
  readonly commands: ReadonlyMap<string, TomlNode>;
  /** The mods that `exclude`, limits, grants and those tables name. */
  readonly mentions: readonly Located<string>[];
}

export interface ModFilter {
  /** Undefined enables every installed mod. */
  readonly mods: readonly Located<string>[] | undefined;
  /** Whether `mods` came from a flag, and so overrides `exclude` and `gamemode`. */
  readonly modsOverride: boolean;
  readonly exclude: readonly Located<string>[];
  readonly gamemode: Located<string> | undefined;
  /** The mod that has the session's map. */
  readonly mapMod?: string | undefined;
  /** Whether the map came from a flag, and so overrides `exclude`. */
  readonly mapOverride?: boolean;
}

const mods = listOf(located(modId));
const map = located(text);
const seed = integerIn(-Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);

const milliseconds = numberIn(0.01, 3_600_000);
const count = integerIn(0, 2 ** 31 - 1);
/** The limits that are not counts. */
const LIMIT_FIELDS: Readonly<Record<string, Field<number>>> = {
  cpuMs: milliseconds,
  burstMs: numberIn(0, 3_600_000),
  callMs: numberIn(1, 3_600_000),
  // isolated-vm makes no isolate below 8 MB.
  heapMb: integerIn(8, 65_536),
};

const SCHEMA = {
  what: "server.toml",
  fields: {
    session: table({
      what: "[session]",
      fields: {
        name: text,
        mods,
        exclude: mods,
        gamemode: located(modId),
        map,
        seed,
        content_check: oneOf(["hash", "version"]),
        view_distance: numberIn(1, 2000),
        physics: oneOf(["default", "plain", "simd"]),
        moves_per_send: numberIn(1, 1_000_000),
        admins: listOf(text),
        tick_ms: milliseconds,
        memory_mb: integerIn(8, 2 ** 31 - 1),
        log_kb_per_second: count,
      },
      mistakes: { ...movedTo("[network]", "port", "bind", "password"), ...movedTo("[limits]", "cpu_ms", "heap_mb") },
    }),
    network: anyValue,
    fleet: anyValue,
    limits: anyValue,
    grants: listOf(
      table({
        what: "a grant",
        fields: {
          mod: located(modId),
          move_players: flag,
          moderate: flag,
          environment: flag,
          services: listOf(bareName),
          change_entities_of: listOf(located((node) => (node.value === "*" ? "*" : modId(node)))),
        },
        required: { mod: 'mod = "author:mod"' },
      }),
    ),
    settings: anyValue,
    keys: anyValue,
    commands: anyValue,
  },
  mistakes: {
    ...Object.fromEntries(
      ["mod", "declares", "needs", "wants", "conflicts"].map((key) => [key, "move it to the mod's own mod.toml"]),
    ),
    ...movedTo("[session]", "mods", "exclude", "gamemode", "map", "seed"),
    ...movedTo("[network]", "port", "bind", "password"),
  },
};

const FLAGS = { mods, map, seed, ...NETWORK_FLAGS };

/** Reads server.toml and the flags, which override it. An invalid value is reported, and takes its default. */
export function readConfig(file: TomlNode, flagValues: TomlNode, folder: string): HostSettings {
  const { session = {}, grants = [] } = readTable(file, SCHEMA);
  const { mods, map, seed, ...networkFlags } = readTable(flagValues, { what: "a request", fields: FLAGS });
  const { limits, modLimits, named } = readLimits(file.child("limits"));
  const [settings, keys, commands] = [byMod(file, "settings"), byMod(file, "keys"), byMod(file, "commands")];
  const granted = grants.flatMap((grant) => [...(grant.mod ? [grant.mod] : []), ...(grant.change_entities_of ?? [])]);
  const exclude = session.exclude ?? [];
  // Unless they are given, the session's budgets grow with what the host allows one mod.
  const highest = (key: keyof ModLimits): number =>
    Math.max(DEFAULT_LIMITS[key], ...[limits, ...Object.values(modLimits)].map((each) => each[key]));
  return {
    config: {
      session: {
        name: session.name ?? "Modyard",
        seed: seed ?? session.seed ?? null,
        contentCheck: session.content_check ?? "hash",
        viewDistance: session.view_distance ?? 160,
        physics: session.physics === "plain" ? "plain" : DEFAULT_PHYSICS,
        movesPerSend: session.moves_per_send ?? DEFAULT_MOVES_PER_SEND,
        admins: session.admins ?? [],
        tickMs: session.tick_ms ?? 2 * highest("cpuMs"),
        isTickMsGiven: session.tick_ms !== undefined,
        memoryMb: session.memory_mb ?? 8 * highest("heapMb"),
        logKbPerSecond: session.log_kb_per_second ?? highest("logLinesPerSecond") / 2,
      },
      network: { ...readNetwork(file.child("network"), folder), ...networkFlags },
      limits,
      modLimits,
      grants: grants.flatMap(
        ({ mod, move_players = false, moderate, environment, change_entities_of = [], services = [] }): Grant[] => {
          const changeEntitiesOf = change_entities_of.map(({ value }) => value);
          const optional = {
            ...(moderate && { moderate }),
            ...(environment && { environment }),
            ...(services.length > 0 && { services }),
          };
          return mod ? [{ mod: mod.value, movePlayers: move_players, changeEntitiesOf, ...optional }] : [];
        },
      ),
    },
    fleet: readFleet(file.child("fleet"), folder),
    modFilter: {
      mods: mods ?? session.mods,
      modsOverride: mods !== undefined,
      mapOverride: map !== undefined,
      exclude,
      gamemode: session.gamemode,
    },
    map: map ?? session.map,
    modsOverrideMap: map === undefined && mods !== undefined,
    settings,
    keys,
    commands,
    mentions: [
      ...exclude,
      ...granted.filter(({ value }) => value !== "*"),
      ...[...named, ...settings.values(), ...keys.values(), ...commands.values()].map((node) => ({
        value: node.key,
        node,
      })),
    ],
  };
}

function byMod(file: TomlNode, section: string): Map<string, TomlNode> {
  const tables = tableEntries(file.child(section)).filter((node) => modIdKey(node) !== undefined);
  return new Map(tables.map((node) => [node.key, node]));
}

/** `[limits]` holds both the limits for all and a table for each mod with its own. */
function readLimits(node: TomlNode): Pick<Config, "limits" | "modLimits"> & { named: TomlNode[] } {
  const entries = tableEntries(node);
  const shared = Object.fromEntries(
    entries.filter(({ value }) => !isTable(value)).map(({ key, value }) => [key, value]),
  );
  const limits = readModLimits(node.withValue(shared), DEFAULT_LIMITS);
  const named = entries.filter((entry) => isTable(entry.value) && modIdKey(entry) !== undefined);
  const own = named.map((entry) => [entry.key, readModLimits(entry, limits)]);
  return { limits, modLimits: Object.fromEntries(own), named };
}

/** Reads a table of limits, whose keys are in snake_case. A limit that it leaves out comes from `defaults`. */
function readModLimits(node: TomlNode, defaults: ModLimits): ModLimits {
  const snakeCase = (name: string) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  const names = Object.keys(defaults) as (keyof ModLimits)[];
  const fields = Object.fromEntries(names.map((name) => [snakeCase(name), LIMIT_FIELDS[name] ?? count]));
  const mistakes = movedTo("[session]", "tick_ms", "memory_mb", "log_kb_per_second");
  const values = readTable(node, { what: "[limits]", fields, mistakes });
  const limits = { ...defaults };
  for (const name of names) limits[name] = values[snakeCase(name)] ?? defaults[name];
  return limits;
}

function movedTo(header: string, ...keys: string[]): Record<string, string> {
  return Object.fromEntries(keys.map((key) => [key, `move it below ${header}`]));
}
