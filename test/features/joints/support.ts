import { labMod } from "../../support/lab.ts";
import { box } from "../../support/session.ts";

export const ARCHETYPES = [
  box("crate", [1, 1, 1], 'body = "dynamic"'),
  box("anvil", [1, 1, 1], 'body = "dynamic"', "mass = 1000000"),
  box("block", [1, 1, 1]),
  box("ghost", [1, 1, 1], "solid = false"),
].join("\n");

/** A lab mod whose code also has `joints`, `put(id, archetype, position, options)` and `$(id)`. */
export function jointMod(id = "test:lab", hooks = "", manifest = ARCHETYPES, files = {}) {
  const helpers = `
    import { joints } from "modyard/sdk";
    const put = (id, archetype, position, options) => Entity.ensure(id, archetype, { position, ...options });
    const $ = (id) => Entity.byId(id);
    Object.assign(sdk, { joints, put, $ });`;
  return labMod(id, manifest, helpers + hooks, files);
}
