import type { Json } from "./json.ts";

/**
 * What this mod declares and can reach. `modyard types` fills it in from mod.toml and the models, so that a wrong
 * name fails to compile. Until then, any string passes.
 *
 * @example
 * declare module "modyard/sdk" {
 *   interface Declarations {
 *     archetypes: { balloon: { parts: "cap"; animations: never } };
 *   }
 * }
 */
// biome-ignore lint/suspicious/noEmptyInterface: mods add to it
export interface Declarations {}

/**
 * What mods offer each other, by mod id. A mod describes itself in an api.d.ts beside its manifest.
 *
 * @example
 * declare module "modyard/sdk" {
 *   interface ModApis {
 *     "ada:bank": {
 *       requests: { charge: { data: { player: string; amount: number }; value: boolean } };
 *       published: { balances: Record<string, number> };
 *     };
 *   }
 * }
 */
// biome-ignore lint/suspicious/noEmptyInterface: mods add to it
export interface ModApis {}

/**
 * The type of `state`. Add your own keys to it.
 *
 * @example
 * declare module "modyard/sdk" {
 *   interface State {
 *     round?: number;
 *   }
 * }
 */
export interface State {
  [key: string]: unknown;
}

/**
 * The type of an entity's `data`. Add your own keys to it.
 *
 * @example
 * declare module "modyard/sdk" {
 *   interface EntityData {
 *     health?: number;
 *   }
 * }
 */
export interface EntityData {
  [key: string]: unknown;
}

type Lookup<In, Key, Otherwise> = Key extends keyof In ? In[Key] : Otherwise;

type Archetypes = Lookup<Declarations, "archetypes", Record<string, { parts: string; animations: string }>>;

/**
 * One of this mod's archetypes by its bare id, or another's in full.
 *
 * @example
 * const props: ArchetypeName[] = ["crate", "tutorial:doors/archetype/door"];
 */
export type ArchetypeName = keyof Archetypes & string;

export type PartPath<A extends ArchetypeName> = Archetypes[A]["parts"];
export type AnimationName<A extends ArchetypeName> = Archetypes[A]["animations"];
export type SoundName = Lookup<Declarations, "sounds", string>;
export type ActionId = Lookup<Declarations, "actions", string>;
export type CommandName = Lookup<Declarations, "commands", string>;
export type Settings = Readonly<Lookup<Declarations, "settings", Record<string, boolean | number | string>>>;

type Requests<Mod> = Lookup<Lookup<ModApis, Mod, unknown>, "requests", Record<string, unknown>>;
export type RequestName<Mod> = keyof Requests<Mod> & string;
export type RequestData<Mod, Name> = Lookup<Lookup<Requests<Mod>, Name, unknown>, "data", Json>;
export type Published<Mod> = Lookup<Lookup<ModApis, Mod, unknown>, "published", Json>;

/** One case for each request that `ModApis` describes, or a single loose one when it describes none. */
export type Answers = [keyof ModApis] extends [never]
  ? { from: string; name: string; data: Json; value: Json }
  : {
      [Mod in keyof ModApis]: {
        [Name in RequestName<Mod>]: {
          from: Mod;
          name: Name;
          data: RequestData<Mod, Name>;
          value: Lookup<Requests<Mod>[Name], "value", Json>;
        };
      }[RequestName<Mod>];
    }[keyof ModApis];
