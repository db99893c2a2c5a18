import { isGranted } from "../../../content/config.ts";
import {
  type Explainable,
  type ExplainedField,
  type Explanation,
  titleOf,
} from "../../../content/loading/explanation.ts";
import type { BuildState } from "../../../content/loading/load-step.ts";
import { placeOf } from "../../../content/patches/assignments.ts";
import { quoteAll } from "../../../formats/wording.ts";
import { BUILT_IN_EVENTS, type EventChain, type Hook } from "../chains.ts";
import { EVENTS, HOOKS } from "../declare.ts";

/** An event is explained by its hooks, in the order in which they run. */
export function explainEvents({ content, workshop, choices }: BuildState): Explainable[] {
  function explainHook({ mod, name, priority, required }: Hook): ExplainedField {
    const written = workshop
      .get(mod)
      ?.manifest.get(HOOKS)
      .find(({ event }) => event.value === name);
    const isCalled = !BUILT_IN_EVENTS.get(name)?.needsGrant || isGranted(choices.config, mod, "moderate");
    return {
      name: mod,
      value: { priority, required, isCalled },
      text: `priority ${priority}${required ? ", required" : ""}${isCalled ? "" : ', lacks "moderate"'}`,
      setBy: written ? placeOf({ mod, node: written.event.node }) : null,
      replaces: [],
    };
  }

  function explain({ name, mod, changeable, hooks }: EventChain): Explanation {
    const declared = workshop
      .get(mod ?? "")
      ?.manifest.get(EVENTS)
      .find(({ id }) => name === `${mod}/event/${id}`);
    const declaredBy = mod && declared ? placeOf({ mod, node: declared.node }) : null;
    const title = [
      declaredBy ? titleOf("event", name, declaredBy) : `event ${name}, built in`,
      changeable.length > 0 ? `hooks may change ${quoteAll(changeable, "and")}` : "hooks may only deny it",
      ...(hooks.length > 0 ? [] : ["no enabled mod hooks it"]),
    ].join("; ");
    return { title, kind: "event", id: name, key: name, declaredBy, fields: hooks.map(explainHook) };
  }

  return content.events.map((event) => ({ key: event.name, id: event.name, explain: () => explain(event) }));
}
