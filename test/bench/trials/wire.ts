import { Mirror } from "../../../host/peer/mirror.ts";
import { ByteReader } from "../../../host/wire/bytes.ts";
import { TICKS_PER_SEND } from "../../../host/wire/packet.ts";
import { simulate, timeCalls } from "../suite/in-process.ts";
import { summarize } from "../suite/measure.ts";
import { sceneMods } from "../suite/mods.ts";
import { startProfile } from "../suite/profile.ts";
import { Truth } from "../suite/scene.ts";

/** All that replication does for a send: noting each tick's changes, and encoding them. Every send is decoded and checked. */
export async function measure({ movers, warm, sends, profile }) {
  const mods = sceneMods({ movers, traits: 'solid = false\nreplication = "high-frequency"' });
  using it = await simulate(mods, { view_distance: 256 });
  const { simulation } = it;
  const uids = simulation
    .entities()
    .map(({ uid }) => uid)
    .sort((a, b) => a - b);
  const [mirror, truth] = [new Mirror(() => true), new Truth(movers)];
  let ms = 0;
  for (const method of ["collectChanges", "send"]) timeCalls(simulation.replicator, method, (more) => (ms += more));

  function send(...inputs) {
    ms = 0;
    let bytes = 0;
    const output = new ByteReader(it.step(TICKS_PER_SEND, ...inputs));
    const tick = output.varint();
    while (!output.done) {
      output.varint();
      const packet = output.sized();
      bytes += packet.length;
      mirror.apply(packet);
    }
    return { ms, bytes, tick };
  }
  function checkedSend() {
    const sent = send();
    truth.at(sent.tick).check((index) => mirror.entities.get(uids[index])?.position, 0.01);
    return sent;
  }
  send({ kind: "join", peer: 0, id: "0abc", name: "ada" });
  Array.from({ length: warm }, () => send());
  const endProfile = await startProfile(profile);
  const samples = Array.from({ length: sends }, checkedSend);
  await endProfile();
  it.check();
  return { ms: summarize(samples.map(({ ms }) => ms)), bytes: summarize(samples.map(({ bytes }) => bytes)) };
}
