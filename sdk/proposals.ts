import type { Denial, EventFields } from "./abi.ts";
import { checkText, describe, isRecord } from "./checks.ts";
import type { EventData, EventName, Hooked } from "./declarations.ts";
import { copyOfJson } from "./json.ts";
import { MAX_EVENT_KB } from "./rules.ts";
import { session } from "./runtime/session.ts";

/**
 * What the hooks made of an event. `data` has their changes.
 *
 * @example
 * const outcome: EventOutcome = events.propose("damage", { player: player.id, amount: 10 });
 * if (!outcome.allowed) player.say(`Saved by ${outcome.deniedBy}: ${outcome.reason}`);
 */
export type EventOutcome<Data = EventFields> = { readonly data: Data } & (
  | { readonly allowed: true; readonly deniedBy: null; readonly reason: null }
  | { readonly allowed: false; readonly deniedBy: string; readonly reason: string }
);

interface Proposal<Name> {
  /** The event's name, spelled as in `[[hooks]]`. */
  readonly name: Name;
  /** The id of the mod that proposed the event; null for the host. */
  readonly by: string | null;
}

/**
 * For `on_before`: an event that this mod's `[[hooks]]` name is about to happen. The hook may deny it, or change the
 * fields that its mod has made `changeable`. It sees the world as last committed, and any other write throws.
 *
 * @example
 * export function on_before(event: BeforeEvent) {
 *   if (event.name !== "chat") return;
 *   if (event.data.text.includes("http")) event.deny("No links, please.");
 *   else event.data.text = event.data.text.trim();
 * }
 */
export type BeforeEvent = {
  [Name in keyof Hooked]: Proposal<Name> & {
    /** With the changes of the hooks that ran before this one. */
    readonly data: Changeable<EventData<Name>, Hooked[Name]>;
    /** Stops the event. No later hook runs. A player whose own action is denied is shown the reason. */
    readonly deny: (reason?: string) => void;
  };
}[keyof Hooked];

type Changeable<Data, Field> = Readonly<Omit<Data, Field & string>> & Pick<Data, Field & keyof Data>;

/**
 * For `on_after`: an event that this mod's `[[hooks]]` name has been allowed or denied. Unlike `on_before`, it may
 * change the world.
 *
 * @example
 * export function on_after(event: AfterEvent) {
 *   if (event.name === "join" && !event.allowed) say(`${event.data.name} was kept out`);
 * }
 */
export type AfterEvent = {
  [Name in keyof Hooked]: Proposal<Name> &
    EventOutcome<Readonly<EventData<Name>>> & {
      /** The fields that this mod's own `on_before` changed. */
      readonly changes: Changes<Pick<EventData<Name>, Hooked[Name] & keyof EventData<Name>>>;
    };
}[keyof Hooked];

type Changes<Data> = { readonly [Field in keyof Data]?: { readonly from: Data[Field]; readonly to: Data[Field] } };

const known = new Map<unknown, { index: number; isHooked: boolean }>();

/**
 * Events that other mods may deny or change.
 *
 * @example
 * const { allowed, data } = events.propose("damage", { player: player.id, amount: 10 });
 * if (allowed) player.say(`You lose ${data.amount} health`);
 */
export const events = {
  /**
   * Asks the mods that hook an event, and returns their answer at once. Give the id of one of this mod's
   * `[[declares.event]]`, or the full name of an event from a mod in `[needs]` or `[wants]`.
   */
  propose<Name extends EventName>(name: Name, data?: EventData<Name>): EventOutcome<EventData<Name>> {
    const current = session();
    if (current.phase === "before") throw new Error("on_before cannot propose an event; do this in on_after");
    current.requireHook();
    const event = known.get(name) ?? current.ask("event", checkText(name, "an event's name", 300));
    known.set(name, event);
    if (data !== undefined && !isRecord(data))
      throw new TypeError(`an event's data must be an object such as { amount: 10 }, not ${describe(data)}`);
    const copy = copyOfJson(data ?? {}, "an event's data", MAX_EVENT_KB) as EventFields;
    if (!event.isHooked) return outcomeOf(copy, null) as EventOutcome<EventData<Name>>;
    const [changes, denial] = current.ask("propose", event.index, copy);
    return outcomeOf(Object.assign(copy, changes), denial) as EventOutcome<EventData<Name>>;
  },
} as const;

/** @internal */
export function outcomeOf(data: EventFields, denial: Denial | null): EventOutcome {
  return denial
    ? { allowed: false, data, deniedBy: denial[0], reason: denial[1] }
    : { allowed: true, data, deniedBy: null, reason: null };
}
