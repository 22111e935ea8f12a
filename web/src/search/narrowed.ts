// From a group of a count to the search that finds just its objects.

import type { ResourceType } from "../api/discovery";
import { groupOf } from "../api/objects";
import { asPattern } from "../format";
import { nameOfType, parseQuery, type Query, quote, requirement, withList } from "./query";

/** Fields that a count takes by a short name, and a selector by their path. */
const PATHS: Record<string, string> = {
  created_at: "metadata.creationTimestamp",
  "column:age": "metadata.creationTimestamp",
  deleted_at: "metadata.deletionTimestamp",
  resource_version: "metadata.resourceVersion",
  uid: "metadata.uid",
  owner_uid: "metadata.ownerReferences[?(@.controller==true)].uid",
};

const OF_TYPE: Record<string, (type: ResourceType) => string> = {
  kind: ({ kind }) => kind,
  resource: ({ resource }) => resource,
  group: ({ apiVersion }) => groupOf(apiVersion),
};

/** The time that a group's key stands for, if any. */
export function timeOfKey(field: string, key: string | null): string | undefined {
  if (field === "created_at" && key) return new Date(Number(key) * 1000).toISOString().replace(".000", "");
  return key && /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(key) ? key : undefined;
}

function withKinds(query: Query, known: ResourceType[], fits: (type: ResourceType) => boolean) {
  const types = (query.types.length > 0 ? query.types : known).filter(fits);
  const names = types.map((type) => nameOfType(known, groupOf(type.apiVersion), type.resource));
  return names.length > 0 ? withList(query, "kind", names) : undefined;
}

/** The search, narrowed to one group. Nothing, for a kind that discovery has yet to give. */
export function narrowed(text: string, known: ResourceType[], field: string, key: string | null): string | undefined {
  const query = parseQuery(text, known);
  const and = (term: string) => `${text} ${term}`.trim();
  const ofType = OF_TYPE[field];
  if (ofType) return withKinds(query, known, (type) => ofType(type) === (key ?? ""));
  if (field === "cluster" || field === "namespace" || field === "name") {
    return key ? withList(query, field, [key]) : and(`!metadata.${field}`);
  }
  if (field === "version") return and(`.apiVersion=~${quote(`(^|/)${asPattern(key ?? "")}$`)}`);
  const [, prefix, name] = /^cluster-label:(?:(.*)\/)?(.*)/.exec(field) ?? [];
  if (name) return and(requirement(`label:${prefix ? `${prefix}.` : ""}cluster.portolan.dev/${name}`, key));
  return and(requirement(PATHS[field.toLowerCase()] ?? field, timeOfKey(field, key) ?? key));
}
