import { isRecord } from "../../sdk/checks.ts";
import type { UiView } from "../../sdk/ui.ts";
import { ByteReader, WireError } from "../wire/bytes.ts";
import {
  AVATAR_ARCHETYPE,
  Mask,
  type Notice,
  Op,
  type OwnState,
  type RosterEntry,
  readOwnState,
  Section,
  type WorldInfo,
} from "../wire/packet.ts";
import { blankEntity, type MirroredEntity, readFields } from "./read-fields.ts";

export interface MirrorListener {
  /** The world begins anew. Every entity and view has been removed. */
  reset?(world: WorldInfo): void;
  /** `spawned` is false when it only came into view. */
  added?(entity: MirroredEntity, spawned: boolean): void;
  /** `onlyTransform` is true when nothing but its position, rotation or scale can have changed. */
  changed?(entity: MirroredEntity, onlyTransform: boolean): void;
  /** `despawned` is false when it only went out of view. */
  removed?(entity: MirroredEntity, despawned: boolean): void;
  notice?(notice: Notice): void;
  /** After each whole packet. */
  updated?(tick: number): void;
}

interface Member {
  readonly entity: MirroredEntity;
  /** False when this peer does not have the archetype. It still holds its index in the cell. */
  readonly known: boolean;
  /** How many cells hold it. Within a packet it may enter the next before it leaves the last. */
  cells: number;
  despawned: boolean;
}

/** A peer's copy of the world around its player, kept up by the host's packets. */
export class Mirror {
  /** By uid, players' avatars included. */
  readonly entities = new Map<number, MirroredEntity>();
  readonly players = new Map<string, RosterEntry>();
  /** HUDs and panels, by `<mod>/<id>`. */
  readonly views = new Map<string, { readonly mod: string; readonly id: string; readonly view: UiView }>();
  world: WorldInfo | null = null;
  own: OwnState | null = null;
  tick = 0;

  readonly #hasArchetype: (name: string) => boolean;
  readonly #listener: MirrorListener;
  readonly #cells = new Map<number, Map<number, Member>>();
  readonly #members = new Map<number, Member>();
  readonly #warnedOf = new Set<string>();
  #leaving: Member[] = [];

  constructor(hasArchetype: (name: string) => boolean, listener: MirrorListener = {}) {
    this.#hasArchetype = hasArchetype;
    this.#listener = listener;
  }

  /** Throws a `WireError` when the bytes are not a packet. */
  apply(packet: Uint8Array): void {
    const reader = new ByteReader(packet);
    this.tick = reader.varint();
    while (!reader.done) this.#readSection(reader);
    this.#removeLeavers();
    this.#listener.updated?.(this.tick);
  }

  #readSection(reader: ByteReader): void {
    const tag = reader.u8();
    if (tag === Section.cell) this.#readCell(reader);
    else if (tag === Section.drop) this.#dropCell(reader.varint());
    else if (tag === Section.self) this.own = readOwnState(reader);
    else if (tag === Section.notice) this.#notice(readNotice(reader));
    else if (tag === Section.reset) this.#reset(readWorldInfo(reader));
    else throw new WireError(`there is no section with the tag ${tag}`);
  }

  #reset(world: WorldInfo): void {
    for (const cell of [...this.#cells.keys()]) this.#dropCell(cell);
    this.#removeLeavers();
    this.players.clear();
    this.views.clear();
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
    }
    this.#listener.notice?.(notice);
  }

  #readCell(reader: ByteReader): void {
    const id = reader.varint();
    const cell = this.#cells.get(id) ?? new Map<number, Member>();
    this.#cells.set(id, cell);
    let index = -1;
    for (let head = reader.varint(); head > 0; head = reader.varint()) {
      index += Math.floor((head - 1) / 4) + 1;
      const op = (head - 1) % 4;
      const member = cell.get(index);
      if ((op === Op.enter) === (member !== undefined)) throw new WireError(`cell ${id} is out of step at ${index}`);
      if (!member) cell.set(index, this.#enter(reader));
      else if (op === Op.leave) {
        cell.delete(index);
        member.despawned = reader.u8() > 0;
        this.#leave(member);
      } else {
        const mask = op === Op.shift ? Mask.position : reader.varint();
        readFields(reader, member.entity, mask);
        if (member.known) this.#listener.changed?.(member.entity, mask < Mask.parts);
      }
    }
    if (cell.size === 0) this.#cells.delete(id);
  }

  #enter(reader: ByteReader): Member {
    const uid = reader.varint();
    const archetype = this.world?.archetypes[reader.varint()];
    if (typeof archetype !== "string") throw new WireError("an instance names no archetype of this world");
    const mask = reader.varint();
    const entity = blankEntity(uid, archetype);
    readFields(reader, entity, mask);

    const held = this.#members.get(uid);
    if (held) {
      const { position, rotation, scale } = mask & Mask.pinned ? held.entity : entity;
      Object.assign(held.entity, entity, { position, rotation, scale });
      held.cells++;
      if (held.known) this.#listener.changed?.(held.entity, false);
      return held;
    }
    const known = archetype === AVATAR_ARCHETYPE || this.#hasArchetype(archetype);
    const member: Member = { entity, known, cells: 1, despawned: false };
    this.#members.set(uid, member);
    if (known) {
      this.entities.set(uid, entity);
      this.#listener.added?.(entity, (mask & Mask.spawned) > 0);
    } else this.#warnOnce(archetype);
    return member;
  }

  #warnOnce(archetype: string): void {
    if (this.#warnedOf.has(archetype)) return;
    this.#warnedOf.add(archetype);
    const text = `Your copy of the content has no archetype ${archetype}, so its instances are left out. Get the host's copy of that mod to see them.`;
    this.#listener.notice?.({ type: "warning", text });
  }

  #dropCell(id: number): void {
    for (const member of this.#cells.get(id)?.values() ?? []) this.#leave(member);
    this.#cells.delete(id);
  }

  #leave(member: Member): void {
    member.cells--;
    this.#leaving.push(member);
  }

  #removeLeavers(): void {
    for (const { entity, cells, despawned } of this.#leaving) {
      if (cells > 0) continue;
      this.#members.delete(entity.uid);
      if (this.entities.delete(entity.uid)) this.#listener.removed?.(entity, despawned);
    }
    this.#leaving = [];
  }
}

function readWorldInfo(reader: ByteReader): WorldInfo {
  const world = reader.json();
  if (isRecord(world) && Array.isArray(world.archetypes)) return world as unknown as WorldInfo;
  throw new WireError("a reset is malformed");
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
