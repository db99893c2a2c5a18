import type { Denial, EventFields } from "../../../sdk/abi.ts";
import { checkInteger, checkOneOf, checkText, describe, describeAll, isRecord } from "../../../sdk/checks.ts";
import { checkJson, checkSize } from "../../../sdk/json.ts";
import { MAX_EVENT_KB } from "../../../sdk/rules.ts";
import { isGranted } from "../../content/config.ts";
import { didYouMean } from "../../formats/nearest.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import type { HookFigures } from "../../wire/dev.ts";
import { HOST } from "../../world/entity-table.ts";
import type { HostProposal, System, SystemContext, Verdict } from "../system.ts";
import { BUILT_IN_EVENTS, type EventChain } from "./chains.ts";
import { LiveHook, type Proposal } from "./system/live-hook.ts";

/** Events that mods and the host propose, and that other mods may deny or change. */
export function eventSystem({ host }: SystemContext): System & { report(): HookFigures[] } {
  const { events } = host.context.content;
  const indices = new Map(events.map(({ name }, index) => [name, index]));
  const chains = events.map((event) =>
    event.hooks
      .map((hook) => new LiveHook(host.named(hook.mod) as HostedMod, hook, event))
      .filter(({ mod }) => !BUILT_IN_EVENTS.get(event.name)?.needsGrant || isGranted(mod, mod.id, "moderate")),
  );

  /** `by` is null for the host. */
  function propose(hooks: readonly LiveHook[], data: EventFields, by: HostedMod | null): Verdict {
    const proposal: Proposal = {
      data,
      json: checkSize(JSON.stringify(data), "an event's data", MAX_EVENT_KB, "pass less"),
    };
    const denial = host.nestedCalls.propose((): Denial | null => {
      for (const hook of hooks) {
        // A mod has no isolate before its start, or once it is disabled.
        const reason = hook.mod !== by && hook.mod.isolate && hook.mod.has("on_before") ? hook.run(proposal, by) : null;
        if (reason !== null) return [hook.mod.id, reason];
      }
      return null;
    });
    const listeners = hooks.filter(
      (hook) => hook.mod !== by && hook.mod.has("on_after") && hook.admitsAfter(proposal, by),
    );
    if (listeners.length > 0) {
      host.nestedCalls.onCommit(() => {
        for (const hook of listeners) {
          const changes = proposal.changes?.get(hook) ?? {};
          hook.mod.receive(["after", hook.name, proposal.data, by?.id ?? null, denial, changes], by?.index ?? HOST);
        }
      });
    }
    return { data: proposal.data, denial };
  }

  function mayPropose({ id, definition }: HostedMod, event: EventChain | undefined): boolean {
    return event?.mod === id || definition.dependencies.includes(event?.mod ?? "");
  }

  function explainUnknown(mod: HostedMod, name: string): string {
    const declarer = name.includes(":") ? (name.split("/")[0] as string) : mod.id;
    if (declarer !== mod.id && !mod.definition.dependencies.includes(declarer))
      return `to propose ${describe(name)}, add "${declarer}" to [needs] in mod.toml; if it is under [wants], check mods.has() first`;
    const names = events
      .filter((event) => mayPropose(mod, event))
      .map((event) => event.name.replace(`${mod.id}/event/`, ""));
    const listing =
      names.length > 0 ? `it can propose ${describeAll(names)}` : "declare it in mod.toml under [[declares.event]]";
    return `there is no event ${describe(name)}; ${didYouMean(name, names, listing)}`;
  }

  return {
    queries: {
      event(mod, written) {
        const name = checkText(written, "an event's name", 300);
        const index = indices.get(name.includes(":") ? name : `${mod.id}/event/${name}`) ?? -1;
        if (!mayPropose(mod, events[index])) throw new Error(explainUnknown(mod, name));
        return { index, isHooked: chains[index]?.some((hook) => hook.mod !== mod) };
      },

      propose(mod, event, data) {
        const index = checkInteger(event, "an event", 0, events.length - 1);
        if (!mayPropose(mod, events[index]) || !isRecord(data)) throw new Error("it may not propose that");
        const verdict = propose(chains[index] ?? [], checkJson(data, "data") as EventFields, mod);
        return [verdict.data === data ? null : verdict.data, verdict.denial];
      },
    },

    review({ name, data, concerns = [] }) {
      const hooks = chains[indices.get(name) ?? -1] ?? [];
      if (hooks.length === 0) return { data, denial: null };
      const reaches = ({ mod }: LiveHook): boolean =>
        isGranted(mod, mod.id, "moderate") ||
        concerns.some((id) => id === mod.id || mod.definition.dependencies.includes(id));
      return propose(hooks.filter(reaches), data, null);
    },

    answerTest(request) {
      const { name, data } = request as HostProposal;
      const declared = events.flatMap((event) => (event.mod ? event.name : []));
      const index = indices.get(checkOneOf(name, "the event", declared)) as number;
      host.nestedCalls.begin(null);
      try {
        return propose(chains[index] ?? [], data, null);
      } finally {
        host.nestedCalls.end(true);
      }
    },

    report: () => chains.flat().map(({ figures }) => figures),
  };
}
