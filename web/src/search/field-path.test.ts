import { expect, test } from "vitest";
import { fieldValue, pathsOf } from "./field-path";

const POD = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "web", labels: { "example.com/tier": "front" } },
  spec: {
    containers: [
      { name: "app", image: "web:1", tty: false },
      { name: "proxy", image: "envoy:2", memory: "1Gi" },
    ],
  },
};

test.each([
  ["kind", "Pod"],
  [".metadata.name", "web"],
  ["label:example.com/tier", "front"],
  ["metadata.labels.example\\.com/tier", "front"],
  ["metadata.labels.*", "front"],
  ["spec.containers[].name", "app, proxy"],
  ["spec.containers[-1].name", "proxy"],
  ["spec.containers[0].tty", false],
  ["..image", "web:1, envoy:2"],
  ['spec.containers[?(@.name=="proxy")].image', "envoy:2"],
  ["spec.containers[?(@.name != 'proxy')].image", "web:1"],
  ["spec.containers[?(@.tty)].name", "app"],
  ["spec.containers[?(!@.tty)].name", "proxy"],
  ['spec.containers[?(@.image=~"(?i)^ENVOY")].name', "proxy"],
  ["spec.containers[?(@.image !~ envoy)].name", "app"],
  ["spec.containers[?(@.name in ('a,b', proxy))].name", "proxy"],
  ["spec.containers[?(@.name notin (proxy))].name", "app"],
  ["spec.containers[?(@.memory>=1024Mi)].name", "proxy"],
  ["spec.containers[?(@.memory<1G)].name", undefined],
  ["spec.containers.length", undefined],
  ["spec.constructor", undefined],
  ["spec.containers[", '{"name":"app","image":"web:1","tty":false}, {"name":"proxy","image":"envoy:2","memory":"1Gi"}'],
])("%s is read", (field, expected) => {
  expect(fieldValue(POD, field)).toBe(expected);
});

test("each offered path leads back to a value", () => {
  const paths = [...new Set(pathsOf(POD))];
  expect(paths).toEqual(
    expect.arrayContaining([".kind", "metadata.labels['example.com/tier']", "spec.containers[].image"]),
  );
  expect(paths.filter((path) => fieldValue(POD, path) === undefined)).toEqual([]);
});
