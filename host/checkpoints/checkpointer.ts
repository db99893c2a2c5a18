import { SETTING_NAMES } from "../../sdk/player-settings.ts";
import { ZERO } from "../../sdk/vectors.ts";
import type { Archetype } from "../content/content.ts";
import { familyName } from "../content/props.ts";
import type { HostedMod } from "../sandbox/hosted-mod.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import type { RecordChange } from "../saves/records.ts";
import type { WorldPlayer } from "../world/player.ts";
import { COST } from "../world/workload.ts";
import { EntityPages } from "./entity-pages.ts";
import { encodeJson } from "./records.ts";
import type { SavedInbox, SavedMod, SavedPlayer, SavedTimers, SavedWorld } from "./saved-forms.ts";

/** The stored form has these keys even when they are not set. */
const UNSET = { speed: null, spawnPoint: null, color: null, body: null } as const;

/** Collects the records that have changed since the last checkpoint. It runs between ticks, so all mods agree. */
export class Checkpointer {
  readonly pages: EntityPages;
  /** Changes from other sources, such as systems and map switches, that go out with the next checkpoint. */
  readonly extra: RecordChange[] = [];
  readonly #host: ModHost;
  readonly #bases: SavedWorld["bases"];

  constructor(host: ModHost) {
    this.#host = host;
    this.pages = new EntityPages(host);
    this.#bases = basesOf(host.world.archetypes);
  }

  /** Whether a mod's state, timers or storage have changed since the last checkpoint. */
  get hasUnsavedMods(): boolean {
    return this.#host.mods.some(({ memory: { unsaved } }) => unsaved.core || unsaved.timers || unsaved.keys.size > 0);
  }

  take(): RecordChange[] {
    const { world, mods, messages, context } = this.#host;
    const { players } = world;
    const changes = this.extra.splice(0);
    const tally = this.#host.tally.entries;
    const saved: SavedWorld = {
      map: world.map.name,
      tick: world.tick,
      seed: context.seed,
      nextUid: world.table.nextUid,
      nextTouch: world.contacts.nextId,
      nextPlayer: players.nextNumber,
      mail: messages.queue,
      running: mods.filter((mod) => mod.running).map((mod) => mod.id),
      present: [...players.present].map((player) => player.id),
      ...(this.#bases && { bases: this.#bases }),
      ...(tally.length > 0 && { tally }),
    };
    changes.push(["world", "", encodeJson(saved)]);
    // Present players are always saved, because a change of `moveState` does not mark them as unsaved.
    for (const player of new Set([...players.unsaved, ...players.present])) {
      const known = players.byId(player.id);
      changes.push(["player", player.id, known ? encodeJson(this.#savedPlayer(known)) : null]);
    }
    players.unsaved.clear();
    for (const mod of mods) {
      const first = changes.length;
      writeMod(mod, changes);
      for (const [, , value] of changes.slice(first))
        world.workload.add(mod.index, (value?.length ?? 0) * COST.savedByte);
    }
    // A step of zero ticks can change the world too.
    this.pages.collectChanges();
    this.pages.write(changes);
    return changes;
  }

  #savedPlayer(player: WorldPlayer): SavedPlayer {
    const { number, name, position, yaw, pitch, character, moveState, settings, ui, seat, gotOffAt } = player;
    const { table } = this.#host.world;
    const passing = character?.passing.map((slot) => table.uid(slot)) ?? [];
    const idOf = (mod: number): string => this.#host.at(mod).id;
    const contested = SETTING_NAMES.filter((setting) => settings.all(setting).size > 1);
    const order = contested.map((setting) => [setting, [...settings.all(setting).keys()].map(idOf)] as const);
    return {
      ...{ number, name, position, yaw, pitch },
      velocity: character?.velocity ?? ZERO,
      grounded: character?.grounded ?? false,
      ...(character && { gait: moveState }),
      ...(character && character.drift !== ZERO && { drift: character.drift }),
      ...(passing.length > 0 && { passing }),
      ...(seat && { seat: { uid: table.uid(seat.slot), offset: seat.offset, mod: idOf(seat.mod) } }),
      ...(gotOffAt !== null && { gotOffAt }),
      settings: settings.mods().map((mod) => [idOf(mod), { ...UNSET, ...settings.of(mod) }]),
      ...(order.length > 0 && { order }),
      views: [...ui].map(([mod, shown]) => [idOf(mod), [...shown]]),
    };
  }
}

function basesOf(archetypes: readonly Archetype[]): SavedWorld["bases"] {
  const entries = archetypes.flatMap(({ name, mod, bases = [] }) => {
    const others = bases.flatMap((base) => archetypes[base]?.mod ?? []).filter((id) => id !== mod);
    return others.length > 0 ? [[familyName(name), others] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function writeMod({ host, id, memory, inbox }: HostedMod, changes: RecordChange[]): void {
  const { unsaved, version, state, published, random, nextRequest, extras } = memory;
  if (unsaved.core) {
    const core: SavedMod = { version, state, published, random, nextRequest, ...extras };
    changes.push(["mod", id, encodeJson(core)]);
  }
  if (unsaved.timers) changes.push(["timers", id, encodeJson([...memory.timers] satisfies SavedTimers)]);
  for (const key of unsaved.keys) {
    const json = memory.storage.get(key);
    // JSON turns any key into valid text for the file, even one with half a surrogate pair.
    changes.push(["storage", `${id} ${JSON.stringify(key)}`, json === undefined ? null : Buffer.from(json)]);
  }
  if (inbox.unsaved) {
    const saved: SavedInbox = {
      letters: inbox.queued.map(({ event }) => event),
      causes: inbox.queued.map(({ cause }) => host.mods[cause]?.id ?? null),
      open: inbox.open.values(),
    };
    changes.push(["inbox", id, encodeJson(saved)]);
  }
  unsaved.core = false;
  unsaved.timers = false;
  unsaved.keys.clear();
  inbox.unsaved = false;
}
