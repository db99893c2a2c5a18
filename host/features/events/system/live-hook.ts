import { isDeepStrictEqual } from "node:util";
import type { EventChanges, EventFields } from "../../../../sdk/abi.ts";
import { checkList, checkText, isRecord } from "../../../../sdk/checks.ts";
import { checkChange } from "../../../../sdk/event-changes.ts";
import { checkSize } from "../../../../sdk/json.ts";
import { MAX_EVENT_KB, MAX_SAY_LENGTH } from "../../../../sdk/rules.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { applyLogCommand } from "../../../sandbox/commands/message-commands.ts";
import type { HostedMod } from "../../../sandbox/hosted-mod.ts";
import { type TickRate, tickRate } from "../../../sandbox/rate.ts";
import type { HookFigures } from "../../../wire/dev.ts";
import type { EventChain, Hook } from "../chains.ts";

/** How much of one proposer's events is queued for one hook's `on_after`. Each counts as its data and `each` bytes. */
const AFTER_BYTES = { perSecond: 2 ** 25, burst: 2 ** 23, each: 128 } as const;

/** An event on its way along its chain. `json` is `data` as JSON. */
export interface Proposal {
  data: EventFields;
  json: string;
  /** What each hook has changed. Only hooks that have an `on_after` are listed. */
  changes?: Map<LiveHook, EventChanges>;
}

/** One mod's hook on one event, in a running world. */
export class LiveHook {
  readonly mod: HostedMod;
  readonly name: string;
  readonly figures: HookFigures;
  readonly #afterRates = new Map<HostedMod | null, TickRate>();
  readonly #required: boolean;
  readonly #changeable: readonly string[];
  /** The parts of `BeforeInput.before` that never change, as JSON. */
  readonly #json: { readonly name: string; readonly changeable: string };

  constructor(mod: HostedMod, { name, required }: Hook, event: EventChain) {
    this.mod = mod;
    this.name = name;
    this.figures = { event: event.name, mod: mod.id, calls: 0, denied: 0, changed: {}, failed: 0 };
    this.#required = required;
    this.#changeable = event.changeable;
    this.#json = { name: JSON.stringify(name), changeable: JSON.stringify(event.changeable) };
  }

  /** Calls `on_before`, and makes its changes to the proposal. Returns the reason if it denies the event, or else null. */
  run(proposal: Proposal, by: HostedMod | null): string | null {
    const { name, changeable } = this.#json;
    const before = `[${name},${by ? `"${by.id}"` : null},${changeable},${proposal.json}]`;
    let denial: string | null = null;
    this.figures.calls++;
    const hasReturned = this.mod.host.nestedCalls.call(this.mod, before, (report) => {
      denial = this.#read(proposal, report);
    });
    return hasReturned ? denial : this.#fail();
  }

  /** Whether `on_after` may be queued for this event. A rate for each proposer keeps one from using up another's. */
  admitsAfter({ json, changes }: Proposal, by: HostedMod | null): boolean {
    const rate = getOrCreate(this.#afterRates, by, () => tickRate(AFTER_BYTES.perSecond, AFTER_BYTES.burst));
    if (rate(this.mod.world.tick, json.length + JSON.stringify(changes?.get(this) ?? {}).length + AFTER_BYTES.each))
      return true;
    const problem = `misses some calls of on_after, because ${by?.id ?? "the host"} proposes too many or too large events`;
    this.mod.log.remind(`after ${by?.id}`, problem);
    return false;
  }

  #read(proposal: Proposal, report: string): string | null {
    try {
      for (const command of checkList(JSON.parse(report), "the commands", Infinity)) {
        const [kind, ...args] = checkList(command, "a command", 8);
        if (kind === "decided") return this.#decide(proposal, args[0], args[1]);
        applyLogCommand(this.mod, kind, args);
        if (kind === "threw") return this.#fail();
      }
      return null;
    } catch (error) {
      this.mod.log.warn("refused decision", `the host refused what its on_before decided: ${(error as Error).message}`);
      return this.#fail();
    }
  }

  #decide(proposal: Proposal, changes: unknown, denial: unknown): string | null {
    const { figures } = this;
    if (denial !== null) {
      const reason = checkText(denial, "the reason", MAX_SAY_LENGTH);
      figures.denied++;
      return reason;
    }
    if (!isRecord(changes)) return null;
    const before = proposal.data;
    for (const field in changes) checkChange(before, this.#changeable, field, changes[field]);
    const data = { ...before, ...changes } as EventFields;
    proposal.json = checkSize(JSON.stringify(data), "the event's data", MAX_EVENT_KB, "add less to it");
    proposal.data = data;
    const changed = Object.keys(changes).filter((field) =>
      typeof data[field] === "object" ? !isDeepStrictEqual(before[field], data[field]) : before[field] !== data[field],
    );
    for (const field of changed) figures.changed[field] = (figures.changed[field] ?? 0) + 1;
    if (!this.mod.has("on_after")) return null;
    proposal.changes ??= new Map();
    proposal.changes.set(
      this,
      Object.fromEntries(changed.map((field) => [field, { from: before[field] ?? null, to: data[field] ?? null }])),
    );
    return null;
  }

  #fail(): string | null {
    this.figures.failed++;
    return this.#required ? `${this.mod.id} could not check this, so it was refused.` : null;
  }
}
