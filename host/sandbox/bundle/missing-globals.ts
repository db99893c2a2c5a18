import type { AnyNode } from "acorn";
import type { PartialMessage } from "esbuild";
import { unsupportedPackage } from "./bundle-faults.ts";
import type { Module } from "./mod-sources.ts";
import { childrenOf, DEFINED, parseModule, walk } from "./parse-module.ts";

/** Globals that a script lacks, by where they are found. */
const FOUND_IN = {
  Node: "process global Buffer __dirname __filename",
  "a browser": "window self document navigator location localStorage HTMLElement XMLHttpRequest",
  "Node or a browser": "crypto performance structuredClone Intl TextEncoder TextDecoder URL WebAssembly",
};
const PLATFORMS = new Map(
  Object.entries(FOUND_IN).flatMap(([platform, names]) => names.split(" ").map((name) => [name, platform])),
);
const MENTION = new RegExp(`(?<![.\\w$])(${[...PLATFORMS.keys()].join("|")})\\b`, "g");
const MARK = "__modyard_lacks_";

/**
 * An error for each file of a package that is sure to use a missing global as it loads. A use that may never run is
 * let through: if it does run, it throws with its place like any other fault. `bundle` is the code of all `modules`.
 */
export async function findMissingGlobals(modules: readonly Module[], bundle: string): Promise<PartialMessage[]> {
  const supplied = new Set(Array.from(bundle.matchAll(/\bglobalThis\.(\w+) (?:\?\?|\|\|)?= /g), ([, name]) => name));
  const errors = await Promise.all(modules.map((module) => checkModule(module, supplied)));
  return errors.flat();
}

async function checkModule(module: Module, supplied: ReadonlySet<unknown>): Promise<PartialMessage[]> {
  const { package: owner, name: file, source } = module;
  if (!owner || file.endsWith(".json")) return [];
  const mentioned = [...new Set(source.text.match(MENTION))];
  // A file may set the global itself, through any name for the global object.
  const names = mentioned.filter((name) => !supplied.has(name) && !new RegExp(`\\.${name}\\s*=[^=]`).test(source.text));
  if (names.length === 0) return [];
  // esbuild knows the scopes, and replaces a name only where it means the global.
  const parsed = await parseModule(module, {
    ...Object.fromEntries(names.map((name) => [name, MARK + name])),
    ...DEFINED,
  });
  if (Array.isArray(parsed)) return [];
  for (const node of walk(parsed.program, sureToRun)) {
    if (node.type !== "Identifier" || !node.name.startsWith(MARK)) continue;
    const name = node.name.slice(MARK.length);
    const detail = unsupportedPackage(owner.name, `needs ${PLATFORMS.get(name)}: it uses ${name} as it loads`);
    return [{ detail, location: parsed.locate(node) }];
  }
  return [];
}

/** The parts of a node that run whenever it does, and whose errors nothing catches. */
function sureToRun(node: AnyNode): readonly AnyNode[] {
  switch (node.type) {
    case "Program":
    case "BlockStatement": {
      const mayReturn = (statement: AnyNode) =>
        [...walk(statement, (inner) => (isFunction(inner) ? [] : childrenOf(inner)))].some(
          ({ type }) => type === "ReturnStatement",
        );
      const last = node.body.findIndex(mayReturn);
      return last < 0 ? node.body : node.body.slice(0, last + 1);
    }
    case "IfStatement":
    case "ConditionalExpression":
    case "WhileStatement":
      return [node.test];
    case "LogicalExpression":
    case "AssignmentPattern":
      return [node.left];
    case "UnaryExpression":
      return node.operator === "typeof" && node.argument.type === "Identifier" ? [] : [node.argument];
    case "CallExpression": {
      // Many packages wrap all their code in a function that they call at once, directly or with call().
      const called = node.callee.type === "MemberExpression" ? node.callee.object : node.callee;
      const isCalled =
        called === node.callee || childrenOf(node.callee).some((part) => "name" in part && part.name === "call");
      return isCalled && isFunction(called) ? [called.body, ...node.arguments] : childrenOf(node);
    }
    default:
      return isFunction(node) || /^(Try|Switch|For\w*)Statement$|^PropertyDefinition$/.test(node.type)
        ? []
        : childrenOf(node);
  }
}

function isFunction(node: AnyNode): node is Extract<AnyNode, { params: unknown }> {
  return "params" in node;
}
