// `node killed-change.ts WORKSHOP N` replaces ada:a and ada:b and removes ada:c, but is killed before its Nth write.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { WorkshopChange } from "../../../host/load/sharing/workshop-change.ts";

let writesLeft = Number(process.argv[3]);
for (const name of ["renameSync", "rmdirSync", "rmSync", "writeFileSync"]) {
  const real = fs[name];
  fs[name] = (...args) => (writesLeft-- === 0 ? process.kill(process.pid, "SIGKILL") : real(...args));
}
syncBuiltinESMExports();

const change = new WorkshopChange(process.argv[2]);
change.begin();
for (const id of ["ada:a", "ada:b"]) change.add(id, new Map([["mod.toml", Buffer.from("new")]]));
change.remove("ada:c");
change.commit();
change.close();
