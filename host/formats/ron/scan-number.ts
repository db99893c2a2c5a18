import { quote } from "../wording.ts";
import type { RonNumber } from "./ron-value.ts";
import type { Scanner } from "./scanner.ts";

const NAMED = /([+-]?)(inf|NaN)(?:f32|f64)?(?!\p{XIDC})/uy;
const PREFIXED = /([+-]?)(0x[\da-fA-F][\da-fA-F_]*|0o[0-7][0-7_]*|0b[01][01_]*)/y;
/** A dot before another begins a range. */
const DECIMAL = /([+-]?)((?:\d[\d_]*(?:\.(?!\.)(?:\d[\d_]*)?)?|\.\d[\d_]*)(?:[eE][+-]?_*\d[\d_]*)?)/y;
const SUFFIX = /\w*/y;
/** The digits of a 128-bit number in binary. Longer numbers never reach BigInt, whose parsing time is not linear. */
const MOST_DIGITS = 128;

/** The number at the position, if one begins there. */
export function scanNumber(scanner: Scanner): RonNumber | undefined {
  const start = scanner.at;
  const named = scanner.match(NAMED);
  if (named) return { kind: "float", value: named[2] === "NaN" ? Number.NaN : Number(`${named[1]}Infinity`) };
  const [, sign, written] = scanner.match(PREFIXED) ?? scanner.match(DECIMAL) ?? [];
  if (written === undefined) return undefined;
  const suffix = scanner.match(SUFFIX)?.[0] ?? "";
  const digits = written.replaceAll("_", "");
  const prefix = /^0[xob]/.exec(digits)?.[0] ?? "";
  const isWhole = prefix !== "" || !/[.eE]/.test(digits);
  const text = quote(scanner.text.slice(start, scanner.at));

  if (isWhole && /^([iu](8|16|32|64|128))?$/.test(suffix)) {
    const value = integerOf(sign === "-", prefix, digits.slice(prefix.length));
    const type = suffix || (sign === "-" ? "i128" : "u128");
    const wrap = type.startsWith("i") ? BigInt.asIntN : BigInt.asUintN;
    if (value !== undefined && wrap(Number(type.slice(1)), value) === value) return { kind: "integer", value };
    // Digits alone are a float too, and that is how a very large one is written out.
    if (suffix || prefix) scanner.fail(start, `${text} does not fit in ${type}`, "write a number that does");
  }
  if (!prefix && /^(f32|f64)?$/.test(suffix)) return { kind: "float", value: Number(sign + digits) };
  const isDuration = /^(ms|[smht])$/.test(suffix);
  const hint = isDuration ? `a duration is text: write ${text}` : "write it like 12, -0.5, 1e3, 0xFF or 7u8";
  return scanner.fail(start, `${text} is not a number`, hint);
}

function integerOf(isNegative: boolean, prefix: string, digits: string): bigint | undefined {
  const significant = digits.replace(/^0+/, "") || "0";
  if (significant.length > MOST_DIGITS) return undefined;
  return BigInt(prefix + significant) * (isNegative ? -1n : 1n);
}
