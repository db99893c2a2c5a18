import type { LevelGround } from "../../../content/ground/level-ground.ts";
import { around, distanceTo, type LevelEntry } from "../../../content/ground/world-layout.ts";
import type { ModHost } from "../../../sandbox/mod-host.ts";
import type { WorldPlayer } from "../../../world/player.ts";

/** A peer keeps a level until it is this many times the view distance away. */
const KEEP_FACTOR = 1.25;

/** Tells each peer which of the loaded levels are in its view. */
export class LevelVisibility {
  readonly #host: ModHost;
  readonly #ground: LevelGround<LevelEntry>;
  readonly #lastSent = new WeakMap<WorldPlayer, ReadonlySet<LevelEntry>>();
  #version = -1;

  constructor(host: ModHost, ground: LevelGround<LevelEntry>) {
    this.#host = host;
    this.#ground = ground;
  }

  /** Sends the full list, to a peer that has just joined or has missed packets. */
  resend(player: WorldPlayer): void {
    this.#lastSent.delete(player);
    this.#send(player);
  }

  update(someoneMoved: boolean): void {
    if (!someoneMoved && this.#version === this.#ground.version) return;
    this.#version = this.#ground.version;
    for (const player of this.#host.world.players.present) this.#send(player);
  }

  #send(player: WorldPlayer): void {
    const { rules, notifier } = this.#host.context;
    const { index, loaded } = this.#ground;
    const [x, , z] = player.viewpoint;
    const before = this.#lastSent.get(player);
    const reach = rules.session.viewDistance;
    const now = new Set(
      index
        .touching(around(x, z, reach * KEEP_FACTOR))
        .filter((level) => loaded.has(level.id))
        .filter((level) => distanceTo(level.area, x, z) <= reach * (before?.has(level) ? KEEP_FACTOR : 1)),
    );
    this.#lastSent.set(player, now);
    const come = [...now].filter((level) => !before?.has(level));
    const gone = [...(before ?? [])].filter((level) => !now.has(level));
    if (before && come.length + gone.length === 0) return;
    notifier.notify(player, {
      type: "levels",
      afresh: !before,
      loaded: come.map(({ id, peerFile }) => ({ id, ...peerFile })),
      unloaded: gone.map(({ id }) => id),
    });
  }
}
