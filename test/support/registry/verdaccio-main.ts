// `node verdaccio-main.ts FOLDER` runs a registry on loopback that knows no other, until its parent has gone.
import { join } from "node:path";
import { runServer } from "verdaccio";

const folder = process.argv[2];
const server = await runServer({
  self_path: folder,
  configPath: join(folder, "config.yaml"),
  storage: join(folder, "storage"),
  auth: { htpasswd: { file: join(folder, "htpasswd") } },
  uplinks: {},
  packages: {
    "@private/*": { access: "$authenticated", publish: "$authenticated" },
    "**": { access: "$all", publish: "$authenticated" },
  },
  web: { enable: false },
  log: { type: "stdout", level: "fatal" },
});
server.listen(0, "127.0.0.1", () => process.send(server.address().port));
process.on("disconnect", () => process.exit());
