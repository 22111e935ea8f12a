// Findings and the reports on the sample fleet, beside what the command line says of the same.

import { readFile } from "node:fs/promises";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import type {
  Capacity,
  DriftList,
  Finding,
  FindingList,
  ImageList,
  PermissionList,
  ReleaseList,
} from "../src/api/types";
import { barriers, button, go, launch, link, rows, search, section, settled, signedIn, texts } from "./browser";
import { type Portolan, Programs } from "./programs";

const POLICY = `
apiVersion: config.portolan.dev/v1alpha1
kind: AccessPolicy
metadata: {name: payments}
spec:
  users: [pat]
  read: [{clusters: ["*"], namespaces: [payments], resources: [pods, deployments, replicasets]}]
`;

const programs = new Programs();
let browser: Browser;
let portolan: Portolan;

beforeAll(async () => {
  const tokens = programs.write("tokens.csv", "pats-token,pat,1\n");
  [portolan, browser] = await Promise.all([programs.portolan("--demo", `--token-auth-file=${tokens}`), launch()]);
});

afterAll(async () => {
  await programs.stop();
  await browser?.close();
});

async function cli<Answer>(command: string): Promise<Answer> {
  // `diff` exits with 1 for a difference.
  return JSON.parse(await programs.shell(`portolan ${command} -o json || [ $? = 1 ]`));
}

function titles({ items }: { items: Finding[] }): string[] {
  return items.map(({ object: { kind, namespace, name } }) =>
    [kind.replace("PediaCluster", "Cluster"), namespace ? `${namespace}/${name}` : name].join(" "),
  );
}

const shown = (within: Page | Locator) => texts(within.locator(".finding-title"));
const finding = (page: Page, name: string) => page.locator(".finding", { hasText: name });
const column = (page: Page, table: string, place: number) => texts(rows(page, table).locator(`td:nth-child(${place})`));

async function saved(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFile(await file.path(), "utf8");
}

async function fill(page: Page, label: string, text: string) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

test("the first page leads with the worst findings, and each count leads to that many", async () => {
  const [page, all] = await Promise.all([signedIn(browser, portolan), cli<FindingList>("findings")]);
  await expect.poll(() => shown(page)).toEqual(titles(all).slice(0, 5));
  await link(page, `See all ${all.items.length}`).waitFor();
  await link(page, `${all.summary.warning} warning`).first().waitFor();
  const { summary } = await cli<FindingList>("findings --cluster=sample-eu");
  await expect
    .poll(() => texts(rows(page, "Clusters").filter({ hasText: "sample-eu" }).locator("a.badge")))
    .toEqual([`${summary.critical} critical`, `${summary.warning} warning`]);

  await finding(page, "shop/recommender").press("Enter");
  await expect.poll(() => texts(page.getByRole("insertion"))).toEqual(["48Gi", "48Gi"]);
  await finding(page, "mailer-smtp").press("Enter");
  await expect
    .poll(() => texts(page.locator(".finding-details dl > div")))
    .toEqual([
      expect.stringMatching(/^Cause Secret shop\/mailer-smtp in sample-staging.* It does not exist/),
      expect.stringMatching(/^Effects Deployment shop\/mailer/),
      expect.stringMatching(/^Changed before Secret shop\/mailer-smtp was deleted/),
      "Remedy Create it, or correct the reference",
    ]);

  const critical = await cli<FindingList>("findings --cluster=sample-us --severity=critical");
  const row = rows(page, "Clusters").filter({ hasText: "sample-us" });
  await link(row, `${critical.items.length} critical`).click();
  await expect.poll(() => shown(page)).toEqual(titles(critical));
});

test("findings are filtered, grouped and exported", async () => {
  const page = await signedIn(browser, portolan);
  await page.keyboard.type("gn");
  await page.getByRole("heading", { name: "Findings", exact: true }).waitFor();
  await search(page, "namespace:shop");
  await fill(page, "Also these profiles", "best-practice");
  const wanted = await cli<FindingList>("findings -n shop --profile=best-practice");
  await expect.poll(() => shown(page)).toEqual(titles(wanted));
  await link(page, `Open ${wanted.items.length}`).waitFor();
  const ids = wanted.items.map(({ id }) => id);
  const lines = (await saved(page, "Export CSV")).trim().split("\r\n");
  expect(lines.map((line) => line.split(",").at(-1))).toEqual(["ID", ...ids]);
  const exported: FindingList = JSON.parse(await saved(page, "Export JSON"));
  expect([exported.summary, exported.items.map(({ id }) => id)]).toEqual([wanted.summary, ids]);

  await go(page, "findings");
  for (const [grouping, name, flag] of [
    ["Check", "broken-reference", "--check=broken-reference"],
    ["Cluster", "sample-eu", "--cluster=sample-eu"],
    ["Team label", "payments", "-l team=payments"],
    ["Namespace label", "storefront", "--field-selector=namespace-label:team=storefront"],
  ] as const) {
    await page.getByLabel("Group by").selectOption({ label: grouping });
    const group = titles(await cli<FindingList>(`findings ${flag}`));
    expect(group).not.toEqual([]);
    await expect.poll(() => shown(page.getByRole("list", { name, exact: true }))).toEqual(group);
  }
});

test("an exemption takes one finding out, with its reason, until it is deleted", async () => {
  const [page, before] = await Promise.all([signedIn(browser, portolan), cli<FindingList>("findings")]);
  await section(page, "Findings").click();
  await finding(page, "product-search").press("Enter");
  await button(page, "Exempt…").press("Enter");
  await page.getByLabel("Reason").pressSequentially("kept for old clients");
  await page.keyboard.press("Enter");
  await link(page, "Exempt 1").waitFor();
  expect(await shown(page)).toEqual(titles(before).filter((title) => !title.includes("product-search")));
  expect(await page.evaluate(() => document.activeElement?.tagName)).toBe("MAIN");
  const { items } = await cli<FindingList>("findings --exempt");
  expect(items.flatMap(({ exemption }) => exemption?.reason ?? [])).toEqual(["kept for old clients"]);

  await link(page, "Exempt 1").click();
  await page.getByText("kept for old clients").waitFor();
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Delete the exemption").click();
  await link(page, `Open ${before.items.length}`).waitFor();
});

test("a user of one namespace has its findings, and cannot exempt", async () => {
  await portolan.kubectl(["apply", "-f", "-"], POLICY);
  const page = await signedIn(browser, { ...portolan, token: "pats-token" });
  await finding(page, "payment-gateway").click();
  await page.getByText("Remedy").waitFor();
  await settled(page);
  expect(await button(page, "Exempt…").count()).toBe(0);
  expect(await shown(page)).toEqual(["Deployment payments/payment-gateway", expect.stringMatching(/^Pod payments/)]);
});

test("an upgrade, and certificates", async () => {
  const page = await signedIn(browser, portolan);
  await page.keyboard.type("gu");
  await link(page, "1.36").press("Enter");
  const all = await cli<FindingList>("findings --upgrade-to=1.36");
  await expect.poll(async () => (await shown(page)).sort()).toEqual(titles(all).sort());
  await page.getByRole("status").getByText(`${all.summary.critical} critical`).waitFor();
  await fill(page, "Only these checks", "removed-api,version-skew");
  await page.getByText("1 of 4 clusters blocked").waitFor();
  await page.getByRole("heading", { name: /^sample-us .* Blocked$/ }).waitFor();
  await fill(page, "Or another", "next");
  await page.getByText(/is not a version/).waitFor();

  await section(page, "Certificates").click();
  const soonest = await cli<{ items: { metadata: { annotations: Record<string, string> } }[] }>(
    "search '*' --field-selector=fact:certificate-expiry --sort-by=fact:certificate-expiry",
  );
  const subjects = soonest.items.map(({ metadata }) => metadata.annotations["facts.portolan.dev/certificate-subject"]);
  await expect.poll(() => column(page, "Certificates", 2)).toEqual(subjects);
  await expect.poll(() => texts(rows(page, "Certificates").locator(".warn"))).toEqual(["in 9d"]);
  expect(await shown(page)).toEqual(["Secret shop/web-tls"]);
  await link(page, "Expires").press("Enter");
  await link(page, "Expires").press("Enter");
  await expect.poll(async () => (await column(page, "Certificates", 2)).at(-1)).toBe(subjects[0]);
});

test("images, capacity and drift", async () => {
  const page = await signedIn(browser, portolan);
  await page.keyboard.type("gi");
  await page.getByLabel("Image", { exact: true }).fill("envoy");
  await fill(page, "Versions", "<1.23");
  const images = await cli<ImageList>("images envoy --versions='<1.23'");
  await expect.poll(() => column(page, "Images", 5)).toEqual(images.items.map(({ pods }) => String(pods)));
  await link(page, "Deployment payment-gateway").click();
  await page.getByText("1 object", { exact: true }).waitFor();

  await section(page, "Capacity").click();
  await link(page, "Team").press("Enter");
  const { groups } = await cli<Capacity>("capacity --by=namespace-label:team");
  await expect.poll(() => column(page, "Capacity", 2)).toEqual(groups.map(({ pods }) => String(pods)));
  const [, printed = ""] = (await programs.shell("portolan capacity --by=namespace-label:team")).split("\n");
  const figures = (text: string) => text.match(/[\d.]+(Gi|%)?/g)?.slice(-10);
  expect(figures(await rows(page, "Capacity").first().innerText())).toEqual(figures(printed));

  await section(page, "Drift").click();
  const drifts = (await cli<DriftList>("diff deploy,sts,ds --across")).items;
  const different = drifts.filter(({ groups }) => groups.length > 1).length;
  await page.getByText(`${different} different, ${drifts.length - different} missing`).waitFor();
  await search(page, "deploy/cart");
  await fill(page, "Ignore these fields", "deploy:spec..image");
  await expect
    .poll(() => texts(page.getByRole("list", { name: "Deployment shop/cart" }).getByRole("listitem")))
    .toEqual([
      "usual sample-eu, sample-us",
      expect.stringMatching(/^different sample-staging spec.replicas\D+4\D+2$/),
      "missing sample-hub",
    ]);
});

test("releases, and who can", async () => {
  const page = await signedIn(browser, portolan);
  await section(page, "Releases").click();
  const { items } = await cli<ReleaseList>("releases");
  await page.getByText(`${items.length} releases in`).waitFor();
  const clusters = await texts(page.getByRole("columnheader"));
  const table = await Promise.all((await rows(page, "Releases").all()).map((row) => texts(row.locator("td"))));
  for (const { cluster, namespace, name, chartVersion } of items) {
    const row = table.find(([first]) => first === `${namespace}/${name}`);
    expect(row?.[clusters.indexOf(cluster)]).toContain(chartVersion);
  }
  expect(await rows(page, "Releases").getByRole("link").count()).toBe(items.length);

  await section(page, "Who can").click();
  await page.getByLabel("Verb").fill("patch");
  await fill(page, "Resource or path", "deploy");
  const subjects = ({ items }: PermissionList) =>
    items.map(({ subject: { kind, namespace, name } }) => `${namespace ? `${namespace}/` : ""}${name} ${kind}`);
  await expect.poll(() => column(page, "Permissions", 2)).toEqual(subjects(await cli("who-can patch deploy")));
  await fill(page, "Resource or path", "secretz");
  await page.getByText("No synced type is called secretz").waitFor();
  await go(page, "who-can?verb=list&resource=pods");
  await link(page, "monitoring/prometheus ServiceAccount").first().click();
  const its = await cli<PermissionList>("who-can --subject=sa/monitoring/prometheus");
  await expect.poll(() => column(page, "Permissions", 2)).toEqual(subjects(its));
});

test("the search box takes an address, the graph crosses clusters, and a log says what it needs", async () => {
  const page = await signedIn(browser, portolan);
  await section(page, "Search").click();
  const holders = () => column(page, "Holders of the address", 1);
  await search(page, "https://www.sample-eu.shop.example/cart?item=1");
  await expect.poll(holders).toEqual(["Ingress shop/web"]);
  await search(page, "10.244.1.17 cluster:sample-eu");
  await expect.poll(holders).toEqual([expect.stringMatching(/^Pod shop\/cart-/), "Node sample-eu-worker-2"]);
  await rows(page, "Holders of the address").getByRole("link").first().click();
  await link(page, "Logs").click();
  await page.getByText(/--allowed-proxy-subresources/).waitFor();

  await go(page, "graph?cluster=sample-hub&type=argoproj.io/applications&namespace=argocd&name=payment-gateway-eu");
  const deployment = page.getByRole("button", { name: /^Deployment .* sample-eu \/ payments$/ });
  await expect.poll(() => deployment.getAttribute("data-tone")).toBe("bad");
  expect(await page.locator(".box.root").getAttribute("data-tone")).toBe("bad");
  await deployment.press("Enter");
  await link(page, "Open").click();
  await link(page.getByRole("navigation", { name: "Where it is" }), "sample-eu").waitFor();
});

test("axe finds nothing serious on these pages in either theme, and they fit a phone", async () => {
  const page = await signedIn(browser, portolan);
  const found: string[] = [];
  async function check() {
    await settled(page);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.locator(`[data-theme=${colorScheme}]`).waitFor();
      const rules = colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined;
      found.push(...(await barriers(page, rules)).map((barrier) => `${page.url()} ${colorScheme} ${barrier}`));
    }
    await page.setViewportSize({ width: 390, height: 800 });
    if (await page.locator("main").evaluate((main) => main.scrollWidth > main.clientWidth)) {
      found.push(`${page.url()} is too wide`);
    }
    await page.setViewportSize({ width: 1440, height: 900 });
  }
  await go(page, "findings?by=cluster&q=name:recommender");
  await finding(page, "shop/recommender").click();
  await button(page, "Exempt…").click();
  await check();
  for (const address of [
    "upgrade",
    "certificates?q=cluster:sample-eu",
    "releases",
    "images?images=coredns",
    "capacity",
    "drift?q=deploy/cart",
    "who-can?verb=list&resource=secrets&clusters=sample-eu",
  ]) {
    await go(page, address);
    await check();
  }
  expect(found).toEqual([]);
});
