declare module "../../content/content.ts" {
  interface Content {
    /** The built-in events, and then the mods' in load order. */
    readonly events: readonly EventChain[];
  }
}

/** An event, and the hooks that decide it. */
export interface EventChain {
  /** A built-in event's name, or `author:mod/event/<id>`. */
  readonly name: string;
  /** The id of the mod that declares it; null for a built-in event. */
  readonly mod: string | null;
  readonly changeable: readonly string[];
  /** In the order in which they run. */
  readonly hooks: readonly Hook[];
}

export interface Hook {
  readonly mod: string;
  /** The event's name as this mod's manifest spells it. */
  readonly name: string;
  readonly priority: number;
  readonly required: boolean;
}

interface BuiltInEvent {
  readonly changeable: readonly string[];
  /** Whether a hook needs the grant `moderate`. Otherwise, without it, a hook gets only its mod's dependencies' events. */
  readonly needsGrant: boolean;
}

export const BUILT_IN_EVENTS: ReadonlyMap<string, BuiltInEvent> = new Map([
  ["chat", { changeable: ["text"], needsGrant: true }],
  ["command", { changeable: [], needsGrant: true }],
  ["join", { changeable: [], needsGrant: true }],
  ["interact", { changeable: [], needsGrant: false }],
  ["action", { changeable: [], needsGrant: false }],
]);
