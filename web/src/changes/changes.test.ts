import { expect, test } from "vitest";
import type { Change } from "./api";
import { difference } from "./difference";
import { entries } from "./entries";
import { bucketSeconds, moment } from "./time";

const TIME = Date.UTC(2026, 0, 15, 9, 10);

test.each([
  "1h30m",
  "2026-01-15T09:10:00Z",
  "2026-01-15T091000Z",
  "2026-01-15 09:10:00",
  "2026-01-15T10:10:00+01:00",
  `${TIME}`,
  `${TIME / 1000}`,
])("%s is read as the server reads it", (text) => expect(moment(text, TIME + 90 * 60e3)).toBe(TIME));

test.each(["", "7", "soon", "2026-13-45"])("%j is no time", (text) => expect(moment(text)).toBeNaN());

test("an hour has a bar for each minute, and a year no more than fit", () => {
  expect(bucketSeconds({ start: 0, end: 3600e3 })).toBe(60);
  expect(bucketSeconds({ start: 0, end: 365 * 86400e3 })).toBe(6 * 86400);
});

test("a difference is of whole words, and its two ends never overlap", () => {
  expect(difference("web:1.27-a", "web:1.28-a")).toEqual({ before: "web:1.", removed: "27", added: "28", after: "-a" });
  expect(difference("a a", "a a a")).toEqual({ before: "a a", removed: "", added: " a", after: "" });
});

function change(second: number, manager: string): Change {
  const object = { cluster: "east", apiVersion: "v1", kind: "Pod", resource: "pods", name: "web" };
  return {
    metadata: { resourceVersion: String(second) },
    time: new Date(second * 1000).toISOString(),
    type: "Changed",
    seenBy: "Watch",
    manager,
    object: { ...object, controller: { kind: "ReplicaSet", name: "web" } },
    fields: [],
  };
}

test("controllers' work is folded, a person's is not, and a gap stands where it ended", () => {
  const changes = [
    change(9, "kubelet"),
    change(8, "kubelet"),
    change(7, "kubelet"),
    change(6, "kubectl-edit"),
    change(2, "kubelet"),
  ];
  const gap = { cluster: "east", time: "1970-01-01T00:00:03Z", until: "1970-01-01T00:00:05Z", reason: "it is paused" };
  const rows = entries(changes, [gap], true);
  expect(rows.map((row) => ("gap" in row ? "gap" : row.changes.length))).toEqual([3, 1, "gap", 1]);
});

test("the deletion of a Pod is not put down to its controller", () => {
  const deletion: Change = { ...change(6, ""), type: "Deleted" };
  const rows = entries([change(9, "kubelet"), change(8, "kubelet"), change(7, "kubelet"), deletion], [], true);
  expect(rows.map((row) => ("gap" in row ? "gap" : row.changes.length))).toEqual([3, 1]);
});
