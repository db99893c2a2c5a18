import { type AnyNode, type Identifier, type Program, parse } from "acorn";
import { build, transform } from "esbuild";
import { getOrCreate } from "../../host/formats/multimap.ts";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";
import { type SplitZod, ZOD_FILE } from "../../host/sandbox/bundle/link-zod.ts";
import { childrenOf, walk } from "../../host/sandbox/bundle/parse-module.ts";
import type { Output } from "./write-outputs.ts";

/** zod/mini as one module, split into its top-level statements, so that `linkZod` can pick from them without parsing. */
export async function splitZod(): Promise<Output> {
  const { outputFiles } = await build({
    entryPoints: ["zod/mini"],
    absWorkingDir: packageRoot,
    write: false,
    bundle: true,
    format: "esm",
    platform: "neutral",
    target: "es2023",
    minifyWhitespace: true,
    legalComments: "none",
  });
  const code = outputFiles[0]?.text ?? "";
  const { body } = parseProgram(code);
  const nodes = body.filter(({ type }) => type !== "ExportNamedDeclaration");
  const exported = body
    .flatMap((node) => (node.type === "ExportNamedDeclaration" ? node.specifiers : []))
    .map(({ exported, local }) => [(exported as Identifier).name, (local as Identifier).name] as const);

  const definitions = new Map<string, number[]>();
  for (const [index, node] of nodes.entries())
    for (const name of definedBy(node)) getOrCreate(definitions, name, () => []).push(index);
  const needsOf = (names: readonly string[]) => names.flatMap((name) => definitions.get(name) ?? []);

  const split: SplitZod = {
    globals: await globalsOf(code),
    statements: nodes.map((node) => ({ code: code.slice(node.start, node.end), needs: needsOf(variablesIn(node)) })),
    exports: Object.fromEntries(exported.map(([name, local]) => [name, { local, needs: needsOf([local]) }])),
    sideEffects: nodes.flatMap((node, index) => (definedBy(node).length === 0 ? [index] : [])),
  };
  return { path: distFile(ZOD_FILE), contents: Buffer.from(JSON.stringify(split)) };
}

/** The names that a minifier cannot shorten. */
async function globalsOf(code: string): Promise<string[]> {
  const { body } = parseProgram((await transform(code, { format: "esm", minifyIdentifiers: true })).code);
  const names = body.flatMap((node) => (node.type === "ExportNamedDeclaration" ? [] : variablesIn(node)));
  return [...new Set(names)].filter((name) => name.length > 2);
}

function definedBy(node: AnyNode): string[] {
  if (node.type === "FunctionDeclaration") return variablesIn(node.id as Identifier);
  if (node.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => variablesIn(id));
  // esbuild fills the object of a namespace, such as `iso`, with `__export(iso_exports, { … })`.
  const call = node.type === "ExpressionStatement" && node.expression.type === "CallExpression" && node.expression;
  return call && (call.callee as Identifier).name === "__export" ? variablesIn(call.arguments[0] as Identifier) : [];
}

/** Scopes need not be followed, because esbuild gives no inner variable the name of a top-level one. */
function variablesIn(start: AnyNode): string[] {
  const nodes = walk(start, (node) => {
    if (!("computed" in node) || node.computed) return childrenOf(node);
    return node.type === "MemberExpression" ? [node.object] : node.value ? [node.value] : [];
  });
  return [...new Set([...nodes].flatMap((node) => (node.type === "Identifier" ? [node.name] : [])))];
}

function parseProgram(code: string): Program {
  return parse(code, { ecmaVersion: "latest", sourceType: "module" });
}
