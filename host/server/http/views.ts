import type { PropViews } from "../../content/props.ts";
import { sha256 } from "../../content/sha256.ts";
import { plainText } from "../../formats/plain-text.ts";
import type { Loaded } from "../../load/load.ts";
import { runLoader } from "../../load/process/run-loader.ts";

export interface ViewsFile {
  readonly hash: string;
  /** `PropViews`, as JSON. */
  readonly bytes: Uint8Array;
}

const NO_VIEWS: PropViews = { views: [], props: [] };

/** Runs the map objects' `view` functions in a loader. Never rejects: a page draws a missing view as its bounds. */
export async function evaluateViews({ content, config }: Loaded, warn: (message: string) => void): Promise<ViewsFile> {
  const fail = (why: string | undefined): PropViews => {
    warn(`The map's objects are drawn as their bounds, because their views could not be worked out: ${why}`);
    return NO_VIEWS;
  };
  async function evaluate(): Promise<PropViews> {
    if (!content.map.props.some(({ object }) => object)) return NO_VIEWS;
    const { limits, modLimits } = config;
    const answer = await runLoader("views", { content, rules: { limits, modLimits } });
    if (!("views" in answer)) return fail(answer.diagnostics[0]?.message);
    for (const { mod, message } of answer.warnings) warn(plainText(`${mod}: ${message}`));
    return { views: answer.views, props: answer.props };
  }
  const bytes = Buffer.from(JSON.stringify(await evaluate().catch((error: Error) => fail(error.message))));
  return { hash: sha256(bytes), bytes };
}
