import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";
import { runTsc } from "../dev-tools.ts";
import { fingerprintSource } from "./fingerprint.ts";
import { writeAtomically } from "./write-outputs.ts";

const STAMP = distFile(join("types", ".stamp"));

/** Writes dist/types, which mods are checked against. It is slower than bundling, so only what mods import renews it. */
export function buildTypes(): void {
  const fingerprint = fingerprintSource(packageRoot, ["sdk", "host/testing"]);
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === fingerprint) return;
  const draft = mkdtempSync(join(tmpdir(), "modyard-types-"));
  try {
    if (!runTsc(["--project", "tsconfig.types.json", "--outDir", draft])) {
      throw new Error("The type declarations cannot be built: see the compiler's errors above.");
    }
    for (const name of readdirSync(draft, { recursive: true, encoding: "utf8" })) {
      if (name.endsWith(".d.ts")) writeAtomically(distFile(join("types", name)), readFileSync(join(draft, name)));
    }
    writeAtomically(STAMP, fingerprint);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
