import { distance } from "fastest-levenshtein";
import { HOOK_NAMES } from "../../../sdk/abi.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { bareLetters, nearest } from "../../formats/nearest.ts";
import { quote } from "../../formats/wording.ts";
import type { ScriptExport } from "./list-exports.ts";

const HOOKS: readonly string[] = HOOK_NAMES;

/** What is wrong with one export of a script, given the names of them all. */
export function checkHook({ name, kind }: ScriptExport, exported: ReadonlySet<string>): Fault | undefined {
  if (HOOKS.includes(name)) return checkKind(name, kind);
  if (name === "default") {
    const hint = "export each hook by its name: export function on_start() { … }";
    return { severity: "warning", code: "unknown-hook", message: "the host never calls a default export", hint };
  }
  if (kind === "value") return undefined;
  const message = `${quote(name)} is not a hook, so the host never calls it`;
  const unused = HOOKS.filter((hook) => !exported.has(hook));
  const letters = bareLetters(name);
  const isPrefixed = /^[oO]n[_A-Z]/.test(name);
  // Only a near miss is sure to be meant as a hook. Any other export may be a helper that the mod's tests import.
  const misspelt =
    unused.find((hook) => bareLetters(hook) === letters) ?? (isPrefixed ? oneTypoFrom(letters, unused) : undefined);
  if (misspelt) return { code: "unknown-hook", message, hint: `did you mean ${quote(misspelt)}?` };
  const likely = isPrefixed
    ? nearest(name, HOOKS)
    : (unused.find((hook) => hook === `on_${name}` && exported.size === 1) ?? oneTypoFrom(letters, unused));
  if (!likely && !isPrefixed) return undefined;
  const hint = likely ? `did you mean ${quote(likely)}?` : `the hooks are ${HOOKS.join(", ")}`;
  return { severity: "warning", code: "unknown-hook", message, hint };
}

/** The hook that differs by one wrong, missing or extra letter, or by two swapped letters. */
function oneTypoFrom(letters: string, hooks: readonly string[]): string | undefined {
  const hook = nearest(letters, hooks);
  if (hook === undefined) return undefined;
  const right = bareLetters(hook);
  const isSwap = distance(letters, right) === 2 && [...letters].sort().join() === [...right].sort().join();
  return distance(letters, right) <= 1 || isSwap ? hook : undefined;
}

function checkKind(name: string, kind: ScriptExport["kind"]): Fault | undefined {
  if (kind === "value") {
    return {
      code: "bad-hook",
      message: `the hook ${name} is not a function`,
      hint: `write export function ${name}() { … }`,
    };
  }
  if (kind !== "async" && kind !== "generator") return undefined;
  return {
    code: "async-hook",
    message: `the hook ${name} is ${kind === "async" ? "async" : "a generator"}, but a hook must finish within its tick`,
    hint: `remove the ${kind === "async" ? '"async"' : '"*"'}; to act later, set a timer and go on in on_timer`,
  };
}
