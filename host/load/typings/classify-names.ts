import * as ast from "typescript/ast";
import { SymbolFlags, type Type, TypeFlags } from "typescript/sync";
import { ABSENT_GLOBALS } from "../../../sdk/runtime/advice.ts";
import { INSTEAD } from "../../../sdk/runtime/globals.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { quote } from "../../formats/wording.ts";
import {
  isBuiltIn,
  isFromSdk,
  isOfProposal,
  isSettings,
  membersOf,
  sdkExports,
  sdkReceiverOf,
  stringsOf,
  symbolOf,
} from "./sdk-symbols.ts";
import { suggest, type TypeIssue, typeWarning, wrongName } from "./type-faults.ts";

/** What a script in CommonJS's style is given by the bundler. */
const COMMONJS = new Set(["module", "exports", "require"]);

/** Properties of a reply or a signal that can hold any string, since any mod may send one whatever the types say. */
const ANY_STRING = new Set(["from", "name"]);

const DECLARE_AS: Readonly<Record<string, string>> = {
  action: "declare it in mod.toml, with [[declares.action]]",
  command: "declare it in mod.toml, with [[declares.command]]",
};

export function classifyGlobal({ diagnostic, node, checker }: TypeIssue): Fault | undefined {
  const name = node.getText();
  const text = node.getSourceFile().text;
  if (ast.isTypeReferenceNode(node.parent) || ast.isTypeQueryNode(node.parent)) return typeWarning(diagnostic);
  if (text.includes(`typeof ${name}`) || text.includes(`globalThis.${name}`) || COMMONJS.has(name)) return undefined;
  const instead = Object.hasOwn(INSTEAD, name) ? INSTEAD[name as keyof typeof INSTEAD] : ABSENT_GLOBALS.get(name);
  if (instead !== undefined) return wrongName(`there is no ${name} in a mod`, instead);
  if (sdkExportNames(checker).includes(name)) {
    return wrongName(`${name} is not imported`, `add import { ${name} } from "modyard/sdk"`);
  }
  const meant = /Did you mean '(.+)'\?/.exec(diagnostic.text)?.[1];
  const hint = "declare or import it: a mod has JavaScript's globals and console, and none of Node's or a browser's";
  return wrongName(`there is no ${name} here`, meant ? `did you mean ${quote(meant)}?` : hint);
}

export function classifyExport({ diagnostic, node, checker }: TypeIssue): Fault | undefined {
  let statement = node;
  while (!ast.isSourceFile(statement.parent)) statement = statement.parent;
  // The bundler knows what a mod's own files export, and drops an import that is used only as a type.
  if (!/["']modyard\/sdk["']/.test(statement.getText())) return undefined;
  const name = node.getText();
  if (ast.isImportClause(node.parent)) {
    return { ...typeWarning(diagnostic), hint: 'import what you use by name: import { Entity } from "modyard/sdk"' };
  }
  return wrongName(`modyard/sdk has no export ${quote(name)}`, suggest(name, sdkExportNames(checker)));
}

export function classifyProperty({ node, checker }: TypeIssue): Fault | undefined {
  const { parent } = node;
  const holder = ast.isPropertyAccessExpression(parent)
    ? parent.expression
    : ast.isBindingElement(parent)
      ? parent.parent
      : null;
  if (!holder) return undefined;
  const name = node.getText();
  const type = checker.getTypeAtLocation(holder).getNonNullableType();
  const members = membersOf(type);
  // The union has not been narrowed, but one of its members has the property, so the code may work.
  if (members.some((member) => member.getApparentType().getProperty(name))) return undefined;
  const alias = type.getAliasSymbol();
  if (isFromSdk(alias) && /^(Vec3|Quat)$/.test(alias?.name ?? "") && /^[xyzw]$/.test(name)) {
    return wrongName(
      `a vector is an array, so it has no ${name}`,
      `write [${"xyzw".indexOf(name)}] in place of .${name}`,
    );
  }
  const names = [...new Set(members.flatMap(namesIn))];
  if (isSettings(type, checker)) {
    const hint = suggest(name, names, `declare it in mod.toml as [settings.${name}], with a default`);
    return wrongName(`this mod has no setting ${quote(name)}`, hint);
  }
  if (isOfProposal(symbolOf(holder, checker)))
    return wrongName(`this event's data has no ${quote(name)}`, suggest(name, names));
  const isCalled = ast.isCallExpression(parent.parent) && parent.parent.expression === parent;
  const isCertain = (member: Type) => isSdkObject(member) || (isCalled && isBuiltInObject(member));
  if (!members.every(isCertain) || node.getSourceFile().text.includes(`prototype.${name}`)) return undefined;
  const what = ast.isObjectBindingPattern(holder)
    ? checker.typeToString(type).slice(0, 60)
    : holder.getText().slice(0, 60);
  return wrongName(`${what} has no ${quote(name)}`, suggest(name, names));
}

/** Classifies an unknown key in an object literal. */
export function classifyKey({ diagnostic, node, checker }: TypeIssue): Fault | undefined {
  const literal = node.parent.parent;
  const receiver = sdkReceiverOf(literal, checker);
  if (!receiver || !ast.isObjectLiteralExpression(literal)) return typeWarning(diagnostic);
  const name = node.getText();
  const wanted = checker.getContextualType(literal)?.getNonNullableType();
  const shapes = wanted ? membersOf(wanted) : [];
  if (shapes.length > 0 && shapes.every((shape) => shape.isTupleType())) {
    return wrongName(`a vector is an array, so it has no ${name}`, "write it as [x, y, z]");
  }
  const keys = [
    ...new Set(shapes.filter((shape) => shape.flags & (TypeFlags.Object | TypeFlags.Intersection)).flatMap(namesIn)),
  ];
  return wrongName(`${receiver.name} takes no key ${quote(name)}`, suggest(name, keys));
}

/** Classifies a comparison of an action, a command, an edge or the like with a string that it can never equal. */
export function classifyComparison({ node, checker }: TypeIssue): Fault | undefined {
  const sides = ast.isBinaryExpression(node)
    ? [node.left, node.right]
    : ast.isCaseClause(node.parent) && ast.isSwitchStatement(node.parent.parent.parent)
      ? [node, node.parent.parent.parent.expression]
      : [];
  const word = sides.find((side) => ast.isStringLiteral(side));
  const subject = sides.find((side) => side !== word);
  const symbol = word && subject && symbolOf(subject, checker);
  if (!word || !symbol || !isFromSdk(symbol) || (ANY_STRING.has(symbol.name) && !isOfProposal(symbol)))
    return undefined;
  // Use the declared type, because a comparison that is only redundant after narrowing does no harm.
  const choices = stringsOf(checker.getTypeOfSymbol(symbol));
  if (choices.length === 0 || choices.includes(word.text)) return undefined;
  const real = choices.filter((choice) => !choice.startsWith("(mod.toml"));
  const remedy = Object.hasOwn(DECLARE_AS, symbol.name) ? DECLARE_AS[symbol.name] : undefined;
  return wrongName(`${symbol.name} is never ${quote(word.text)}`, suggest(word.text, real, remedy));
}

function namesIn(type: Type): string[] {
  const names = type.getApparentProperties().map(({ name }) => name);
  return names.filter((name) => !/^(#|__|prototype$)/.test(name));
}

function isSdkObject(type: Type): boolean {
  if (type.isIntersectionType()) return type.getTypes().some(isSdkObject);
  return isFromSdk(type.getSymbol()) && (type.getSymbol()?.flags ?? 0) !== SymbolFlags.TypeParameter;
}

/** Whether a type is a built-in object such as `Math`, whose members are known for certain. */
function isBuiltInObject(type: Type): boolean {
  const symbol = type.getSymbol();
  return isBuiltIn(symbol) && /^(Math|JSON|Console|\w+Constructor)$/.test(symbol?.name ?? "");
}

function sdkExportNames(checker: TypeIssue["checker"]): string[] {
  return sdkExports(checker).map(({ name }) => name);
}
