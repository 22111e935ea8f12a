import type { Params } from "../address";
import { type Answer, get, QUERY } from "../api/client";
import type { Json, List, ListMetadata, ObjectRef } from "../api/objects";
import { instant } from "../format";
import { gapKey } from "./entries";

export const CHANGES = `${QUERY}/changes`;

/** `old` or `new` is absent where the field was. */
export interface FieldChange {
  path: string;
  old?: Json;
  new?: Json;
  redacted?: boolean;
  /** The lines of a unified diff, for long values. */
  diff?: string[];
}

export interface Change {
  metadata: { resourceVersion: string };
  time: string;
  type: "Created" | "Changed" | "Deleted";
  recreated?: boolean;
  seenBy: "Watch" | "List";
  manager?: string;
  object: ObjectRef & { controller?: { kind: string; name: string } };
  fields: FieldChange[];
}

export interface Gap {
  cluster: string;
  time: string;
  until: string | null;
  reason: string;
  /** Absent when it is the whole cluster's. */
  resources?: string[];
  removed?: boolean;
}

export interface Bucket {
  start: string;
  created: number;
  changed: number;
  deleted: number;
}

export interface Changes {
  metadata: ListMetadata;
  items: Change[];
  buckets: Bucket[];
  gaps: Gap[];
  /** The range goes back further than was read. */
  more: boolean;
}

type ChangeList = List<Change> & { gaps: Gap[]; buckets?: Bucket[] };

/** The server ends a page after a second, so this bounds the wait. */
const MOST_PAGES = 10;

/** Reads backward until it has `wanted` changes. A histogram wants no number, and reads its whole range. */
export async function readChanges(params: Params, signal: AbortSignal, wanted?: number): Promise<Answer<Changes>> {
  const data: Changes = { metadata: { resourceVersion: "" }, items: [], buckets: [], gaps: [], more: true };
  const warnings: string[] = [];
  // Unlike `at`, this cannot be how long ago.
  const before = params.before && instant(String(params.before));
  let token: string | undefined;
  for (let page = 0; data.more && page < MOST_PAGES && data.items.length !== wanted; page++) {
    const limit = wanted && wanted - data.items.length;
    const answer = await get<ChangeList>(CHANGES, { ...params, before, at: null, limit, continue: token }, { signal });
    const { metadata, items, buckets = [], gaps } = answer.data;
    if (page === 0) data.metadata = metadata;
    data.items.push(...items);
    data.buckets.push(...buckets);
    data.gaps.push(...gaps.filter((gap) => !data.gaps.some((has) => gapKey(has) === gapKey(gap))));
    warnings.push(...answer.warnings);
    token = metadata.continue;
    data.more = Boolean(token);
  }
  return { data, warnings };
}
