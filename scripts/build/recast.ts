import { readFileSync } from "node:fs";
import type { BuildOptions } from "esbuild";

/** Each file's text to find, and what replaces it. Nothing that is left is awaited, so `init` finishes at once. */
const EDITS: readonly (readonly [file: RegExp, edits: Readonly<Record<string, string>>])[] = [
  [
    /recast-navigation\.wasm\.js$/,
    {
      "async function(moduleArg": "function(moduleArg",
      "var wasmExports=await createWasm();": "var wasmExports;createWasm();",
      "var _scriptName=import.meta.url;": 'var _scriptName="";',
    },
  ],
  [
    /@recast-navigation.core.dist.index\.mjs$/,
    { "await impl()": "impl()", "(await import('@recast-navigation/wasm')).default": "undefined" },
  ],
];

const ENTRY = `
  import { init } from "recast-navigation";
  import factory from "@recast-navigation/wasm/wasm";
  import bytes from "./node_modules/@recast-navigation/wasm/dist/recast-navigation.wasm.wasm";
  export * from "recast-navigation";
  const instantiateWasm = (imports, done) => done(new WebAssembly.Instance(new WebAssembly.Module(bytes), imports));
  init(() => factory({ instantiateWasm }));`;

/**
 * dist/recast.cjs: recast-navigation, ready for use as soon as it is required. The package starts only asynchronously, and
 * the simulation loads it only for a session that finds paths, which may be in the middle of a tick.
 */
export const RECAST_JOB: BuildOptions = {
  entryPoints: { recast: "synchronous-recast" },
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  platform: "node",
  target: "node20",
  minify: true,
  loader: { ".wasm": "binary" },
  plugins: [
    {
      name: "synchronous-recast",
      setup(build) {
        const resolveDir = build.initialOptions.absWorkingDir as string;
        build.onResolve({ filter: /^synchronous-recast$/ }, ({ path }) => ({ path, namespace: "entry" }));
        build.onLoad({ filter: /^/, namespace: "entry" }, () => ({ contents: ENTRY, resolveDir }));
        for (const [filter, edits] of EDITS) build.onLoad({ filter }, ({ path }) => ({ contents: edit(path, edits) }));
      },
    },
  ],
};

function edit(path: string, edits: Readonly<Record<string, string>>): string {
  let source = readFileSync(path, "utf8");
  for (const [before, after] of Object.entries(edits)) {
    if (!source.includes(before)) throw new Error(`${path} starts in a new way: adapt scripts/build/recast.ts.`);
    source = source.replace(before, after);
  }
  return source;
}
