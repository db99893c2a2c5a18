import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Plugin } from "esbuild";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";
import type { Output } from "./write-outputs.ts";

export const RAPIER = "@dimforge/rapier3d-compat";

const WASM = "rapier.wasm";
const MODULE = join(packageRoot, "node_modules", RAPIER, "dist", "rapier.mjs");
const DECODING = /[\w$]+\.toByteArray\("(AGFzbQ[\w+/=]+)"\)\.buffer/;

/**
 * Rapier carries its WebAssembly as 4 MB of base64 and decodes that in JavaScript, which was a fifth of a session's
 * start. For Node, the plugin has it read the same bytes from `output` instead.
 */
export function unpackRapier(): { plugin: Plugin; output: Output } {
  const source = readFileSync(MODULE, "utf8");
  const [decoding, base64] = DECODING.exec(source) ?? [];
  if (!decoding || !base64)
    throw new Error(`${RAPIER} embeds its WebAssembly in a new way: adapt scripts/build/rapier.ts.`);
  const contents = `
    import { readFileSync as readWasm } from "node:fs";
    import { distFile as wasmPath } from ${JSON.stringify(join(packageRoot, "host/runtime/package-paths.ts"))};
    // Merely asking whether these exist makes Node load all of its fetch.
    const Request = undefined, Response = undefined;
    ${source.replace(decoding, `readWasm(wasmPath("${WASM}"))`).replace(/\/\/# sourceMappingURL=.*/, "")}`;
  return {
    plugin: {
      name: "unpack-rapier",
      setup(build) {
        build.onLoad({ filter: /rapier3d-compat.dist.rapier\.mjs$/ }, () => ({
          contents,
          resolveDir: dirname(MODULE),
        }));
      },
    },
    output: { path: distFile(WASM), contents: Buffer.from(base64, "base64") },
  };
}
