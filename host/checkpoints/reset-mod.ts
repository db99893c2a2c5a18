import type { HostedMod } from "../sandbox/hosted-mod.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import { ModMemory } from "../sandbox/mod-memory.ts";
import type { EntityPages } from "./entity-pages.ts";

/** Makes a restored mod, which has not started yet, new to the world. Only its `storage` stays. */
export function resetMod(host: ModHost, mod: HostedMod, pages: EntityPages): void {
  const { memory, id } = mod;
  host.removeFromWorld(mod);
  pages.forgetDormant(id);
  for (const slot of [...memory.notes.keys()]) host.notes.set(mod, slot, { id: "", data: null });
  for (const name of [...memory.timers.keys()]) memory.setTimer(name, null);
  // `nextRequest` runs on, so that a late reply is never taken for the answer to a new request.
  const { version, state, published, random, extras } = new ModMemory(host.context.seed, id);
  Object.assign(memory, { version, state, published, random, extras });
  host.messages.queue = host.messages.queue.filter(([to, event]) => to !== id || event[0] !== "reply");
  emptyInbox(mod);
}

/** What was open for it is forgotten without an end, so it can be told afresh who is here. */
export function emptyInbox(mod: HostedMod): void {
  mod.failRequests(
    mod.inbox.take(() => Infinity),
    "failed",
  );
  mod.inbox.open.clear();
  mod.inbox.unsaved = true;
}
