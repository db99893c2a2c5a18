import type { GuestEvent } from "../../../sdk/abi.ts";
import { endOfPair, pairKeyOf } from "../../sandbox/inbox.ts";
import type { SavedInbox, SavedWorld } from "../saved-forms.ts";
import type { ModRollback } from "./rules.ts";
import type { SavedState } from "./saved-state.ts";

type Message = SavedWorld["mail"][number][1];

export const EMPTY_INBOX: SavedInbox = { letters: [], causes: [], open: [] };

export function withEvents(inbox: SavedInbox, events: readonly GuestEvent[]): SavedInbox {
  const letters = [...inbox.letters, ...(events as SavedInbox["letters"])];
  return { ...inbox, letters, causes: [...inbox.causes, ...events.map(() => null)] };
}

/** Queues the end of each open pair that is over. */
export function endPairs(inbox: SavedInbox, isOver: (opener: GuestEvent) => boolean): SavedInbox {
  const open = inbox.open.filter((opener) => !isOver(opener));
  return withEvents({ ...inbox, open }, inbox.open.filter(isOver).map(endOfPair).reverse());
}

/** Ends the pairs of these kinds that are open in the snapshot's inbox, and not in the present one. */
export function endPastPairs(
  then: SavedInbox,
  now: SavedInbox | undefined,
  kinds: readonly GuestEvent[0][],
): SavedInbox {
  const open = new Set(now?.open.map(pairKeyOf));
  return endPairs(then, (opener) => kinds.includes(opener[0]) && !open.has(pairKeyOf(opener)));
}

/**
 * Takes back a mod's inbox and mail, so that every request still gets exactly one reply. What the mod had asked at the
 * snapshot fails, because asking again could do it twice. What other mods ask of it now is kept.
 */
export function takeBackMessages({ mod, now, then }: ModRollback): void {
  const isRequest = (event: GuestEvent): boolean => event[0] === "signal" && event[4] !== 0;
  const isFromMod = (event: GuestEvent): boolean => event[0] === "signal" && event[1] === mod;
  const isReply = ([to, event]: SavedWorld["mail"][number]): boolean => to === mod && event[0] === "reply";
  const failed = messagesIn(then).flatMap(([to, event]): SavedWorld["mail"] => {
    if (event[0] !== "signal" || !isFromMod(event) || !isRequest(event)) return [];
    const [, , name, data, request, player] = event;
    return [[mod, ["reply", request, to ?? "", name, data, null, "failed", player]]];
  });
  const others = now.world.mail.filter((message) => !isReply(message) && !isFromMod(message[1]));
  now.world.mail = [...then.world.mail.filter(isReply), ...failed, ...others];

  now.edit<SavedInbox>("inbox", (inbox) => without(inbox, isFromMod));
  const present = now.get<SavedInbox>("inbox", mod);
  const earlier = without(then.get<SavedInbox>("inbox", mod) ?? EMPTY_INBOX, isRequest);
  const asked = present?.letters.filter(isRequest) ?? [];
  now.set("inbox", mod, withEvents(endPastPairs(earlier, present, ["action", "contact"]), asked));
}

/** The signals and replies that are on their way or in an inbox, each with its receiver. */
function messagesIn(state: SavedState): SavedWorld["mail"] {
  const queued = [...state.bytes("inbox").keys()].flatMap((id) => {
    const signals = state.get<SavedInbox>("inbox", id)?.letters.filter(([kind]) => kind === "signal") ?? [];
    return signals.map((signal) => [id, signal as Message] as const);
  });
  return [...queued, ...state.world.mail];
}

function without(inbox: SavedInbox, isDropped: (event: GuestEvent) => boolean): SavedInbox {
  const stays = inbox.letters.map((event) => !isDropped(event));
  const keep = (_: unknown, at: number): boolean => stays[at] === true;
  return { ...inbox, letters: inbox.letters.filter(keep), causes: inbox.causes.filter(keep) };
}
