// `node killed-change.ts WORKSHOP N` replaces ada:a and ada:b and the lock file, and removes ada:c, but is killed before its Nth write.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { lockText } from "../../../host/load/registry/lock-file.ts";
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
change.setLock(lockText(new Map([["ada:a", { version: "2.0.0", integrity: `sha512-${"A".repeat(86)}==` }]])));
change.commit();
change.close();
