import { checkKeys, checkVector } from "../../sdk/checks.ts";
import { IsLobby } from "../peer/download.ts";
import { lobbyOf } from "../peer/lobby.ts";
import type { Notice } from "../wire/packet.ts";
import { findRoom } from "./find-room.ts";
import { pageAddress, tokenForHost } from "./host-address.ts";
import { NodePeer } from "./node-peer.ts";
import type { JoinSessionOptions, Peer, PeerEvent } from "./peer.ts";
import { walkTo } from "./walk-to.ts";

const OPTIONS = [
  "name",
  "workshop",
  "fetch",
  "token",
  "password",
  "room",
  "create",
  "signal",
  "onProgress",
  "onEvent",
] satisfies (keyof JoinSessionOptions)[];
const TIMEOUT_MS = 30_000;
const MAX_WARNINGS = 10_000;

/**
 * Joins a running session as a player, and resolves once its first view has arrived. When the host refuses, it rejects
 * with a `JoinRefused` that lists everything at once. At a fleet's lobby it joins `room`, or a new session of the kind
 * `create`, or else the fullest that has a free place.
 *
 * @example
 * const ada = await joinSession("http://127.0.0.1:7480/", { name: "ada" });
 * await ada.walkTo([0, 0, 2]);
 * ada.use([0, 1, 3]);
 * await ada.leave();
 */
export async function joinSession(url: string, options: JoinSessionOptions = {}): Promise<Peer> {
  checkKeys(options, "the options", OPTIONS);
  const page = pageAddress(url);
  if (options.room === undefined && options.create === undefined) {
    try {
      return await joinAt(page, options);
    } catch (error) {
      if (!(error instanceof IsLobby)) throw error;
    }
  }
  const pass = await findRoom(lobbyOf(page) ?? page, options);
  return joinAt(pageAddress(pass.url), options, pass.ticket);
}

async function joinAt(page: URL, options: JoinSessionOptions, ticket?: string): Promise<Peer> {
  const { name = "Player", token, workshop, fetch, password, signal, onProgress, onEvent } = options;
  const warnings: string[] = [];
  const others = new Map<string, string>();
  let peer: NodePeer | undefined;

  function onNotice(notice: Notice): void {
    if (notice.type === "warning" && warnings.length < MAX_WARNINGS) warnings.push(notice.text);
    if (notice.type === "say" || notice.type === "warning") onEvent?.(notice);
    else if (notice.type === "chat") onEvent?.({ type: "chat", name: notice.name, text: notice.text });
    else if (notice.type === "roster" && peer) for (const event of compareRoster(peer, others)) onEvent?.(event);
  }

  peer = await NodePeer.join(page.href, {
    ...{ name, workshop, fetch, password, ticket, signal, onProgress },
    token: token === undefined ? undefined : tokenForHost(token, page),
    timeoutMs: TIMEOUT_MS,
    onNotice: onNotice,
  });
  try {
    await Promise.race([peer.arrived, peer.closed]);
    if (!peer.isJoined) throw await peer.closed;
    for (const event of compareRoster(peer, others)) onEvent?.(event);
  } catch (error) {
    await peer.leave();
    throw error;
  }
  return toPublicPeer(peer, page.href, warnings);
}

/** Brings `known` up to date. A resync sends the whole roster again, which causes no events. */
function compareRoster({ mirror: { players }, playerId }: NodePeer, known: Map<string, string>): PeerEvent[] {
  const events: PeerEvent[] = [];
  for (const [id, name] of known) if (!players.has(id) && known.delete(id)) events.push({ type: "leave", id, name });
  for (const { id, name } of players.values()) {
    if (id === playerId) continue;
    if (!known.has(id)) events.push({ type: "join", id, name });
    known.set(id, name);
  }
  return events;
}

function toPublicPeer(peer: NodePeer, url: string, warnings: readonly string[]): Peer {
  const { mirror } = peer;
  let walking: AbortController | undefined;

  return {
    id: peer.playerId,
    url,
    name: mirror.players.get(peer.playerId)?.name ?? "",
    get session() {
      return { name: peer.offer.name, mods: peer.offer.mods.map(({ id, version }) => ({ id, version })) };
    },
    get position() {
      return peer.position;
    },
    warnings,
    closed: peer.closed,
    entities: () =>
      peer.entities().map(({ uid, archetype, position, rotation, scale, visible, color, label }) => {
        return { uid, archetype, position, rotation, scale, visible, color, label };
      }),
    levels: () => [...peer.levels.loaded.keys()].sort(),
    levelHeightAt(x, z) {
      const heights = [...peer.levels.loaded.values()].flatMap(({ terrain }) => terrain.heightAt(x, z) ?? []);
      return heights.length > 0 ? Math.max(...heights) : null;
    },
    players: () => [...mirror.players.values()].map(({ id, name }) => ({ id, name })),
    walk(direction) {
      const [x, , z] = checkVector(direction, "the direction");
      const length = Math.max(1, Math.hypot(x, z));
      walking?.abort();
      peer.walk(x / length, z / length);
    },
    async walkTo(feet) {
      const target = checkVector(feet, "feet");
      walking?.abort();
      walking = new AbortController();
      return walkTo(peer, target, walking.signal);
    },
    jump: () => void peer.walk(...peer.heading, true),
    lookAt(point) {
      peer.lookAt(checkVector(point, "the point"));
      peer.walk(...peer.heading);
    },
    use(point) {
      if (point !== undefined) peer.lookAt(checkVector(point, "the point"));
      peer.send({ type: "use", ...peer.aim });
    },
    act: (id, options = {}) => peer.send(...peer.actionMessages(id, options)),
    chat: (text) => peer.send({ type: "chat", text: String(text) }),
    view: (id) => peer.findView(id)?.view,
    click: (view, button, values) => peer.click(view, button, values),
    leave: () => peer.leave(),
  };
}
