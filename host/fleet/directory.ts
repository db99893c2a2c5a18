// The records that nodes share, and pure functions over them.
import { compareText } from "../content/names.ts";
import { quoteAll } from "../formats/wording.ts";
import { type Description, type ListedKind, type ListedRoom, LOBBY_VERSION, type Lobby } from "../wire/lobby.ts";
import { LobbyError } from "./lobby-error.ts";
import { ALL_BUSY } from "./rooms.ts";

/** The version of `NodeRecord` and `RoomRecord`. Nodes ignore records of another version. */
export const RECORD_VERSION = 2;

export interface NodeRecord {
  readonly version: number;
  /** Colyseus's id of the process. */
  readonly id: string;
  /** The address of its lobby. Empty for a lone node, whose rooms' addresses are relative. */
  readonly address: string;
  /** The public half of its `NodeKey`. */
  readonly publicKey: string;
  /** Includes the saved worlds that the node knows of but does not hold. */
  readonly kinds: Readonly<Record<string, Description>>;
  /** Ids of saved worlds: those that the node may open, those with a file on some node, and those it could create. */
  readonly held: readonly string[];
  readonly made: readonly string[];
  readonly makeable: readonly string[];
  readonly rooms: number;
  /** How many more rooms it may open. */
  readonly free: number;
  readonly players: number;
  readonly draining: boolean;
}

/** A Colyseus room's metadata. */
export interface RoomRecord extends ListedRoom {
  readonly version: number;
  /** A hash of the address that asked for it. */
  readonly creator: string;
  /** The public key of the room's node. */
  readonly publicKey: string;
  /** False while it starts or closes. */
  readonly listed: boolean;
}

export interface Directory {
  /** The live nodes, beginning with this one. */
  readonly nodes: readonly NodeRecord[];
  readonly rooms: readonly { readonly roomId: string; readonly record: RoomRecord }[];
  /** The address of the node that each saved world belongs to, alive or not. */
  readonly pins: Readonly<Record<string, string>>;
}

export function isWorld({ nodes, pins }: Directory, id: string): boolean {
  return Object.hasOwn(pins, id) || nodes.some(({ kinds }) => Object.hasOwn(kinds, id) && kinds[id]?.saved);
}

/** Whether a saved world has a file somewhere, as far as the fleet can tell. A node that is down may have made it. */
export function isMade({ nodes, pins }: Directory, id: string): boolean {
  const isHolderDown = Object.hasOwn(pins, id) && !nodes.some(({ address }) => address === pins[id]);
  return isHolderDown || nodes.some(({ made }) => made.includes(id));
}

/** The nodes that could open a room of this kind, the least loaded first; or why there is none. */
export function chooseNodes(directory: Directory, kind: string): NodeRecord[] | LobbyError {
  if (isWorld(directory, kind)) return chooseHolders(directory, kind);
  const knowing = directory.nodes.filter(({ kinds }) => Object.hasOwn(kinds, kind));
  if (knowing.length === 0) {
    const offered = [...new Set(directory.nodes.flatMap(({ kinds }) => Object.keys(kinds)))].sort(compareText);
    return new LobbyError(410, `No kind of session has that name. Choose ${quoteAll(offered, "or")}.`);
  }
  const staying = knowing.filter(({ draining }) => !draining);
  if (staying.length === 0)
    return new LobbyError(503, "Every node that offers it is shutting down. Try again in a minute.");
  const load = ({ rooms, free }: NodeRecord): number => rooms / (rooms + free);
  const able = staying.filter(({ free }) => free > 0).sort((a, b) => load(a) - load(b) || a.players - b.players);
  return able.length > 0 ? able : new LobbyError(503, ALL_BUSY);
}

/** A new world is created on the node that was asked, if possible. */
function chooseHolders(directory: Directory, world: string): NodeRecord[] | LobbyError {
  const { nodes, pins } = directory;
  if (Object.hasOwn(pins, world)) {
    // A node that has just pinned a new world does not list it in `held` yet.
    const holder = nodes.find(
      (node) => node.address === pins[world] && [...node.held, ...node.makeable].includes(world),
    );
    if (holder && !holder.draining) return [holder];
    const state = holder ? "shutting down" : "down";
    return new LobbyError(503, `The node that holds this world is ${state}. The world comes back with it.`);
  }
  if (isMade(directory, world)) return new LobbyError(503, "No node that is up has this world's file.");
  const makers = nodes.filter(({ makeable, draining }) => makeable.includes(world) && !draining);
  if (makers.length > 0) return makers;
  return new LobbyError(503, "No node can make this world's file now. Whoever runs the fleet finds why in its log.");
}

export function listLobby(directory: Directory): Lobby {
  const unknown = { locked: false, saved: true, map: null, mods: [], maxPlayers: 0 };
  const described = new Map<string, Description>([
    ...Object.keys(directory.pins).map((id) => [id, { name: id, ...unknown }] as const),
    ...directory.nodes.flatMap(({ kinds }) => Object.entries(kinds)),
  ]);
  const kinds = [...described].map(([id, description]): ListedKind => {
    const nodes = chooseNodes(directory, id);
    if (nodes instanceof LobbyError) return { id, ...description, unavailable: nodes.message };
    return { id, ...(nodes[0]?.kinds[id] ?? description), unavailable: null };
  });
  const rooms = directory.rooms.flatMap(({ record: { version, creator, publicKey, listed, ...room } }) =>
    listed ? [room] : [],
  );
  return {
    version: LOBBY_VERSION,
    rooms: rooms.sort((a, b) => compareText(a.id, b.id)),
    kinds: kinds.sort((a, b) => compareText(a.id, b.id)),
  };
}
