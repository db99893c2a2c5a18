import type { AnyNode } from "acorn";
import type { PartialMessage } from "esbuild";
import { COMPUTED_IMPORT } from "./bundle-faults.ts";
import type { Module } from "./mod-sources.ts";
import { childrenOf, parseModule, walk } from "./parse-module.ts";

/** Matches anything that could be a call of `import` or `require`. Most files have none, and need not be parsed. */
const MAY_CALL = /require|\\u|import\s*[^\w\s{*"'$]/;

interface ImportCalls {
  readonly errors: PartialMessage[];
  /** What the file requires only inside `try`, and so can do without. */
  readonly optional: readonly unknown[];
}

/**
 * Given `import("../" + name)`, esbuild searches the disk for matches and asks no plugin. So a file that computes a
 * path must never reach the bundler. This gives the errors that keep it away.
 */
export async function checkImportCalls(module: Module): Promise<ImportCalls> {
  if (module.name.endsWith(".json") || !MAY_CALL.test(module.source.text)) return { errors: [], optional: [] };
  const parsed = await parseModule(module);
  if (Array.isArray(parsed)) return { errors: parsed, optional: [] };
  const paths = importedPaths(walk(parsed.program));
  const outsideTry = walk(parsed.program, (node) =>
    childrenOf(node).filter((child) => node.type !== "TryStatement" || !node.handler || child !== node.block),
  );
  const needed = new Set(importedPaths(outsideTry).map(literalValue));
  return {
    errors: paths
      .filter((path) => literalValue(path) === undefined)
      .map((path) => ({ text: COMPUTED_IMPORT.message, detail: COMPUTED_IMPORT, location: parsed.locate(path) })),
    optional: paths.map(literalValue).filter((value) => !needed.has(value)),
  };
}

function importedPaths(nodes: Iterable<AnyNode>): AnyNode[] {
  return [...nodes].flatMap((node) => {
    const isRequire = node.type === "CallExpression" && mayBe("require", node.callee);
    return isRequire ? node.arguments.slice(0, 1) : node.type === "ImportExpression" ? [node.source] : [];
  });
}

function literalValue(node: AnyNode): unknown {
  if (node.type === "Literal") return node.value;
  return node.type === "TemplateLiteral" && node.expressions.length === 0 ? node.quasis[0]?.value.cooked : undefined;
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
