import { Mirror } from "../../host/peer/mirror.ts";
import { ByteReader } from "../../host/wire/bytes.ts";
import { simulationsOf } from "../sandbox/support.ts";
import { box, script } from "./session.ts";
import { mod } from "./workshop.ts";

export const SIGN = box("sign", [0.3, 0.3, 0.3], "solid = false");

/** A mod that rewrites the labels of its signs for every send, with the tick first, until the tick `until`. */
export function labelMod(id: string, signs: number, { until = Infinity, hooks = "" } = {}) {
  const code = `
    let signs = [];
    export function on_start() {
      signs = Array.from({ length: ${signs} }, (_, at) => Entity.ensure("s" + at, "sign", { position: [at % 20, 1, at / 20] }));
    }
    export function on_tick({ tick }) {
      if (tick % 3 === 0 && tick <= ${until}) for (const sign of signs) sign.label = (tick + " ").padEnd(150, ".");
    }
    ${hooks}`;
  return mod(id, SIGN, script(code));
}

/** The tick that each of a `labelMod`'s signs shows in a mirror. */
export function ticksShown({ entities }: Mirror, id: string) {
  const signs = [...entities.values()].filter(({ archetype }) => archetype.startsWith(`${id}/`));
  return signs.map(({ label }) => Number.parseInt(label, 10) || 0);
}

/** A real simulation in this process, whose packets go straight into mirrors. The test says what each link has room for. */
export async function linksOf(mods, { session = {}, limits = {}, seed = 1 } = {}) {
  const start = await simulationsOf(mods, { session, limits: { call_ms: 1000, ...limits } });
  const { simulation, host, logsOf } = start({ clock: () => 0, seed });
  const peers = [];
  const inputs = [];

  /** Takes the ticks of one send. Gives the size of the step's output. */
  function send(sends = 1) {
    let size = 0;
    for (let done = 0; done < sends; done++) {
      const bytes = simulation.step({ ticks: 3, flush: false, inputs: inputs.splice(0) });
      const output = new ByteReader(bytes);
      size += bytes.length;
      output.varint();
      while (!output.done) {
        const [peer, packet] = [peers[output.varint()], output.sized()];
        peer.bytes += packet.length;
        peer.mirror?.apply(packet);
      }
    }
    return size;
  }

  /** With no `budget`, the link has room for everything. A peer that does not `read` only counts its bytes. */
  function join(name: string, { budget = undefined, position = undefined, reads = true } = {}) {
    const number = peers.length;
    const input = (kind: string, fields = {}) => void inputs.push({ kind, peer: number, ...fields });
    const listener = { notice: (notice) => peer.notices.push(notice), arrived: () => peer.arrivals++ };
    const peer = {
      name,
      input,
      bytes: 0,
      arrivals: 0,
      notices: [],
      mirror: reads ? new Mirror(() => true, listener) : null,
    };
    peers.push(peer);
    input("join", { id: name, name });
    if (position) input("place", { position });
    if (budget !== undefined) input("budget", { bytes: budget });
    return peer;
  }

  const bytesOf = (id: string) => simulation.replicator.bytesOf(host.named(id).index);
  return { simulation, world: host.world, logsOf, send, join, bytesOf };
}
