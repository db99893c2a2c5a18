import type { HostedMod } from "../sandbox/hosted-mod.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import { ModMemory } from "../sandbox/mod-memory.ts";
import type { EntityPages } from "./entity-pages.ts";

/** Resets a restored mod before it starts, so that it is new to the world. Only its `storage` is kept. */
export function resetMod(host: ModHost, mod: HostedMod, pages: EntityPages): void {
  const { memory, id } = mod;
  host.removeFromWorld(mod);
  pages.forgetDormant(id);
  for (const slot of [...memory.entityData.keys()]) host.entityData.set(mod, slot, { id: "", data: null });
  for (const name of [...memory.timers.keys()]) memory.setTimer(name, null);
  // `nextRequest` is kept, so that a late reply is never taken for the answer to a new request.
  const { version, state, published, random, extras } = new ModMemory(host.context.seed, id);
  Object.assign(memory, { version, state, published, random, extras });
  host.messages.queue = host.messages.queue.filter(([to, event]) => to !== id || event[0] !== "reply");
  emptyInbox(mod);
}

/** Drops the mod's queued events and open pairs, with no ending events, so that it can be told again who is here. */
export function emptyInbox(mod: HostedMod): void {
  const dropped = mod.inbox.take(() => Infinity);
  mod.failRequests(dropped, "failed");
  mod.inbox.open.clear();
  mod.inbox.unsaved = true;
}
