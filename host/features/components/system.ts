import { checkText } from "../../../sdk/checks.ts";
import { type ComponentDefinition, checkFieldValues, type FieldValues } from "../../../sdk/component-changes.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { checkArchetype, findAmong, slotOf } from "../../sandbox/answer-query.ts";
import type { Commands, HostedMod, QueryHandlers } from "../../sandbox/hosted-mod.ts";
import type { System, SystemContext } from "../system.ts";
import { ComponentNames, mayRead, mayWrite } from "./names.ts";
import { ComponentStore, type Holder } from "./store.ts";

/** From the harness. `holder` is an entity's uid or a player's id. It sets `fields`, or with null removes the component. */
export interface ComponentRequest {
  readonly holder: number | string;
  readonly component: string;
  readonly fields?: unknown;
}

/** Typed data on entities and players, which mods share. */
export function componentSystem(context: SystemContext): System {
  const { host } = context;
  const { table, players } = host.world;
  const { declared } = host.context.content.components;
  const names = new ComponentNames(host.context.content.components);
  const store = new ComponentStore(context);

  /** Undefined once the world has forgotten the entity or the player. */
  function holderOf(mod: HostedMod, key: unknown): Holder | undefined {
    return typeof key === "string" ? players.byId(key)?.id : slotOf(mod, key);
  }

  function write(mod: HostedMod, holder: Holder, component: ComponentDefinition, fields: unknown): void {
    store.write(
      mod,
      holder,
      component,
      fields === null ? null : checkFieldValues(component, fields, mod.limits.dataKb),
    );
  }

  /** An owner keeps its entities' components in its isolate, so it must be told when someone else has changed one. */
  function tellOwner(holder: Holder, component: ComponentDefinition, writer?: HostedMod): void {
    if (typeof holder === "string") return;
    const owner = host.mods[table.owner(holder)];
    if (!owner?.isolate || owner === writer || !mayRead(owner, component)) return;
    getOrCreate(owner.isolate.updates.rewritten, table.uid(holder), () => new Set()).add(names.indexOf(component));
  }

  return {
    commands: {
      component({ mod }, key, index, fields) {
        const [component, holder] = [names.at(mod, index), holderOf(mod, key)];
        if (!mayWrite(mod, component)) throw new Error("only its own mod may write that component");
        if (holder === undefined || (typeof holder === "number" && !table.isAlive(holder))) return;
        write(mod, holder, component, fields);
        host.tally.add(mod.id, fields === null ? "remove" : "write", component.mod, component.name);
        tellOwner(holder, component, mod);
      },
    } satisfies Commands<"component">,

    queries: {
      component(mod, name) {
        const index = names.indexFor(mod, checkText(name, "a component's name", 300));
        if (index === null) return null;
        const component = names.at(mod, index);
        return { ...component, index, writable: mayWrite(mod, component) };
      },

      givenComponent: (mod, archetype, index) =>
        store.index.givenBy(checkArchetype(mod, archetype), names.at(mod, index).name),

      componentChange(mod, key, index) {
        const [{ name }, holder] = [names.at(mod, index), holderOf(mod, key)];
        if (holder === undefined) return null;
        const change = store.changeOf(holder, name);
        if (typeof holder === "number") {
          // A mod reads its own entity again only after another mod's write, so the read counts as that mod's doing.
          const writers = change && mod.entities.has(holder) ? [change.by, ...change.fields.map(([, , by]) => by)] : [];
          const writer = writers.findLast((id) => id !== mod.id);
          mod.queryQuota.count(holder, writer ? host.named(writer)?.index : undefined);
        }
        return { change };
      },

      findWith(mod, index, filter) {
        const { name } = names.at(mod, index);
        return findAmong(mod, filter, store.index.groupsOf(name), (slot) => store.index.has(slot, name));
      },
    } satisfies QueryHandlers<"component" | "givenComponent" | "componentChange" | "findWith">,

    start() {
      if (context.reset.length > 0) store.reset(context.reset);
    },
    spawned: (slot) => store.index.spawned(slot),
    despawned: (slot) => store.despawned(slot),
    fieldChanged(slot, name) {
      if (name === "components") store.restored(slot);
    },
    saved: (slot) => store.chargeForSaving(slot),
    save: (changes) => store.savePlayers(changes),

    describeEntity: (slot) =>
      declared
        .filter(({ name }) => store.index.has(slot, name))
        .map((component) => [component.name, showValues(store.read(slot, component) ?? {})]),

    answerTest(request) {
      const { holder: key, component: name, fields } = request as ComponentRequest;
      const component = names.find(name);
      const holder = typeof key === "string" ? players.byId(key)?.id : table.liveSlotOf(key);
      if (holder === undefined) throw new Error("that entity or player is not in the world");
      if (fields === undefined) return store.read(holder, component);
      write(host.named(component.mod) as HostedMod, holder, component, fields);
      tellOwner(holder, component);
      return undefined;
    },
  };
}

function showValues(values: FieldValues): string {
  const fields = Object.entries(values).map(([field, value]) => `${field} = ${JSON.stringify(value)}`);
  return fields.join(", ") || "no fields";
}
