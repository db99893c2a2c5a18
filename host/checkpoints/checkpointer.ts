import { ZERO } from "../../sdk/vectors.ts";
import type { HostedMod } from "../sandbox/hosted-mod.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import type { RecordChange } from "../saves/records.ts";
import type { WorldPlayer } from "../world/player.ts";
import { COST } from "../world/workload.ts";
import { EntityPages } from "./entity-pages.ts";
import { encodeJson } from "./records.ts";
import type { SavedInbox, SavedMod, SavedPlayer, SavedTimers, SavedWorld } from "./saved-forms.ts";

/** Writes down what has changed since the last checkpoint. Between ticks, that is every mod at the same tick. */
export class Checkpointer {
  readonly pages: EntityPages;
  /** Changes to records that belong to no mod in this world. */
  readonly extra: RecordChange[] = [];
  readonly #host: ModHost;

  constructor(host: ModHost) {
    this.#host = host;
    this.pages = new EntityPages(host);
  }

  take(): RecordChange[] {
    const { world, mods, messages, context } = this.#host;
    const { players } = world;
    const changes = this.extra.splice(0);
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
    };
    changes.push(["world", "", encodeJson(saved)]);
    // A change of gait alone marks nobody.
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
    // A step of no ticks changes the world too.
    this.pages.note();
    this.pages.write(changes);
    return changes;
  }

  #savedPlayer({ number, name, position, yaw, pitch, character, moveState, settings, ui }: WorldPlayer): SavedPlayer {
    const idOf = (mod: number): string => this.#host.at(mod).id;
    return {
      ...{ number, name, position, yaw, pitch },
      velocity: character?.velocity ?? ZERO,
      grounded: character?.grounded ?? false,
      ...(character && { gait: moveState }),
      settings: [...settings].map(([mod, values]) => [idOf(mod), values]),
      views: [...ui].map(([mod, shown]) => [idOf(mod), [...shown]]),
    };
  }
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
    // As JSON, a key can hold any character, even half a surrogate pair, and still be text to the file.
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
