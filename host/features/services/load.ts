import type { LoadStep } from "../../content/loading/load-step.ts";
import { union } from "../../formats/type-text.ts";
import { servicesOf } from "../grants/declare.ts";

declare module "../../content/content.ts" {
  interface Mod {
    /** The host's services that it may ask for. Absent if it declares none. */
    readonly services?: readonly string[];
  }
}

export const servicesStep: LoadStep = {
  build(load) {
    const mods = load.content.mods.map((mod) => {
      const installed = load.loadable.enabled.get(mod.id);
      const services = installed ? servicesOf(installed.manifest) : [];
      return services.length > 0 ? { ...mod, services } : mod;
    });
    load.content = { ...load.content, mods };
  },

  typings({ mod }) {
    const services = servicesOf(mod.manifest);
    return services.length > 0 ? [`services: ${union(services)};`] : [];
  },
};
