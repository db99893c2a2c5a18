import type { BuilderRoutes, Refusal } from "../../maps/builder-protocol.ts";

/** Asks the builder's server. It never rejects: a failure is a refusal too. */
export async function ask<Name extends keyof BuilderRoutes>(
  name: Name,
  request: BuilderRoutes[Name]["request"],
): Promise<BuilderRoutes[Name]["answer"] | Refusal> {
  const failure = (message: string, hint: string): Refusal => ({ refused: { code: "", message, hint } });
  try {
    const response = await fetch(name, { method: "POST", body: JSON.stringify(request) });
    return response.ok ? await response.json() : failure((await response.text()).trim(), "");
  } catch {
    return failure("modyard map edit does not answer", "if it has ended, keep your work with Save, then Download");
  }
}

export function wordRefusal({ refused: { message, hint } }: Refusal): string {
  return hint ? `${message}; ${hint}.` : message;
}
