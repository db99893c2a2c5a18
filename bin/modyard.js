#!/usr/bin/env node
import { existsSync } from "node:fs";

// Only a checkout has scripts/, and there dist/ may be older than the source.
if (existsSync(new URL("../scripts/build.ts", import.meta.url))) {
  const { importSource } = await import("../scripts/import-source.js");
  const { build } = await importSource("build.ts");
  // esbuild has printed the errors that it found in the source.
  await build().catch((error) => (error.errors ? process.exit(1) : Promise.reject(error)));
}
await import("../dist/launcher.js");
