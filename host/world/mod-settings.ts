import type { PlayerSettings, SettingName, SettingValue } from "../../sdk/player-settings.ts";

const NONE: ReadonlyMap<number, never> = new Map<number, never>();

/** What mods have set on one player. Each setting has its own order, so a change of one leaves the others alone. */
export class ModSettings {
  readonly #values = new Map<SettingName, Map<number, unknown>>();

  /** The setting's values by mod index, with the latest last. */
  all<Name extends SettingName>(name: Name): ReadonlyMap<number, SettingValue<Name>> {
    return (this.#values.get(name) ?? NONE) as ReadonlyMap<number, SettingValue<Name>>;
  }

  latest<Name extends SettingName>(name: Name): readonly [mod: number, value: SettingValue<Name>] | undefined {
    return [...this.all(name)].at(-1);
  }

  /** The mods that have set anything. */
  mods(): number[] {
    return [...new Set([...this.#values.values()].flatMap((byMod) => [...byMod.keys()]))].sort((a, b) => a - b);
  }

  of(mod: number): PlayerSettings {
    const own = [...this.#values].filter(([, byMod]) => byMod.has(mod));
    return Object.fromEntries(own.map(([name, byMod]) => [name, byMod.get(mod)]));
  }

  set<Name extends SettingName>(mod: number, name: Name, value: SettingValue<Name> | null): void {
    const byMod = this.#values.get(name) ?? new Map<number, unknown>();
    this.#values.set(name, byMod);
    byMod.delete(mod);
    if (value !== null) byMod.set(mod, value);
  }
}
