// What `get`, `set`, `remove` and `find({ with })` do, for entities and players alike.
import { type ComponentInfo, type FindFilter, Header } from "./abi.ts";
import { checkText, describe } from "./checks.ts";
import {
  changeComponent,
  checkFieldValues,
  checkGrowth,
  type FieldValues,
  growthOf,
  readComponent,
} from "./component-changes.ts";
import { firstUidOfCall, recordOf } from "./runtime/entities.ts";
import type { EntityRecord, KnownChange } from "./runtime/entity-record.ts";
import { perCall, session } from "./runtime/session.ts";

/** An entity, or a player's id. */
type Holder = EntityRecord | string;

export interface Component extends ComponentInfo {
  /** By archetype index: the values that it gives, or null if it lacks the component. */
  readonly given: Map<number, FieldValues | null>;
  /** By player id. */
  readonly ofPlayers: () => Map<string, KnownChange>;
  /** The entities that have gained or lost it in this call, which the host does not know yet, up to the uid `next`. */
  readonly unsent: () => { readonly records: Set<EntityRecord>; next: number };
}

/** By the name as written, and in full. Null is a component of a wanted mod that is absent. */
const components = new Map<unknown, Component | null>();

/** Throws, with the nearest real name, when there is none. */
export function componentNamed(name: unknown): Component | null {
  const known = components.get(name);
  if (known !== undefined) return known;
  const info = session().ask("component", checkText(name, "a component's name", 300));
  const component = info && (components.get(info.name) ?? newComponent(info));
  components.set(name, component).set(info?.name ?? name, component);
  return component;
}

export function getComponent(holder: Holder, name: unknown): object | undefined {
  const component = componentNamed(name);
  if (!component) return undefined;
  return readComponent(component, givenTo(holder, component), knownChange(holder, component).change);
}

export function setComponent(holder: Holder, name: unknown, fields: unknown): void {
  const component = writableNamed(name);
  write(holder, component, checkFieldValues(component, fields, session().boot.limits.dataKb));
}

export function removeComponent(holder: Holder, name: unknown): void {
  if (name === undefined) throw new TypeError("remove needs a component's name; an entity is removed with despawn()");
  write(holder, writableNamed(name), null);
}

export function hasComponent(holder: Holder, component: Component): boolean {
  return knownChange(holder, component).change?.has ?? givenTo(holder, component) !== null;
}

/**
 * The live entities that have the component, in any order. `matches` is the filter, for the entities that the host cannot
 * test: this mod's own, which may have moved, and those that this call has changed.
 */
export function findWith(
  component: Component,
  filter: FindFilter,
  matches: (record: EntityRecord) => boolean,
): EntityRecord[] {
  const unsent = component.unsent();
  for (const end = session().header[Header.nextUid] as number; unsent.next < end; unsent.next++) {
    const record = recordOf(unsent.next);
    if (givenTo(record, component)) unsent.records.add(record);
  }
  const found = session()
    .ask("findWith", component.index, filter)
    .map(recordOf)
    .filter((record) => !record.despawnedHere && !unsent.records.has(record) && (!record.page || matches(record)));
  for (const record of unsent.records) {
    if (!record.despawnedHere && hasComponent(record, component) && matches(record)) found.push(record);
  }
  return found;
}

function newComponent(info: ComponentInfo): Component {
  return {
    ...info,
    given: new Map(),
    ofPlayers: perCall(() => new Map()),
    unsent: perCall(() => ({ records: new Set(), next: firstUidOfCall })),
  };
}

function writableNamed(name: unknown): Component {
  const component = componentNamed(name);
  if (!component)
    throw new Error(`${describe(name)} cannot be written, because its mod is absent; check mods.has() first`);
  if (component.writable) return component;
  throw new Error(
    `only ${component.mod} may write ${component.name}; send that mod a signal, or ask its author for write = "dependents"`,
  );
}

function write(holder: Holder, component: Component, values: FieldValues | null): void {
  const current = session();
  const { boot, header } = current;
  const isPlayer = typeof holder === "string";
  current.requireHook();
  if (!isPlayer && !holder.isAliveForWrite()) return;
  const known = knownChange(holder, component);
  const isGiven = givenTo(holder, component) !== null;
  const had = known.change?.has ?? isGiven;
  if (!had && values === null) return;
  const change = changeComponent(component, known.change, values, boot.mod, isGiven);
  const growth = growthOf(known.change, change, boot.mod, isPlayer ? null : component.mod);
  const used = header[Header.dataSize] as number;
  checkGrowth(used, growth, boot.limits.totalDataKb);
  current.emit(["component", isPlayer ? holder : holder.uid, component.index, values]);
  header[Header.dataSize] = used + growth;
  known.change = change;
  if (!isPlayer && had !== (values !== null)) component.unsent().records.add(holder);
}

function givenTo(holder: Holder, { given, index }: Component): FieldValues | null {
  if (typeof holder === "string") return null;
  const archetype = holder.archetype.index;
  if (!given.has(archetype)) given.set(archetype, session().ask("givenComponent", archetype, index));
  return given.get(archetype) as FieldValues | null;
}

/** What is known of this mod's own entities lasts until another mod changes them. Anything else is read in each call. */
function knownChange(holder: Holder, component: Component): KnownChange {
  const { call } = session();
  const { index } = component;
  if (typeof holder === "string") {
    const players = component.ofPlayers();
    const known = players.get(holder) ?? { call, change: null, ...session().ask("componentChange", holder, index) };
    players.set(holder, known);
    return known;
  }
  holder.components ??= new Map();
  let known = holder.components.get(index);
  if (!known || (known.call !== call && !holder.page)) {
    const isUntouched = holder.page && holder.bornHere && !holder.changedByOthers;
    // Once the host has forgotten a despawned entity, what was last read of it stays.
    known = {
      call,
      change: null,
      ...known,
      ...(isUntouched ? null : session().ask("componentChange", holder.uid, index)),
    };
    holder.components.set(index, known);
  }
  known.call = call;
  return known;
}
