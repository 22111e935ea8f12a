// Turns the server's Tables into the rows and columns that are shown and exported.

import type { Params } from "../address";
import { type Answer, get } from "../api/client";
import { type ResourceType, typeOfKind } from "../api/discovery";
import { clusterOf, type KubeObject, type ListMetadata, type ObjectRef } from "../api/objects";
import { ANY, listPath } from "../api/paths";
import type { ColumnDefinition } from "../components/cell";
import { fieldValue } from "./field-path";
import { isComputed, type Query, quote, searchParams } from "./query";
import { orderBy, type View } from "./view";

export interface Column {
  heading: string;
  /** What the server sorts by for it, if it can. */
  field?: string;
}

export interface Row {
  /** Its `resource` is empty until discovery has its type. */
  object: ObjectRef;
  cells: unknown[];
}

export interface Rows {
  metadata: ListMetadata;
  columns: Column[];
  rows: Row[];
}

export interface Table {
  metadata: ListMetadata;
  columnDefinitions: ColumnDefinition[];
  rows: { cells: unknown[]; object: KubeObject }[] | null;
}

export const TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1";
/** The server's columns that are shown first, or not at all. */
const IDENTITY = ["Name", "Cluster", "Namespace"];
const TYPE = ["Group", "Version", "Kind"];

/** One type is listed at its own path, which gives its own columns. */
export function listOf(query: Query): { path: string; params: Params } {
  const { resources, ...params } = searchParams(query);
  const [only, second] = query.types;
  if (only && !second) return { path: listPath(only), params };
  return { path: ANY, params: { ...params, resources, groups: only ? null : "*" } };
}

export async function fetchRows(
  search: { query: Query; view: View; types: ResourceType[] },
  page: Params,
  signal: AbortSignal,
): Promise<Answer<Rows>> {
  const { query, view, types } = search;
  const { path, params } = listOf(query);
  const computed = view.column.filter(isComputed);
  const includeObject = view.column.length > computed.length ? "Object" : "Metadata";
  const question = { ...params, ...page, orderby: orderBy(view.sort), includeObject, columns: computed.join() };
  const { data: table, warnings } = await get<Table>(path, question, { signal, accept: TABLE });

  const only = path === ANY ? undefined : query.types[0];
  const hidden = [...IDENTITY, ...(only ? [] : TYPE), ...computed];
  const definitions = table.columnDefinitions.map((definition, index) => ({ ...definition, index }));
  const own = definitions.filter(({ name, priority }) => !hidden.includes(name) && (view.wide || priority === 0));
  const identity: (keyof ObjectRef)[] = ["name", ...(only ? [] : ["kind" as const]), "cluster"];
  if (only?.namespaced !== false) identity.push("namespace");

  const columns = [
    ...identity.map((field) => ({ heading: field.charAt(0).toUpperCase() + field.slice(1), field })),
    ...view.column.map((field) => ({ heading: field, field })),
    ...own.map(({ name }) => ({
      heading: name,
      field: name === "Age" ? "created_at" : `column:${quote(name.toLowerCase())}`,
    })),
  ];
  const rows = (table.rows ?? []).map(({ cells, object: whole }) => {
    const cell = (name: string) => cells[definitions.findIndex((each) => each.name === name)];
    const [group, version, kind = ""] = TYPE.map((name) => String(cell(name)));
    const stated = { apiVersion: [group, version].filter(Boolean).join("/"), kind };
    const type = only ?? { ...stated, resource: typeOfKind(types, stated)?.resource ?? "" };
    const object = {
      ...type,
      cluster: clusterOf(whole),
      namespace: whole.metadata.namespace,
      name: whole.metadata.name,
    };
    const added = view.column.map((field) => {
      if (isComputed(field)) return cell(field) ?? undefined;
      return field === "resource" ? type.resource : fieldValue(whole, field);
    });
    return {
      object,
      cells: [...identity.map((field) => object[field]), ...added, ...own.map(({ index }) => cells[index])],
    };
  });
  return { data: { metadata: table.metadata, columns, rows }, warnings };
}
