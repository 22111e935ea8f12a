import { expect, test } from "vitest";
import { freshness, syncProblems } from "./cluster-status";

const NOW = Date.parse("2026-01-15T10:00:00Z");
const currentAt = "2026-01-15T09:55:00Z";
const metadata = { name: "east" };
const failure = { status: "Error", message: "forbidden", version: "v1", lastTransitionTime: currentAt };
const resources = [{ name: "jobs", kind: "Job", namespaced: true, syncConditions: [failure] }];
const syncResources = [{ group: "batch", resources }];

test("only a cluster that is being watched is live", () => {
  const snapshot = { ...metadata, labels: { "portolan.dev/origin": "snapshot" } };
  expect(freshness({ metadata, status: { state: "Ready", currentAt } }, NOW)).toBe("Live");
  expect(freshness({ metadata, status: { state: "Ready", currentAt, syncResources } }, NOW)).toBe("Partly live");
  expect(freshness({ metadata: snapshot, status: { state: "Ready", currentAt } }, NOW)).toBe("Loaded 5m ago");
  expect(freshness({ metadata, status: { state: "Down", currentAt } }, NOW)).toBe("As of 5m ago");
  expect(freshness({ metadata })).toBe("Not yet synced");
});

test("failing types are named, unless the whole cluster is down", () => {
  const conditions = [{ ...failure, type: "Ready", status: "False" as const, reason: "Down", message: "no route" }];
  expect(syncProblems({ metadata, status: { state: "Ready", syncResources } })).toEqual(["jobs.batch: forbidden"]);
  expect(syncProblems({ metadata, status: { state: "Down", syncResources, conditions } })).toEqual(["no route"]);
});

test("a cluster that has stopped answering is not live", () => {
  const silent = { ...failure, type: "ClusterHealthy", status: "Unknown" as const, reason: "NotAnswering" };
  const cluster = { metadata, status: { state: "Ready", currentAt, conditions: [{ ...silent, message: "silent" }] } };
  expect([freshness(cluster, NOW), ...syncProblems(cluster)]).toEqual(["As of 5m ago", "silent"]);
});
