import type { ParticleEffect } from "../../../sdk/effect-settings.ts";
import type { LoadStep } from "../../content/loading/load-step.ts";
import { union } from "../../formats/type-text.ts";
import { PARTICLES } from "./declare.ts";

declare module "../../content/content.ts" {
  interface Mod {
    /** Absent if it declares none. */
    readonly particles?: readonly ParticleEffect[];
  }
}

export const effectsStep: LoadStep = {
  tables: [PARTICLES],

  build(load) {
    const mods = load.content.mods.map((mod) => {
      const particles = load.loadable.enabled.get(mod.id)?.manifest.get(PARTICLES);
      return particles?.length ? { ...mod, particles } : mod;
    });
    load.content = { ...load.content, mods };
  },

  typings({ mod }) {
    const ids = mod.manifest.get(PARTICLES).map(({ id }) => id);
    return [`particles: ${union(ids.length > 0 ? ids : ["(mod.toml declares no particles)"])};`];
  },
};
