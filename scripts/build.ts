import { existsSync } from "node:fs";
import { build as esbuild } from "esbuild";

const entries = {
  index: "host/index.ts",
  sdk: "sdk/index.ts",
  testing: "host/testing/index.ts",
  peer: "host/peer/node/index.ts",
  cli: "host/cli/main.ts",
  loader: "host/load/main.ts",
  simulation: "host/simulation/main.ts",
  lifeline: "host/runtime/lifeline-thread.ts",
  keeper: "host/saves/main.ts",
};

/** Builds dist/, which the package ships and every child process runs from. */
export async function build(): Promise<void> {
  await esbuild({
    entryPoints: Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file))),
    outdir: "dist",
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    target: "node20",
  });
  if (existsSync("sdk/runtime/main.ts")) {
    await esbuild({
      entryPoints: { guest: "sdk/runtime/main.ts" },
      outdir: "dist",
      bundle: true,
      format: "iife",
      globalName: "guest",
      target: "es2023",
    });
  }
}

if (import.meta.main) await build();
