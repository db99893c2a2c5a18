import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { type AnyNode, parse } from "acorn";
import { type Loader, type PartialMessage, transform } from "esbuild";
import type { SourceText } from "../../formats/source-text.ts";
import { COMPUTED_IMPORT, type CodePosition, describeSyntaxError, isBuildFailure } from "./bundle-faults.ts";

/** Matches anything that could be a call of `import` or `require`. Most files have none, and need not be parsed. */
const MAY_CALL = /require|\\u|import\s*[^\w\s{*"'$]/;

/**
 * Given `import("../" + name)`, esbuild searches the disk for matches and asks no plugin. So a file that computes a
 * path must never reach the bundler. This gives the errors that keep it away; `name` is what esbuild calls the file.
 */
export async function refuseComputedImports(
  source: SourceText,
  name: string,
  loader: Loader,
): Promise<PartialMessage[]> {
  if (loader === "json" || !MAY_CALL.test(source.text)) return [];
  let compiled: { code: string; map: string };
  try {
    const options = { loader, sourcefile: name, target: "es2023", sourcemap: true, sourcesContent: false };
    compiled = await transform(withoutSourceMap(source.text), options);
  } catch (error) {
    if (isBuildFailure(error)) return error.errors;
    throw error;
  }
  const map = new TraceMap(compiled.map);
  const locate = (position: CodePosition) => {
    const { line, column } = originalPositionFor(map, position);
    return { file: name, line: line ?? 1, column: Buffer.byteLength(source.line(line ?? 1).slice(0, column ?? 0)) };
  };
  try {
    const options = {
      ecmaVersion: "latest",
      sourceType: "module",
      locations: true,
      allowReturnOutsideFunction: true,
    } as const;
    return computedPaths(parse(compiled.code, options)).map(({ loc }) => ({
      text: COMPUTED_IMPORT.message,
      detail: COMPUTED_IMPORT,
      location: locate(loc?.start ?? { line: 1, column: 0 }),
    }));
  } catch (error) {
    const { message, position } = describeSyntaxError(error);
    return [{ text: message, location: locate(position) }];
  }
}

/** esbuild follows a file's last source map comment, even to a file: URL. So this appends one that leads nowhere. */
export function withoutSourceMap(text: string): string {
  return text.includes("sourceMappingURL") ? `${text}\n//# sourceMappingURL=none:\n` : text;
}

function computedPaths(program: AnyNode): AnyNode[] {
  const found: AnyNode[] = [];
  const nodes = [program];
  for (const node of nodes) {
    const isRequire = node.type === "CallExpression" && mayBe("require", node.callee);
    const path = isRequire ? node.arguments[0] : node.type === "ImportExpression" ? node.source : undefined;
    if (path && path.type !== "Literal" && !(path.type === "TemplateLiteral" && path.expressions.length === 0))
      found.push(path);
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") nodes.push(child);
  }
  return found;
}

/** Whether esbuild might fold this expression to the global of that name. */
function mayBe(name: "require" | "module", node: AnyNode): boolean {
  const anyOf = (parts: readonly AnyNode[]) => parts.some((part) => mayBe(name, part));
  switch (node.type) {
    case "Identifier":
      return node.name === name;
    case "MemberExpression":
      return mayBe("module", node.object) && (node.computed || mayBe("require", node.property));
    case "ChainExpression":
      return mayBe(name, node.expression);
    case "SequenceExpression":
      return anyOf(node.expressions);
    case "LogicalExpression":
      return anyOf([node.left, node.right]);
    case "ConditionalExpression":
      return anyOf([node.consequent, node.alternate]);
    default:
      return false;
  }
}
