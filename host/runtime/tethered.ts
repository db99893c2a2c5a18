// `node tethered.js SCRIPT ARGS...` is `node SCRIPT ARGS...`, but ends when the process that started it is gone.
import { Socket } from "node:net";
import { pathToFileURL } from "node:url";

const TETHER_FD = 3;
const GRACE_MS = 3000;

const tether = new Socket({ fd: TETHER_FD, readable: true, writable: false });
tether.on("error", () => tether.destroy());
tether.on("close", () => {
  setTimeout(() => process.kill(process.pid, "SIGKILL"), GRACE_MS).unref();
  process.kill(process.pid, "SIGTERM");
});
tether.resume().unref();

process.argv.splice(1, 1);
await import(pathToFileURL(process.argv[1] ?? "").href);
