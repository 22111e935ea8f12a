// Reads a field from an object, for a column. The server has already accepted the field, so no mistake is explained.

import { clusterOf, groupOf, type KubeObject } from "../api/objects";
import { type Condition, parseCondition } from "./condition";
import { scan, unquote } from "./query";

export type Step =
  | { is: "member" | "descendant"; key: string }
  | { is: "all" }
  | { is: "index"; index: number }
  | { is: "filter"; source: string; path: Step[]; holds: Condition };

const ALIASES = new Map([
  ["namespace", "metadata.namespace"],
  ["name", "metadata.name"],
  ["uid", "metadata.uid"],
  ["created_at", "metadata.creationTimestamp"],
  ["deleted_at", "metadata.deletionTimestamp"],
  ["resource_version", "metadata.resourceVersion"],
  ["owner_uid", "metadata.ownerReferences[?(@.controller==true)].uid"],
]);

export function parsePath(field: string): Step[] {
  const path = ALIASES.get(field) ?? field.replace(/^label:(.*)/, "metadata.labels['$1']");
  const steps: Step[] = [];
  for (let start = 0; start < path.length; ) {
    if (path[start] === "[") {
      const { end } = scan(path, start + 1, /]/);
      steps.push(bracket(path.slice(start + 1, end).trim()));
      start = end + 1;
      continue;
    }
    const dots = /^\.{0,2}/.exec(path.slice(start))?.[0].length ?? 0;
    const name = /^(?:"[^"]*"|'[^']*'|(?:\\.|[^.[])*)/.exec(path.slice(start + dots))?.[0] ?? "";
    const key = unquote(name).replaceAll("\\.", ".");
    if (name) steps.push(name === "*" ? { is: "all" } : { is: dots === 2 ? "descendant" : "member", key });
    start += dots + name.length;
  }
  return steps;
}

/** A short name for a field: `image` for `spec.containers[0].image`. */
export function lastKey(field: string): string {
  return parsePath(field).findLast((step) => "key" in step)?.key ?? field;
}

function bracket(source: string): Step {
  if (source === "" || source === "*") return { is: "all" };
  if (/^-?\d+$/.test(source)) return { is: "index", index: Number(source) };
  const [, negation, test] = /^\?\s*\(\s*(!?)\s*@(.*)\)$/s.exec(source) ?? [];
  if (test === undefined) return { is: "member", key: unquote(source) };
  const { end } = scan(test, 0, /[\s=!<>]/);
  const holds = parseCondition(test.slice(end).trim(), negation === "!");
  return { is: "filter", source, path: parsePath(test.slice(0, end)), holds };
}

function isNested(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function follow(value: unknown, step: Step): unknown[] {
  if (!isNested(value)) return [];
  const children = Object.values(value);
  switch (step.is) {
    case "member":
      return !Array.isArray(value) && Object.hasOwn(value, step.key) ? [value[step.key]] : [];
    case "descendant":
      return [...follow(value, { ...step, is: "member" }), ...children.flatMap((child) => follow(child, step))];
    case "all":
      return children;
    case "index":
      return Array.isArray(value) ? [value.at(step.index)] : [];
    case "filter":
      return (Array.isArray(value) ? children : []).filter((element) => step.holds(valuesAt(element, step.path)));
  }
}

function valuesAt(root: unknown, steps: Step[]): unknown[] {
  const reached = steps.reduce((values, step) => values.flatMap((value) => follow(value, step)), [root]);
  return reached.filter((value) => value !== null && value !== undefined);
}

export function fieldValue(object: KubeObject, field: string): unknown {
  if (field === "cluster") return clusterOf(object);
  if (field === "group") return groupOf(object.apiVersion);
  if (field === "version") return object.apiVersion.split("/").at(-1);
  const values = valuesAt(object, parsePath(field));
  if (values.length <= 1) return values[0];
  return [...new Set(values.map((value) => (isNested(value) ? JSON.stringify(value) : value)))].join(", ");
}

/** The path of each plain value in an object, with `[]` for every element of a list. */
export function* pathsOf(value: unknown, path = ""): Generator<string> {
  if (!isNested(value)) yield /[.[]/.test(path) ? path : `.${path}`;
  else if (Array.isArray(value)) for (const element of value) yield* pathsOf(element, `${path}[]`);
  else {
    for (const [key, member] of Object.entries(value)) {
      const step = /^[\w-]+$/.test(key) ? `${path && "."}${key}` : `['${key.replace(/['\\]/g, "\\$&")}']`;
      yield* pathsOf(member, path + step);
    }
  }
}
