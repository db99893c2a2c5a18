import { setTimeout as sleep } from "node:timers/promises";
import { NodePeer } from "../../host/node-peer/node-peer.ts";
import { FIELD } from "./mods.ts";

const TURN_MS = 300;

export interface BotTally {
  joins: number;
  /** What ended a connection, or refused one, that the bot did not end itself. */
  readonly drops: string[];
}

/** Wanders through the zones until `stop`. After each `stayMs` it rejoins, by turns as itself and as a new player. */
export async function runBot(
  url: string,
  name: string,
  stayMs: number,
  tally: BotTally,
  stop: AbortSignal,
): Promise<void> {
  for (let visit = 0; !stop.aborted; visit++) {
    try {
      const peer = await NodePeer.join(url, { name, token: visit % 2 === 0 ? name.padEnd(48, "0") : undefined });
      tally.joins++;
      let closed = false;
      void peer.closed.then((error) => {
        closed = true;
        if (error) tally.drops.push(`${name}: ${error.message}`);
      });
      for (let stayed = 0; stayed < stayMs && !closed && !stop.aborted; stayed += TURN_MS) {
        const [x, , z] = peer.position;
        const way = (from: number): number => Math.max(-1, Math.min(1, Math.random() * 2 - 1 - (from / FIELD) ** 3));
        peer.walk(way(x), way(z), Math.random() < 0.1);
        await sleep(TURN_MS);
      }
      await peer.leave();
    } catch (error) {
      tally.drops.push(`${name}: ${(error as Error).message}`);
    }
    await sleep(TURN_MS);
  }
}
