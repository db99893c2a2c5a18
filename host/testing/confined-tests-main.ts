// The process that runs an installed mod's tests: `node confined-tests.js PARENT_PID MOD_AS_JSON VITEST_ARGS...`.
import { Socket } from "node:net";
import { CHANNEL_FD, Channel } from "../runtime/channel.ts";
import { startProcessGuard } from "../runtime/process-guard.ts";
import type { TestsAnswer } from "./confined-tests.ts";
import { runModTests } from "./run-mod-tests.ts";

const [parentPid, mod = "", ...args] = process.argv.slice(2);
startProcessGuard(Number(parentPid), Infinity);
const answer = await runModTests([JSON.parse(mod)], args, process.stdout, true).then(
  (tests): TestsAnswer => ({ tests }),
  ({ name, message }: Error) => ({ name, message }),
);
const socket = new Socket({ fd: CHANNEL_FD, readable: false });
new Channel<never, TestsAnswer>(socket, { value() {} }).sendValue(answer);
socket.end();
