import { readFileSync } from "node:fs";
import { labMod } from "../../support/lab.ts";
import { box } from "../../support/session.ts";

const HUM = readFileSync(new URL("../../../workshop/games/survival/sounds/horn.wav", import.meta.url));

/** A lab mod with a plain `post`, a lit `lamp`, the particles `sparks` and the sound `hum.wav`. `$` finds an entity. */
export function effectsMod(id: string, { declares = "", more = "", hooks = "" } = {}) {
  const manifest = `${more}
[declares]
sounds = ["hum.wav"]
${declares}
${box("post", [1, 1, 1], "solid = false")}
${box("lamp", [1, 1, 1], "solid = false", 'light = { color = "#fc8", range = 5 }')}
[[declares.particles]]
id = "sparks"
rate = 500
lifetime = 20
size = 0.02`;
  const imports = `import { emit, environment } from "modyard/sdk";
    Object.assign(sdk, { emit, environment, $: (id) => Entity.byId(id) });
    kept.everyTick = () => { while (state.hangs); };`;
  return labMod(id, manifest, imports + hooks, { "hum.wav": HUM });
}
