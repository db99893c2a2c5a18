import { type Signal, TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { HOST_ID } from "../../../sdk/rules.ts";
import { mayCallService } from "../../content/config.ts";
import { sha256 } from "../../content/sha256.ts";
import { quote } from "../../formats/wording.ts";
import { ANSWER_SECONDS, ANSWER_TICKS } from "../../sandbox/host-messages.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import type { System, SystemContext } from "../system.ts";
import type { SavedCalls } from "./saved-forms.ts";

/** For each mod. */
const MAX_WAITING = 100;
const MAX_PER_SECOND = 120;
const NO_CALLS: SavedCalls = { second: -1, hashes: [], waiting: [] };

/** Passes messages between mods and the embedding program. Each request to a service ends in exactly one reply. */
export function serviceSystem({ host, tellHost }: SystemContext): System {
  const { world, messages } = host;
  /** The mods that wait for an answer. */
  const waiters = new Set<HostedMod>();

  function call(mod: HostedMod, request: Signal): void {
    const [, , name, data, , player] = request;
    if (!mod.definition.services?.includes(name) || !mayCallService(mod, mod.id, name)) {
      const remedy = `if you trust it, run: modyard grant ${mod.id}`;
      mod.log.warn(`service ${name}`, `asks for the service ${quote(name)}, which it is not granted; ${remedy}`);
      messages.answer(HOST_ID, request, null, "absent");
      return;
    }
    const second = Math.floor(world.tick / TICKS_PER_SECOND);
    const { waiting, ...last } = callsOf(mod);
    const hashes = last.second === second ? last.hashes : [];
    if (waiting.length >= MAX_WAITING || hashes.length >= MAX_PER_SECOND) {
      mod.log.remind(
        "services",
        `makes more than ${MAX_PER_SECOND} requests to the host a second, or ${MAX_WAITING} at once, so some get "busy"; put more into each`,
      );
      messages.answer(HOST_ID, request, null, "busy");
      return;
    }
    // The request's number would not do as the id: after a crash, a request in on_start shifts the numbers of the rest.
    const hash = sha256(JSON.stringify([name, data, player])).slice(0, 16);
    const id = `${mod.id} ${second} ${hash} ${hashes.filter((each) => each === hash).length}`;
    setCalls(mod, {
      second,
      hashes: [...hashes, hash],
      waiting: [...waiting, [id, world.tick + ANSWER_TICKS, request]],
    });
    tellHost({ kind: "call", call: id, tick: world.tick, mod: mod.id, name, data });
  }

  /** Returns the request, unless the mod has had its reply. */
  function endCall(mod: HostedMod, id: string): Signal | undefined {
    const calls = callsOf(mod);
    const found = calls.waiting.find(([each]) => each === id);
    if (found) setCalls(mod, { ...calls, waiting: calls.waiting.filter((each) => each !== found) });
    return found?.[2];
  }

  function setCalls(mod: HostedMod, calls: SavedCalls): void {
    mod.memory.setExtra("services", calls);
    if (calls.waiting.length > 0) waiters.add(mod);
    else waiters.delete(mod);
  }

  messages.toHost = (event) => {
    if (event[0] === "reply") tellHost({ kind: "reply", request: event[1], value: event[5], error: event[6] });
    else if (event[4] !== 0) call(host.named(event[1]) as HostedMod, event);
  };

  return {
    queries: { services: (mod) => mod.definition.services ?? [] },
    start() {
      for (const mod of host.mods) {
        for (const [id] of callsOf(mod).waiting) {
          waiters.add(mod);
          tellHost({ kind: "waiting", call: id, mod: mod.id });
        }
      }
    },
    hostMessage(message) {
      if (message.kind === "signal") {
        messages.send(message.to, ["signal", HOST_ID, message.name, message.data, message.request, -1]);
        return;
      }
      const mod = host.named(message.mod);
      const request = mod?.running && endCall(mod, message.call);
      if (request) messages.answer(HOST_ID, request, message.value, message.error);
    },
    tick() {
      for (const mod of waiters) {
        for (const [id, due, request] of callsOf(mod).waiting) {
          if (due > world.tick) break;
          endCall(mod, id);
          // If it is overdue, the mod was disabled or has been rolled back, and the service may well have answered.
          const isOverdue = due < world.tick;
          const problem = `got no answer from the host's service ${quote(request[2])} within ${ANSWER_SECONDS} s`;
          if (!isOverdue) mod.log.remind(`unanswered ${request[2]}`, problem);
          messages.answer(HOST_ID, request, null, isOverdue ? "failed" : "unanswered");
        }
      }
    },
    // Its calls stay in its record, and end when it returns.
    modDisabled: (mod) => void waiters.delete(mod),
  };
}

function callsOf({ memory }: HostedMod): SavedCalls {
  return (memory.extras.services as SavedCalls | undefined) ?? NO_CALLS;
}
