import type { Fault } from "../diagnostic.ts";
import { resolveBeside } from "../levels/level-files.ts";
import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { MapBounds } from "../levels/world-data.ts";
import { quote } from "../wording.ts";
import type { Element } from "./element.ts";
import { TILED_LIMITS } from "./tiled-limits.ts";

const FARTHEST = LEVEL_LIMITS.largestCoordinate;
const EXAMPLE = 'write a pattern such as "map-x(\\\\d+)-y(\\\\d+)\\\\.tmx"';

/** Where a world file puts a map. Its size is 0 where the file does not give one. */
export interface WorldEntry extends MapBounds {
  /** The map's path from the world file. */
  readonly id: string;
  /** What names the map, and under which key. */
  readonly element: Element;
  readonly key: "fileName" | "regexp";
}

/** The maps that a world lists, and then those beside it that its patterns match, in the order of their names. */
export async function listWorldEntries(world: Element): Promise<WorldEntry[]> {
  const entries = new Map<string, WorldEntry>();
  for (const element of world.list("maps")) {
    const written = element.text("fileName");
    const id = resolveBeside(written ?? "", "");
    if (!written) element.refuse("fileName", "the path of a map");
    else if (entries.has(id)) {
      const message = `the world lists the map ${quote(id)} twice`;
      element.report({ code: "duplicate-id", message, hint: "remove one, or copy the map's file" }, "fileName");
    }
    const [x, y] = [element.number("x") ?? 0, element.number("y") ?? 0];
    const size = (key: string) => Math.max(0, element.number(key) ?? 0);
    if (written) entries.set(id, { id, element, key: "fileName", x, y, width: size("width"), height: size("height") });
  }
  const patterns = world.list("patterns");
  if (patterns.length > TILED_LIMITS.patternsPerWorld) {
    const message = `the world has more than ${TILED_LIMITS.patternsPerWorld} patterns`;
    world.report({ code: "level-too-large", message, hint: 'list the maps under "maps"' }, "patterns");
  } else if (patterns.length > 0) {
    const names = await listMapsBeside(world);
    for (const pattern of patterns) {
      for (const entry of await match(pattern, names)) if (!entries.has(entry.id)) entries.set(entry.id, entry);
    }
  }
  return [...entries.values()];
}

async function listMapsBeside(world: Element): Promise<string[] | undefined> {
  const { path, parsing } = world.document;
  const unlisted: Fault = {
    code: "bad-pattern",
    message: "a pattern needs the list of the files in its folder, which cannot be had here",
    hint: 'list the maps under "maps"',
  };
  const names = (await parsing.files.listBeside?.(path)) ?? unlisted;
  if ("code" in names) return world.report(names, "patterns");
  // A pattern is not anchored, so it would match an editor's backup or a map's picture too.
  return names.filter((name) => /^[^.].*\.(tmx|tmj|json|xml)$/is.test(name)).sort();
}

async function match(element: Element, names: readonly string[] | undefined): Promise<WorldEntry[]> {
  const regexp = await compile(element);
  const step = (key: string) => element.whole(key, -FARTHEST) ?? 1;
  const [across, down] = [step("multiplierX"), step("multiplierY")];
  if (across === 0 || down === 0) element.refuse(across ? "multiplierY" : "multiplierX", "other than 0");
  const [left, top] = [element.number("offsetX") ?? 0, element.number("offsetY") ?? 0];
  // A multiplier of 1 means that names hold pixels, and so says nothing of a map's size.
  const size = (key: string, multiplier: number) =>
    element.whole(key) ?? (Math.abs(multiplier) > 1 ? Math.abs(multiplier) : 0);
  const [width, height] = [size("mapWidth", across), size("mapHeight", down)];
  if (!regexp || !names) return [];

  const entries: WorldEntry[] = [];
  for (const id of names) {
    const found = regexp.matcher(id);
    if (!found.find()) continue;
    const captured = (group: number) => Number(/^[+-]?\d+$/.exec(found.group(group) ?? "")?.[0]);
    const [x, y] = [captured(1) * across + left, captured(2) * down + top];
    if (Math.max(Math.abs(x), Math.abs(y)) <= FARTHEST)
      entries.push({ id, element, key: "regexp", x, y, width, height });
    else refuse(element, `captures no usable x and y from ${quote(id)}`, "let each group match a whole number");
  }
  if (entries.length === 0 && !element.document.parsing.hasErrors) {
    const message = "the pattern matches no map in the world file's folder";
    const hint = "correct it, or move the maps beside the world file";
    element.report({ severity: "warning", code: "bad-pattern", message, hint }, "regexp");
  }
  return entries;
}

/** RE2 matches in time that is linear in the name, where JavaScript's own engine can take years. */
async function compile(pattern: Element): Promise<import("re2js").RE2JS | undefined> {
  const text = pattern.text("regexp");
  if (!text) return pattern.refuse("regexp", "a regular expression", EXAMPLE);
  const { patternLength, patternSteps } = TILED_LIMITS;
  if (text.length > patternLength) return refuse(pattern, `is longer than ${patternLength} characters`, EXAMPLE);
  const { RE2JS, RE2JSException } = await import("re2js");
  try {
    const regexp = RE2JS.compile(text);
    if (regexp.programSize() > patternSteps) return refuse(pattern, "repeats too much", EXAMPLE);
    if (regexp.groupCount() === 2) return regexp;
    return refuse(pattern, `must have 2 groups, for x and y, not ${regexp.groupCount()}`, EXAMPLE);
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    return refuse(pattern, `cannot be used: ${error.message}`, `${EXAMPLE}, with no look-around or back-reference`);
  }
}

function refuse(pattern: Element, problem: string, hint: string): undefined {
  return pattern.report({ code: "bad-pattern", message: `the pattern ${problem}`, hint }, "regexp");
}
