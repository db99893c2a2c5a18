import { checkInteger, describe, describeAll } from "../../../sdk/checks.ts";
import type { ComponentDefinition } from "../../../sdk/component-changes.ts";
import type { Content } from "../../content/content.ts";
import { didYouMean } from "../../formats/nearest.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";

export function mayRead(mod: HostedMod, component: ComponentDefinition): boolean {
  return component.mod === mod.id || mod.definition.dependencies.includes(component.mod);
}

export function mayWrite(mod: HostedMod, component: ComponentDefinition): boolean {
  return component.mod === mod.id || (component.write === "dependents" && mayRead(mod, component));
}

/** Finds the components that scripts and tests name. Each error has its remedy. */
export class ComponentNames {
  readonly #content: Content["components"];
  readonly #indices: ReadonlyMap<string, number>;

  constructor(content: Content["components"]) {
    this.#content = content;
    this.#indices = new Map(content.declared.map(({ name }, index) => [name, index]));
  }

  indexOf({ name }: ComponentDefinition): number {
    return this.#indices.get(name) as number;
  }

  /** Checks an index that has come from the mod's isolate. */
  at(mod: HostedMod, index: unknown): ComponentDefinition {
    const { declared } = this.#content;
    const component = declared[checkInteger(index, "a component", 0, declared.length - 1)] as ComponentDefinition;
    if (mayRead(mod, component)) return component;
    throw new Error("that component belongs to a mod that it neither needs nor wants");
  }

  /** The index of a component as the mod's script names it. Null if its mod is wanted and absent. */
  indexFor(mod: HostedMod, written: string): number | null {
    const prefix = `${mod.id}/component/`;
    const name = written.includes(":") ? written : prefix + written;
    const [declarer = "", kind] = name.split("/");
    const isUsed = declarer === mod.id || mod.definition.dependencies.includes(declarer);
    const index = this.#indices.get(name);
    if (isUsed && index !== undefined) return index;
    if (!isUsed && kind === "component") {
      if (this.#content.wants.get(mod.id)?.includes(declarer)) return null;
      throw new Error(`to use ${describe(written)}, add ${describe(declarer)} to [needs] or [wants] in mod.toml`);
    }
    const names = this.#content.declared
      .filter((each) => mayRead(mod, each))
      .map(({ name }) => name.replace(prefix, ""));
    const otherwise = `declare it in mod.toml under [[declares.component]], or give another mod's in full: "author:mod/component/id"`;
    throw unknown(written, names, otherwise);
  }

  /** For a test: by its full name, or by its id if only one mod declares that. */
  find(written: string): ComponentDefinition {
    const { declared } = this.#content;
    const found = declared.filter(({ name }) => name === written || name.endsWith(`/component/${written}`));
    const names = (found.length > 0 ? found : declared).map(({ name }) => name);
    if (found.length > 1)
      throw new Error(`several mods have a component ${describe(written)}; write one of ${describeAll(names)}`);
    if (found[0]) return found[0];
    throw unknown(written, names, "enable the mod that declares it");
  }
}

function unknown(written: string, names: readonly string[], otherwise: string): Error {
  const listing = names.length > 0 ? `use one of ${describeAll(names)}, or ${otherwise}` : otherwise;
  return new Error(`there is no component ${describe(written)}; ${didYouMean(written, names, listing)}`);
}
