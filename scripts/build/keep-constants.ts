import type { Output } from "./write-outputs.ts";

/** The programs that run in every tick. */
const HOT = /[\\/](simulation|plain-simulation|guest)\.js$/;
/** esbuild heads each module's code with its path. */
const MODULE_START = /^(?= *\/\/ \S+\.[cm]?[jt]s$)/m;
const OWN_MODULE = /^ *\/\/ (host|sdk)\//;

/**
 * In a bundle, esbuild turns each top-level `const` into a `var`, which V8 must read and check at every use. This turns our
 * own constants back, which are those whose names begin with a capital.
 */
export function keepConstants(output: Output): Output {
  if (!HOT.test(output.path)) return output;
  const modules = new TextDecoder().decode(output.contents).split(MODULE_START);
  const kept = modules.map((code) =>
    OWN_MODULE.test(code) ? code.replace(/^( *)var (?=[A-Z]\w* = |\[[A-Z]|\{ \w+: [A-Z])/gm, "$1const ") : code,
  );
  return { path: output.path, contents: Buffer.from(kept.join("")) };
}
