import type { BuilderRefusal, BuilderRoutes } from "../protocol.ts";

/** The refusal code which means that `modyard map edit` has ended. */
export const ENDED = "builder-ended";

/** Asks the builder's server. It never rejects: a failure is a refusal too. */
export async function ask<Name extends keyof BuilderRoutes>(
  name: Name,
  request: BuilderRoutes[Name]["request"],
): Promise<BuilderRoutes[Name]["answer"] | BuilderRefusal> {
  const ended = (message: string): BuilderRefusal => ({
    refused: { code: ENDED, message, hint: "keep this page open, and press Save to see how to keep your work" },
  });
  try {
    const response = await fetch(name, { method: "POST", body: JSON.stringify(request) });
    if (response.ok) return await response.json();
    // The secret in this page's address was right when the page was served.
    if (response.status === 403) return ended("modyard map edit was restarted, and has a new address");
    return { refused: { code: "", message: (await response.text()).trim(), hint: "" } };
  } catch {
    return ended("modyard map edit has ended, or cannot be reached");
  }
}

export function wordRefusal({ refused: { message, hint } }: BuilderRefusal): string {
  return hint ? `${message}; ${hint}.` : message;
}
