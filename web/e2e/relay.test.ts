// Findings and logs from a real control plane.

import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { barriers, go, launch, link, rows, section, signedIn, texts } from "./browser";
import { type Kubectl, type Portolan, Programs } from "./programs";

const programs = new Programs();
let browser: Browser;
let cluster: Kubectl;
let portolan: Portolan;
/** No kubelet can run here. This one keeps each followed log open, by its container. */
let kubelet: Server;
const followed = new Map<string, ServerResponse>();

function create(object: object) {
  return cluster(["create", "--validate=false", "-f", "-"], JSON.stringify({ apiVersion: "v1", ...object }));
}

beforeAll(async () => {
  [cluster, browser] = await Promise.all([programs.controlPlane(), launch()]);
  const [cert, key] = ["crt", "key"].map((ending) => programs.read(`certificates/apiserver.${ending}`));
  kubelet = createServer({ cert, key }, (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "https://kubelet");
    const container = pathname.split("/").at(-1) ?? "";
    response.write(`\u001b[32m${container}\u001b[0m <b>${searchParams.has("previous") ? "crashed" : "started"}\n`);
    if (searchParams.has("follow")) followed.set(container, response);
    else response.end();
  });
  await once(kubelet.listen(0, "127.0.0.1"), "listening");
  portolan = await programs.portolan(
    "--kubeconfig=kubeconfig",
    "--allowed-proxy-subresources=log",
    "--allowed-proxy-system-names=system:masters",
  );
});

afterAll(async () => {
  await programs.stop();
  kubelet?.close().closeAllConnections();
  await browser?.close();
});

test("a finding opens and closes by the watch alone", async () => {
  const page = await signedIn(browser, portolan);
  // The page also asks by the clock, which must not be what passes this test.
  await page.evaluate(() => Object.assign(window, { setInterval: () => 0 }));
  await section(page, "Findings").click();
  await link(page, "Critical 0").waitFor();
  const shown = () => texts(page.locator(".finding-title", { hasText: "login" }));
  const labels = { app: "web" };
  const containers = [{ name: "web", image: "web:1", envFrom: [{ secretRef: { name: "login" } }] }];
  const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } };
  await create({ apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "web" }, spec });
  await expect.poll(shown).toEqual(["Secret default/login"]);
  await create({ kind: "Secret", metadata: { name: "login" } });
  await expect.poll(shown).toEqual([]);
});

test("a Pod's log is followed, for the container that is chosen, and only while it is shown", async () => {
  const status = {
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as AddressInfo).port } },
  };
  await create({ kind: "Node", metadata: { name: "worker" }, status });
  await create({ kind: "ServiceAccount", metadata: { name: "default" } });
  const containers = ["proxy", "app"].map((name) => ({ name, image: name }));
  const annotations = { "kubectl.kubernetes.io/default-container": "app" };
  await create({ kind: "Pod", metadata: { name: "web", annotations }, spec: { nodeName: "worker", containers } });

  const page = await signedIn(browser, portolan);
  await go(page, "object?cluster=live&type=/pods&namespace=default&name=web&tab=logs");
  const log = () => page.getByRole("log").innerText();
  await expect.poll(log).toBe("app <b>started\n");
  followed.get("app")?.write("später\n");
  await expect.poll(log).toBe("app <b>started\nspäter\n");
  expect(await barriers(page)).toEqual([]);

  await page.getByLabel("Container").selectOption("proxy");
  await expect.poll(log).toBe("proxy <b>started\n");
  await expect.poll(() => followed.get("app")?.destroyed).toBe(true);
  await page.getByLabel("Before the last restart").press("Space");
  await expect.poll(log).toBe("proxy <b>crashed\n");
  await page.getByText("Ended").waitFor();
});

test("a cluster that is down is a finding, and is not judged, which is never shown as a pass", async () => {
  await programs.stopControlPlane();
  await expect.poll(() => programs.shell("portolan findings --check=cluster-down")).toContain("live");
  const page = await signedIn(browser, portolan);
  await page.locator(".finding", { hasText: "cluster-down" }).waitFor();
  await page.getByText("Not judged in live:").waitFor();
  await link(rows(page, "Clusters"), "Not fully judged").waitFor();
  await go(page, "findings?check=no-backend");
  await page.getByText("No findings in what could be judged").waitFor();
  await go(page, "upgrade?check=removed-api");
  await page.getByRole("heading", { name: /^live .* Not fully judged$/ }).waitFor();
});
