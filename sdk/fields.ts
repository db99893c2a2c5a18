// What an entity has besides its transform. The SDK, the host's validation, saves and the wire all go by these tables.
import {
  checkBoolean,
  checkColor,
  checkInteger,
  checkKeys,
  checkList,
  checkName,
  checkNumber,
  checkRotation,
  checkScale,
  checkText,
  checkVector,
} from "./checks.ts";
import type { ComponentChanges } from "./component-changes.ts";
import { EFFECT_FIELDS, type EffectFields } from "./effect-settings.ts";
import type { Quat, Vec3 } from "./vectors.ts";

export const COLLISION_GROUPS = 8;
const MAX_LABEL = 200;
/** In metres a second. */
export const WALK_SPEED = { usual: 2, least: 0.01, most: 20 } as const;

export interface Animation {
  readonly name: string;
  readonly loop: boolean;
  readonly speed: number;
  /** When it began, so that a late joiner sees the same frame. */
  readonly tick: number;
}

export interface Attachment {
  /** An entity's uid, or a player's id. */
  readonly to: number | string;
  readonly offset: Vec3;
  readonly rotation: Quat;
}

export interface Journey {
  readonly to: Vec3;
  readonly speed: number;
  /** Whether the entity turns to face the direction that it moves in. */
  readonly face: boolean;
  /** The entity follows the ground, and stops at obstacles. */
  readonly walk?: true;
  /** With `walk`: the entity finds a way round obstacles. */
  readonly navigate?: true;
  /** With `navigate`: the uid of an entity or the id of a player, to follow in place of `to`. */
  readonly target?: number | string;
}

/**
 * What made a creature: the keys of its spawner and its spawn rule, and where its feet were put.
 *
 * @example
 * if (entity.origin?.rule === "meadow:spawn/ram") entity.label = "Ram";
 */
export interface CreatureOrigin {
  readonly spawner: string;
  readonly rule: string;
  readonly position: Vec3;
}

/** The fields that peers are sent. */
export interface Look extends EffectFields {
  visible: boolean;
  /** Null is the archetype's own. */
  color: string | null;
  label: string;
  animation: Animation | null;
  attachment: Attachment | null;
}

export interface Fields extends Look {
  /** The ids of the only players who see it; null for all. */
  audience: readonly string[] | null;
  journey: Journey | null;
  /** The tick on which it is despawned. */
  expires: number | null;
  gravityScale: number;
  continuous: boolean;
  group: number;
  ignoreGroups: readonly number[];
  /** Null unless a spawner made it. */
  origin: CreatureOrigin | null;
  /** How its components differ from its archetype's. */
  components: ComponentChanges | null;
  /** What joints know it by: its uid when it was first joined. */
  jointKey: number | null;
  /** It has been sent on a walk. It then stays out of the navmesh, or each of its pauses would rebuild a tile. */
  hasWalked: boolean;
}

/** A part's transform is in its parent's space. */
export interface PartFields {
  position: Vec3;
  rotation: Quat;
  scale: Vec3;
  visible: boolean;
  color: string | null;
  label: string;
}

type Checks<T> = { readonly [K in keyof T]: (value: unknown) => T[K] };

function orNull<T>(check: (value: unknown) => T): (value: unknown) => T | null {
  return (value) => (value === null ? null : check(value));
}

const checkTick = (value: unknown): number => checkInteger(value, "a tick", 0, Number.MAX_SAFE_INTEGER);
const checkGroup = (value: unknown): number => checkInteger(value, "a collision group", 0, COLLISION_GROUPS - 1);
export const checkHolder = (value: unknown): number | string =>
  typeof value === "string" ? checkName(value, "a player's id") : checkInteger(value, "a uid", 1, 2 ** 53);
const refuseEffect = (): never => {
  throw new TypeError("an effect has a command of its own");
};
const JOURNEY_KEYS = ["to", "speed", "face", "walk", "navigate", "target"] as const;

export const PART_CHECKS: Checks<PartFields> = {
  position: (value) => checkVector(value, "position"),
  rotation: checkRotation,
  scale: checkScale,
  visible: (value) => checkBoolean(value, "visible"),
  color: orNull(checkColor),
  label: (value) => checkText(value, "a label", MAX_LABEL),
};

export const FIELD_CHECKS: Checks<Fields> = {
  visible: PART_CHECKS.visible,
  color: PART_CHECKS.color,
  label: PART_CHECKS.label,
  animation: orNull((value) => {
    const { name, loop, speed, tick } = checkKeys(value, "an animation", ["name", "loop", "speed", "tick"]);
    return {
      name: checkName(name, "an animation's name"),
      loop: checkBoolean(loop, "loop"),
      speed: checkNumber(speed, "speed", 0, 100),
      tick: checkTick(tick),
    };
  }),
  attachment: orNull((value) => {
    const { to, offset, rotation } = checkKeys(value, "an attachment", ["to", "offset", "rotation"]);
    return {
      to: checkHolder(to),
      offset: checkVector(offset, "offset", 1000),
      rotation: checkRotation(rotation),
    };
  }),
  audience: orNull((value) => {
    const ids = checkList(value, "visibleTo", 256).map((id) => checkText(id, "a player's id", 32));
    return [...new Set(ids)].sort();
  }),
  journey: orNull((value) => {
    const { to, speed, face, walk, navigate, target } = checkKeys(value, "a journey", JOURNEY_KEYS);
    const [least, most] = walk ? [WALK_SPEED.least, WALK_SPEED.most] : [Number.MIN_VALUE, Infinity];
    return {
      to: checkVector(to, "the destination"),
      speed: checkNumber(speed, "speed", least, most),
      face: checkBoolean(face, "face"),
      ...(walk ? { walk: true } : {}),
      ...(walk && navigate ? { navigate: true } : {}),
      ...(walk && navigate && target !== undefined ? { target: checkHolder(target) } : {}),
    };
  }),
  light: refuseEffect,
  particles: refuseEffect,
  sound: refuseEffect,
  expires: orNull(checkTick),
  gravityScale: (value) => checkNumber(value, "gravityScale", -100, 100),
  continuous: (value) => checkBoolean(value, "continuous"),
  group: checkGroup,
  ignoreGroups: (value) => checkList(value, "ignoreGroups", COLLISION_GROUPS).map(checkGroup),
  origin: () => {
    throw new TypeError("only a spawner gives an entity its origin");
  },
  components: () => {
    throw new TypeError("components are written one at a time");
  },
  jointKey: () => {
    throw new TypeError("only a joint gives an entity its key");
  },
  hasWalked: () => {
    throw new TypeError("only a walk marks an entity as a walker");
  },
};

/** In the order of their bits on the wire. */
export const LOOK_FIELDS = [
  "visible",
  "color",
  "label",
  "animation",
  "attachment",
  ...EFFECT_FIELDS,
] as const satisfies (keyof Look)[];

/** Lists are compared by value, so that any empty `ignoreGroups` counts as the default. */
export function isDefault(name: string, value: unknown, defaults: Fields): boolean {
  const usual = defaults[name as keyof Fields];
  return Array.isArray(usual) ? JSON.stringify(value) === JSON.stringify(usual) : value === usual;
}

export function defaultFields(visible: boolean): Fields {
  return {
    visible,
    color: null,
    label: "",
    animation: null,
    attachment: null,
    light: null,
    particles: null,
    sound: null,
    audience: null,
    journey: null,
    expires: null,
    gravityScale: 1,
    continuous: false,
    group: 0,
    ignoreGroups: [],
    origin: null,
    components: null,
    jointKey: null,
    hasWalked: false,
  };
}
