import type { Light } from "../../../sdk/effect-settings.ts";
import type { Located } from "../../formats/toml/fields.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import type { Archetype, Form, Mod, Rgba, Shape } from "../content.ts";
import type { ManifestTable } from "./manifest-table.ts";

/** What could be read of a mod.toml. Whatever had a fault is left out, and the fault is in `node.document`. */
export interface Manifest {
  readonly node: TomlNode;
  /** Null when the version is missing or invalid. */
  readonly version: string | null;
  readonly description: string;
  readonly isPack: boolean;
  readonly isGamemode: boolean;
  readonly sdk: Located<string> | null;
  /** The path of the file that other mods' scripts may import. */
  readonly library: Located<string> | null;
  readonly needs: readonly Relation[];
  readonly wants: readonly Relation[];
  readonly conflicts: readonly Relation[];
  readonly archetypes: readonly DeclaredArchetype[];
  readonly archetypePatches: readonly ArchetypePatch[];
  /** Each table under `[patches.settings]`, with the id of the mod that it is for. */
  readonly settingPatches: readonly Located<string>[];
  /** Paths as the author wrote them. */
  readonly sounds: readonly Located<string>[];
  readonly images: readonly Located<string>[];
  readonly actions: readonly Located<Mod["actions"][number]>[];
  readonly commands: readonly Located<Mod["commands"][number]>[];
  readonly settings: ReadonlyMap<string, Setting>;
  /** The value of a table that a feature declares. */
  get<Value>(table: ManifestTable<Value>): Value;
}

/** A line of `[needs]`, `[wants]` or `[conflicts]`. */
export interface Relation {
  readonly id: string;
  /** In npm's syntax. */
  readonly range: string;
  readonly node: TomlNode;
}

export interface DeclaredArchetype {
  readonly id: string;
  readonly node: TomlNode;
  /** The name of the archetype that it extends, as it was written. */
  readonly base: Located<string> | undefined;
  readonly keys: ArchetypeKeys;
  /** What `keys` give by themselves, with no base and no patches. */
  readonly form: DeclaredForm | undefined;
  readonly behaviour: Behaviour;
}

export interface ArchetypePatch {
  readonly node: TomlNode;
  /** The name of the archetype that it changes, as it was written. */
  readonly target: Located<string>;
  readonly keys: ArchetypeKeys;
}

/** The keys that a declaration or a patch sets. `color` is its material's. */
export interface ArchetypeKeys extends Partial<Behaviour> {
  readonly scene?: Located<string>;
  readonly shape?: Shape;
  readonly color?: Rgba;
  readonly light?: Partial<Light>;
  readonly collider?: Extract<Form, { kind: "scene" }>["collider"];
}

export type Behaviour = Omit<Archetype, "name" | "mod" | "form" | "family" | "bases" | "payer" | "light">;

export type DeclaredForm =
  | Extract<Form, { kind: "shape" }>
  | (Omit<Extract<Form, { kind: "scene" }>, "scene"> & { readonly file: Located<string> });

export type SettingValue = boolean | number | string;

export interface Setting {
  readonly default: SettingValue;
  readonly min?: number;
  readonly max?: number;
  readonly choices?: readonly SettingValue[];
  readonly description?: string;
}

/** What an archetype has unless its manifest or its prop says otherwise. */
export const DEFAULT_BEHAVIOUR: Behaviour = {
  replication: "dynamic",
  interact: false,
  contact: false,
  solid: true,
  visible: true,
  body: "scripted",
  mass: null,
  friction: 0.5,
  restitution: 0,
};
