// `node relaunched.js SCRIPT ARGS...` is `node SCRIPT ARGS...`, but ends when the process that started it is gone.
import { Socket } from "node:net";
import { runScript } from "./run-script.ts";

const PARENT_FD = 3;
const GRACE_MS = 3000;

const parent = new Socket({ fd: PARENT_FD, readable: true, writable: false });
parent.on("error", () => parent.destroy());
parent.on("close", () => {
  setTimeout(() => process.kill(process.pid, "SIGKILL"), GRACE_MS).unref();
  process.kill(process.pid, "SIGTERM");
});
parent.resume().unref();

process.argv.splice(1, 1);
await runScript(process.argv[1] ?? "");
