// Reads how a cluster's copy stands from its PediaCluster.

import type { PediaClusterStatus, SyncCondition } from "../api/types";
import { age, plural } from "../format";

export interface PediaCluster {
  metadata: { name: string; labels?: Record<string, string> };
  status?: PediaClusterStatus;
}

export const PEDIA_CLUSTERS = "/apis/cluster.clusterpedia.io/v1alpha2/pediaclusters";
const ORIGIN = "portolan.dev/origin";

export function ownLabels({ metadata }: PediaCluster): string[] {
  return Object.entries(metadata.labels ?? {}).flatMap(([key, value]) => (key === ORIGIN ? [] : [`${key}=${value}`]));
}

function isWhole({ status, reason, initialListPhase, skippedCount }: SyncCondition): boolean {
  return status === "Syncing" && !reason && !initialListPhase && !skippedCount;
}

/** What is said of a cluster that has stopped answering, and is not yet down. */
function silence(status?: PediaClusterStatus): string | undefined {
  return status?.conditions?.find(({ reason }) => reason === "NotAnswering")?.message;
}

export function freshness({ metadata, status }: PediaCluster, now = Date.now()): string {
  const since = status?.currentAt && age(status.currentAt, now);
  if (since && ["demo", "snapshot"].includes(metadata.labels?.[ORIGIN] ?? "")) return `Loaded ${since} ago`;
  const types = status?.syncResources?.flatMap(({ resources }) => resources.flatMap((each) => each.syncConditions));
  if (status?.state === "Ready" && !silence(status)) return (types ?? []).every(isWhole) ? "Live" : "Partly live";
  return since ? `As of ${since} ago` : "Not yet synced";
}

/** What is not synced, and why. */
export function syncProblems({ status = {} }: PediaCluster): string[] {
  const whyNotReady = status.conditions?.find(({ type }) => type === "Ready")?.message || silence(status);
  const ofTypes = (status.syncResources ?? []).flatMap(({ group, resources }) =>
    resources.flatMap(({ name, syncConditions }) =>
      syncConditions.flatMap(({ status: state, reason, message, skippedCount }) => {
        const type = group ? `${name}.${group}` : name;
        // When the whole cluster is down, each type would only repeat why.
        if (state === "Error" && status.state !== "Down") return [`${type}: ${message || reason}`];
        if (reason === "Detached" || reason === "SomeNamespaces") return [`${type}: ${message}`];
        return skippedCount ? [`${type}: ${plural(skippedCount, "object")} could not be stored`] : [];
      }),
    ),
  );
  return [...(whyNotReady ? [whyNotReady] : []), ...(status.problems ?? []), ...ofTypes];
}
