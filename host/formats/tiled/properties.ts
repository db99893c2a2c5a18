import { isRecord } from "../../../sdk/checks.ts";
import { pathBetween, resolveBeside } from "../levels/level-files.ts";
import type { MapProperties, MapProperty } from "../levels/world-data.ts";
import { checkNesting, type MapBudget } from "./budget.ts";
import type { Element, TiledDocument } from "./element.ts";
import { JsonElement } from "./json-element.ts";
import type { ProjectClasses } from "./project-classes.ts";
import { XmlElement } from "./xml-element.ts";

/** Where a value is in the file, and the type that the file gives it. */
interface Slot {
  readonly element: Element;
  readonly key: string;
  readonly type: string | undefined;
  readonly className: string | undefined;
}

/** Reads one map's custom properties into JSON values, with the defaults of the project's classes filled in. */
export class PropertyReader {
  readonly #classes: ProjectClasses;
  readonly #budget: MapBudget;
  readonly #map: TiledDocument;

  constructor(classes: ProjectClasses, budget: MapBudget, map: TiledDocument) {
    this.#map = map;
    this.#classes = classes;
    this.#budget = budget;
  }

  /** The properties of a map, a layer or a tileset, merged over the defaults of its class. */
  withDefaults(owner: Element): MapProperties {
    return { ...this.defaults(owner.text("class"), owner), ...this.own(owner) };
  }

  own(owner: Element): MapProperties {
    if (owner instanceof JsonElement && isRecord(owner.raw("properties"))) {
      return this.fromTable(owner.child("properties"), owner.child("propertytypes"));
    }
    return this.#listed(owner, 1);
  }

  /** JSON before Tiled 1.2 has values by name, and types by name beside them. */
  fromTable(values: JsonElement | undefined, types: JsonElement | undefined): MapProperties {
    if (!values) return {};
    const read = (key: string) => this.#value({ element: values, key, type: types?.text(key), className: "" }, 1);
    return Object.fromEntries(values.keys().map((key) => [key, read(key)]));
  }

  /** The members of a class. They count against the budget at `user`. */
  defaults(className: string | undefined, user: Element, depth = 1): MapProperties {
    const members = this.#classes.get(className ?? "");
    if (!members) return {};
    return Object.fromEntries([...members].map(([name, member]) => [name, this.#value(slotOf(member), depth, user)]));
  }

  #listed(owner: Element, depth: number): MapProperties {
    const holder = owner.syntax === "xml" ? owner.child("properties") : owner;
    const properties = holder?.list("properties", "property") ?? [];
    return Object.fromEntries(
      properties.map((property) => [
        property.text("name") ?? property.refuse("name", "text") ?? "",
        this.#value(slotOf(property), depth),
      ]),
    );
  }

  /** Reads one value. An exceeded limit is reported at `user`: for a class's default, the element of that class. */
  #value(slot: Slot, depth: number, user = slot.element): MapProperty {
    checkNesting(depth, "properties", user);
    const { element, key, type } = slot;
    const raw = element.raw(key);
    if (type === "list" || Array.isArray(raw)) {
      this.#budget.spend("values", 1, user);
      return element.list(key, "item").map((item) => this.#value(slotOf(item), depth + 1, user));
    }
    if (type === "class" || isRecord(raw)) {
      this.#budget.spend("values", 1, user);
      return { ...this.defaults(slot.className, user, depth + 1), ...this.#members(slot, depth + 1, user) };
    }
    const value = type === "file" ? fileValue(slot, this.#map.path) : simpleValue(slot);
    this.#budget.spendOn(value, user);
    return type === "object" && value && this.#map.parsing.files.marksReferences ? { entityIid: value } : value;
  }

  #members({ element, key, className }: Slot, depth: number, user: Element): MapProperties {
    if (!(element instanceof JsonElement)) return this.#listed(element, depth);
    const values = element.child(key);
    if (!values) return {};
    // JSON leaves out the types of members, so only the project can tell a colour from text.
    const declared = this.#classes.get(className ?? "");
    const read = (name: string) => {
      const member = declared?.get(name);
      const types = member ? slotOf(member) : { type: undefined, className: undefined };
      return this.#value({ ...types, element: values, key: name }, depth, user);
    };
    return Object.fromEntries(values.keys().map((name) => [name, read(name)]));
  }
}

function slotOf(element: Element): Slot {
  const className = element.text("propertytype") ?? element.text("propertyType");
  return { element, key: "value", type: element.text("type"), className };
}

/** The path from the map, the same for one file whether the map, a template, a tileset or the project names it. */
function fileValue({ element, key }: Slot, mapPath: string): string | null {
  const written = element.text(key);
  if (!written) return null;
  if (/^[a-z][a-z\d+.-]+:/i.test(written)) return written;
  const path = resolveBeside(written, element.document.fromMap);
  return (path.startsWith("../") ? pathBetween(mapPath, resolveBeside(path, mapPath)) : path) || ".";
}

function simpleValue({ element, key, type }: Slot): MapProperty {
  const raw = element.raw(key);
  const isBlank = raw === undefined || raw === "";
  if (type === "bool") return !isBlank && (element.flag(key) ?? false);
  if (type === "color") return element.color(key) ?? null;
  if (type === "object") {
    const id = isBlank ? 0 : element.whole(key);
    return id ? String(id) : null;
  }
  if (type === "int" || type === "float" || (typeof raw === "number" && type !== "string")) {
    return isBlank ? 0 : (element.number(key, -Number.MAX_VALUE, Number.MAX_VALUE) ?? 0);
  }
  if (typeof raw === "boolean") return raw;
  // XML holds text of several lines as the element's content.
  return element.text(key) ?? (element instanceof XmlElement ? element.content : "");
}
