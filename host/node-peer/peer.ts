// The public types of `modyard/peer`. They reach nothing of Node's, so any project can check against them.
import type { FormValues } from "../../sdk/forms.ts";
import type { UiItem } from "../../sdk/ui.ts";
import type { Quat, Vec3 } from "../../sdk/vectors.ts";

/** `AbortSignal`, in a project whose types have it. */
type Signal = typeof globalThis extends { AbortSignal: { prototype: infer Own } } ? Own : never;

export interface JoinSessionOptions {
  /** Shown to the other players. Left out, it is "Player". */
  readonly name?: string | undefined;
  /** The peer's own mods, which the host checks against its own. With neither this nor `fetch`, no files are needed. */
  readonly workshop?: string | undefined;
  /** Downloads the files that `workshop` lacks into the cache, and joins with the host's content. */
  readonly fetch?: boolean | undefined;
  /** A secret of 16 or more random characters that identifies the player. Left out, each join is a new player. */
  readonly token?: string | undefined;
  readonly password?: string | undefined;
  /** At a fleet's lobby: the id of the session to join. */
  readonly room?: string | undefined;
  /** At a fleet's lobby: the kind of which to open a new session. */
  readonly create?: string | undefined;
  /** Gives up the join, or ends the connection. */
  readonly signal?: Signal | undefined;
  /** Called with how many bytes `fetch` has downloaded. It is not called when no file is missing. */
  readonly onProgress?: ((progress: { readonly done: number; readonly total: number }) => void) | undefined;
  /** An event's text comes from mods and other players: show it as plain text. */
  readonly onEvent?: ((event: PeerEvent) => void) | undefined;
}

/** Later versions may add types. */
export type PeerEvent =
  /** `mod` is "" for the host's own words. */
  | { readonly type: "say"; readonly mod: string; readonly text: string }
  | { readonly type: "chat"; readonly name: string; readonly text: string }
  /** Another player. Those who were there before this peer are reported as joins too. */
  | { readonly type: "join" | "leave"; readonly id: string; readonly name: string }
  | { readonly type: "warning"; readonly text: string };

export interface PeerEntity {
  readonly uid: number;
  readonly archetype: string;
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
  /** Null while it is the archetype's own; likewise `color`. */
  readonly visible: boolean | null;
  readonly color: string | null;
  readonly label: string;
}

/** A player in a running session. Each action is a request, which the host carries out in its next tick. */
export interface Peer {
  /** The `player.id` that mods see. */
  readonly id: string;
  /** The session's own address, at which others can join. */
  readonly url: string;
  /** The player's name, as the host cleaned it. */
  readonly name: string;
  /** The session's name and its enabled mods. */
  readonly session: {
    readonly name: string;
    readonly mods: readonly { readonly id: string; readonly version: string }[];
  };
  /** The position of the player's feet. */
  readonly position: Vec3;
  /** Such as an archetype that the peer's workshop lacks. The list grows during play. */
  readonly warnings: readonly string[];
  /** Resolves when the connection is over: with null after `leave`, or with what ended it. It never rejects. */
  readonly closed: Promise<Error | null>;
  /** The entities within the player's view distance, oldest first. */
  entities(): PeerEntity[];
  /** In a world of levels, the ids of those that the peer has loaded, sorted. */
  levels(): string[];
  /** The y of the ground in those levels; null over a hole, and anywhere else. */
  levelHeightAt(x: number, z: number): number | null;
  /** Everyone in the session, this player included. */
  players(): { readonly id: string; readonly name: string }[];
  /** Walks this way until told otherwise. A length of 1 is full speed, and 0 stops. The height is ignored. */
  walk(direction: Vec3): void;
  /** Walks in a straight line, and stops. True on arrival; false if the player is blocked, redirected or gone. */
  walkTo(feet: Vec3): Promise<boolean>;
  jump(): void;
  lookAt(point: Vec3): void;
  /** Presses use, on the point if one is given, and else on what the player is looking at. */
  use(point?: Vec3): void;
  /** Presses and releases an action that a mod declares. With `pressed`, it only presses or only releases. */
  act(action: string, options?: { readonly at?: Vec3; readonly pressed?: boolean }): void;
  /** A line of chat, or a command such as "/buy sword". */
  chat(text: string): void;
  /** The HUD or panel with this id, if the player is being shown one. */
  view(id: string): { readonly title?: string; readonly items: readonly UiItem[] } | undefined;
  /** Clicks one of its buttons; null closes the panel. A field that `values` leaves out has its own value. */
  click(view: string, button: string | null, values?: FormValues): void;
  leave(): Promise<void>;
}
