import { queryString } from "../address";
import { CLUSTER_ANNOTATION } from "../api/objects";
import { ANY, QUERY } from "../api/paths";
import { kubectl, kubectlType } from "../kubectl";
import { lastKey, parsePath, type Step } from "./field-path";
import { isComputed, type Query, quote, searchParams, valuesOf, wordsOf } from "./query";
import { groupedBy, orderBy, type View } from "./view";

function jsonPathStep(step: Step): string {
  if (step.is === "all") return "[*]";
  if (step.is === "index") return `[${step.index}]`;
  if (step.is === "filter") return `[${step.source}]`;
  return (step.is === "member" ? "." : "..") + step.key.replaceAll(".", "\\.");
}

function customColumns(fields: string[]): string {
  const column = (heading: string, field: string) => `${heading}:${parsePath(field).map(jsonPathStep).join("")}`;
  return [
    column("CLUSTER", `metadata.annotations['${CLUSTER_ANNOTATION}']`),
    // The cluster has its column, and no field holds the group, the version or the resource alone.
    // Nor can kubectl work out a computed one.
    ...["namespace", "name", ...fields]
      .filter((field) => !["cluster", "group", "version", "resource"].includes(field) && !isComputed(field))
      .map((field) => column(lastKey(field).toUpperCase().replace(/\W/g, "-"), field)),
  ].join();
}

/** The kubectl command that asks what the page shows. */
export function searchCommand(query: Query, view: View, at: string | null): string {
  const params = { ...searchParams(query), at };
  const raw = (path: string, more: object) =>
    kubectl("portolan", "get", "--raw", path + queryString({ ...params, ...more }));
  if (view.show === "groups") return raw(`${QUERY}/counts`, { by: groupedBy(view).join() });
  if (view.show === "broken") return raw(`${QUERY}/unresolvedreferences`, { states: "Broken" });
  // kubectl has no word for every kind.
  if (query.types.length === 0) return raw(ANY, { groups: "*", orderby: orderBy(view.sort) });

  const option = (name: string, values: (string | null)[]) => {
    const given = values.flatMap((value) => (value ? [quote(value)] : []));
    return given.length === 0 ? "" : `search.portolan.dev/${name}${given.length > 1 ? ` in (${given})` : `=${given}`}`;
  };
  const namespaces = valuesOf(query, "namespace");
  const labels = [
    params.labelSelector,
    option("clusters", valuesOf(query, "cluster")),
    option("namespaces", namespaces.length > 1 ? namespaces : []),
    option("names", valuesOf(query, "name")),
    option("text", wordsOf(query)),
    option("orderby", [orderBy(view.sort, "_desc")]),
    option("at", [at]),
  ].filter(Boolean);
  const output = view.column.length > 0 ? `custom-columns=${customColumns(view.column)}` : view.wide ? "wide" : "";
  const flag = (name: string, value: string) => (value ? [name, value] : []);
  return kubectl(
    "fleet",
    "get",
    query.types.map(kubectlType).join(),
    ...(namespaces.length === 1 ? ["-n", ...namespaces] : ["-A"]),
    ...flag("-l", labels.join()),
    ...flag("--field-selector", params.fieldSelector),
    ...flag("-o", output),
  );
}
