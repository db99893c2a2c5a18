import { checkEnvironment, stateOf, withAssignment, withChange } from "../../../sdk/environment-settings.ts";
import type { EnvironmentEntry } from "../../../sdk/environment-types.ts";
import { decodeJson, encodeJson } from "../../checkpoints/records.ts";
import { isGranted } from "../../content/config.ts";
import { presentPlayer } from "../../sandbox/commands/player-commands.ts";
import type { StateNotice } from "../../sandbox/context.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import { HOST } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import type { System, SystemContext } from "../system.ts";
import type { SavedEnvironment } from "./saved-forms.ts";

/** The key of the world's entries. A player's is their id. */
const WORLD = "";

/** What mods have set of the world's environment and of each player's. Peers work out the hour from the tick. */
export function environmentSystem({ host, records, reset }: SystemContext): System {
  const { world, context } = host;
  const all = new Map<string, readonly EnvironmentEntry[]>();
  const unsaved = new Set<string>();
  for (const [key, bytes] of records("environment")) {
    const kept = decodeJson<SavedEnvironment>(bytes).filter(([mod]) => !reset.includes(mod));
    all.set(key, kept);
    if (reset.length > 0) unsaved.add(key);
  }

  function maySet(mod: HostedMod | undefined): boolean {
    return mod?.running === true && (mod.id === context.content.gamemode || isGranted(mod, mod.id, "environment"));
  }

  /** The entries of a mod that is absent or disabled are kept, like its other data, and count again when it is back. */
  function inForce(key: string): EnvironmentEntry[] {
    return all.get(key)?.filter(([mod]) => maySet(host.named(mod))) ?? [];
  }

  const seenBy = ({ id }: WorldPlayer): EnvironmentEntry[] => [...inForce(WORLD), ...inForce(id)];
  const notice: StateNotice = (player) => ({ type: "environment", ...stateOf(seenBy(player)) });

  function send(players: Iterable<WorldPlayer>, payer: number): void {
    for (const player of players) context.notifier.stateChanged(player, payer, notice);
  }

  return {
    queries: {
      environment(_, number) {
        const key = number === -1 ? WORLD : world.players.byNumber(Number(number))?.id;
        return key === undefined ? [] : inForce(key);
      },
    },
    commands: {
      environment(commit, number, unchecked) {
        const { mod } = commit;
        if (!maySet(mod)) throw new Error('it lacks the grant "environment"');
        const change = checkEnvironment(unchecked);
        const player = number === -1 ? null : presentPlayer(commit, number);
        if (player === undefined) return;
        const key = player?.id ?? WORLD;
        const { clock } = stateOf(inForce(WORLD));
        const outcome = (): string => JSON.stringify(Object.entries(Object.fromEntries(valuesOf(inForce(key)))).sort());
        const before = outcome();
        all.set(key, (player ? withAssignment : withChange)(all.get(key) ?? [], mod.id, change, clock, world.tick));
        unsaved.add(key);
        if (outcome() !== before) send(player ? [player] : world.players.present, mod.index);
      },
    },
    peerReset(player) {
      const [latest] = seenBy(player).at(-1) ?? [];
      if (latest !== undefined) send([player], host.named(latest)?.index ?? HOST);
    },
    playerLeft({ id }) {
      if (all.delete(id)) unsaved.add(id);
    },
    modDisabled({ id }) {
      if ([...all.values()].flat().some(([mod]) => mod === id)) send(world.players.present, HOST);
    },
    save(changes) {
      for (const key of unsaved) {
        const entries: SavedEnvironment = all.get(key) ?? [];
        changes.push(["environment", key, entries.length > 0 ? encodeJson(entries) : null]);
      }
      unsaved.clear();
    },
  };
}

function valuesOf(entries: readonly EnvironmentEntry[]): [key: string, value: unknown][] {
  return entries.map(([, key, value]) => [key, value]);
}
