import { GRANT_NAMES } from "../../../sdk/rules.ts";
import { type Grant, isGranted, mayCallService } from "../../content/config.ts";
import { chooseWorkshop } from "../../content/find-mods.ts";
import type { Loader, LoadStep } from "../../content/loading/load-step.ts";
import type { JobRefusal, LoadRequest } from "../../content/loading/request.ts";
import { readChoices } from "../../content/read-choices.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { diagnoseFile, isError, noEffect } from "../../formats/diagnostic.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { quote } from "../../formats/wording.ts";
import { type Ask, describeAsk } from "./ask.ts";
import { ASKS, SERVICES, servicesOf } from "./declare.ts";

export const grantsStep: LoadStep = {
  tables: [ASKS, SERVICES],

  build({ loadable, choices, diagnostics, request: { offeredServices = [] } }) {
    for (const mod of loadable.enabled.values()) {
      const asked = mod.manifest.get(ASKS);
      const [service] = mod.manifest.get(SERVICES);
      if (asked.services && !service) {
        const fault = noEffect("this mod declares no service", 'list them under [declares], as in services = ["shop"]');
        diagnostics.push([asked.services.node.diagnose(fault, "key")]);
      }
      diagnostics.push(
        unmetAsks(mod, choices.config.grants, offeredServices).flatMap((ask) => {
          const message = `${mod.id} asks for ${describeAsk(ask)}`;
          const hint = `if you trust it, run: modyard grant ${mod.id}`;
          const fault = { severity: "warning", code: "not-granted", message, hint } as const;
          return asked[ask.grant]?.node.diagnose(fault, "key") ?? service?.node.diagnose(fault) ?? [];
        }),
      );
    }
  },
};

export const grantJobs = {
  /** What these mods ask for and server.toml does not grant, by mod id. Without `only`, all installed mods are read. */
  async asks(
    request: LoadRequest & { readonly only: readonly string[] | undefined },
    { openWorkshop }: Loader,
  ): Promise<{ asks: Record<string, Ask[]> } | JobRefusal> {
    const root = chooseWorkshop(request.workshop);
    const workshop = openWorkshop(root);
    const { config, file } = readChoices(root, request);
    const mods = workshop.getAll(request.only ?? workshop.ids);
    const missing = (request.only ?? []).filter((id) => !workshop.has(id));
    const diagnostics = [
      ...file.document.diagnostics,
      ...(request.only ? mods.flatMap((mod) => mod.diagnostics) : []),
      ...missing.map((id) => {
        const hint = didYouMean(id, workshop.ids, '"modyard list" shows the mods that are');
        return diagnoseFile("(options)", {
          code: "unknown-mod",
          message: `the mod ${quote(id)} is not installed`,
          hint,
        });
      }),
    ].filter(isError);
    if (diagnostics.length > 0) return { diagnostics };
    const asks = mods.map((mod) => [mod.id, unmetAsks(mod, config.grants)] as const);
    return { asks: Object.fromEntries(asks.filter(([, unmet]) => unmet.length > 0)) };
  },
};

/** All that a mod asks for, whatever it is granted. Packages carry this, so it must not change for a given manifest. */
export function asksOf(id: string, manifest: InstalledMod["manifest"]): Ask[] {
  return unmetAsks({ id, manifest }, []);
}

/** With `offered`, asks for other services are left out, since a grant would give the mod nothing. */
function unmetAsks(
  { id, manifest }: Pick<InstalledMod, "id" | "manifest">,
  all: readonly Grant[],
  offered?: readonly string[],
): Ask[] {
  const grants = all.filter(({ mod }) => mod === id);
  return GRANT_NAMES.flatMap((grant): Ask[] => {
    const ask = manifest.get(ASKS)[grant];
    if (grant === "services") {
      const services = servicesOf(manifest).filter(
        (name) => (offered?.includes(name) ?? true) && !mayCallService({ grants }, id, name),
      );
      return services.length > 0 ? [{ grant, reason: ask?.reason ?? "", services }] : [];
    }
    if (!ask) return [];
    const { reason } = ask;
    if (grant !== "change_entities_of") return isGranted({ grants }, id, grant) ? [] : [{ grant, reason }];
    const related = [...manifest.needs, ...manifest.wants].map((relation) => relation.id);
    const granted = grants.flatMap(({ changeEntitiesOf }) => changeEntitiesOf);
    const mods = (ask.mods ?? (related.length > 0 ? related : ["*"])).filter((mod) => !granted.includes(mod));
    return granted.includes("*") || mods.length === 0 ? [] : [{ grant, reason, mods }];
  });
}
