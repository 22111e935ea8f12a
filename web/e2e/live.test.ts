// The dashboard on a real control plane, which changes while the page is open.

import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { barriers, button, go, launch, link, rows, search, section, settled, signedIn, texts } from "./browser";
import { type Kubectl, type Portolan, Programs } from "./programs";

const MARKUP = "<img src=x onerror=alert(1)><b>bold";
const RBAC = "rbac.authorization.k8s.io";

const programs = new Programs();
let browser: Browser;
let cluster: Kubectl;
let portolan: Portolan;

function apply(kubectl: Kubectl, ...items: object[]) {
  return kubectl(["apply", "--validate=false", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
}

function descriptor(resource: { group: string; name: string; kind: string }, spec: object) {
  return {
    apiVersion: "meta.k8s.appscode.com/v1alpha1",
    kind: "ResourceDescriptor",
    metadata: { name: resource.name },
    spec: { resource: { version: "v1", scope: "Namespaced", ...resource }, ...spec },
  };
}

beforeAll(async () => {
  cluster = await programs.controlPlane();
  portolan = await programs.portolan("--kubeconfig=kubeconfig");
  browser = await launch();
});

afterAll(async () => {
  await programs.stop();
  await browser?.close();
});

test("finding what changed before a given time", async () => {
  const page = await signedIn(browser, portolan);
  const set = (mode: string) =>
    apply(cluster, { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data: { mode } });
  const values = () => texts(page.getByRole("insertion"));
  await section(page, "Changes").click();
  await search(page, "configmaps/settings");
  await page.getByText("Nothing changed in this time").waitFor();
  await set("calm");
  await set("risky");
  await expect.poll(values).toEqual(["risky"]);

  // The picker takes whole seconds, so one must pass between the two changes.
  const incident = Math.floor(Date.now() / 1000 + 1) * 1000;
  await expect.poll(() => Date.now()).toBeGreaterThan(incident);
  await set("repaired");
  await expect.poll(values).toEqual(["repaired", "risky"]);

  await page.getByRole("button", { name: "Time shown" }).click();
  const inKolkata = new Date(incident + 5.5 * 3600e3).toISOString().slice(0, 19).replace(/:00$/, "");
  await page.getByLabel("Date and time").fill(inKolkata);
  await button(page, "Go to this time").click();
  await page.getByText("You are looking at the past").waitFor();
  await expect.poll(values).toEqual(["risky"]);
  expect(await texts(page.getByRole("deletion"))).toEqual(["calm"]);
  await page.getByRole("region", { name: "Changes over time" }).getByText("2 changes").waitFor();

  await link(page, "ConfigMap default/settings").first().click();
  await link(page, "YAML").click();
  await page.getByText("mode: risky").waitFor();
  await link(page, "Return to now").click();
  await page.getByText("mode: repaired").waitFor();
  await link(page, "History").click();
  await expect.poll(values).toEqual(["repaired", "risky"]);
});

test("a rollout is one row that says what followed, also while it goes on", async () => {
  const page = await signedIn(browser, portolan);
  await go(page, "changes?q=deploy,rs");
  await page.getByText("Nothing changed in this time").waitFor();
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "web:1" }] } };
  const workload = (kind: string, metadata: object) =>
    JSON.stringify({ apiVersion: "apps/v1", kind, metadata, spec: { selector: { matchLabels: labels }, template } });
  const uid = await cluster(["create", "-f-", "-o=jsonpath={.metadata.uid}"], workload("Deployment", { name: "web" }));
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "Deployment", name: "web", uid, controller: true }];
  const createReplicaSet = (name: string, manager: string) =>
    cluster(["create", "-f-", `--field-manager=${manager}`], workload("ReplicaSet", { name, ownerReferences }));
  const shown = () => texts(page.locator(".entry-title strong"));

  // Each type has a watch of its own, and the cause must be stored first.
  await expect.poll(shown).toEqual(["default/web"]);
  await createReplicaSet("web-1", "kube-controller-manager");
  await button(page, "Then: ReplicaSet 1 created").waitFor();
  expect(await shown()).toEqual(["default/web"]);
  await button(page, "Then: ReplicaSet 1 created").click();
  await createReplicaSet("web-2", "kube-controller-manager");
  await createReplicaSet("by-hand", "kubectl-create");
  await expect.poll(shown).toEqual(["default/by-hand", "default/web", "default/web-1", "default/web-2"]);
  expect(await barriers(page)).toEqual([]);
  await button(page, "Then: ReplicaSet 2 created").click();
  await expect.poll(shown).toEqual(["default/by-hand", "default/web"]);
});

test("a CRD and its descriptor, applied while the page is open, get an object page and a graph", async () => {
  const page = await signedIn(browser, portolan);
  let loads = 0;
  page.on("load", () => loads++);
  await section(page, "Search").click();
  await search(page, "name:sessions");
  await page.getByText("Nothing matches").waitFor();

  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  await apply(cluster, {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "caches.demo.example" },
    spec: {
      group: "demo.example",
      scope: "Namespaced",
      names: { plural: "caches", kind: "Cache" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  const cache = {
    apiVersion: "demo.example/v1",
    kind: "Cache",
    metadata: { name: "sessions" },
    spec: {
      size: 512,
      logins: [
        { user: "reader", secret: "reader-login" },
        { user: "writer", secret: "lost-login" },
      ],
    },
    status: { conditions: [{ type: "Ready", status: "False", reason: "Warming" }] },
  };
  await apply(cluster, { apiVersion: "v1", kind: "Secret", metadata: { name: "reader-login" } });
  // It is refused until the CRD is served.
  await expect.poll(() => apply(cluster, cache)).toContain("sessions");
  const secret = { apiVersion: "v1", kind: "Secret" };
  await apply(
    portolan.kubectl,
    descriptor(
      { group: "demo.example", name: "caches", kind: "Cache" },
      {
        connections: [{ target: secret, type: "MatchRef", each: ["spec.logins[*]"], references: ["{.secret}"] }],
        keyTargets: [secret],
        columns: [{ name: "Megabytes", type: "integer", jsonPath: ".spec.size", priority: 3 }],
        subTables: [{ name: "Logins", fieldPath: ".spec.logins", columns: [{ name: "User", jsonPath: ".user" }] }],
      },
    ),
  );

  // The link names the type once discovery has it.
  await link(page, "sessions").and(page.locator("[href*=caches]")).click();
  await expect.poll(() => texts(rows(page, "Logins"))).toEqual(["reader", "writer"]);
  expect(await texts(page.locator(".facts > div"))).toContain("Megabytes 512");
  expect(await texts(rows(page, "Conditions"))).toEqual([expect.stringContaining("Warming")]);
  await link(rows(page, "Secret"), "reader-login").waitFor();

  await link(page, "Related").click();
  await expect
    .poll(() => texts(page.locator(".box")))
    .toEqual(["Cache Warming sessions", "Secret reader-login", "Secret Missing lost-login"]);
  expect(loads).toBe(0);
});

test("markup in names, labels, annotations and descriptors shows as text", async () => {
  // RBAC's names may hold markup. No cluster takes it in a label, but a snapshot may have anything.
  const metadata = { name: MARKUP, namespace: "default", annotations: { note: `annotation ${MARKUP}` } };
  const role = { apiVersion: `${RBAC}/v1`, kind: "Role", metadata };
  const snapshot = { ...role, metadata: { ...metadata, labels: { team: `label ${MARKUP}` } } };
  const other = new Programs();
  onTestFinished(() => other.stop());
  const loaded = await other.portolan(`--snapshot=saved=${other.write("snapshot.json", JSON.stringify(snapshot))}`);
  const column = { name: `column ${MARKUP}`, jsonPath: ".metadata.annotations.note", priority: 3 };
  await apply(loaded.kubectl, descriptor({ group: RBAC, name: "roles", kind: "Role" }, { columns: [column] }));

  const object = `type=${RBAC}/roles&namespace=default&name=${encodeURIComponent(MARKUP)}`;
  async function shows(page: Page, address: string, ...wanted: string[]) {
    await go(page, address);
    for (const text of wanted) await expect.poll(() => page.locator("main").innerText()).toContain(text);
    await settled(page);
    expect(await page.locator("main img, main b").count(), address).toBe(0);
  }
  const page = await signedIn(browser, loaded);
  // First, as this page asks again until the descriptor is in force.
  await shows(page, `object?${object}`, `label ${MARKUP}`, `annotation ${MARKUP}`, `column ${MARKUP}`);
  await shows(page, "search?q=roles", `column ${MARKUP}`, `annotation ${MARKUP}`);
  await shows(page, "search?show=groups&by=label:team", `label ${MARKUP}`);
  await shows(page, `object?${object}&tab=yaml`, `label ${MARKUP}`);
  await shows(page, `graph?${object}`, `Role\n${MARKUP}`);

  await apply(cluster, { ...role, metadata: { ...metadata, annotations: { note: "plain" } } });
  await apply(cluster, role);
  await shows(await signedIn(browser, portolan), "changes?q=roles", `default/${MARKUP}`, `annotation ${MARKUP}`);
});

test("a long timeline pages backward, and the histogram zooms in by keyboard", async () => {
  const metadata = (index: number) => ({ name: `many-${index}`, labels: { batch: "many" } });
  await apply(
    cluster,
    ...Array.from({ length: 110 }, (_, index) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: metadata(index) })),
  );
  const page = await signedIn(browser, portolan);
  await go(page, "changes?q=batch=many");
  const entries = page.getByRole("link", { name: "ConfigMap default/many-" });
  await page.getByText("110 created").waitFor();
  await expect.poll(() => entries.count()).toBe(100);
  await button(page, "Show earlier changes").click();
  await expect.poll(() => entries.count()).toBe(110);

  // The first bar is from before anything ran.
  await page.getByRole("slider").press("Home");
  await page.keyboard.press("Enter");
  await page
    .getByRole("alert")
    .getByText(/history/)
    .waitFor();
  await link(page, "Zoom out").click();
  await expect.poll(() => entries.count()).toBeGreaterThanOrEqual(100);
});
