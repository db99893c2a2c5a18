import { Mirror } from "../../../host/peer/mirror.ts";
import { TICKS_PER_SEND } from "../../../host/wire/packet.ts";
import { DT, Truth } from "./scene.ts";

const NEAR_METRES = 20;
/** A view follows its player in jumps, so what is this close to its edge may be outside it. */
const EDGE_METRES = 8;
/** An update that is further out than this, a tenth of a second's way, is no news of where the mover is now. */
const FARTHEST_OFF_METRES = 0.4;
/** In metres a second. Boxes get in the way of a walk at 5. */
const SLOWEST_WALK = 1;

/**
 * Plays each witness's packets into a mirror, and compares it with the truth at every send after `from`. It asks only
 * what a peer then knows, so it holds for any encoding. `uids` are the movers', in order.
 */
export function reviewPackets(witnesses, { from, to, uids }) {
  const truth = new Truth(uids.length);
  const seen = { nearChecked: 0, nearMissed: 0, stalestSeconds: 0, mostErrorCm: 0 };
  const views = witnesses.map((packets) => ({
    ...{ packets, next: 0, mirror: new Mirror(() => true), walked: 0, feet: null },
    lastKnown: new Array(uids.length),
    freshAt: new Float64Array(uids.length).fill(from),
  }));
  for (let tick = from + 1; tick <= to; tick++) {
    truth.at(tick);
    // Peers are sent to in different ticks.
    for (const view of views.filter(({ packets }) => (tick - packets.at(-1).tick) % TICKS_PER_SEND === 0)) {
      const { packets, mirror, freshAt, lastKnown } = view;
      while (packets[view.next]?.tick <= tick) mirror.apply(packets[view.next++].bytes);
      const feet = [...mirror.own.position];
      if (view.feet) view.walked += Math.hypot(feet[0] - view.feet[0], feet[2] - view.feet[2]);
      view.feet = feet;
      for (let index = 0; index < uids.length; index++) {
        const distance = truth.distance(index, feet);
        const known = mirror.entities.get(uids[index]);
        const error = known ? truth.distance(index, known.position) : Infinity;
        if (distance <= NEAR_METRES) seen.nearChecked++;
        if (distance <= NEAR_METRES && !(error <= 0.01)) seen.nearMissed++;
        seen.stalestSeconds = Math.max(seen.stalestSeconds, (tick - freshAt[index]) * DT);
        const isOutOfView = !known && distance > mirror.world.viewDistance - EDGE_METRES;
        // Each update gives a new array, also when a mover has bounced back to where it was.
        const isNews = known && known.position !== lastKnown[index];
        // One that comes into view is given as its cell was last sent, so its error is its age.
        const wasKnown = lastKnown[index] !== undefined;
        lastKnown[index] = known?.position;
        if (isNews && wasKnown) seen.mostErrorCm = Math.max(seen.mostErrorCm, error * 100);
        if (isOutOfView || error <= (isNews ? FARTHEST_OFF_METRES : 0.01)) freshAt[index] = tick;
      }
    }
  }
  const walkSpeed = views.reduce((sum, { walked }) => sum + walked, 0) / views.length / ((to - from) * DT);
  if (!(walkSpeed >= SLOWEST_WALK)) throw new Error(`the players walked at only ${walkSpeed.toFixed(2)} m/s`);
  if (seen.nearChecked === 0) throw new Error("no mover came near a player");
  return { ...seen, walkSpeed };
}
