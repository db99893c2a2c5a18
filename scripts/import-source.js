import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Imports a .ts file of this folder on any Node, those that cannot run TypeScript too. Writes no file. */
export async function importSource(name) {
  const url = new URL(name, import.meta.url);
  // A data: URL has no folder to find packages from, so they are found here.
  const resolvePackage = ({ path, kind }) =>
    kind === "entry-point" ? undefined : { path: import.meta.resolve(path), external: true };
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(url)],
    bundle: true,
    write: false,
    format: "esm",
    target: "node20",
    define: { "import.meta.url": JSON.stringify(url), "import.meta.main": "false" },
    footer: { js: `//# sourceURL=${url}` },
    plugins: [{ name: "packages", setup: (plugin) => plugin.onResolve({ filter: /^[^.]/ }, resolvePackage) }],
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
