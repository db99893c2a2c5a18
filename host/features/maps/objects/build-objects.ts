import { checkKeys, checkList, checkOneOf, checkText, isRecord } from "../../../../sdk/checks.ts";
import { checkJson, checkSize } from "../../../../sdk/json.ts";
import type { MapObjectField } from "../../../../sdk/map-objects/controls.ts";
import {
  findPlacementProblems,
  PROBLEM_CODES,
  PROP_KEYS,
  type PropProblem,
} from "../../../../sdk/map-objects/entry-problems.ts";
import type { PropInput } from "../../../../sdk/map-objects/loader-abi.ts";
import { rotationOfYaw, vec } from "../../../../sdk/vectors.ts";
import type { Ground } from "../../../content/ground/terrain.ts";
import { variantName } from "../../../content/props.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import { scaleBy } from "../../../formats/vectors.ts";
import { messageOf, quote } from "../../../formats/wording.ts";
import type { ScriptPlaces } from "../../../sandbox/script-places.ts";
import type { PropEntry } from "../file/map-file.ts";
import type { BuiltProp, ObjectKind } from "./built-prop.ts";
import { checkBuild } from "./check-build.ts";
import { OBJECT_LIMITS } from "./object-limits.ts";
import type { Reply } from "./object-script.ts";
import { propPoseOf, reportProp, seedOf } from "./prop-pose.ts";

/** An entry whose keys its kind accepts, ready for the script. */
export interface BuildRequest extends PropInput {
  readonly entry: PropEntry;
  readonly object: ObjectKind;
}

/** Checks a prop's entry against its kind. Returns undefined if a fault was reported. */
export function requestOf(
  entry: PropEntry,
  object: ObjectKind,
  mapSeed: number,
  ground: Ground,
): BuildRequest | undefined {
  const isMisplaced = ({ key }: MapObjectField) =>
    Object.hasOwn(entry.node.value as object, key) && !PROP_KEYS.includes(key);
  const key = object.fields.find(isMisplaced)?.key;
  if (key !== undefined) {
    const message = `the prop ${quote(entry.name)} has no key ${quote(key)}`;
    const hint = `move it into "fields": { ${quote(key)}: … }`;
    return entry.node.child(key).report({ code: "unknown-key", message, hint }, "key");
  }
  if (!Object.keys(entry.node.value as object).every((each) => PROP_KEYS.includes(each)))
    entry.node.allowKeys(`the prop ${quote(entry.name)}`, PROP_KEYS);
  const problems = findPlacementProblems(object, entry);
  for (const problem of problems) reportProp(entry, problem.path, problem);
  const { fields = {}, seed = seedOf(mapSeed, entry.name) } = entry;
  try {
    if (entry.fields) checkFields(fields);
  } catch (error) {
    return reportProp(entry, ["fields"], { code: "bad-field", message: messageOf(error), hint: "write less in it" });
  }
  const pose = problems.length === 0 ? propPoseOf(entry, object.placement, ground) : undefined;
  if (!pose) return undefined;
  const { position, yaw, scale, placement } = pose;
  return { entry, object, kind: object.kind, seed, fields, position, yaw, scale, placement };
}

/**
 * The answers that have passed their checks, by their JSON. Props with the same answer share its parts, so those are
 * checked once, and sent to the next process once.
 */
export type CheckedAnswers = Map<
  string,
  { build: ReturnType<typeof checkBuild>; fields: ReturnType<typeof checkFields> }
>;

/** With this many different answers, looking for equal ones is unlikely to pay. */
const MOST_SHARED = 5000;

/** Makes a prop of the script's reply. Undefined when a fault was reported. */
export function buildObject(
  request: BuildRequest,
  reply: Reply,
  places: ScriptPlaces,
  checked: CheckedAnswers,
): BuiltProp | undefined {
  const { entry, object, position, yaw, scale, seed, placement } = request;
  const fail = (why: string, site = object.site): undefined => {
    const message = `the build of ${quote(object.kind)} fails: ${why}`;
    return reportProp(entry, ["kind"], { code: "build-failed", message, hint: `mend it at ${site}` });
  };
  if (reply.log) {
    const [message, hint] = [`its build logs: ${reply.log}`, "remove the call when you are done"];
    reportProp(entry, ["kind"], { severity: "warning", code: "script-log", message, hint });
  }
  if ("threw" in reply) {
    const place = places.find(reply.threw.stack);
    return fail(reply.threw.message, place && places.show(place));
  }
  try {
    const { problems, result } = reply.answer;
    if (Array.isArray(problems) && problems.length > 0) {
      for (const problem of problems.map((each) => checkProblem(each, object)))
        reportProp(entry, problem.path, problem);
      return undefined;
    }
    const check = () => ({ build: checkBuild(result), fields: checkFields(reply.answer.fields) });
    const { build, fields } =
      checked.size < MOST_SHARED ? getOrCreate(checked, JSON.stringify(reply.answer), check) : check();
    const { archetype, bounds, approachPoint: point } = build;
    const { mod, kind, hasView } = object;
    const scaled = point && scaleBy(point, scale);
    return {
      key: entry.name,
      position,
      yaw,
      scale,
      bounds,
      archetype: { ...archetype, name: variantName(object.name, entry.name), mod },
      approachPoint: scaled && vec.add(position, vec.rotate(scaled, rotationOfYaw(yaw))),
      object: { mod, kind, hasView, seed, placement, fields },
    };
  } catch (error) {
    return fail(messageOf(error));
  }
}

function checkFields(fields: unknown): Readonly<Record<string, unknown>> {
  if (!isRecord(fields)) throw new TypeError("fields must be an object");
  checkJson(fields, "fields");
  // Writing a number as text is slow, and most fields are far below the limit.
  if (longestJsonOf(fields) > OBJECT_LIMITS.fieldsKb * 1024)
    checkSize(JSON.stringify(fields), '"fields"', OBJECT_LIMITS.fieldsKb, "keep large data in the script");
  return fields;
}

/** No less than the length of a checked value's JSON, in which a character takes at most 6, and a number 25. */
function longestJsonOf(value: unknown): number {
  if (typeof value === "string") return 2 + 6 * value.length;
  let length = 25;
  if (typeof value === "object" && value !== null)
    for (const key of Object.keys(value)) length += 4 + 6 * key.length + longestJsonOf(Reflect.get(value, key));
  return length;
}

function checkProblem(value: unknown, { fields }: ObjectKind): PropProblem {
  const given = checkKeys(value, "a problem", ["code", "path", "message", "hint"]);
  const code = checkOneOf(given.code, "a problem's code", PROBLEM_CODES);
  const path = checkList(given.path, "a path", 40).map((part) => (typeof part === "number" ? part : String(part)));
  const hint = checkText(given.hint, "a hint", 2000);
  const keys = code === "unknown-field" ? fields.map(({ key }) => key) : [];
  return {
    code,
    path,
    message: checkText(given.message, "a message", 2000),
    hint: didYouMean(String(path[1]), keys, hint),
  };
}
