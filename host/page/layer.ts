import type { Scene, Vector3 } from "three";
import type { Archetype } from "../content/content.ts";
import type { LevelGround } from "../content/ground/level-ground.ts";
import type { ViewItem } from "../content/props.ts";
import type { HostAccess } from "../peer/download.ts";
import type { Pose } from "../peer/interpolation.ts";
import type { Mirror } from "../peer/mirror.ts";
import type { MirroredEntity } from "../peer/read-fields.ts";
import type { Notice } from "../wire/packet.ts";
import type { PeerMessage } from "../wire/peer-messages.ts";
import type { LightingTarget } from "./lighting.ts";
import type { LoopPlayer } from "./loops.ts";
import type { Surroundings, View } from "./view.ts";

/** An entity, with its pose in this frame. */
export interface PosedEntity {
  readonly entity: MirroredEntity;
  readonly pose: Pose;
  /** `lights` are those of a map object's view. */
  readonly appearance: { readonly visible: boolean; readonly lights?: readonly Extract<ViewItem, { kind: "light" }>[] };
}

/** What a layer is created with. All of it outlives connections. */
export interface LayerContext {
  readonly scene: Scene;
  readonly mirror: Mirror;
  readonly lighting: LightingTarget;
  readonly loops: LoopPlayer;
  /** The session's downloaded files. */
  readonly library: {
    readonly host: HostAccess;
    readonly map:
      | { readonly kind: "levels"; readonly ground: LevelGround }
      | { readonly kind: "flat" | "terrain" | "scene" };
    readonly hasMapLights: boolean;
    archetype(name: string): Archetype | undefined;
    url(mod: string, path: string): string | undefined;
    file(hash: string): Blob;
  };
  send(message: PeerMessage): void;
  warn(text: string): void;
}

/** A feature's part of the game's page. It has only the members that it needs. */
export interface Layer {
  setConnected?(isConnected: boolean): void;
  /** The host has begun to send a world from the start. */
  reset?(): void;
  notice?(notice: Notice): void;
  /** An entity has come into view, or a field of it has changed. `posed` is undefined when it has left. */
  entityChanged?(uid: number, posed: PosedEntity | undefined): void;
  /** Called after each packet, once the mirror has applied it. */
  updated?(): void;
  /** The page has sent this to the host. */
  sent?(message: PeerMessage): void;
  /** The player has pressed Escape. Returns whether that has closed something. If nothing closes, the menu opens. */
  escape?(): boolean;
  /** Places the camera for a frame. The first layer that has this member decides. */
  view?(surroundings: Surroundings, nowMs: number): View;
  /** Called before each frame is drawn. `range` is the draw distance. Returns whether the image has changed. */
  frame?(eye: Vector3, range: number): boolean;
  /** Its part of `modyard.snapshot()`. */
  snapshot?(): object;
}
