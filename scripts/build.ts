import { existsSync, readFileSync } from "node:fs";
import { distFile } from "../host/runtime/package-paths.ts";
import { fingerprintSource } from "./build/fingerprint.ts";
import { writeAtomically, writeOutputs } from "./build/write-outputs.ts";

const STAMP = distFile(".stamp");

/** Builds dist/, which the package ships and every child process runs from, unless it matches the source already. */
export async function build(): Promise<void> {
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === fingerprintSource()) return;
  await rebuild({ keepOldMs: 24 * 60 * 60 * 1000 });
}

/** Builds dist/ whatever its state. Files of earlier builds stay for `keepOldMs`: a running process may yet load them. */
export async function rebuild({ keepOldMs }: { keepOldMs: number }): Promise<void> {
  const [{ bundleAll }, { buildTypes }] = await Promise.all([import("./build/bundle.ts"), import("./build/types.ts")]);
  let built: string;
  // If the source was edited during the build, it may have overwritten a newer build, so repeat it.
  do {
    built = fingerprintSource();
    writeOutputs(await bundleAll(), distFile(""), keepOldMs);
    buildTypes();
    writeAtomically(STAMP, built);
  } while (built !== fingerprintSource());
}

if (import.meta.main) await build();
