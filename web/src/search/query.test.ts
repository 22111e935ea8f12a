import { expect, test } from "vitest";
import { narrowed } from "./narrowed";
import { locate, nameOfType, parseQuery, quote, searchParams, unquote, withList } from "./query";
import { TYPES } from "./test-types";

const parse = (text: string) => parseQuery(text, TYPES);

test.each([
  ["", {}],
  ["Pod", { resources: "/pods" }],
  ["deploy,svc redis", { resources: "apps/deployments,/services", text: "redis" }],
  ["deploy/web", { resources: "apps/deployments", names: "web" }],
  ["redis pods", { text: "redis pods" }],
  ['"pods"', { text: "pods" }],
  ["pods kind:svc", { resources: "/services", text: "pods" }],
  ["kind:services.serving.knative.dev", { resources: "serving.knative.dev/services" }],
  ["cluster:a,b ns:shop name:system:dns", { clusters: "a,b", namespaces: "shop", names: "system:dns" }],
  ["nginx:1.27 postgres.data can't", { text: "nginx:1.27 postgres.data can't" }],
  ['"disk quota" "a=b"', { text: '"disk quota" a=b' }],
  ["app=web example.com/tier!=db !canary", { labelSelector: "app=web,example.com/tier!=db,!canary" }],
  ["tier in (a, b) app = web", { labelSelector: "tier in (a, b),app = web" }],
  ["logged in twice", { text: "logged in twice" }],
  ["request:cpu>1 !limit:a.io/gpu", { fieldSelector: "request:cpu>1,!limit:a.io/gpu" }],
  ["namespace-label:team=a !node-label:b/c", { fieldSelector: "namespace-label:team=a,!node-label:b/c" }],
  [
    "workload=Job/a workload=b workload.io/c=d",
    { fieldSelector: "workload=Job/a", labelSelector: "workload=b,workload.io/c=d" },
  ],
  ["label:a.b=c label:team", { labelSelector: "a.b=c,team" }],
  [".type=Warning field:spec.tls !spec.nodeName", { fieldSelector: ".type=Warning,spec.tls,!spec.nodeName" }],
  ["..image=~envoy:v1\\.22 spec.replicas>=3", { fieldSelector: "..image=~envoy:v1\\.22,spec.replicas>=3" }],
  ["metadata.labels['a/b']='x y' z", { fieldSelector: "metadata.labels['a/b']='x y'", text: "z" }],
  ['a[?(@.b == "c d")].e!=f', { fieldSelector: 'a[?(@.b == "c d")].e!=f' }],
])("the box reads %s", (text, expected) => {
  const given = Object.entries(searchParams(parse(text))).filter(([, value]) => value);
  expect(Object.fromEntries(given)).toEqual(expected);
  expect(parse(text).mistakes).toEqual([]);
});

test("health and facts are fields, and a label of that name needs its prefix", () => {
  const { fieldSelector, labelSelector } = searchParams(parse("health=Degraded fact:chart=redis label:health=ok"));
  expect([fieldSelector, labelSelector]).toEqual(["health=Degraded,fact:chart=redis", "health=ok"]);
});

test.each([
  ['pods "disk quo', '"disk quo', 'This " is never closed'],
  ["a in (b,c", "(b,c", "This ( is never closed"],
  ["x kind:pods,nope y", "kind:pods,nope", "No synced kind is called nope"],
  ["cluster: x", "cluster:", "Expected something after cluster:"],
])("%s has a mistake in %s", (text, place, message) => {
  const found = parse(text).mistakes.map((mistake) => [text.slice(mistake.start, mistake.end), mistake.message]);
  expect(found).toEqual([[place, message]]);
});

test("the server's column is traced to its place in the box", () => {
  const text = "pods a.b=🙂 app=web field:c.d>many word";
  const marked = (message: string) => {
    const mistake = locate(parse(text), message);
    return mistake && [text.slice(mistake.start, mistake.end), mistake.message];
  };
  expect(marked("fieldSelector: expected a number at column 11: …")).toEqual(["many", "expected a number"]);
  expect(marked("labelSelector: expected more at column 8: …")).toEqual(["b", "expected more"]);
  expect(marked("orderby: there is no column")).toBeUndefined();
});

test.each(["plain", "", "two words", 'a"b', "back\\slash\\", "a,b"])("the value %j survives quoting", (value) => {
  expect(unquote(quote(value))).toBe(value);
  expect(parse(`a.b=${quote(value)} word`).terms).toHaveLength(2);
});

test("a facet replaces its own terms and keeps the rest", () => {
  expect(withList(parse("deploy/web ns:a x=y"), "namespace", ["b", "c"])).toBe("deploy name:web x=y namespace:b,c");
  expect(withList(parse("deploy/web x=y"), "kind", ["pods"])).toBe("kind:pods name:web x=y");
  expect(withList(parse("x cluster:a"), "cluster", [])).toBe("x");
});

test("a word stays a word when the kinds before it go", () => {
  expect(searchParams(parse(withList(parse("pods svc"), "kind", [])))).toMatchObject({ resources: "", text: "svc" });
});

test("a type's name has its group only where another type has that name", () => {
  expect(nameOfType(TYPES, "apps", "deployments")).toBe("deployments");
  expect(nameOfType(TYPES, "serving.knative.dev", "services")).toBe("services.serving.knative.dev");
});

test.each([
  ["cluster", "east", "pods cluster:east"],
  ["namespace", "", "pods !metadata.namespace"],
  ["column:status", "Error", "pods column:status=Error"],
  ["label:team", null, "pods !team"],
  ["label:a.b", "c", "pods label:a.b=c"],
  ["..image", "a b", 'pods ..image="a b"'],
  ["cluster-label:a.io/b", "c", "pods a.io.cluster.portolan.dev/b=c"],
  ["created_at", "60", "pods metadata.creationTimestamp=1970-01-01T00:01:00Z"],
  ["kind", "Service", undefined],
])("a bar of %s leads to its objects", (field, value, expected) => {
  expect(narrowed("pods", TYPES, field, value)).toBe(expected);
});
