import { FLAT_GROUND } from "../../../content/ground/ground.ts";
import { WORLD_LIMITS } from "../../../content/ground/world-limits.ts";
import { sha256 } from "../../../content/sha256.ts";
import { parseJsonDocument } from "../../../formats/json-node.ts";
import { quote } from "../../../formats/wording.ts";
import { readProps } from "../../maps/file/read-entries.ts";
import { buildProps, type PropTools } from "../../maps/objects/build-props.ts";
import type { BuiltProp } from "../../maps/objects/built-prop.ts";
import { seedOf } from "../../maps/objects/prop-pose.ts";
import type { KindRule } from "../declare.ts";
import type { LevelObject } from "./read-objects.ts";
import type { WorldFaults } from "./world-files.ts";
import type { LevelSource } from "./world-source.ts";

/** Objects that set no seed get one of this many, so that a forest has some variety but needs few templates. */
const SEEDS = 4;

/**
 * The props that a world's objects are copies of. Objects that would be built alike share a template, so memory does
 * not grow with the number of levels. Each template is built at the origin, on flat ground.
 */
export class WorldTemplates {
  readonly #tools: PropTools;
  readonly #faults: WorldFaults;
  /** By the JSON of its entry, with the first object that is a copy of it. */
  readonly #entries = new Map<string, { key: string; level: LevelSource; object: LevelObject }>();

  constructor(tools: PropTools, faults: WorldFaults) {
    this.#tools = tools;
    this.#faults = faults;
  }

  /** The key of the object's template. Undefined when a fault was reported. */
  add(level: LevelSource, object: LevelObject, rule: KindRule): string | undefined {
    const entry = this.#entryOf(object, rule);
    if (!entry) return undefined;
    const json = JSON.stringify(entry);
    const known = this.#entries.get(json);
    if (known) return known.key;
    if (this.#entries.size === WORLD_LIMITS.templates) {
      const message = `with it the world has more than ${WORLD_LIMITS.templates} map objects that differ`;
      const hint = "give more of them the same fields and size, or make some kinds archetypes";
      return this.#faults.inObject(level, object, { code: "map-too-large", message, hint });
    }
    const key = sha256(json).slice(0, 16);
    this.#entries.set(json, { key, level, object });
    return key;
  }

  /** Builds the templates as the props of a map. Each is on its own line, so a fault's line identifies the template. */
  async build(): Promise<BuiltProp[]> {
    const lines = [...this.#entries].map(([json, { key }]) => `"${key}": ${json}`);
    const node = parseJsonDocument("", `{${lines.join(",\n")}}`);
    const file = { node, seed: 0, terrain: null, legend: new Map(), scene: null, spawns: [], markers: [] };
    const built = await buildProps({ ...file, props: readProps(node) }, FLAT_GROUND, this.#tools);
    const firsts = [...this.#entries.values()];
    for (const { line, ...fault } of node.document.diagnostics) {
      const first = firsts[line - 1];
      const message = fault.message.replace(`the prop "${first?.key}": `, "");
      if (first) this.#faults.inObject(first.level, first.object, { ...fault, message });
    }
    return built;
  }

  #entryOf({ id, fields, size, line }: LevelObject, { kind: written }: KindRule): object | undefined {
    const kind = this.#tools.kinds.find(written.value);
    if (typeof kind === "string" || "code" in kind) return undefined;
    const entry = { kind: written.value, position: [0, 0] };
    if ("form" in kind) return entry;
    // An editor writes null for a field that is not set, which leaves it to its default.
    const given = kind.fields.flatMap(({ key }) => (Object.hasOwn(fields, key) && fields[key] !== null ? key : []));
    return {
      ...entry,
      seed: Number.isSafeInteger(fields.seed) ? fields.seed : seedOf(0, id) % SEEDS,
      fields: Object.fromEntries(given.map((key) => [key, fields[key]])),
      ...(kind.placement === "rectangle" && { size }),
      ...(kind.placement === "line" && { end: [line.length, 0] }),
    };
  }

  /** Checks a rule, whether or not any object is of its kind. */
  check({ kind: { value, node }, stretch }: KindRule): void {
    const kind = this.#tools.kinds.find(value);
    if (typeof kind === "string") {
      const message = `${quote(value)} is a shape, and a level's objects become archetypes or map objects`;
      const hint = "declare an archetype with that shape, and name it here";
      this.#faults.add(node.diagnose({ code: "unknown-kind", message, hint }));
    } else if ("code" in kind) this.#faults.add(node.diagnose(kind));
    else if (stretch && "placement" in kind && (kind.placement !== "point" || !kind.scales)) {
      const message = `the map object ${quote(value)} cannot be stretched`;
      const hint = 'remove "stretch": a line or a rectangle gets the object\'s size without it';
      this.#faults.add(node.diagnose({ code: "bad-placement", message, hint }));
    }
  }
}
