import { isBuiltin } from "node:module";
import type { Plugin } from "esbuild";

/** These are slow to load, and most runs have no use for them. Each is loaded when one of its exports is first read. */
const SELDOM_USED = ["node:child_process", "node:crypto", "node:https", "node:tls", "node:zlib"];

/**
 * Importing a Node module reads each of its exports, which loads all its lazy parts: all of fetch for node:http, and
 * the streams for node:fs. This plugin makes a program take the module as `require` would.
 */
export const LAZY_BUILTINS: Plugin = {
  name: "lazy-builtins",
  setup(build) {
    build.onResolve({ filter: /^[\w:/]+$/ }, ({ path }) =>
      path.startsWith("node:") || isBuiltin(path) ? { path: path.replace(/^node:/, ""), namespace: "builtin" } : null,
    );
    build.onLoad({ filter: /^/, namespace: "builtin" }, ({ path }) => ({ contents: standInFor(`node:${path}`) }));
  },
};

function standInFor(name: string): string {
  const module = `process.getBuiltinModule("${name}")`;
  if (!SELDOM_USED.includes(name)) return `module.exports = ${module};`;
  const keys = JSON.stringify(Object.keys(process.getBuiltinModule(name) ?? {}));
  return `for (const key of ${keys}) Object.defineProperty(exports, key, { enumerable: true, get: () => ${module}[key] });`;
}
