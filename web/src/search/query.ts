// The language of the search box. It splits the text into terms and says which parameter each belongs to.
// Selectors go to the server as they were typed, so that their syntax has one judge.

import type { ResourceType } from "../api/discovery";
import { isInGroup, nameList, typeName } from "../api/objects";

export const LISTS = ["kind", "cluster", "namespace", "name"] as const;
export type ListName = (typeof LISTS)[number];

export interface Span {
  start: number;
  end: number;
}

export type Term = Span & { source: string } & (
    | { is: "word"; word: string }
    | { is: ListName; values: string[] }
    /** The selector is the end of the term's source. */
    | { is: "label" | "field"; selector: string }
  );

export interface Mistake extends Span {
  message: string;
}

export interface Query {
  terms: Term[];
  /** None means all. */
  types: ResourceType[];
  mistakes: Mistake[];
}

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const LIST_PREFIX = /^(kind|cluster|namespace|ns|name):/;
/** kubectl's flags, and what to write for each. Any other, such as `--feature-gates`, may well be sought as a word. */
const FLAGS: [RegExp, string][] = [
  [/^(-n|--namespace)(=|$)/, "write namespace:NAME"],
  [/^(-A|--all-namespaces)$/, "leave it out, as a search covers every namespace"],
  [/^(--context|--cluster)(=|$)/, "write cluster:NAME"],
  [/^(-l|--selector|--field-selector)(=|$)/, "write the selector by itself"],
  [/^(-o|-owide|-oyaml|--output|--sort-by|-w|--watch)(=|$)/, "use the table's headings and buttons"],
];

/** Runs to the first of `enders` outside quotes and brackets. `open` is where one was never closed. */
export function scan(text: string, from: number, enders: RegExp): { end: number; open?: number } {
  const open: number[] = [];
  for (let index = from; index < text.length; index++) {
    const character = text.charAt(index);
    const innermost = text.charAt(open.at(-1) ?? -1);
    const quoted = innermost === '"' || innermost === "'";
    // An apostrophe within a word is no quote.
    const quotes = /["']/.test(character) && !/[\p{L}\d]/u.test(text.charAt(index - 1));
    if (character === "\\") index++;
    else if (character === (quoted ? innermost : CLOSERS[innermost])) open.pop();
    else if (!quoted && (quotes || character in CLOSERS)) open.push(index);
    else if (open.length === 0 && enders.test(character)) return { end: index };
  }
  return { end: text.length, open: open.at(-1) };
}

export function tokens(text: string): (Span & { open?: number })[] {
  const found = [];
  for (let start = 0; start < text.length; start++) {
    if (/\s/.test(text.charAt(start))) continue;
    let token = scan(text, start, /\s/);
    // `a in (b)` and `a = b` are each one term.
    const joint = /^\s+(?:(?:in|notin)\s*(?=\()|(?:[=!]~|[=!<>]=|[=<>])\s*)/.exec(text.slice(token.end));
    if (joint) token = scan(text, token.end + joint[0].length, /\s/);
    found.push({ start, ...token });
    start = token.end;
  }
  return found;
}

export function unquote(text: string): string {
  const quote = /^(["']).*\1$/s.exec(text)?.[1];
  return quote ? text.slice(1, -1).replace(new RegExp(`\\\\([\\\\${quote}])`, "g"), "$1") : text;
}

/** A value as a selector takes it. */
export function quote(value: string): string {
  return /^[\w./:@+-]+$/.test(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`;
}

/** Whether a requirement's key is a field's path, and not a label such as `app` or `example.com/tier`. */
export function isPath(key: string): boolean {
  return isComputed(key) || /^\.|\[/.test(key) || (key.includes(".") && !key.includes("/"));
}

/** Only the server can work these out. */
export function isComputed(field: string): boolean {
  return /^(?:request|limit|column|fact|health|namespace-label|node-label):|^health$/.test(field);
}

/** Takes kubectl's names: `pods`, `Pod`, `po`, `deployments.apps`. */
function findType(types: ResourceType[], name: string): ResourceType | undefined {
  const [alias = "", ...group] = name.toLowerCase().split(".");
  const inGroup = (type: ResourceType) => group.length === 0 || isInGroup(type, group.join("."));
  return types.find((type) => type.aliases.includes(alias) && inGroup(type));
}

/** The shortest name that `findType` takes for this type and no other. */
export function nameOfType(types: ResourceType[], group: string, resource: string): string {
  const first = findType(types, resource);
  return !group || (first && typeName(first) === `${group}/${resource}`) ? resource : `${resource}.${group}`;
}

function classify(source: string, span: Span): Term {
  const base = { ...span, source };
  const [prefix, list] = LIST_PREFIX.exec(source) ?? [];
  if (prefix) {
    const values = source.slice(prefix.length).match(/"(?:[^"\\]|\\.)*"|[^,]+/g) ?? [];
    return { ...base, is: list === "ns" ? "namespace" : (list as ListName), values: values.map(unquote) };
  }
  if (source.startsWith("label:")) return { ...base, is: "label", selector: source.slice("label:".length) };
  if (source.startsWith("field:")) return { ...base, is: "field", selector: source.slice("field:".length) };
  if (/^\w+:\/\//.test(source)) return { ...base, is: "word", word: source };
  const keyStart = source.startsWith("!") ? 1 : 0;
  const { end } = scan(source, keyStart, /[\s=!<>]/);
  const compares = /^(?:[\s=<>]|![=~])/.test(source.slice(end));
  if (/^["']/.test(source) || !(compares || keyStart)) return { ...base, is: "word", word: unquote(source) };
  // `workload` is a common label too, but no label's value has a slash.
  const isField = isPath(source.slice(keyStart, end)) || /^workload(?![\w./-]).*\//.test(source);
  return { ...base, is: isField ? "field" : "label", selector: source };
}

/** As on the command line, a first word may name kinds: `pods`, `deploy,sts` or `deploy/web`. */
function leadingKinds(term: Term, types: ResourceType[]): Term[] {
  const [kinds = "", name, ...rest] = term.source.split("/");
  const values = kinds.split(",");
  if (term.is !== "word" || rest.length > 0 || !values.every((kind) => findType(types, kind))) return [term];
  const end = term.start + kinds.length;
  const kind: Term = { is: "kind", values, source: kinds, start: term.start, end };
  return name ? [kind, { is: "name", values: [name], source: `name:${name}`, start: end, end: term.end }] : [kind];
}

export function parseQuery(text: string, known: ResourceType[]): Query {
  const mistakes: Mistake[] = [];
  const terms = tokens(text).map(({ start, end, open }) => {
    if (open !== undefined) mistakes.push({ start: open, end, message: `This ${text[open]} is never closed` });
    return classify(text.slice(start, end), { start, end });
  });
  if (terms[0] && !terms.some((term) => term.is === "kind")) terms.splice(0, 1, ...leadingKinds(terms[0], known));

  const types = new Set<ResourceType>();
  for (const term of terms) {
    const mistake = (message: string) => mistakes.push({ start: term.start, end: term.end, message });
    if ("values" in term ? term.values.length === 0 : "selector" in term && !term.selector) {
      mistake(`Expected something after ${term.source}`);
    }
    const [, instead] = FLAGS.find(([flag]) => flag.test(term.source)) ?? [];
    if (instead) mistake(`This is a flag of kubectl; ${instead}`);
    for (const name of term.is === "kind" ? term.values : []) {
      const type = findType(known, name);
      if (type) types.add(type);
      else mistake(`No synced kind is called ${name}`);
    }
  }
  return { terms, types: [...types], mistakes };
}

export function valuesOf({ terms }: Query, list: ListName): string[] {
  return terms.flatMap((term) => (term.is === list && "values" in term ? term.values : []));
}

export function wordsOf({ terms }: Query): string[] {
  return terms.flatMap((term) => (term.is === "word" && term.word ? [term.word] : []));
}

function selectorsOf({ terms }: Query, is: "label" | "field") {
  return terms.flatMap((term) => (term.is === is && "selector" in term ? [term] : []));
}

/** The API's parameters for a query. */
export function searchParams(query: Query) {
  const selector = (is: "label" | "field") => selectorsOf(query, is).map((term) => term.selector);
  return {
    resources: query.types.map(typeName).join(),
    clusters: valuesOf(query, "cluster").join(),
    namespaces: valuesOf(query, "namespace").join(),
    names: nameList(...valuesOf(query, "name")),
    labelSelector: selector("label").join(),
    fieldSelector: selector("field").join(),
    text: wordsOf(query)
      .map((word) => (/\s/.test(word) ? `"${word}"` : word))
      .join(" "),
  };
}

/** Finds the place in the box that the server's complaint about a selector points at. */
export function locate(query: Query, message: string): Mistake | undefined {
  const [, is, problem = "", column] = /^(label|field)Selector: (.*?) at column (\d+): /s.exec(message) ?? [];
  let before = Number(column) - 1;
  for (const { selector, end } of is ? selectorsOf(query, is as "label" | "field") : []) {
    // The server counts characters, where JavaScript counts halves of some.
    const characters = [...selector];
    if (before <= characters.length) {
      const rest = characters.slice(Math.min(before, characters.length - 1)).join("");
      return { start: end - rest.length, end, message: problem };
    }
    before -= characters.length + 1;
  }
}

/** The query's text with one list replaced. */
export function withList(query: Query, list: ListName, values: string[]): string {
  const others = query.terms.filter((term) => term.is !== list);
  // A word that comes to be first could be taken for a kind.
  const promoted = (term: Term) =>
    term.is === "word" && term === others[0] && term !== query.terms[0] && term.source === term.word;
  const kept = others.map((term) => (promoted(term) && values.length === 0 ? `"${term.source}"` : term.source));
  const term = values.length > 0 ? [`${list}:${values.map(quote).join()}`] : [];
  return (list === "kind" ? [...term, ...kept] : [...kept, ...term]).join(" ");
}

/** The term that finds the objects with this value at a field, or with none. */
export function requirement(field: string, value: string | null): string {
  const label = field.startsWith("label:") ? field.slice("label:".length) : undefined;
  const prefix = label && isPath(label) ? "label:" : !label && !isPath(field) ? "field:" : "";
  return prefix + (value === null ? `!${label ?? field}` : `${label ?? field}=${quote(value)}`);
}
