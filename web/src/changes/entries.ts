import type { Change, Gap } from "./api";

export type Entry = { key: string; time: string } & ({ changes: Change[] } | { gap: Gap });

const LEAST_FOLDED = 3;

/** What a person did to an object is never folded away, even if it has a controller. Nothing says who deleted a Pod. */
function byController({ type, object, manager, fields }: Change): boolean {
  const isGoing = type === "Deleted" || fields.some(({ path }) => path === "metadata.deletionTimestamp");
  return Boolean(object.controller) && !manager?.startsWith("kubectl") && !(object.kind === "Pod" && isGoing);
}

export function gapKey({ cluster, time, resources = [] }: Gap): string {
  return [cluster, time, ...resources].join(" ");
}

/** The timeline's rows, newest first. A gap stands where it ended. With `fold`, a run of controllers' work is one row. */
export function entries(changes: Change[], gaps: Gap[], fold: boolean): Entry[] {
  const runs: Change[][] = [];
  for (const change of changes) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    const near = last?.object.cluster === change.object.cluster && last.object.namespace === change.object.namespace;
    if (fold && near && byController(last) && byController(change)) run?.push(change);
    else runs.push([change]);
  }
  const rows: Entry[] = runs
    .flatMap((run) => (run.length < LEAST_FOLDED ? run.map((change) => [change]) : [run]))
    .map((run) => ({ key: run.at(-1)?.metadata.resourceVersion ?? "", time: run[0]?.time ?? "", changes: run }));
  for (const gap of gaps) {
    rows.push({ key: gapKey(gap), time: gap.until ?? new Date().toISOString(), gap });
  }
  return rows.sort((one, other) => Date.parse(other.time) - Date.parse(one.time));
}
