import type { BuildOptions } from "esbuild";

const ENTRIES = {
  npm: `
    exports.Config = require("@npmcli/config");
    exports.definitions = require("@npmcli/config/lib/definitions");
    exports.fetch = require("npm-registry-fetch");
    exports.request = require("make-fetch-happen");
    exports.cacache = require("cacache");`,
  tar: 'export { Header, Parser, Pax } from "tar";',
};

/**
 * dist/npm.cjs and dist/tar.cjs. As dependencies, these libraries would add over 20 MB to the install, and some 70
 * folders to the rules of every confined loader.
 */
export const NPM_LIBRARY_JOBS: BuildOptions[] = Object.entries(ENTRIES).map(([name, contents]) => ({
  entryPoints: { [name]: name },
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  platform: "node",
  target: "node20",
  minify: true,
  // npm's errors take their names from their classes.
  keepNames: true,
  // npm's settings look for this, and do without it.
  external: ["node-gyp/*"],
  plugins: [
    {
      name: "npm-libraries",
      setup(build) {
        const resolveDir = build.initialOptions.absWorkingDir as string;
        build.onResolve({ filter: /^/ }, ({ path, kind }) =>
          kind === "entry-point" ? { path, namespace: "entry" } : null,
        );
        build.onLoad({ filter: /^/, namespace: "entry" }, () => ({ contents, resolveDir }));
      },
    },
  ],
}));
