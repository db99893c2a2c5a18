import type { ArchetypeInfo } from "../abi.ts";
import { checkText } from "../checks.ts";
import { session } from "./session.ts";

const known = new Map<string | number, ArchetypeInfo>();

/** Throws, with the nearest real name, when there is none. */
export function archetypeNamed(name: unknown): ArchetypeInfo {
  return (typeof name === "string" && known.get(name)) || lookUp(checkText(name, "an archetype's name", 300));
}

export function archetypeAt(index: number): ArchetypeInfo {
  return known.get(index) ?? lookUp(index);
}

function lookUp(key: string | number): ArchetypeInfo {
  const answer = session().ask("archetype", key);
  const info = known.get(answer.index) ?? answer;
  known.set(key, info).set(info.index, info);
  return info;
}
