import { Header } from "../../../sdk/abi.ts";
import { checkList } from "../../../sdk/checks.ts";
import type { Json } from "../../../sdk/json.ts";
import { actingPlayerOf } from "../../../sdk/rules.ts";
import { attempt } from "../../runtime/attempt.ts";
import { mayAlwaysMove } from "../authority.ts";
import type { Commit, HostedMod } from "../hosted-mod.ts";
import type { QueuedEvent } from "../inbox.ts";
import type { ModIsolate } from "../mod-isolate.ts";
import { MOVING_COMMANDS } from "./player-commands.ts";

/**
 * Applies a call that has returned. The SDK has checked all of it once already, so a refusal here means that the script
 * has gone around the SDK: that command is skipped, and the rest stand.
 */
export function commit(
  mod: HostedMod,
  isolate: ModIsolate,
  queued: readonly QueuedEvent[],
  report: string | undefined,
): void {
  const { world } = mod;
  const refuse = (reason: string): void =>
    mod.log.warn(`refused ${reason.slice(0, 24)}`, `the host refused part of its call: ${reason}`);
  commitRandom(mod, isolate);
  if (isolate.rows.commit() > 0) refuse("a shared row holds something that is not a transform");
  if (report === undefined && queued.length === 0) return;

  const replies = new Map<number, Json>();
  const threwAt = new Set<number>();
  if (report !== undefined) {
    const movable = new Set<number>();
    for (const { event } of queued) if (actingPlayerOf(event) >= 0) movable.add(actingPlayerOf(event));
    const commands = attempt(() => checkList(JSON.parse(report), "the commands", Infinity)) ?? [null];
    if (commands.some((command) => Array.isArray(command) && MOVING_COMMANDS.has(command[0]))) {
      for (const player of world.players.present) if (mayAlwaysMove(mod, player)) movable.add(player.number);
    }
    const state: Commit = {
      mod,
      isolate,
      queued,
      movable,
      replies,
      threwAt,
      sent: { count: 0, size: 0 },
      teleported: new Map(),
      nextUid: world.table.nextUid,
      spawns: 0,
    };
    let refusals = 0;
    for (const command of commands) {
      try {
        const [name, ...args] = checkList(command, "a command", 8);
        const handle = mod.host.commands.get(name as string);
        if (!handle) throw new TypeError("there is no such command");
        handle(state, ...args);
      } catch (error) {
        refuse(error instanceof Error ? error.message : String(error));
        // Throwing is slow, and an honest mod never gets here.
        if (++refusals === 1000) break;
      }
    }
    for (const [player, yaw] of state.teleported) mod.host.context.notifier.notify(player, { type: "teleported", yaw });
  }
  for (let index = 0; index < queued.length; index++) {
    const { event } = queued[index] as QueuedEvent;
    if (event[0] !== "signal") continue;
    const value = replies.get(index);
    const error = threwAt.has(index) ? "failed" : "unanswered";
    mod.host.messages.answer(mod.id, event, value ?? null, value === undefined ? error : null);
  }
}

/** Keeps the state of the mod's `Math.random`. */
export function commitRandom({ memory }: HostedMod, { header }: ModIsolate): void {
  for (let word = 0; word < 4; word++) {
    if (memory.random[word] === header[Header.random + word]) continue;
    memory.random = Array.from(header.subarray(Header.random, Header.random + 4), (value) => value >>> 0);
    memory.unsaved.core = true;
  }
}
