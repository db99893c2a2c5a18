import type { Denial, EventFields } from "../../sdk/abi.ts";
import type { Vec3 } from "../../sdk/vectors.ts";
import type { EntityPages } from "../checkpoints/entity-pages.ts";
import type { RecordsByKind } from "../checkpoints/records.ts";
import type { FromHost, ToHost } from "../sandbox/host-messages.ts";
import type { CommandHandler, HostedMod, QueryHandler } from "../sandbox/hosted-mod.ts";
import type { ModHost } from "../sandbox/mod-host.ts";
import type { RecordChange } from "../saves/records.ts";
import type { SeenLines } from "../wire/dev.ts";
import type { PeerMessage } from "../wire/peer-messages.ts";
import type { EntityObserver } from "../world/listener.ts";
import type { WorldPlayer } from "../world/player.ts";

/** What a system is made with. The world is still empty then. */
export interface SystemContext {
  readonly host: ModHost;
  readonly pages: EntityPages;
  /** The saved world; empty for a new one. */
  readonly records: RecordsByKind;
  /** The ids of the mods that are reset, whose saved data must be dropped. */
  readonly reset: readonly string[];
  /** The file comes to `fileArrived` in a later step. The supervisor has only a world's levels: any other comes empty. */
  requestFile(id: string): void;
  /** True in a step for which the harness asks that loading, which is usually spread over ticks, is done at once. */
  mustFinishLoads(): boolean;
  /** Sends a message to the program that embeds the host. Any answer comes to `hostMessage` in a later step. */
  tellHost(message: ToHost): void;
}

/** A built-in event, which the host proposes. */
export interface HostProposal {
  readonly name: string;
  readonly data: EventFields;
  /** The ids of the mods whose entity or action it is about. */
  readonly concerns?: readonly string[];
}

export interface Verdict {
  readonly data: EventFields;
  readonly denial: Denial | null;
}

/** A feature's part of the simulation. It has only the members that it needs, and they are called in this order. */
export interface System extends EntityObserver {
  /** Its entries of `Command` and `Queries` in sdk/abi.ts. */
  readonly commands?: Readonly<Record<string, CommandHandler>>;
  readonly queries?: Readonly<Record<string, QueryHandler>>;

  /** The uids of the saved world's entities that this system, and no script, spawned. */
  placedUids?(): number[];
  /** Called once, after the saved world is restored and before any script starts. */
  start?(): void;
  /** Called once, when the scripts have started and what they spawned is in place. */
  started?(): void;
  /** The player's peer must be sent everything again, because it has just joined or has missed packets. */
  peerReset?(player: WorldPlayer): void;
  /** The player has left the session. */
  playerLeft?(player: WorldPlayer): void;
  /** May deny or change what a player is about to do. */
  review?(proposal: HostProposal): Verdict;
  /** A message that the engine does not handle, within the player's rate limit. */
  peerMessage?(player: WorldPlayer, message: PeerMessage): void;
  hostMessage?(message: FromHost): void;
  /** After a recovery, a file may come unasked or twice. */
  fileArrived?(id: string, bytes: Uint8Array): void;
  /** Called in a step of zero ticks in which `mustFinishLoads` is true. */
  finishWork?(): void;
  /** In every tick: after the scripts, and before attached entities follow their holders and physics runs. */
  tick?(): void;
  /** In every tick, once physics and the players have moved. */
  afterPhysics?(): void;
  /** Before `table.changes` is cleared: at the end of each tick, and after a start, a reload or `finishWork`. */
  collectChanges?(): void;
  /** Before the mod's entities leave the world. */
  modDisabled?(mod: HostedMod): void;
  /** At each checkpoint: adds those of its records that have changed. */
  save?(changes: RecordChange[]): void;
  /** Plain data for the console and the harness. */
  report?(): unknown;
  /** What F3 shows of the entity under `modyard dev`. */
  describeEntity?(slot: number): (readonly [name: string, value: string])[];
  /** The lines that F3 draws for it near a point. It must change nothing. */
  drawNear?(eye: Vec3): SeenLines[];
  /** Answers the harness, between two steps. Both sides are JSON. To refuse, throw. */
  answerTest?(request: unknown): unknown;
}
