// `node streaming-bot.ts URL`: a peer that walks towards +x, and answers each message once it has caught up.

import { NodePeer } from "../../../host/node-peer/node-peer.ts";
import { liveMb } from "./streaming-memory.js";

process.on("disconnect", () => process.exit());
const peer = await NodePeer.join(process.argv[2], { name: "bot" });
await peer.arrived;
process.send("ready");
process.on("message", async (question) => {
  if (question === "memory") return process.send(liveMb());
  if (peer.heading[0] === 0) peer.walk(1, 0);
  await peer.sync();
  process.send({ position: peer.position, levels: peer.levels.loaded.size });
});
