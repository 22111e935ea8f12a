// The dashboard tells the truth while a real cluster changes, goes and comes back, and afterwards about the past.

import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { button, go, launch, link, rows, settled, signedIn, texts } from "./browser";
import { Link } from "./link";
import { type Kubectl, type Portolan, Programs } from "./programs";

const IN_DEFAULT = "cluster=live&namespace=default";
const CONTAINERS = [{ name: "web", image: "web:1" }];

const programs = new Programs();
let browser: Browser;
let cluster: Kubectl;
let way: Link;
let portolan: Portolan;

function configMap(name: string, data: object = {}) {
  return JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace: "default" }, data });
}

/** Gives its uid. */
function create(object: object, manager = "kubectl-create") {
  return cluster(
    ["create", "-f-", "--validate=false", `--field-manager=${manager}`, "-o=jsonpath={.metadata.uid}"],
    JSON.stringify(object),
  );
}

beforeAll(async () => {
  cluster = await programs.controlPlane();
  const kubeconfig = programs.read("kubeconfig");
  const { server } = JSON.parse(kubeconfig).clusters[0].cluster;
  way = await Link.to(server);
  const linked = programs.write("linked", kubeconfig.replace(server, `https://127.0.0.1:${way.port}`));
  const saved = programs.write("saved.json", configMap("shared"));
  await cluster(["create", "-f-"], configMap("shared"));
  await cluster(["create", "serviceaccount", "default"]);
  [portolan, browser] = await Promise.all([
    programs.portolan(`--kubeconfig=${linked}`, `--snapshot=one=${saved}`, `--snapshot=two=${saved}`),
    launch(),
  ]);
});

afterAll(async () => {
  await programs.stop();
  await browser?.close();
});

test("a change shows just the lines that differ, and stays in view at its own time", async () => {
  const page = await signedIn(browser, portolan);
  const file = Array.from({ length: 80 }, (_, line) => `line ${line}\n`).join("");
  await cluster(["create", "-f-"], configMap("long", { file }));
  await cluster(["replace", "-f-"], configMap("long", { file: file.replace(/line (2|76)\n/g, "edited $1\n") }));
  await go(page, `object?${IN_DEFAULT}&type=/configmaps&name=long&tab=history`);
  await expect.poll(() => texts(page.getByRole("insertion"))).toEqual(["edited 2", "edited 76"]);
  expect(await texts(page.getByRole("deletion"))).toEqual(["line 2", "line 76"]);

  await link(page, "View after").first().click();
  await link(page, "History").click();
  const marked = page.locator(".entry[aria-current]");
  await marked.getByText("edited 76").waitFor();
  const at = new URL(page.url()).searchParams.get("at") ?? "";
  const since = new Date(Date.parse(at) - 1).toISOString();
  await go(page, `changes?q=configmaps/long&at=${at}&since=${since}`);
  await marked.getByText("edited 76").waitFor();
  await link(page, "Return to now").click();
  expect(new URL(page.url()).search).toBe("?q=configmaps/long");

  // However long ago that was, no time had passed then.
  await page.clock.setFixedTime(Date.now() + 3 * 3600e3);
  await go(page, `./?at=${at}`);
  await expect.poll(async () => (await texts(page.locator(`time[datetime="${at}"]`)))[0]).toBe("0s ago");
  await go(page, `search?q=configmaps/long&at=${at}`);
  await expect
    .poll(() => texts(rows(page, "Results").locator("td:last-child")))
    .toEqual([expect.stringMatching(/^\d+s$/)]);
});

test("an integer above 2^53 is exact in a change, a column and the YAML", async () => {
  const page = await signedIn(browser, portolan);
  const [old, next] = ["9007199254740993", "9007199254740995"];
  const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "patient" }, spec: { containers: CONTAINERS } };
  const toleration = (seconds: string) =>
    `{"key": "a", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": ${seconds}}`;
  await cluster(
    ["create", "-f-"],
    JSON.stringify(pod).replace('"containers"', `"tolerations": [${toleration(old)}], $&`),
  );
  await cluster([
    "patch",
    "pod/patient",
    "--type=json",
    `-p=[{"op": "replace", "path": "/spec/tolerations/0", "value": ${toleration(next)}}]`,
  ]);
  await go(page, `object?${IN_DEFAULT}&type=/pods&name=patient&tab=history`);
  await expect.poll(() => texts(page.locator("del, ins"))).toEqual([old, next]);
  await link(page, "YAML").click();
  await page.getByText(`tolerationSeconds: ${next}`).waitFor();
  await go(page, "search?q=pods/patient&column=spec.tolerations[0].tolerationSeconds");
  await page.getByRole("cell", { name: next }).waitFor();
});

test("a Pod that a person deletes is not put down to its controllers", async () => {
  const page = await signedIn(browser, portolan);
  await go(page, "changes?q=app=web");
  const labels = { app: "web" };
  const spec = {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: CONTAINERS } },
  };
  const owned = (name: string, kind: string, owner: string, uid: string) => ({
    name,
    labels,
    ownerReferences: [{ apiVersion: "apps/v1", kind, name: owner, uid, controller: true }],
  });
  // Each type has a watch of its own, and a cause must be stored before its effect.
  const deployment = await create({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web", labels },
    spec,
  });
  await link(page, "Deployment default/web").waitFor();
  const metadata = owned("web-1", "Deployment", "web", deployment);
  const replicaSet = await create(
    { apiVersion: "apps/v1", kind: "ReplicaSet", metadata, spec },
    "kube-controller-manager",
  );
  await button(page, "Then: ReplicaSet 1 created").waitFor();
  const pod = { apiVersion: "v1", kind: "Pod", metadata: owned("web-1-a", "ReplicaSet", "web-1", replicaSet) };
  await create({ ...pod, spec: spec.template.spec }, "kube-controller-manager");
  await cluster(["delete", "pod/web-1-a"]);
  await page
    .locator(".entry-title")
    .filter({ hasText: /Pod default\/web-1-a\s*deleted/ })
    .waitFor();
  await button(page, "Then: ReplicaSet 1 created; Pod 1 created").waitFor();
});

test("an open Pod says that its Secret has gone, without waiting to ask again", async () => {
  const page = await signedIn(browser, portolan);
  await cluster(["create", "secret", "generic", "login"]);
  const containers = [{ ...CONTAINERS[0], envFrom: [{ secretRef: { name: "login" } }] }];
  await create({ apiVersion: "v1", kind: "Pod", metadata: { name: "needy" }, spec: { containers } });
  await go(page, "search?q=name:needy,login");
  await expect.poll(() => rows(page, "Results").count()).toBe(2);
  // With no polling, only a watch can bring the news.
  await page.evaluate("window.setInterval = () => 0");
  await link(page, "needy").click();
  await page.locator(".facts").waitFor();
  await settled(page);
  expect(await page.getByText("Secret login is missing").count()).toBe(0);
  await cluster(["delete", "secret/login"]);
  await page.getByText("Secret login is missing").waitFor();

  await cluster(["delete", "pod/needy"]);
  await link(page, "See its history").click();
  await page.locator(".entry-title").getByText("Deleted").waitFor();
});

test("an open search says that its cluster hangs, that it has gone, and that it is back", async () => {
  const page = await signedIn(browser, portolan);
  const notice = page.getByText(/^Cluster live: down/);
  const live = page.getByText("Live", { exact: true });
  // It asks again five times as often, which only shortens the test.
  await page.evaluate("{ const every = setInterval; window.setInterval = (run, pause) => every(run, pause / 5); }");
  await go(page, "search?q=configmaps/shared");
  await live.waitFor();
  way.hang();
  await page.getByText(/^Cluster live: not answering/).waitFor();
  expect(await live.count()).toBe(0);
  way.cut();
  await notice.waitFor();
  expect(await live.count()).toBe(0);
  expect(await notice.innerText()).toMatch(/the copy is from \d+ \w+ \d{4}, \d\d:\d\d:\d\d/);

  // It has a namesake there, but that is not on the page.
  await go(page, "object?cluster=one&namespace=default&type=/configmaps&name=shared&tab=compare&with=two");
  await page.getByRole("table", { name: "Comparison" }).waitFor();
  await settled(page);
  expect(await texts(page.locator(".notice"))).toEqual([]);
  for (const address of [
    "changes?q=cluster:one",
    "graph?cluster=one&type=/configmaps&name=shared",
    "search?q=cluster:one",
  ]) {
    await go(page, address);
    await settled(page);
    expect((await texts(page.locator(".notice, .entry-gap"))).join(), address).not.toContain("live");
  }

  await go(page, "changes");
  await page.getByText("Gap in live").first().waitFor();
  await page.locator(".histogram-gap").first().waitFor();

  await go(page, "search?q=configmaps/shared");
  await notice.waitFor();
  way.mend();
  await live.waitFor();
  expect(await notice.count()).toBe(0);
});
