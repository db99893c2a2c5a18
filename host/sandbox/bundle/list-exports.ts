import { type AnyNode, type Expression, type Program, parse } from "acorn";
import type { CodePosition } from "./bundle-faults.ts";

export interface ScriptExport {
  readonly name: string;
  /** "unknown" when only running the script would tell. */
  readonly kind: "function" | "async" | "generator" | "value" | "unknown";
  /** Where it is declared in the bundle. */
  readonly position: CodePosition;
}

const ENTRY = /^module\.exports = __toCommonJS\d*\(([\w$]+)\);$/m;
/** esbuild's helpers, from the first of them to the comment that heads the first module. They are most of a small bundle. */
const HELPERS = /(?<=^"use strict";\n)var __.*?\n\n(?=\/\/ (mod|sdk):)/s;

/**
 * A bundle's exports, found without running it; null for a script that assigns to `module.exports` itself.
 * esbuild has followed every re-export already, and leaves one `__export(x, { name: () => local })` for the entry.
 */
export function listExports(code: string): ScriptExport[] | null {
  const own = code.replace(HELPERS, (helpers) => helpers.replace(/.+/g, ""));
  const program = parse(own, { ecmaVersion: "latest", locations: true, allowReturnOutsideFunction: true });
  const entry = ENTRY.exec(code)?.[1];
  if (entry === undefined) return /\bexports\b/.test(code) ? null : [];
  const declarations = topLevelDeclarations(program);

  function kindOf(start: AnyNode): ScriptExport["kind"] {
    const aliases = new Set([start]);
    for (const node of aliases) {
      const next = node.type === "Identifier" ? declarations.get(node.name)?.value : undefined;
      if (next) aliases.add(next);
      else if ("async" in node)
        return node.async ? "async" : "generator" in node && node.generator ? "generator" : "function";
      else if (/Literal$|^(Object|Array|Class)/.test(node.type)) return "value";
    }
    return "unknown";
  }

  return gettersOf(program, entry).map(([name, local]) => {
    const declared = local.type === "Identifier" ? declarations.get(local.name)?.name : undefined;
    return { name, kind: kindOf(local), position: (declared ?? local).loc?.start ?? { line: 1, column: 0 } };
  });
}

/** The code of an export, with that of each top-level name that it mentions, however indirectly. "" if there is none. */
export function codeReachableFrom(code: string, exported: string): string {
  const program = parse(code, { ecmaVersion: "latest", allowReturnOutsideFunction: true });
  const declarations = topLevelDeclarations(program);
  const start = gettersOf(program, ENTRY.exec(code)?.[1] ?? "").find(([name]) => name === exported)?.[1];
  const reached = new Set<AnyNode>(start && [start]);
  const pieces: string[] = [];
  for (const node of reached) {
    const piece = code.slice(node.start, node.end);
    pieces.push(piece);
    // Strings and properties are matched too, but only so that the words in them are skipped.
    for (const [word] of piece.matchAll(/"(?:[^"\\\n]|\\.)*"|(?<!\.)\.[\w$]+|[\w$]+/g)) {
      const value = declarations.get(word)?.value;
      if (value) reached.add(value);
    }
  }
  return pieces.join("\n");
}

function gettersOf(program: Program, entry: string): [name: string, local: Expression][] {
  for (const statement of program.body) {
    if (statement.type !== "ExpressionStatement" || statement.expression.type !== "CallExpression") continue;
    const [target, getters] = statement.expression.arguments;
    if (target?.type !== "Identifier" || target.name !== entry || getters?.type !== "ObjectExpression") continue;
    return getters.properties.flatMap((getter) => {
      if (getter.type !== "Property" || getter.value.type !== "ArrowFunctionExpression") return [];
      const { key, value } = getter;
      const name = key.type === "Identifier" ? key.name : String("value" in key ? key.value : "");
      return value.body.type === "BlockStatement" ? [] : [[name, value.body]];
    });
  }
  return [];
}

function topLevelDeclarations(program: Program): Map<string, { name: AnyNode; value: AnyNode | null | undefined }> {
  const declarations = new Map<string, { name: AnyNode; value: AnyNode | null | undefined }>();
  for (const statement of program.body) {
    if (statement.type === "FunctionDeclaration")
      declarations.set(statement.id.name, { name: statement.id, value: statement });
    if (statement.type !== "VariableDeclaration") continue;
    for (const { id, init } of statement.declarations) {
      if (id.type === "Identifier") declarations.set(id.name, { name: id, value: init });
    }
  }
  return declarations;
}
