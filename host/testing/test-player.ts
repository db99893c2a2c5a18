import type { CameraOf } from "../../sdk/camera-settings.ts";
import type { EmitOptions, Light } from "../../sdk/effect-settings.ts";
import type { Environment } from "../../sdk/environment-types.ts";
import type { FormValues } from "../../sdk/forms.ts";
import type { UiItem } from "../../sdk/ui.ts";
import type { Vec3 } from "../../sdk/vectors.ts";
import type { PeerEntity } from "../node-peer/peer.ts";

export interface JoinOptions {
  /** The peer's own workshop, which the host checks. Left out, the peer has the host's content, as a browser does. */
  readonly workshop?: string | undefined;
  /** The secret that the player's id comes from. Left out, a name is the same player in every session. */
  readonly token?: string | undefined;
}

/** An entity as a player's screen has it. */
export interface SeenEntity extends Omit<PeerEntity, "uid"> {
  readonly id: string;
  readonly animation: string | null;
  /** Its own light, or its archetype's. This and the next two are left out while it has none. */
  readonly light?: Light;
  /** The id of the particles that it gives off. */
  readonly particles?: string;
  /** The path of the sound that loops at it. */
  readonly sound?: string;
}

/** A peer on a real socket. Each call steps the session until the mods have handled it. */
export interface TestPlayer {
  readonly id: string;
  readonly name: string;
  /** The position of the player's feet. */
  readonly position: Vec3;
  /** The heading of the player's view, in radians. */
  readonly yaw: number;
  /** The id that its spawner gave the entity that the player rides: "" if it has none, and null on foot. */
  readonly seat: string | null;
  /** The camera that the player's peer has. A target is a player's id, or the id that its spawner gave an entity. */
  readonly camera: CameraOf<string>;
  readonly frozen: boolean;
  /** The animation that `player.play` last started, also once it has ended; null if it was stopped. */
  readonly animation: string | null;
  /** False while the player jumps or falls. */
  readonly grounded: boolean;
  /** Why the host has closed the connection, as after a kick; null while it has not. */
  readonly refusal: string | null;
  readonly warnings: string[];
  /** What mods have said to the player, and chat as "name: text". */
  readonly messages: string[];
  /** The paths of the sounds that the player was sent. */
  readonly sounds: string[];
  /** The bursts of particles that the player was sent. */
  readonly bursts: (EmitOptions & { readonly id: string })[];
  /** The environment that the player sees in this tick. */
  readonly environment: Environment;
  /** The bytes of all packets since the player joined. */
  readonly bytesReceived: number;
  /** The ids of the levels that the player's peer has loaded, sorted. */
  readonly levels: string[];
  /** The entities in the player's view, oldest first. */
  entities(): { archetype: string; id: string; position: Vec3 }[];
  /** All that the player sees of the entity to which its spawner gave this id. */
  entity(id: string): SeenEntity | undefined;
  /** The HUD or panel with this id, if the player is being shown one. */
  view(id: string): { readonly title?: string; readonly items: readonly UiItem[] } | undefined;
  /** The text of that HUD or panel: a line for its title and for each item or row. "" if it is not being shown. */
  viewText(id: string): string;
  teleport(feet: Vec3): Promise<void>;
  /** Walks in a straight line until the player is there or is blocked. The height is ignored. */
  walkTo(feet: Vec3): Promise<void>;
  /** Begins a jump, and takes one tick. */
  jump(): Promise<void>;
  /** Holds these controls for `ticks`, and then lets go. `forward` and `right` are from -1 to 1, as in `player.input`. */
  hold(controls: { forward?: number; right?: number; jump?: boolean }, ticks: number): Promise<void>;
  /** Aims at the point and presses use. That also takes a seated player off their seat. */
  use(point: Vec3): Promise<void>;
  /** Presses and releases a declared action, aiming at `at`. With `pressed`, it only presses or only releases. */
  act(action: string, options?: { at?: Vec3; pressed?: boolean }): Promise<void>;
  /** A line of chat, or a command such as "/buy sword". */
  chat(text: string): Promise<void>;
  /** Clicks a button of a HUD or a panel; null closes the panel. A field that `values` leaves out has its own value. */
  click(view: string, button: string | null, values?: FormValues): Promise<void>;
  leave(): Promise<void>;
}
