import type { LoadStep, ReadMod } from "../../content/loading/load-step.ts";
import type { ModsById } from "../../content/order/load-order.ts";
import { resolveName } from "../../content/resolve-name.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { type Fault, isError } from "../../formats/diagnostic.ts";
import { nearest } from "../../formats/nearest.ts";
import { block, literal, union } from "../../formats/type-text.ts";
import { quote } from "../../formats/wording.ts";
import { BUILT_IN_EVENTS, type EventChain, type Hook } from "./chains.ts";
import { EVENTS, HOOKS } from "./declare.ts";
import { explainEvents } from "./load/explain-events.ts";
import { findIdleHooks } from "./load/idle-hooks.ts";

const EVENT_NAMES = { kind: "event", declaredIn: ({ manifest }: InstalledMod) => manifest.get(EVENTS) };

export const eventsStep: LoadStep = {
  tables: [EVENTS, HOOKS],

  link: ({ enabled }) => [...enabled.values()].map((mod) => checkHooks(mod, enabled)).every(Boolean),

  build(load) {
    const { enabled } = load.loadable;
    const mods = load.workshop.getAll(load.content.mods.map(({ id }) => id));
    const events: (EventChain & { hooks: Hook[] })[] = [
      ...[...BUILT_IN_EVENTS].map(([name, { changeable }]) => ({ name, mod: null, changeable, hooks: [] })),
      ...mods.flatMap(({ id: mod, manifest }) =>
        manifest.get(EVENTS).map(({ id, changeable }) => ({ name: `${mod}/event/${id}`, mod, changeable, hooks: [] })),
      ),
    ];
    const byName = new Map(events.map((event) => [event.name, event]));
    for (const mod of mods) {
      for (const { event, priority, required } of mod.manifest.get(HOOKS)) {
        const name = findEvent(event.value, mod, enabled);
        if (typeof name === "string")
          byName.get(name)?.hooks.push({ mod: mod.id, name: event.value, priority, required });
      }
    }
    for (const [index, mod] of mods.entries())
      load.diagnostics.push(findIdleHooks(mod, load.content.mods[index]?.script, load.choices.config));
    // The sort is stable, so ties stay in load order.
    for (const { hooks } of events) hooks.sort((a, b) => b.priority - a.priority);
    load.content = { ...load.content, events };
  },

  explain: explainEvents,

  typings(own, dependencies) {
    const mods: (readonly [prefix: string, mod: ReadMod | undefined])[] = [
      ["", own],
      ...[[own.mod.id, own] as const, ...dependencies].map(([id, mod]) => [`${id}/event/`, mod] as const),
    ];
    const declared = new Map(
      mods.flatMap(
        ([prefix, read]) => read?.mod.manifest.get(EVENTS).map((event) => [prefix + event.id, event] as const) ?? [],
      ),
    );
    const unknown = mods.flatMap(([prefix, read]) => (read ? [] : [`\`${prefix}\${string}\``]));
    const hooks = own.mod.manifest.get(HOOKS).map(({ event: { value: name } }) => {
      const event = BUILT_IN_EVENTS.get(name) ?? declared.get(name);
      return `${literal(name)}: ${event ? union(event.changeable) : "string"};`;
    });
    return [
      `events: ${[union(declared.size > 0 ? declared.keys() : ["(mod.toml declares no event)"]), ...unknown].join(" | ")};`,
      ...(hooks.length > 0 ? block("hooks: {", hooks, "};") : []),
    ];
  },
};

/** The full name of the event that a hook names. Null if it is of a wanted mod that is absent. */
function findEvent(written: string, mod: InstalledMod, enabled: ModsById): string | Fault | null {
  if (BUILT_IN_EVENTS.has(written)) return written;
  const found = resolveName(written, EVENT_NAMES, mod, enabled);
  if (found === null) return null;
  if ("name" in found) return found.name;
  const builtIn = nearest(written, BUILT_IN_EVENTS.keys());
  return builtIn ? { ...found, hint: `did you mean ${quote(builtIn)}?` } : found;
}

function checkHooks(mod: InstalledMod, enabled: ModsById): boolean {
  const hooked = new Set<string>();
  for (const { event } of mod.manifest.get(HOOKS)) {
    const found = findEvent(event.value, mod, enabled);
    if (found === null) continue;
    if (typeof found !== "string") event.node.report(found);
    else if (hooked.has(found)) {
      const message = `this mod already hooks ${quote(event.value)}`;
      event.node.report({ code: "duplicate-id", message, hint: "remove one; on_before can do both jobs" });
    } else hooked.add(found);
  }
  return !mod.diagnostics.some(isError);
}
