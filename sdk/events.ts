import { type GuestEvent, Header, type Obstacle, type ReplyError, type StartReason } from "./abi.ts";
import type { ActionId, Answers, AnyMessage, CommandName, MessagesOf, PartPath } from "./declarations.ts";
import type { Entity } from "./entity.ts";
import type { FormValues } from "./forms.ts";
import { copyOfJson, type Json } from "./json.ts";
import { type Player, playerOf } from "./player.ts";
import { outcomeOf } from "./proposals.ts";
import { type Thing, thingOf } from "./queries.ts";
import { MAX_MESSAGE_KB } from "./rules.ts";
import { handleOf, recordOf } from "./runtime/entities.ts";
import { session } from "./runtime/session.ts";
import type { Vec3 } from "./vectors.ts";

/**
 * For `on_start`, which runs each time the script is loaded.
 *
 * @example
 * export function on_start({ previousVersion }: StartEvent) {
 *   if (previousVersion?.startsWith("1.")) state.scores = {};
 * }
 */
export interface StartEvent {
  /** "new": after `init`. "reload": after an edit. "restore": after a save or a crash. "restart": after an overrun. */
  readonly reason: StartReason;
  /** The version of this mod that last ran in this world, or null. If it differs, a throw undoes the whole hook. */
  readonly previousVersion: string | null;
}

/**
 * For `on_tick`, 60 times a second.
 *
 * @example
 * export function on_tick({ dt }: TickEvent) {
 *   for (const coin of Entity.find("coin")) coin.yaw += dt;
 * }
 */
export interface TickEvent {
  /** The seconds since the last `on_tick`: 1/60, or a multiple of it while the host holds this mod back. */
  readonly dt: number;
  /** The world's tick number. It continues across saves. */
  readonly tick: number;
}

/**
 * For `on_join` and `on_leave`, which always come in pairs.
 *
 * @example
 * export function on_join({ player }: PlayerEvent) {
 *   player.say(`Welcome, ${player.name}`);
 * }
 */
export interface PlayerEvent {
  readonly player: Player;
}

/**
 * What every event about an entity has.
 *
 * @example
 * export function on_arrive({ entity }: EntityEvent) {
 *   entity.despawn();
 * }
 */
export interface EntityEvent {
  readonly entity: Entity;
  /** The id that this mod has given the entity, or "". */
  readonly target: string;
}

/**
 * For `on_arrive`: a `moveTo`, a `walkTo` or a `navigateTo` has ended.
 *
 * @example
 * export function on_arrive({ entity, blockedBy }: ArriveEvent) {
 *   if (blockedBy === "water") entity.label = "Drinking";
 * }
 */
export interface ArriveEvent extends EntityEvent {
  /**
   * Null if the entity arrived. "leash" means that it had strayed, and its spawner has led it back. "no-path" means that
   * `navigateTo` found no way, or that its target is gone.
   */
  readonly blockedBy: Obstacle | null;
}

/**
 * For `on_interact`: a player pressed use within 3 m of an instance whose archetype has `interact = true`.
 *
 * @example
 * export function on_interact({ player, target }: InteractEvent) {
 *   player.say(`You pressed ${target}`);
 * }
 */
export interface InteractEvent extends PlayerEvent, EntityEvent {
  /** The part that was hit: its name where that is unique, else its path; "" for a shape. */
  readonly part: PartPath | "";
  readonly point: Vec3;
  /** In metres from the player's eye. */
  readonly distance: number;
}

/**
 * For `on_contact`: a touch of an instance whose archetype has `contact = true`. Each "started" gets one "ended".
 *
 * @example
 * export function on_contact({ other, edge }: ContactEvent) {
 *   if (other.kind === "player" && edge === "started") other.player.push([0, 12, 0]);
 * }
 */
export interface ContactEvent extends EntityEvent {
  readonly other: Thing;
  readonly edge: "started" | "ended";
}

/**
 * For `on_squeeze`: a moving solid had no room to push a player into, and is passing through them. The entity's mods and
 * the gamemode are told once, until the two are apart again.
 *
 * @example
 * export function on_squeeze({ entity, target }: SqueezeEvent) {
 *   if (target === "gate") entity.moveTo([0, 4, 0], { speed: 2 });
 * }
 */
export interface SqueezeEvent extends PlayerEvent, EntityEvent {}

/**
 * For `on_spawn` and `on_despawn`: someone else spawned or removed an instance of this mod's archetype, or removed one
 * that this mod spawned.
 *
 * @example
 * export function on_spawn({ entity, by }: SpawnEvent) {
 *   entity.label = `from ${by}`;
 * }
 */
export interface SpawnEvent extends EntityEvent {
  /** The other mod's id; null for the host, as when a lifetime runs out or a spawner makes a creature. */
  readonly by: string | null;
}

/**
 * For `on_timer`.
 *
 * @example
 * export function on_timer({ name }: TimerEvent) {
 *   if (name === "wave") Entity.spawn("creep");
 * }
 */
export interface TimerEvent {
  readonly name: string;
  readonly data: Json;
}

/**
 * For `on_signal`: another mod's signal or request.
 *
 * To type it, pass mod ids as `Mod`. For another mod with an api.d.ts, it has a case for each signal that the mod sends.
 * For this mod, it has a case for each request that it answers. Any mod can still send anything, so test `from` and
 * `name`, and check the `data` of a mod that you do not trust.
 *
 * @example
 * export function on_signal({ name, reply }: SignalEvent) {
 *   if (name === "round") reply(state.round ?? 0);
 * }
 */
export type SignalEvent<Mod extends string = never> = Delivery<[Mod] extends [never] ? AnyMessage : MessagesOf<Mod>>;

type Delivery<Message> = Message extends { from: infer From; name: infer Name; data: infer Data; value: infer Value }
  ? {
      /** The sender's id, or "host" for the program that embeds the host. It cannot be forged. */
      readonly from: From;
      readonly name: Name;
      /** The data comes from another mod, so check it. */
      readonly data: Data;
      readonly isRequest: boolean;
      /** Answers a request, once, before this hook returns. For a plain signal it does nothing. */
      readonly reply: (value: Value) => void;
    }
  : never;

/**
 * For `on_reply`: the one answer to a `mods.request()`. `name` and `data` are the request's own.
 *
 * @example
 * export function on_reply(reply: ReplyEvent) {
 *   if (!reply.ok) reply.player?.say(`The bank is closed (${reply.error})`);
 * }
 */
export type ReplyEvent = {
  /** What `mods.request()` returned. */
  readonly request: number;
  /** The player whose press, touch, key, command or answer caused the request. The mod may move this player now. */
  readonly player: Player | null;
} & Outcome<Answers>;

type Outcome<Answer> = Answer extends unknown
  ?
      | ({ readonly ok: true; readonly error: null } & Readonly<Answer>)
      /** "absent": not running. "failed": it threw or overran. "unanswered": it did not reply. "busy": too many at once. */
      | ({ readonly ok: false; readonly error: ReplyError; readonly value: null } & Readonly<Omit<Answer, "value">>)
  : never;

/**
 * For `on_action`: a key or mouse button that mod.toml declares went down or up. Each press gets one release.
 *
 * @example
 * export function on_action({ action, pressed, point }: ActionEvent) {
 *   if (action === "build" && pressed) Entity.spawn("tower", { position: point });
 * }
 */
export interface ActionEvent extends PlayerEvent {
  readonly action: ActionId;
  readonly pressed: boolean;
  /** Where the player's aim meets something solid, or else the point 100 m along it. */
  readonly point: Vec3;
  readonly hit: Thing | null;
}

/**
 * For `on_chat`: a line of chat, which every mod gets, or one of this mod's commands, which only this mod gets.
 *
 * @example
 * export function on_chat({ player, command }: ChatEvent) {
 *   if (command === "home") player.respawn();
 * }
 */
export interface ChatEvent extends PlayerEvent {
  /** The line of chat. For a command, the text after its name. */
  readonly text: string;
  /** The command's id in mod.toml; null for plain chat. */
  readonly command: CommandName | null;
  /** The words of `text`. */
  readonly args: readonly string[];
}

/**
 * For `on_ui`: a player clicked a button that this mod was showing them, or closed its panel.
 *
 * @example
 * export function on_ui({ player, view, button }: UiEvent) {
 *   if (view === "shop" && button === "leave") player.hide("shop");
 * }
 */
export interface UiEvent extends PlayerEvent {
  /** The id of the HUD or the panel. */
  readonly view: string;
  /** The id of the button; null when the player closed the panel. */
  readonly button: string | null;
  /** The value of each of the panel's fields, which the host has checked. Empty when the player closed the panel. */
  readonly values: FormValues;
}

/**
 * For `on_level`: a level has finished loading, with its ground and all its objects, or has begun to unload. Each
 * "loaded" is followed by one "unloaded". A mod that is new to the world is told of the levels that are already loaded.
 *
 * @example
 * export function on_level({ id, name, edge }: LevelEvent) {
 *   if (edge === "loaded") say(`${name} has ${Entity.find({ idPrefix: `${id}/` }).length} objects`);
 * }
 */
export interface LevelEvent {
  readonly id: string;
  readonly name: string;
  readonly edge: "loaded" | "unloaded";
}

/**
 * What the event's hook is called with. `index` is its place among the call's events.
 *
 * @internal
 */
export function argumentOf(event: GuestEvent, index: number): object | undefined {
  switch (event[0]) {
    case "contact": {
      const record = recordOf(event[3]);
      const edge = event[2] ? "started" : "ended";
      return {
        entity: handleOf(record),
        target: record.id,
        other: thingOf(event[4], event[5]),
        edge,
      } satisfies ContactEvent;
    }
    case "init":
      return undefined;
    case "start":
      return { reason: event[1], previousVersion: event[2] } satisfies StartEvent;
    case "join":
    case "leave":
      return { player: playerOf(event[1]) } satisfies PlayerEvent;
    case "interact": {
      const [, player, uid, part, point, distance] = event;
      return { player: playerOf(player), ...about(uid), part, point, distance } satisfies InteractEvent;
    }
    case "spawn":
    case "despawn":
      return { ...about(event[1]), by: event[2] } satisfies SpawnEvent;
    case "arrive":
      return { ...about(event[1]), blockedBy: event[2] ?? null } satisfies ArriveEvent;
    case "squeeze":
      return { player: playerOf(event[1]), ...about(event[2]) } satisfies SqueezeEvent;
    case "level":
      return { id: event[1], name: event[3], edge: event[2] ? "loaded" : "unloaded" } satisfies LevelEvent;
    case "timer":
      return { name: event[1], data: event[2] } satisfies TimerEvent;
    case "signal": {
      const [, from, name, data, request] = event;
      const reply = request === 0 ? () => {} : replyOnce(index);
      return { from, name, data, isRequest: request !== 0, reply } satisfies SignalEvent;
    }
    case "reply": {
      const [, request, from, name, data, value, error, player] = event;
      return {
        request,
        from,
        name,
        data,
        ok: error === null,
        value,
        error,
        player: player < 0 ? null : playerOf(player),
      };
    }
    case "action": {
      const [, player, action, pressed, point, hit] = event;
      return { player: playerOf(player), action, pressed, point, hit: hit && thingOf(...hit) };
    }
    case "chat": {
      const [, player, text, command] = event;
      return { player: playerOf(player), text, command, args: text.split(/\s+/).filter(Boolean) };
    }
    case "ui":
      return { player: playerOf(event[1]), view: event[2], button: event[3], values: event[4] ?? {} } satisfies UiEvent;
    case "after":
      return { name: event[1], by: event[3], changes: event[5], ...outcomeOf(event[2], event[4]) };
  }
}

function about(uid: number): EntityEvent {
  const record = recordOf(uid);
  return { entity: handleOf(record), target: record.id };
}

function replyOnce(index: number): (value: Json) => void {
  const { call, header } = session();
  let replied = false;
  return (value) => {
    if (replied || session().call !== call || header[Header.event] !== index)
      throw new Error("reply() answers once, before on_signal returns; to tell more later, send a signal");
    session().emit(["reply", index, copyOfJson(value ?? null, "the reply", MAX_MESSAGE_KB)]);
    replied = true;
  };
}
