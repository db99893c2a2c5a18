import { type CameraSetting, checkCamera, OWN_CAMERA } from "../../sdk/camera-settings.ts";
import { isRecord } from "../../sdk/checks.ts";
import type { UiView } from "../../sdk/ui.ts";
import { yawOf } from "../../sdk/vectors.ts";
import { ByteReader, WireError } from "../wire/bytes.ts";
import {
  AVATAR_ARCHETYPE,
  type Notice,
  type OwnState,
  type RosterEntry,
  readOwnState,
  Section,
  type WorldInfo,
} from "../wire/packet.ts";
import { type EntityListener, MirroredCells } from "./mirrored-cells.ts";
import type { MirroredEntity } from "./read-fields.ts";

interface MirrorListener extends EntityListener {
  /** The world starts again. Every entity, HUD and panel has been removed. */
  reset?(world: WorldInfo): void;
  notice?(notice: Notice): void;
  /** Everything that was in view at the last reset has arrived. */
  arrived?(): void;
  /** After each whole packet. */
  updated?(tick: number): void;
}

/** A peer's copy of the world around its player, updated by the host's packets. */
export class Mirror {
  /** By uid, players' avatars included. */
  readonly entities: ReadonlyMap<number, MirroredEntity>;
  readonly players = new Map<string, RosterEntry>();
  /** HUDs and panels, by `<mod>/<id>`. */
  readonly views = new Map<string, { readonly mod: string; readonly id: string; readonly view: UiView }>();
  world: WorldInfo | null = null;
  own: OwnState | null = null;
  camera: CameraSetting = OWN_CAMERA;
  tick = 0;

  readonly #hasArchetype: (name: string) => boolean;
  readonly #listener: MirrorListener;
  readonly #cells: MirroredCells;
  readonly #warnedOf = new Set<string>();

  constructor(hasArchetype: (name: string) => boolean, listener: MirrorListener = {}) {
    this.#hasArchetype = hasArchetype;
    this.#listener = listener;
    this.#cells = new MirroredCells((index) => this.#resolve(index), listener);
    this.entities = this.#cells.entities;
  }

  /** Throws a `WireError` when the bytes are not a packet. */
  apply(packet: Uint8Array): void {
    const reader = new ByteReader(packet);
    this.tick = reader.varint();
    this.#cells.beginPacket(this.tick);
    while (!reader.done) this.#readSection(reader);
    this.#cells.endPacket();
    this.#listener.updated?.(this.tick);
  }

  /** The way that a player faces, once their body is in view. */
  yawOf(playerId: string): number | undefined {
    const body = this.entities.get(this.players.get(playerId)?.entity ?? 0);
    return body && yawOf(body.rotation);
  }

  #readSection(reader: ByteReader): void {
    const tag = reader.u8();
    if (tag === Section.cell) this.#cells.readOps(reader);
    else if (tag === Section.moves) this.#cells.readMoves(reader);
    else if (tag === Section.paced) this.#cells.readPacedMoves(reader);
    else if (tag === Section.handover) this.#cells.readHandovers(reader);
    else if (tag === Section.near) this.#cells.readNear(reader);
    else if (tag === Section.drop) this.#cells.drop(reader.varint());
    else if (tag === Section.hold) this.#cells.hold(reader.varint());
    else if (tag === Section.arrived) this.#listener.arrived?.();
    else if (tag === Section.self) this.own = readOwnState(reader);
    else if (tag === Section.notice) this.#notice(readNotice(reader));
    else if (tag === Section.reset) this.#reset(readWorldInfo(reader));
    else throw new WireError(`there is no section with the tag ${tag}`);
  }

  #reset(world: WorldInfo): void {
    this.#cells.clear();
    this.players.clear();
    this.views.clear();
    this.camera = OWN_CAMERA;
    this.world = world;
    this.#listener.reset?.(world);
  }

  #notice(notice: Notice): void {
    if (notice.type === "roster") {
      for (const id of notice.left) this.players.delete(id);
      for (const player of notice.players) this.players.set(player.id, player);
    } else if (notice.type === "ui") {
      const { mod, id, view } = notice;
      if (view) this.views.set(`${mod}/${id}`, { mod, id, view });
      else this.views.delete(`${mod}/${id}`);
    } else if (notice.type === "camera") this.camera = readCamera(notice.camera);
    this.#listener.notice?.(notice);
  }

  #resolve(index: number): [name: string, known: boolean] {
    const archetype = this.world?.archetypes[index];
    if (typeof archetype !== "string") throw new WireError("an instance names no archetype of this world");
    const known = archetype === AVATAR_ARCHETYPE || this.#hasArchetype(archetype);
    if (!known) this.#warnOnce(archetype);
    return [archetype, known];
  }

  #warnOnce(archetype: string): void {
    if (this.#warnedOf.has(archetype)) return;
    this.#warnedOf.add(archetype);
    const text = `Your copy of the content has no archetype ${archetype}, so its instances are left out. Get the host's copy of that mod to see them.`;
    this.#listener.notice?.({ type: "warning", text });
  }
}

function readWorldInfo(reader: ByteReader): WorldInfo {
  const world = reader.json();
  if (isRecord(world) && Array.isArray(world.archetypes)) return world as unknown as WorldInfo;
  throw new WireError("a reset is malformed");
}

function readCamera(camera: unknown): CameraSetting {
  try {
    return checkCamera(camera);
  } catch {
    throw new WireError("a camera is malformed");
  }
}

/** The fields that peers print, or use as keys. */
const TEXT_FIELDS = new Map<unknown, readonly string[]>([
  ["say", ["mod", "text"]],
  ["chat", ["name", "text"]],
  ["warning", ["text"]],
  ["sound", ["mod", "path"]],
  ["ui", ["mod", "id"]],
]);

function readNotice(reader: ByteReader): Notice {
  const notice = reader.json();
  if (isRecord(notice) && hasTexts(notice, TEXT_FIELDS.get(notice.type) ?? [])) {
    const { type, left, players } = notice;
    const isRoster = Array.isArray(players) && players.every((player) => hasTexts(player, ["id", "name"]));
    if (type !== "roster" || (isRoster && Array.isArray(left))) return notice as Notice;
  }
  throw new WireError("a notice is malformed");
}

function hasTexts(value: unknown, fields: readonly string[]): boolean {
  return isRecord(value) && fields.every((field) => typeof value[field] === "string");
}
