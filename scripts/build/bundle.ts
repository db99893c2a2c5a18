import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";
import { LAZY_BUILTINS } from "./builtins.ts";
import {
  BUILDER_ENTRY,
  type Entries,
  guestEntries,
  LOBBY_ENTRY,
  libraryEntries,
  programEntries,
  TOKEN_SYNC_ENTRY,
  webEntries,
} from "./entries.ts";
import { buildFirstStages } from "./first-stage.ts";
import { keepConstants } from "./keep-constants.ts";
import { collectNotices } from "./notices.ts";
import { NPM_LIBRARY_JOBS } from "./npm-libraries.ts";
import { RAPIER, RAPIER_SIMD, unpackRapier } from "./rapier.ts";
import { RECAST_JOB } from "./recast.ts";
import type { Output } from "./write-outputs.ts";
import { splitZod } from "./zod-mini.ts";

/** Plain JavaScript in many files, which a child process loads in a third to a half of the time when it is bundled. */
const BUNDLED = [
  "commander",
  "fflate",
  "ws",
  "zod",
  "semver",
  "smol-toml",
  "@jridgewell/trace-mapping",
  "fastest-levenshtein",
  "@gltf-transform/core",
  "@gltf-transform/extensions",
  RAPIER,
];

/** The player fetches these as they are, for a worker, when a model is compressed with Draco. */
const DRACO_FILES = ["draco_wasm_wrapper.js", "draco_decoder.wasm"];

/** The player loads this by `import()`, and its styles lie beside it. */
const DEV_TOOLS = "host/web/dev/dev-tools.ts";

/** This module needs zod, which is too large to start in every isolate, so mods that use it bundle it. */
const FIELD_HELPERS = "sdk/map-objects/field-helpers.ts";

const WITHOUT_ZOD: Plugin = {
  name: "without-zod",
  setup(guest) {
    const contents = `
      function absent() {
        throw new Error('a field helper is missing here; import it straight from "modyard/sdk" in the file that calls it');
      }
      export { absent as angleField, absent as colorField, absent as linesField };`;
    guest.onLoad({ filter: /map-objects.field-helpers\.ts$/ }, () => ({ contents }));
  },
};

/** Every file of dist/ but the type declarations, in memory. */
export async function bundleAll(): Promise<Output[]> {
  const rapier = unpackRapier(RAPIER, "rapier.wasm");
  const simd = unpackRapier(RAPIER_SIMD, "rapier-simd.wasm");
  const jobs: BuildOptions[] = [
    ...Object.entries(libraryEntries).map(([name, file]) => ({
      ...forNode(name, file),
      packages: "external" as const,
    })),
    { entryPoints: guestEntries, format: "iife", globalName: "guest", target: "es2023", plugins: [WITHOUT_ZOD] },
    { entryPoints: { "field-helpers": FIELD_HELPERS }, format: "esm", external: ["zod/mini"], target: "es2023" },
    ...Object.entries(programEntries).map(([name, file]) =>
      forProgram(name, file, (name === "simulation" ? simd : rapier).plugin),
    ),
    forProgram("plain-simulation", programEntries.simulation as string, rapier.plugin),
    RECAST_JOB,
    ...NPM_LIBRARY_JOBS,
    forBrowser(webEntries, "dist/web"),
    forBrowser({ builder: BUILDER_ENTRY }, "dist/builder"),
    forBrowser({ lobby: LOBBY_ENTRY, "token-sync": TOKEN_SYNC_ENTRY }, "dist/lobby"),
  ];
  const results = await Promise.all(
    jobs.map((job) =>
      build({ absWorkingDir: packageRoot, outdir: "dist", bundle: true, ...job, write: false, metafile: true }),
    ),
  );
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  return [
    ...results.flatMap(({ outputFiles }) => outputFiles.map(keepConstants)),
    ...[...Object.values(webEntries), DEV_TOOLS].flatMap((entry) => readPageFiles(entry, "web")),
    ...readPageFiles(BUILDER_ENTRY, "builder"),
    ...readPageFiles(LOBBY_ENTRY, "lobby"),
    rapier.output,
    simd.output,
    await splitZod(),
    ...buildFirstStages(),
    ...DRACO_FILES.map((name) => ({
      path: distFile(join("web", name)),
      contents: readFileSync(join(packageRoot, "node_modules/three/examples/jsm/libs/draco/gltf", name)),
    })),
    { path: distFile("mod-test-tsconfig.json"), contents: Buffer.from('{ "files": [] }\n') },
    { path: distFile("THIRD-PARTY-NOTICES.txt"), contents: Buffer.from(collectNotices(inputs)) },
  ];
}

/** Each entry is built alone, so that it loads only what it uses, and what it reaches by `import()` only when asked. */
function forNode(name: string, file: string): BuildOptions {
  return {
    entryPoints: { [name]: file },
    format: "esm",
    platform: "node",
    target: "node20",
    splitting: true,
    chunkNames: `chunks/${name}-[hash]`,
  };
}

function forProgram(name: string, file: string, rapier: Plugin): BuildOptions {
  return { ...forNode(name, file), external: listExternals(), plugins: [rapier, LAZY_BUILTINS] };
}

function forBrowser(entryPoints: Entries, outdir: string): BuildOptions {
  return {
    entryPoints,
    outdir,
    format: "esm",
    platform: "browser",
    target: "es2023",
    minify: true,
    splitting: true,
    chunkNames: "chunk-[hash]",
  };
}

function listExternals(): string[] {
  const manifest = readFileSync(join(packageRoot, "package.json"), "utf8");
  const { dependencies } = JSON.parse(manifest) as { dependencies: Record<string, string> };
  // ws uses these two if they happen to be installed.
  return [
    "isolated-vm",
    "bufferutil",
    "utf-8-validate",
    ...Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  ];
}

function readPageFiles(entry: string, into: string): Output[] {
  const folder = join(packageRoot, dirname(entry));
  return readdirSync(folder)
    .filter((name) => /\.(html|css)$/.test(name))
    .map((name) => ({ path: distFile(join(into, name)), contents: readFileSync(join(folder, name)) }));
}
