// The soak's bots: `node scripts/run.js soak/bots.ts URL`. They stop at a message from their parent, and answer with a `BotTally`.
import { setTimeout as sleep } from "node:timers/promises";
import { NodePeer } from "../../host/node-peer/node-peer.ts";
import { FIELD } from "./mods.ts";

const TURN_MS = 300;
/** How long each bot stays, in ms. */
const STAYS = [Infinity, Infinity, Infinity, 1500, 4000, 9000];

export interface BotTally {
  joins: number;
  /** What ended a connection, or refused one, that the bot did not end itself. */
  readonly drops: string[];
}

const url = process.argv[2] as string;
const tally: BotTally = { joins: 0, drops: [] };
const stopper = new AbortController();
const stop = stopper.signal;
for (const event of ["message", "disconnect", "SIGINT"]) process.on(event, () => stopper.abort());
await Promise.all(STAYS.map((stayMs, at) => runBot(`bot${at}`, stayMs)));
if (process.connected) process.send?.(tally, () => process.disconnect());

/** Wanders through the zones until `stop`. After each `stayMs` it rejoins, by turns as itself and as a new player. */
async function runBot(name: string, stayMs: number): Promise<void> {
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
