import * as ast from "typescript/ast";
import {
  type Checker,
  type Diagnostic as TsDiagnostic,
  type Symbol as TsSymbol,
  type Type,
  TypeFlags,
} from "typescript/sync";
import { readOnlyAdvice } from "../../../sdk/runtime/advice.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { quote } from "../../formats/wording.ts";
import {
  isAssignment,
  isFromSdk,
  isOfProposal,
  isSettings,
  membersOf,
  sdkReceiverOf,
  stringsOf,
  symbolOf,
} from "./sdk-symbols.ts";
import { rootCause, suggest, type TypeIssue, typeWarning, wrongCall, wrongName } from "./type-faults.ts";

/** The compiler's codes for an array of the wrong length, and for an object that lacks keys. */
const WRONG_LENGTH = new Set([2618, 2619]);
const MISSING_KEYS = new Set([2739, 2740, 2741]);

const OF_ANOTHER_MOD = "if the entity is another mod's, list that mod under [wants]";
const COMPONENT = ["component", "declare it in mod.toml, or list its mod under [needs] or [wants]"] as const;

/** What the names that each function takes are called, and how to get another. */
const NAMED_BY: Readonly<Record<string, readonly [what: string, remedy?: string]>> = {
  spawn: ["archetype", "declare it in mod.toml, or list its mod under [needs] or [wants]"],
  ensure: ["archetype", "declare it in mod.toml, or list its mod under [needs] or [wants]"],
  find: ["archetype"],
  is: ["archetype"],
  get: COMPONENT,
  set: COMPONENT,
  remove: COMPONENT,
  with: COMPONENT,
  part: ["part", OF_ANOTHER_MOD],
  play: ["animation", OF_ANOTHER_MOD],
  playSound: ["sound", "add it to sounds under [declares] in mod.toml"],
  image: ["image", "add it to images under [declares] in mod.toml"],
  send: ["signal", "add it to signals in this mod's api.d.ts"],
  request: ["request"],
  propose: ["event", "declare it in mod.toml, with [[declares.event]]"],
};

/** A value that does not fit where it is put. */
export function classifyValue({ diagnostic, node, checker }: TypeIssue): Fault | undefined {
  const value = valueAt(node);
  if (!value || !ast.isExpression(value)) return undefined;
  const given = checker.getTypeAtLocation(value);
  const receiver = sdkReceiverOf(value, checker);
  const wanted = wantedFor(value, receiver, checker);
  if (!cannotFit(given, wanted, checker) && !hasWrongShape(value, diagnostic)) return undefined;
  if (!receiver) return isAnnotated(node) ? typeWarning(diagnostic) : undefined;

  const choices = stringsOf(wanted).filter((choice) => choice !== "");
  const word = stringsOf(given).find((each) => !choices.includes(each));
  const key = ast.isPropertyAssignment(value.parent) ? value.parent.name.getText() : "archetype";
  const subject = key === "archetype" ? receiver.name : key;
  const [what, remedy] = (Object.hasOwn(NAMED_BY, subject) && NAMED_BY[subject]) || [];
  if (word === undefined || (choices.length === 0 && (what === undefined || isObjectOnly(wanted)))) {
    return wrongCall(diagnostic, `give ${receiver.name} ${describeWanted(wanted, checker)}`);
  }
  // Any mod's entities can be looked for, but only a dependency's archetypes are known here.
  const mod = /^(.+:.+)\/archetype\//.exec(word)?.[1];
  if (mod && /^(is|find)$/.test(receiver.name) && !choices.some((choice) => choice.startsWith(`${mod}/`))) {
    return {
      ...typeWarning(diagnostic),
      message: `nothing is known of ${mod}`,
      hint: "list it under [wants] in mod.toml",
    };
  }
  // A mod's own archetypes, components and events are listed under both their bare and full names.
  const bare = choices.filter((choice) => !choices.includes(choice.replace(/^.+\//, "")) || !choice.includes(":"));
  return wrongName(
    `there is no ${what ?? subject} ${quote(word)} here`,
    suggest(word, word.includes(":") ? choices : bare, remedy),
  );
}

/**
 * Classifies a wrong number of arguments. Too few will throw. Extra ones do no harm, but the compiler then skips
 * checking the others, so this checks them.
 */
export function classifyArguments({ diagnostic, node, checker }: TypeIssue): Fault | undefined {
  // What is underlined is the function's name, or the spare arguments, which may be calls themselves.
  let call = node.getStart() === diagnostic.pos ? node.parent : node;
  while (call.parent && !ast.isCallExpression(call)) call = call.parent;
  if (!ast.isCallExpression(call)) return undefined;
  const callee = symbolOf(call.expression, checker);
  if (!callee || !isFromSdk(callee)) return undefined;
  const signature = checker.getResolvedSignature(call);
  const parameters = signature.getParameters();
  const isWrong = (argument: ast.Node, index: number) =>
    index >= parameters.length
      ? false
      : cannotFit(checker.getTypeAtLocation(argument), checker.getParameterType(signature, index), checker);
  if (call.arguments.length > parameters.length && !call.arguments.some(isWrong)) return typeWarning(diagnostic);
  // A plain signal's reply, or a timer's data, may be left out with no harm.
  if (callee.name === "reply") return typeWarning(diagnostic);
  const usage = parameters.map(
    (each, index) =>
      `${each.name}: ${checker.typeToString(checker.getParameterType(signature, index)).replace(" | undefined", "")}`,
  );
  return wrongCall(
    diagnostic,
    `write ${callee.name}(${usage.join(", ")})`.replaceAll("Vec3", "[x, y, z]").slice(0, 200),
  );
}

/** Classifies calling a non-function, assigning to a read-only property, and `new` on an SDK class. */
export function classifyMisuse({ diagnostic, node, checker }: TypeIssue): Fault | undefined {
  if (ast.isNewExpression(node)) {
    const hint = 'entities come from Entity.spawn("archetype"), and players from Player.all()';
    return isFromSdk(symbolOf(node.expression, checker)) ? wrongCall(diagnostic, hint) : undefined;
  }
  const { parent } = node;
  if (ast.isElementAccessExpression(parent) && ast.isPropertyAccessExpression(parent.expression)) {
    const vector = parent.expression;
    if (!isFromSdk(symbolOf(vector, checker))) return undefined;
    const message = `${vector.getText()} is a copy, so changing it does nothing`;
    return { ...typeWarning(diagnostic), message, hint: `assign a whole new one: ${vector.getText()} = [x, y, z]` };
  }
  if (
    diagnostic.code === 2540 &&
    ast.isPropertyAccessExpression(parent) &&
    isOfProposal(symbolOf(parent.expression, checker))
  )
    return wrongCall(diagnostic, "a hook can assign only the fields that the event lists as changeable, in on_before");
  const symbol = ast.isPropertyAccessExpression(parent) && parent.name === node ? symbolOf(parent, checker) : undefined;
  if (!symbol || !isFromSdk(symbol)) return undefined;
  if (diagnostic.code !== 2540) return wrongCall(diagnostic, `${symbol.name} is a property: leave out the ()`);
  const holder = ast.isPropertyAccessExpression(parent) ? checker.getTypeAtLocation(parent.expression) : undefined;
  if (holder && isSettings(holder, checker)) {
    return wrongCall(diagnostic, "settings are the host's to set: keep what changes in state");
  }
  const hint = readOnlyAdvice(holder?.getSymbol()?.name ?? "", symbol.name);
  return hint === undefined ? undefined : wrongCall(diagnostic, hint);
}

/** The value that a diagnostic is about. The compiler underlines the value's target instead, if that has a name. */
function valueAt(node: ast.Node): ast.Node | undefined {
  const { parent } = node;
  if ((ast.isPropertyAssignment(parent) || ast.isVariableDeclaration(parent)) && parent.name === node)
    return parent.initializer;
  if (ast.isBinaryExpression(parent) && parent.left === node) return isAssignment(parent) ? parent.right : undefined;
  return node.kind === ast.SyntaxKind.ReturnKeyword && ast.isReturnStatement(parent) ? parent.expression : node;
}

/** Whether the author wrote the type down, so that it is more than the compiler's guess from a first value. */
function isAnnotated(node: ast.Node): boolean {
  const { parent } = node;
  return ast.isVariableDeclaration(parent) || ast.isReturnStatement(parent) || ast.isCallExpression(parent);
}

function wantedFor(value: ast.Expression, receiver: TsSymbol | undefined, checker: Checker): Type | undefined {
  const call = value.parent;
  // A failed call has no one signature. The last is the widest.
  const signatures =
    receiver && ast.isCallExpression(call)
      ? checker.getTypeAtLocation(call.expression).getNonNullableType().getCallSignatures()
      : [];
  const overload = signatures.length > 1 ? signatures.at(-1) : undefined;
  const type =
    overload && ast.isCallExpression(call)
      ? checker.getParameterType(overload, call.arguments.indexOf(value))
      : checker.getContextualType(value);
  return type?.isTypeParameter() ? checker.getBaseConstraintOfType(type) : type;
}

/** Whether no value of the type `given` can be of the type `wanted`. False when in doubt. */
function cannotFit(given: Type, wanted: Type | undefined, checker: Checker): boolean {
  if (!wanted) return false;
  const present = membersOf(given).filter(({ flags }) => !(flags & (TypeFlags.Undefined | TypeFlags.Null)));
  if (present.length === 0) return given.flags === TypeFlags.Null && !checker.isTypeAssignableTo(given, wanted);
  return present.every((member) => {
    if (checker.isTypeAssignableTo(member, wanted)) return false;
    if (member.isLiteralType()) return true;
    const kind = [TypeFlags.StringLike, TypeFlags.NumberLike].find((flags) => member.flags & flags);
    if (kind !== undefined) return !membersOf(wanted).some(({ flags }) => flags & (kind | TypeFlags.Instantiable));
    const name = isFromSdk(member.getSymbol()) && member.getSymbol()?.name;
    return (
      (name === "Entity" || name === "Player") && !membersOf(wanted).some((each) => each.getSymbol()?.name === name)
    );
  });
}

function hasWrongShape(value: ast.Node, diagnostic: TsDiagnostic): boolean {
  const { code, text } = rootCause(diagnostic);
  const isLiteral = ast.isObjectLiteralExpression(value) || ast.isArrayLiteralExpression(value);
  if (!isLiteral || value.getText().includes("...")) return false;
  if (/^Index signature .* missing in type '(Entity|Player)\b/.test(text)) return true;
  return WRONG_LENGTH.has(code) || MISSING_KEYS.has(code) || code === 2559 || !diagnostic.messageChain;
}

function isObjectOnly(type: Type | undefined): boolean {
  return type !== undefined && membersOf(type).some(({ flags }) => flags & TypeFlags.Object);
}

function describeWanted(wanted: Type | undefined, checker: Checker): string {
  const type = wanted ? checker.typeToString(wanted).replace(" | undefined", "") : "";
  if (type === "Vec3") return "three numbers, as [x, y, z]";
  if (type.includes("Json")) return "plain data, such as an entity's uid or a player's id";
  return type === "string" ? "text, as String(value) makes" : `a value of the type ${type.slice(0, 120)}`;
}
