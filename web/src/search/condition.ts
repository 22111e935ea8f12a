// The test in a path's filter, as the server reads it.

import { scan, unquote } from "./query";

/** Takes all the values that one element has at the filter's path. */
export type Condition = (values: unknown[]) => boolean;

const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/** `source` is an operator and what follows it, or nothing. `absent` says that a `!` came before the path. */
export function parseCondition(source: string, absent: boolean): Condition {
  const [, operator, operand = ""] = /^([=!]~|[=!<>]=|[=<>]|in|notin)\s*(.*)$/s.exec(source) ?? [];
  if (!operator) return (values) => values.length > 0 !== absent;
  const passes = test(operator, operand);
  const negated = /^[!n]/.test(operator);
  return (values) => values.some((value) => typeof value !== "object" && passes(String(value))) !== negated;
}

function test(operator: string, operand: string): (text: string) => boolean {
  if (operator.endsWith("~")) return matcher(unquote(operand));
  if (/^[<>]/.test(operator)) {
    const read = Number.isNaN(quantity(unquote(operand))) ? time : quantity;
    const [bound, side] = [read(unquote(operand)), operator.startsWith("<") ? -1 : 1];
    return (text) => Math.sign(read(text) - bound) === side || (operator.endsWith("=") && read(text) === bound);
  }
  const listed = operator.endsWith("in") ? items(operand.slice(1, -1)) : [operand];
  return (text) => listed.some((each) => unquote(each.trim()) === text);
}

function items(list: string): string[] {
  const { end } = scan(list, 0, /,/);
  return [list.slice(0, end), ...(end < list.length ? items(list.slice(end + 1)) : [])];
}

function matcher(pattern: string): (text: string) => boolean {
  const [, flags = "", rest = ""] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(pattern) ?? [];
  try {
    const expression = new RegExp(rest, flags);
    return (text) => expression.test(text);
  } catch {
    // The server knows a little syntax that a browser does not.
    return () => false;
  }
}

function quantity(text: string): number {
  const [, number, suffix = ""] = /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)([a-zA-Z]*)$/.exec(text) ?? [];
  if (BINARY.includes(suffix)) return Number(number) * 1024 ** (BINARY.indexOf(suffix) + 1);
  const power = 3 * DECIMAL.indexOf(suffix) - 9;
  return DECIMAL.includes(suffix) ? Number(power ? `${number}e${power}` : number) : Number.NaN;
}

function time(text: string): number {
  return /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.replace(/[ T](\d\d:\d\d:\d\d)$/, "T$1Z")) : Number.NaN;
}
