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
 * What mods offer each other, by mod id: the `signals` that each sends, the `requests` that it answers, what it has
 * `published`, and the data of its `events`. A mod describes itself in an api.d.ts beside its manifest. Mods that need or
 * want it see that file too. A mod that calls the host's services can describe them as the `requests` of "host".
 *
 * @example
 * declare module "modyard/sdk" {
 *   interface ModApis {
 *     "ada:bank": {
 *       signals: { paid: { player: string; amount: number } };
 *       requests: { charge: { data: { player: string; amount: number }; value: boolean } };
 *       published: { balances: Record<string, number> };
 *       events: { withdrawal: { player: string; amount: number } };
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

type Archetypes = Lookup<Declarations, "archetypes", Record<string, { parts: string; animations: string }>> &
  // Any map object's name is accepted, because map objects are known only once a script has run.
  Record<`${string}:${string}/object/${string}`, { parts: never; animations: never }>;

/**
 * The name of an archetype: the bare id for one of this mod's, or the full name for another mod's.
 *
 * @example
 * const props: ArchetypeName[] = ["crate", "tutorial:doors/archetype/door"];
 */
export type ArchetypeName = keyof Archetypes & string;

type Components = Lookup<Declarations, "components", Record<string, Record<string, Json>>>;

/**
 * The name of a component: the bare id for one of this mod's, or the full name for another mod's.
 *
 * @example
 * const shown: ComponentName[] = ["armour", "games:survival/component/health"];
 */
export type ComponentName = keyof Components & string;

/**
 * A component's fields, as `get` returns them.
 *
 * @example
 * const health: ComponentValues<"health"> | undefined = entity.get("health");
 */
export type ComponentValues<C extends ComponentName> = Components[C];

/** Some of a component's fields, as `set` takes them. */
export type ComponentFields<C extends ComponentName> = {
  readonly [Field in keyof Components[C]]?: OrReadonly<Components[C][Field]> | undefined;
};
type OrReadonly<Value> = Value extends readonly unknown[] ? readonly Json[] : Value;

/** A level's name, which an editor can complete, or its id. */
export type LevelName = (Lookup<Declarations, "levels", never> & string) | (string & {});

export type PartPath<A extends ArchetypeName = ArchetypeName> = Archetypes[A]["parts"];
export type AnimationName<A extends ArchetypeName> = Archetypes[A]["animations"];
export type SoundName = Lookup<Declarations, "sounds", string>;
export type ParticlesName = Lookup<Declarations, "particles", string>;
export type ActionId = Lookup<Declarations, "actions", string>;
export type CommandName = Lookup<Declarations, "commands", string>;
export type Settings = Readonly<Lookup<Declarations, "settings", Record<string, boolean | number | string>>>;
export type ImagePath = Lookup<Declarations, "images", string>;

/** Every suffix of these paths that leaves out at least the first name. */
type PathBelow<Path> = string extends Path
  ? string
  : Path extends `${string}/${infer Rest}`
    ? Rest | PathBelow<Rest>
    : never;

// A look-up, since a conditional type on `A` would stop an Entity<"door"> from being an Entity.
export type InnerPartPath<A extends ArchetypeName> = { [Name in ArchetypeName]: PathBelow<PartPath<Name>> }[A];

type ThisMod = Lookup<Declarations, "id", "">;
type Offered<Mod, Kind, Otherwise> = Lookup<Lookup<ModApis, Mod, unknown>, Kind, Otherwise>;

type Services = Record<Lookup<Declarations, "services", string> & string, unknown>;
type Requests<Mod> = Offered<Mod, "requests", Lookup<{ host: Services }, Mod, Record<string, unknown>>>;
export type RequestName<Mod> = keyof Requests<Mod> & string;
export type RequestData<Mod, Name> = Lookup<Lookup<Requests<Mod>, Name, unknown>, "data", Json>;
type RequestValue<Mod, Name> = Lookup<Lookup<Requests<Mod>, Name, unknown>, "value", Json>;
export type Published<Mod = ThisMod> = Offered<Mod, "published", Json>;

type Signals<Mod> = Offered<Mod, "signals", Record<string, Json>>;
export type SignalName<Mod = ThisMod> = keyof Signals<Mod> & string;
export type SignalData<Name, Mod = ThisMod> = Lookup<Signals<Mod>, Name, Json>;

/** The data of the events that the host proposes. `player` is a player's id, and `mod` the id of the mod that declares it. */
interface BuiltInEvents {
  chat: { player: string; text: string };
  command: { player: string; mod: string; command: string; args: readonly string[] };
  interact: { player: string; entity: number };
  action: { player: string; mod: string; action: string };
  join: { player: string; name: string };
}

type UntypedEvent = Record<string, Json>;
type DeclaredEvent<Mod, Id> = Lookup<Offered<Mod, "events", unknown>, Id, UntypedEvent>;

export type EventName = Lookup<Declarations, "events", string> & string;
export type EventData<Name> = Name extends keyof BuiltInEvents
  ? BuiltInEvents[Name]
  : Name extends `${infer Mod}/event/${infer Id}`
    ? DeclaredEvent<Mod, Id>
    : DeclaredEvent<ThisMod, Name>;

/** The events in this mod's `[[hooks]]`, each with the names of its changeable fields. */
export type Hooked = Lookup<
  Declarations,
  "hooks",
  { [Name in keyof BuiltInEvents]: Name extends "chat" ? "text" : never } & {
    [name: `${string}/event/${string}`]: string;
  }
>;

interface Message<From, Name, Data, Value> {
  from: From;
  name: Name;
  data: Data;
  value: Value;
}

export type AnyMessage = Message<string, string, Json, Json>;

type RequestsTo<Mod, From> = {
  [Name in RequestName<Mod>]: Message<From, Name, RequestData<Mod, Name>, RequestValue<Mod, Name>>;
}[RequestName<Mod>];

type AnswersOf<Mod> = Mod extends unknown ? RequestsTo<Mod, Mod> : never;
type Askable = Exclude<Lookup<Declarations, "dependencies", never> | keyof ModApis | HostIfAsked, ThisMod>;
type HostIfAsked = "services" extends keyof Declarations ? "host" : never;
type Answering = { [Mod in Askable]: string extends RequestName<Mod> ? never : Mod }[Askable];
type Undescribed = Exclude<Askable, keyof ModApis>;

/** One case for each request that `ModApis` describes, and a loose one for each needed or wanted mod that it leaves out. */
export type Answers = [Answering] extends [never] ? AnyMessage : AnswersOf<Answering | Undescribed>;

/** For another mod, the signals that it sends. For this mod, the requests that it answers. */
export type MessagesOf<Mod> = Mod extends ThisMod
  ? RequestsTo<Mod, string>
  : { [Name in SignalName<Mod>]: Message<Mod, Name, SignalData<Name, Mod>, Json> }[SignalName<Mod>];
