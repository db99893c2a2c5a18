import { type Command, Header } from "../../../sdk/abi.ts";
import { checkList } from "../../../sdk/checks.ts";
import type { Json } from "../../../sdk/json.ts";
import { actingPlayerOf } from "../../../sdk/rules.ts";
import { LEVEL_COMMANDS } from "../../features/worlds/system/level-access.ts";
import type { Player } from "../../world/player.ts";
import { mayAlwaysMove } from "../authority.ts";
import type { HostedMod } from "../hosted-mod.ts";
import type { Letter } from "../inbox.ts";
import type { ModIsolate } from "../mod-isolate.ts";
import { ENTITY_COMMANDS } from "./entity-commands.ts";
import { MEMORY_COMMANDS } from "./memory-commands.ts";
import { MESSAGE_COMMANDS } from "./message-commands.ts";
import { PLAYER_COMMANDS } from "./player-commands.ts";

/** One call's commands being applied. */
export interface Commit {
  readonly mod: HostedMod;
  readonly isolate: ModIsolate;
  readonly letters: readonly Letter[];
  /** The numbers of the players whom it may move, as things stood when it was called. */
  readonly movable: ReadonlySet<number>;
  /** By the event's place in `letters`. */
  readonly replies: Map<number, Json>;
  readonly threwAt: Set<number>;
  readonly sent: { count: number; size: number };
  /** With the last yaw that each was given. She is told once, however often she was moved. */
  readonly teleported: Map<Player, number | null>;
  nextUid: number;
  spawns: number;
}

/** A command's arguments come from the isolate, so each is `unknown` until it has been checked. To refuse one, throw. */
export type Handlers<Name extends Command[0]> = Readonly<Record<Name, (commit: Commit, ...args: unknown[]) => void>>;

const HANDLERS: Handlers<Command[0]> = {
  ...ENTITY_COMMANDS,
  ...PLAYER_COMMANDS,
  ...MEMORY_COMMANDS,
  ...MESSAGE_COMMANDS,
  ...LEVEL_COMMANDS,
};

/**
 * Applies a call that has returned. The SDK has checked all of it once already, so a refusal here means that the script
 * has gone around the SDK: that command is skipped, and the rest stand.
 */
export function commit(
  mod: HostedMod,
  isolate: ModIsolate,
  letters: readonly Letter[],
  report: string | undefined,
): void {
  const { world, memory } = mod;
  const refuse = (reason: string): void =>
    mod.log.warn(`refused ${reason.slice(0, 24)}`, `the host refused part of its call: ${reason}`);
  for (let word = 0; word < 4; word++) {
    if (memory.random[word] === isolate.header[Header.random + word]) continue;
    memory.random = Array.from(isolate.header.subarray(Header.random, Header.random + 4), (value) => value >>> 0);
    memory.unsaved.core = true;
  }
  if (isolate.rows.commit() > 0) refuse("a shared row holds something that is not a transform");
  if (report === undefined && letters.length === 0) return;

  const replies = new Map<number, Json>();
  const threwAt = new Set<number>();
  if (report !== undefined) {
    const movable = new Set<number>();
    for (const { event } of letters) if (actingPlayerOf(event) >= 0) movable.add(actingPlayerOf(event));
    if (/"(?:teleport|push|player)"/.test(report)) {
      for (const player of world.players.present) if (mayAlwaysMove(mod, player)) movable.add(player.number);
    }
    const state: Commit = {
      mod,
      isolate,
      letters,
      movable,
      replies,
      threwAt,
      sent: { count: 0, size: 0 },
      teleported: new Map(),
      nextUid: world.table.nextUid,
      spawns: 0,
    };
    let refusals = 0;
    for (const command of parse(report) ?? [null]) {
      try {
        const [name, ...args] = checkList(command, "a command", 8);
        if (typeof name !== "string" || !Object.hasOwn(HANDLERS, name)) throw new TypeError("there is no such command");
        HANDLERS[name as Command[0]](state, ...args);
      } catch (error) {
        refuse(error instanceof Error ? error.message : String(error));
        // Throwing is slow, and an honest mod never gets here.
        if (++refusals === 1000) break;
      }
    }
    for (const [player, yaw] of state.teleported) mod.host.context.screens.notify(player, { type: "teleported", yaw });
  }
  for (let index = 0; index < letters.length; index++) {
    const { event } = letters[index] as Letter;
    if (event[0] !== "signal") continue;
    const value = replies.get(index);
    mod.host.post.answer(
      mod.id,
      event,
      value ?? null,
      value !== undefined ? null : threwAt.has(index) ? "failed" : "unanswered",
    );
  }
}

function parse(report: string): readonly unknown[] | null {
  try {
    return checkList(JSON.parse(report), "the commands", Infinity);
  } catch {
    return null;
  }
}
