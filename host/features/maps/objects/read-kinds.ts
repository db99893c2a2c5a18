import * as z from "zod/mini";
import { checkText, isRecord } from "../../../../sdk/checks.ts";
import { checkJson, checkSize } from "../../../../sdk/json.ts";
import { MAX_FIELDS } from "../../../../sdk/map-objects/check-schema.ts";
import { checkKind, checkTraits } from "../../../../sdk/map-objects/check-traits.ts";
import type { MapObjectField } from "../../../../sdk/map-objects/controls.ts";
import { MAX_KINDS } from "../../../../sdk/map-objects/define.ts";
import { CONTENT_LIMITS } from "../../../content/content-limits.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import { type Diagnostic, diagnoseFile, type Fault } from "../../../formats/diagnostic.ts";
import { SourceText } from "../../../formats/source-text.ts";
import { messageOf } from "../../../formats/wording.ts";
import type { Engine } from "../../../sandbox/context.ts";
import { type ScriptPlace, ScriptPlaces } from "../../../sandbox/script-places.ts";
import type { ObjectKind } from "./built-prop.ts";
import { OBJECT_LIMITS } from "./object-limits.ts";
import { ObjectScript, type ScriptEnvironment } from "./object-script.ts";

/** The kinds that a mod's script declares. After a fault, which goes to `mod.diagnostics`, there are none. */
export function readKinds(engine: Engine, mod: InstalledMod, entry: string, env: ScriptEnvironment): ObjectKind[] {
  const places = new ScriptPlaces({ id: mod.id, folder: mod.folder.shown(".") }, env.mod.script);
  const script = new ObjectScript(engine, env);
  const refuse = (message: string, stack: string): never[] => {
    const place = places.find(stack);
    const at = place && { file: places.fileOf(place), line: place.line, column: place.column };
    mod.diagnostics.push(diagnoseScript(mod, entry, place, faultOf(message), at));
    return [];
  };
  try {
    const answer = script.readKinds();
    if (!Array.isArray(answer)) return refuse(answer.message, answer.stack);
    const kinds = answer.slice(0, MAX_KINDS).map((kind) => checkDeclaration(mod.id, kind, places));
    return [...new Map(kinds.map((kind) => [kind.name, kind])).values()];
  } catch (error) {
    return refuse(`its map objects cannot be read: ${messageOf(error)}`, "");
  } finally {
    script.close();
  }
}

/** The SDK's errors give the remedy after a semicolon. */
function faultOf(thrown: string): Fault {
  const text = thrown.replace(/^\w*Error: /, "");
  const cut = text.lastIndexOf("; ");
  const [message, hint] = cut < 0 ? [text, "mend the code here"] : [text.slice(0, cut), text.slice(cut + 2)];
  if (/^(the|a|its) (map object|kind)/.test(text)) return { code: "bad-map-object", message, hint };
  return { code: "script-error", message: `the script fails as it loads: ${message}`, hint };
}

function diagnoseScript(
  mod: InstalledMod,
  entry: string,
  place: ScriptPlace | undefined,
  fault: Fault,
  at: Fault["place"],
): Diagnostic {
  const contents = place && mod.folder.readText(place.path, CONTENT_LIMITS.scriptBytes);
  // A file of a library or a package is not among the mod's own, so it is named without an excerpt.
  if (!place || !contents || "code" in contents) return { ...diagnoseFile(mod.folder.shown(entry), fault), ...at };
  const source = new SourceText(mod.folder.shown(place.path), contents.text);
  const length = /^[\w$.]*/.exec(source.line(place.line).slice(place.column - 1))?.[0].length ?? 1;
  return source.diagnose({ ...place, length }, fault);
}

function checkDeclaration(mod: string, value: unknown, places: ScriptPlaces): ObjectKind {
  const given = isRecord(value) ? value : {};
  const traits = checkTraits(checkKind(given.kind), given);
  const what = `the description of the fields of "${traits.kind}"`;
  checkSize(JSON.stringify(checkJson(given.fields, what)), what, 4 * OBJECT_LIMITS.fieldsKb, "use smaller defaults");
  if (!controls().safeParse(given.fields).success) throw new TypeError(`${what} is malformed`);
  return {
    ...traits,
    name: `${mod}/object/${traits.kind}`,
    mod,
    fields: given.fields as MapObjectField[],
    hasView: given.hasView === true,
    site: places.show(places.find(checkText(given.stack, "a stack", 100_000))),
  };
}

function controls(): z.ZodMiniType {
  const bound = z.optional(z.number());
  const control = (names: string[], more: z.core.$ZodLooseShape = {}) =>
    z.strictObject({
      key: z.string(),
      default: z.optional(z.unknown()),
      nullable: z.boolean(),
      control: z.enum(names),
      ...more,
    });
  const field = z.union([
    control(["number"], { integer: z.boolean(), min: bound, max: bound, step: bound }),
    control(["angle"], { stepRadians: z.number(), minRadians: bound, maxRadians: bound }),
    control(["select"], { options: z.array(z.unknown()) }),
    control(["text"], { maxLength: bound }),
    control(["toggle", "color", "lines", "json"]),
  ]);
  return z.array(field).check(z.maxLength(MAX_FIELDS));
}
