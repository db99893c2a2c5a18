// The guest's side of the loader's calls. The session never makes them, and the loader makes no others.
import { Header } from "../abi.ts";
import { describe } from "../checks.ts";
import { checkSize } from "../json.ts";
import { type Session, session } from "../runtime/session.ts";
import { rotationOfYaw, vec } from "../vectors.ts";
import { readMapObjectFields } from "./controls.ts";
import type { MapObjectPlacement, MapObjectViewProps } from "./declaration.ts";
import { declared } from "./define.ts";
import { parseFields } from "./entry-problems.ts";
import { type LoaderCall, MAX_RESULT_KB, type PropInput, type PropOutput } from "./loader-abi.ts";

/** Handles one call of the loader, and returns the report as JSON. */
export function answerLoader(call: LoaderCall): string {
  if (call.ask === "kinds") {
    const kinds = [...declared.values()].map(({ object, site }) => ({
      ...object,
      fields: readMapObjectFields(object),
      hasView: object.view !== undefined,
      stack: String(site.stack),
    }));
    return JSON.stringify(kinds);
  }
  const answers = call.props.map((prop, index) => {
    session().header[Header.event] = index;
    return answerAsJson(call.ask, prop);
  });
  return `[${answers.join()}]`;
}

function answerAsJson(ask: "build" | "view", prop: PropInput): string {
  try {
    const answer = { ...answerProp(ask, prop), log: takeLog(session()) };
    return checkSize(JSON.stringify(answer, keepNonJson), "what it returns", MAX_RESULT_KB, "return less");
  } catch (error) {
    const message = error instanceof Error ? `${error.name}: ${error.message}` : `threw ${describe(error)}`;
    const stack = error instanceof Error ? String(error.stack) : "";
    const threw = { message: message.slice(0, 2000), stack: stack.slice(-4000) };
    return JSON.stringify({ threw, log: takeLog(session()) });
  }
}

function answerProp(ask: "build" | "view", prop: PropInput): PropOutput {
  const object = declared.get(prop.kind)?.object;
  if (!object) throw new Error(`"${prop.kind}" is not declared each time that the script loads; always declare it`);
  reseed(session().header, prop.seed);
  const parsed = ask === "build" ? parseFields(object, prop.fields) : prop;
  if ("problems" in parsed) return parsed;
  // The script gets a copy of the fields, so that its changes reach neither `view` nor `findMapObject`.
  const context = contextOf(prop, JSON.parse(JSON.stringify(parsed.fields)));
  reseed(session().header, prop.seed);
  const result: unknown = object[ask]?.(context);
  if (result instanceof Promise) throw new TypeError(`${ask} returned a promise; remove async`);
  return ask === "build" ? { result, fields: parsed.fields } : { result };
}

function contextOf(
  { seed, placement, position, yaw, scale }: PropInput,
  fields: Record<string, unknown>,
): MapObjectViewProps<never, MapObjectPlacement> {
  const rotation = rotationOfYaw(yaw);
  function heightOf(layer: 0 | 1, x: number, z: number): number | null {
    if (!Number.isFinite(x) || !Number.isFinite(z)) {
      throw new TypeError(`a point of an object is two numbers, x and z, not ${describe(x)} and ${describe(z)}`);
    }
    const at = vec.add(position, vec.rotate([x * scale[0], 0, z * scale[2]], rotation));
    const height = session().ask("ground", roundMetres(at[0]), roundMetres(at[2]))[layer];
    return height === null ? null : roundMetres((height - position[1]) / scale[1]);
  }
  return {
    fields: fields as never,
    seed,
    placement,
    readGroundHeight: (x, z) => heightOf(0, x, z) ?? 0,
    findWaterHeight: (x, z) => heightOf(1, x, z),
  };
}

/** Rounds away a rotation's floating-point error, which could move a point on a cell's edge into the other cell. */
function roundMetres(metres: number): number {
  return Math.round(metres * 1e9) / 1e9 + 0;
}

function reseed(header: Float64Array, seed: number): void {
  header.set([0x9e3779b9, seed >>> 0, Math.floor(seed / 2 ** 32) >>> 0, 1], Header.random);
  // Discard the first numbers, because they are similar for neighbouring seeds.
  for (let round = 0; round < 12; round++) Math.random();
}

/** JSON would drop functions and write null for non-finite numbers, so errors would name the wrong value. */
function keepNonJson(_key: string, value: unknown): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  return typeof value === "function" ? "a function" : value;
}

function takeLog(current: Session): string | undefined {
  const lines = current.commands.splice(0).flatMap((command) => (command[0] === "log" ? [command[2]] : []));
  return lines.length > 0 ? lines.join(" | ").slice(0, 2000) : undefined;
}
