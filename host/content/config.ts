import type { GrantName } from "../../sdk/rules.ts";
import type { PhysicsBuild } from "./physics-build.ts";

/** server.toml, with flags applied and every default filled in. */
export interface Config {
  readonly session: SessionConfig;
  readonly network: NetworkConfig;
  /** `[limits]`: the limits of each mod that `modLimits` does not name. */
  readonly limits: ModLimits;
  /** Each `[limits."author:mod"]`, with its missing keys taken from `limits`. */
  readonly modLimits: Readonly<Record<string, ModLimits>>;
  readonly grants: readonly Grant[];
}

export type LimitsByMod = Pick<Config, "limits" | "modLimits">;

interface SessionConfig {
  /** Shown to players. */
  readonly name: string;
  /** Null picks one at random for a new world. */
  readonly seed: number | null;
  readonly contentCheck: "hash" | "version";
  /** In metres. */
  readonly viewDistance: number;
  /** When a player's view has more moving entities than this, the far ones are sent less often. */
  readonly movesPerSend: number;
  readonly physics: PhysicsBuild;
  /** Player ids. */
  readonly admins: readonly string[];
  /** How long a tick may take on average before the heaviest mods are held back. */
  readonly tickMs: number;
  readonly isTickMsGiven: boolean;
  /** For all mods' heaps, entities and data together. */
  readonly memoryMb: number;
  /** For the log lines of all mods together. */
  readonly logKbPerSecond: number;
}

/** Stays in the supervisor: the simulation never sees it. */
export interface NetworkConfig {
  readonly port: number;
  readonly bind: string;
  readonly password: string | null;
  /** Where players open the page, when that is a name or a proxy: "https://play.example.com". */
  readonly origins: readonly string[];
  /** The addresses and ranges whose X-Forwarded-For header is trusted. */
  readonly proxies: readonly string[];
  /** The full paths of two PEM files. */
  readonly tls: { readonly cert: string; readonly key: string } | null;
  /** A full path. With null, bans last only as long as the session. */
  readonly banFile: string | null;
  readonly maxPlayers: number;
  /** Null means the default limit for other machines, and no limit for this one. */
  readonly maxPlayersPerAddress: number | null;
  readonly handshakeSeconds: number;
  /** How long a peer may go without reading before it is dropped. */
  readonly timeoutSeconds: number;
}

export interface ModLimits {
  /** CPU that a mod earns each tick. */
  readonly cpuMs: number;
  /** How much unspent CPU a mod can save for a burst. */
  readonly burstMs: number;
  /** How long one call may run before it is cut off. */
  readonly callMs: number;
  readonly heapMb: number;
  readonly entities: number;
  readonly colliders: number;
  /** Triangles in the meshes and hulls of a mod's colliders. Instances of one model at one scale count once. */
  readonly collisionTriangles: number;
  /** How many other colliders a mod's large colliders may overlap, counted once for each large one. */
  readonly overlaps: number;
  readonly stateKb: number;
  /** For one entity's `data`. */
  readonly dataKb: number;
  /** For the `data` of all entities together. */
  readonly totalDataKb: number;
  readonly storageKb: number;
  readonly timers: number;
  readonly signalsPerTick: number;
  /** How many touches a mod's entities may begin in one tick. */
  readonly touchesPerTick: number;
  readonly logLinesPerSecond: number;
}

/** `[[grants]]`: extra permissions that the host gives a mod. */
export interface Grant {
  readonly mod: string;
  /** Whether the mod may move any player at any time, as the gamemode may. */
  readonly movePlayers: boolean;
  /** Ids of mods whose entities it may change, or "*" for all. */
  readonly changeEntitiesOf: readonly string[];
  /** Whether it may set the environment, as the gamemode may. */
  readonly environment?: boolean;
  /** Whether it may hook what any player does, and kick players. */
  readonly moderate?: boolean;
  /** The embedding program's services that it may call. Never empty. */
  readonly services?: readonly string[];
}

/** Whether any of these tables gives the mod the grant. */
export function isGranted({ grants }: Pick<Config, "grants">, id: string, name: GrantName): boolean {
  return grants.some(
    ({ mod, movePlayers, changeEntitiesOf, moderate, environment, services }) =>
      mod === id &&
      { moderate, environment, move_players: movePlayers, change_entities_of: changeEntitiesOf.length > 0, services }[
        name
      ],
  );
}

export function mayCallService({ grants }: Pick<Config, "grants">, id: string, service: string): boolean {
  return grants.some(({ mod, services }) => mod === id && services?.includes(service));
}

export const DEFAULT_MOVES_PER_SEND = 500;

export const DEFAULT_LIMITS: ModLimits = {
  cpuMs: 8,
  burstMs: 2000,
  callMs: 250,
  heapMb: 128,
  entities: 100_000,
  colliders: 200_000,
  collisionTriangles: 4_000_000,
  overlaps: 120_000,
  stateKb: 256,
  dataKb: 16,
  totalDataKb: 32_768,
  storageKb: 16_384,
  timers: 10_000,
  signalsPerTick: 1000,
  touchesPerTick: 20_000,
  logLinesPerSecond: 200,
};
