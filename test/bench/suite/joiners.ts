// `node joiners.ts URL COUNT ENTITIES`: peers that join at once, and exit when all have their view. They share the host's
// cores, so only the first decodes its packets, and the others wait for as many bytes as it needed.
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { connect, socketAddress } from "../../../host/peer/connection.ts";
import { fetchOffer } from "../../../host/peer/download.ts";
import { Mirror } from "../../../host/peer/mirror.ts";

/** Views differ a little, by the roster and by when each peer joined. */
const TOLERANCE = 0.002;

const [url, count, entities] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
process.on("disconnect", () => process.exit(1));
setTimeout(() => process.exit(1), 120_000);

const mods = (await fetchOffer({ address: url })).mods.map((mod) => ({ ...mod, files: [] }));
const received = Array(count).fill(0);
let viewBytes = Infinity;
const mirror = new Mirror(() => true, { arrived: () => (viewBytes = received[0]) });
await Promise.all(received.map((_, index) => join(index)));
while (Math.min(...received) < viewBytes * (1 - TOLERANCE)) await sleep(50);
if (mirror.entities.size < entities) throw new Error(`a peer sees only ${mirror.entities.size} entities`);
process.exit(0);

function join(index: number) {
  const hello = { name: `bot${index}`, token: `the benchmark's bot ${index}`, mods };
  return connect(new WebSocket(socketAddress(url), { perMessageDeflate: false }), hello, {
    packet(bytes) {
      received[index] += bytes.length;
      if (index === 0) mirror.apply(bytes);
    },
    closed: () => process.exit(1),
  });
}
