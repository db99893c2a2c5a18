// Run by npm after `npm ci`, before `npm pack` and in an install from git: all of dist/, with nothing old left in it.
import { rmSync } from "node:fs";
import { distFile } from "../host/runtime/package-paths.ts";
import { rebuild } from "./build.ts";

rmSync(distFile("types"), { recursive: true, force: true });
await rebuild({ keepOldMs: 0 });
