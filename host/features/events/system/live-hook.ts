import { isDeepStrictEqual } from "node:util";
import type { EventFields } from "../../../../sdk/abi.ts";
import { checkList, checkText, isRecord } from "../../../../sdk/checks.ts";
import { checkChange } from "../../../../sdk/event-changes.ts";
import { checkSize } from "../../../../sdk/json.ts";
import { MAX_EVENT_KB, MAX_SAY_LENGTH } from "../../../../sdk/rules.ts";
import { applyLogCommand } from "../../../sandbox/commands/message-commands.ts";
import type { HostedMod } from "../../../sandbox/hosted-mod.ts";
import type { HookFigures } from "../../../wire/dev.ts";
import type { EventChain, Hook } from "../chains.ts";

/** An event on its way along its chain. `json` is `data` as JSON. */
export interface Proposal {
  data: EventFields;
  json: string;
}

/** One mod's hook on one event, in a running world. */
export class LiveHook {
  readonly mod: HostedMod;
  readonly name: string;
  readonly figures: HookFigures;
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
    const { mod, figures } = this;
    const { name, changeable } = this.#json;
    figures.calls++;
    const result = mod.host.nestedCalls.call(
      mod,
      `[${name},${by ? `"${by.id}"` : null},${changeable},${proposal.json}]`,
    );
    if ("problem" in result) return this.#fail(result.problem);
    if (result.report === undefined) return null;
    try {
      return this.#apply(proposal, result.report);
    } catch (error) {
      mod.log.warn("refused decision", `the host refused what its on_before decided: ${(error as Error).message}`);
      return this.#fail("has failed");
    }
  }

  #apply(proposal: Proposal, report: string): string | null {
    for (const command of checkList(JSON.parse(report), "the commands", Infinity)) {
      const [kind, ...args] = checkList(command, "a command", 8);
      if (kind === "decided") return this.#decide(proposal, args[0], args[1]);
      applyLogCommand(this.mod, kind, args);
      if (kind === "threw") return this.#fail("has failed");
    }
    return null;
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
    for (const field in changes) {
      if (!isDeepStrictEqual(before[field], data[field])) figures.changed[field] = (figures.changed[field] ?? 0) + 1;
    }
    return null;
  }

  #fail(problem: string): string | null {
    this.figures.failed++;
    return this.#required ? `${this.mod.id} must approve this, and ${problem}.` : null;
  }
}
