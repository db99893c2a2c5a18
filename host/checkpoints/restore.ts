import { type GuestEvent, Other } from "../../sdk/abi.ts";
import { SETTING_NAMES } from "../../sdk/player-settings.ts";
import { MAP, type OwnerId, ownerIdOfPlayer } from "../physics/owner-id.ts";
import { UNSEEN } from "../sandbox/event-router.ts";
import type { HostedMod } from "../sandbox/hosted-mod.ts";
import { endOfPair } from "../sandbox/inbox.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import { Flag, HOST } from "../world/entity-table.ts";
import { WorldPlayer } from "../world/player.ts";
import type { Checkpointer } from "./checkpointer.ts";
import { decodeJson, encodeJson, parseStorageKey, type RecordsByKind, textOfRecord } from "./records.ts";
import { restoreEntities } from "./restore-entities.ts";
import type { SavedInbox, SavedMod, SavedPlayer, SavedTimers, SavedWorld } from "./saved-forms.ts";

/**
 * Fills an empty world from a checkpoint, players included. The records of mods that do not run are kept. Returns the
 * slots of the entities that are back with their mod.
 */
export function restore(
  host: ModHost,
  checkpointer: Checkpointer,
  saved: SavedWorld,
  records: RecordsByKind,
): number[] {
  const { world } = host;
  world.table.nextUid = saved.nextUid;
  world.contacts.nextId = saved.nextTouch;
  world.players.nextNumber = saved.nextPlayer;
  host.messages.queue = [...saved.mail];
  host.tally.restore(saved.tally ?? []);
  const playing = restorePlayers(host, saved, records);
  const ran = new Set(saved.running);
  const slots = restoreEntities(host, checkpointer.pages, records, ran);
  for (const [player, details] of playing) restoreWhatModsSet(host, player, details);
  for (const slot of slots.bodies) if (!world.table.has(slot, Flag.worn)) world.despawn(slot, UNSEEN);

  for (const [name, json] of records("storage")) {
    const [id, key] = parseStorageKey(name);
    const mod = host.named(id);
    if (mod?.running) mod.memory.store(key, textOfRecord(json));
  }
  for (const mod of host.mods) if (mod.running) restoreMemory(mod, records);
  for (const [id, bytes] of records("inbox")) {
    const inbox = decodeJson<SavedInbox>(bytes);
    const mod = host.named(id);
    if (mod?.running) restoreInbox(mod, inbox, ran.has(id));
    else if (inbox.letters.some(([kind]) => kind === "signal")) {
      for (const event of inbox.letters) if (event[0] === "signal") host.messages.answer(id, event, null, "absent");
      const stays = (_: unknown, at: number): boolean => inbox.letters[at]?.[0] !== "signal";
      const rest = { ...inbox, letters: inbox.letters.filter(stays), causes: inbox.causes.filter(stays) };
      checkpointer.extra.push(["inbox", id, encodeJson(rest)]);
    }
  }
  for (const slot of slots.departed) host.events.sendToOwnerAndDeclarer(slot, ["despawn", world.table.uid(slot), null]);
  return slots.returned;
}

function restorePlayers({ world }: ModHost, saved: SavedWorld, records: RecordsByKind): [WorldPlayer, SavedPlayer][] {
  const details = new Map([...records("player")].map(([id, bytes]) => [id, decodeJson<SavedPlayer>(bytes)]));
  for (const [id, { number, name, position, yaw, pitch }] of details) {
    world.players.remember(new WorldPlayer(number, id, name, position)).look({ yaw, pitch });
  }
  return saved.present.flatMap((id) => {
    const known = details.get(id);
    if (!known) return [];
    const player = world.players.join(id, known.name);
    player.character?.place(known.position, known.velocity, known.grounded, known.drift);
    if (known.gait) player.moveState = known.gait;
    player.gotOffAt = known.gotOffAt ?? null;
    return [[player, known]];
  });
}

function restoreWhatModsSet(host: ModHost, player: WorldPlayer, saved: SavedPlayer): void {
  const { settings, order = [], views, seat, passing } = saved;
  const { table, players } = host.world;
  player.savedPassing = passing?.flatMap((uid) => table.liveSlotOf(uid) ?? []) ?? null;
  const [seatSlot, seater] = seat ? [table.liveSlotOf(seat.uid), host.named(seat.mod)] : [];
  if (seat && seatSlot !== undefined && seater?.running) players.sit(player, seatSlot, seat.offset, seater.index);
  const [byMod, orders] = [new Map(settings), new Map(order)];
  for (const name of SETTING_NAMES) {
    for (const id of orders.get(name) ?? byMod.keys()) {
      const [mod, value] = [host.named(id), byMod.get(id)?.[name] ?? null];
      const isLost = name === "body" && table.liveSlotOf(Number(value)) === undefined;
      if (mod?.running && value !== null && !isLost) players.set(player, mod.index, name, value);
    }
  }
  for (const [id, shown] of views) {
    const mod = host.named(id);
    if (mod?.running) player.ui.set(mod.index, new Map(shown));
  }
}

function restoreMemory({ id, memory, world }: HostedMod, records: RecordsByKind): void {
  const core = records("mod").get(id);
  if (core) {
    const { version, failedVersion: _, state, published, random, nextRequest, ...extras } = decodeJson<SavedMod>(core);
    Object.assign(memory, { version, state, published, random, nextRequest, extras });
  }
  const timers = records("timers").get(id);
  for (const [name, timer] of timers ? decodeJson<SavedTimers>(timers) : []) {
    // The session's clock went on while the mod was absent.
    memory.setTimer(name, { ...timer, due: Math.max(timer.due, world.tick + 1) });
  }
  memory.unsaved.keys.clear();
}

/** `current` is false for a mod that was absent at the checkpoint: all its open pairs have ended since. */
function restoreInbox(mod: HostedMod, { letters, causes, open }: SavedInbox, current: boolean): void {
  const { inbox } = mod;
  inbox.queued = letters.map((event, at) => ({ event, cause: mod.host.named(causes[at] ?? "")?.index ?? HOST }));
  for (const event of open) inbox.post(event, HOST, false);
  const ended = open.filter((event) => !(current && resumePair(mod, event)));
  // Latest first, so that a player's touches end before the player leaves.
  for (const event of ended.reverse()) inbox.post(endOfPair(event), HOST);
}

/** Returns whether the pair that this event begins is still valid in the restored world. */
function resumePair(mod: HostedMod, event: GuestEvent): boolean {
  if (event[0] === "contact") return reopenTouch(mod, event);
  if (event[0] === "level") return true;
  if (event[0] === "action" && !mod.definition.actions.some(({ id }) => id === event[2])) return false;
  return (event[0] === "join" || event[0] === "action") && mod.world.players.byNumber(event[1])?.character != null;
}

function reopenTouch(
  { world }: HostedMod,
  [, touch, , uid, kind, which]: Extract<GuestEvent, readonly ["contact", ...unknown[]]>,
): boolean {
  const slot = world.table.liveSlotOf(uid);
  let other: OwnerId | undefined = MAP;
  if (kind === Other.entity) other = world.table.liveSlotOf(which);
  else if (kind === Other.player) other = world.players.byNumber(which)?.character ? ownerIdOfPlayer(which) : undefined;
  if (slot === undefined || other === undefined || !world.table.archetype(slot).contact) return false;
  world.contacts.reopen(touch, slot, other);
  return true;
}
