// Whatever a search shows, its numbers, links, commands and exports agree with it.

import { text } from "node:stream/consumers";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { button, go, launch, link, rows, search, section, settled, signedIn, texts } from "./browser";
import { type Portolan, Programs } from "./programs";

const SESSION = "cluster=sample-eu&type=/secrets&namespace=shop&name=web-session";

function object(apiVersion: string, kind: string, name: string, more: object = {}) {
  return { apiVersion, kind, metadata: { name, namespace: "lab", labels: { app: name } }, ...more };
}

function template(app: string) {
  return {
    metadata: { labels: { app } },
    spec: { containers: [{ name: "main", envFrom: [{ secretRef: { name: "key" } }] }] },
  };
}

function definition(version: string) {
  const versions = [{ name: version, served: true, storage: true }];
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.one.example" },
    spec: {
      group: "one.example",
      scope: "Namespaced",
      names: { plural: "widgets", kind: "Widget" },
      versions,
      conversion: { strategy: "Webhook" },
    },
  };
}

const OLD = [
  definition("v1beta1"),
  object("one.example/v1beta1", "Widget", "old"),
  object("extensions/v1beta1", "Ingress", "old"),
];
const NEW = [
  definition("v1"),
  object("one.example/v1", "Widget", "new"),
  object("two.example/v1", "Widget", "other"),
  object("v1", "Secret", "key"),
  object("batch/v1", "CronJob", "nightly", { spec: { jobTemplate: { spec: { template: template("nightly") } } } }),
  object("batch/v1", "Job", "once", { spec: { template: template("once") } }),
  object("v1", "Pod", "site", { spec: template("site").spec }),
  object("v1", "Service", "site", { spec: { selector: { app: "site" } } }),
  object("networking.k8s.io/v1", "Ingress", "front", { spec: { defaultBackend: { service: { name: "site" } } } }),
  object("apps/v1", "DaemonSet", "gpu", { spec: {}, status: { desiredNumberScheduled: 0 } }),
  ...["a", "b", "a,b", "a\\"].map((name) => object("rbac.authorization.k8s.io/v1", "Role", name)),
];

const programs = new Programs();
let browser: Browser;
let portolan: Portolan;

beforeAll(async () => {
  const snapshots = Object.entries({ old: OLD, new: NEW }).map(
    ([name, items]) => `--snapshot=${name}=${programs.write(`${name}.json`, JSON.stringify(items))}`,
  );
  [portolan, browser] = await Promise.all([programs.portolan("--demo", ...snapshots), launch()]);
});

afterAll(async () => {
  await programs.stop();
  await browser?.close();
});

async function open(page: Page, address: string) {
  await go(page, address);
  await settled(page);
}

function total(page: Page): Promise<string> {
  return page.locator(".search-toolbar > strong").innerText();
}

async function column(page: Page, heading: string): Promise<string[]> {
  const place = (await texts(page.getByRole("columnheader"))).indexOf(heading) + 1;
  return texts(rows(page, "Results").locator(`td:nth-child(${place})`));
}

test("every column sorts the way that its arrow points, and a sort that does not fit goes", async () => {
  const page = await signedIn(browser, portolan);
  const heading = (name: string) => page.getByRole("columnheader", { name, exact: true });
  async function sort(name: string, direction: string) {
    await link(heading(name), name).click();
    await heading(name)
      .and(page.locator(`[aria-sort=${direction}]`))
      .waitFor();
    await settled(page);
    expect(await heading(name).getAttribute("aria-sort"), name).toBe(direction);
  }
  await open(page, "search?q=services namespace:payments");
  for (const name of await texts(page.getByRole("columnheader"))) await sort(name, "ascending");

  await open(page, "search?q=pods cluster:sample-*");
  const seconds = { s: 1, m: 60, h: 3600, d: 86400, y: 365 * 86400 };
  const first = async (name: string) => {
    const [, count, unit] = /(\d+)([smhdy])?/.exec((await column(page, name))[0] ?? "") ?? [];
    return Number(count) * (seconds[unit as keyof typeof seconds] ?? 1);
  };
  for (const name of ["Age", "Restarts"]) {
    await sort(name, "ascending");
    const least = await first(name);
    await sort(name, "descending");
    expect(await first(name), name).toBeGreaterThan(least);
  }

  await search(page, "deploy/web");
  await page.getByText("These are not sorted by column:restarts").waitFor();
  await link(page, "web").first().waitFor();
  await go(page, "search?q=deploy/mailer&sort=nonsense");
  await page.getByText("These are not sorted by nonsense").waitFor();
  await link(page, "mailer").first().waitFor();
  expect(page.url()).not.toContain("sort");

  await open(page, "search?q=envoy ns:payments");
  const unsorted = await column(page, "Match");
  await sort("Match", "ascending");
  await expect.poll(() => column(page, "Match")).toEqual(unsorted.toSorted());
  expect(unsorted).not.toEqual(unsorted.toSorted());
});

test("the copied command finds what the page does", async () => {
  const page = await signedIn(browser, portolan);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const searches = {
    "pods envoy v1.22": 20,
    'pods "envoy:v1.22" ns:shop,payments&sort=-column:restarts': 0,
    "deploy cluster:sample-*,!sample-eu ns:pay*": 0,
    "pods,svc ns:payments&sort=column:restarts": 0,
    "nodes,deploy ns:payments": 0,
    'roles name:"a,b"': 1,
    "widgets.one.example": 2,
  };
  for (const [address, known] of Object.entries(searches)) {
    await open(page, `search?q=${address}`);
    await page.evaluate(() => navigator.clipboard.writeText(""));
    await button(page, "Copy as kubectl").click();
    const copied = () => page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(copied).toContain("kubectl");
    const command = await copied();
    const { length } = JSON.parse(
      await programs.shell(command.includes("--raw") ? command : `${command} -o json`),
    ).items;
    expect(await total(page), command).toMatch(new RegExp(`^${length} object`));
    expect(length, command).toSatisfy((count) => (known ? count === known : count > 0));
  }
});

test("the number of a group leads to that many objects", async () => {
  const page = await signedIn(browser, portolan);
  const groupings = [
    "q=cluster:old,new&by=kind",
    "q=kind:widgets.one.example,widgets.two.example&by=resource&by=group",
    "q=widgets.one.example&by=version",
    "q=nodes,deploy&by=namespace",
    "q=roles cluster:new&by=name",
    "q=deploy&by=created_at",
    "q=cronjobs&by=column:age&by=column:last-schedule",
    "q=pods,nodes,deploy&by=node",
    "q=pods&by=workload",
    "q=pods&by=owner_uid",
    "q=pods&by=column:status",
    "q=pods&by=request:cpu",
    "q=pods&by=spec.containers[].image",
    "q=pods&by=spec.securityContext",
    "q=pods&by=namespace-label:kubernetes.io/metadata.name",
    "q=pods&by=cluster-label:portolan.dev/origin",
  ];
  for (const grouping of groupings) {
    await open(page, `search?show=groups&${grouping}`);
    const groups = await rows(page, "Groups").evaluateAll((all) =>
      all.map((row) => ({
        key: row.querySelector("a")?.textContent ?? "",
        address: row.querySelector("a")?.getAttribute("href"),
        count: row.querySelector(".bar-count")?.textContent,
      })),
    );
    expect(groups.length, grouping).toBeGreaterThan(0);
    expect(
      groups.filter(({ key, address }) => !address || /^\d{10}$|\dZ$/.test(key)),
      grouping,
    ).toEqual([]);
    const odd = groups.filter(({ key }) => /^(Widget|Ingress|\(none\)|a,b|sample-eu-worker-1)$/.test(key));
    for (const { address, count } of odd.length > 0 ? odd : groups.slice(0, 1)) {
      await open(page, address ?? "");
      expect.soft(await total(page), address ?? "").toMatch(new RegExp(`^${count} object`));
    }
  }

  await open(page, "search?q=cluster:old,new");
  await page
    .getByRole("button", { name: /^Show \d+ more/ })
    .first()
    .click();
  await page.getByRole("checkbox", { name: /^Widget.* 2$/ }).click();
  await expect.poll(() => column(page, "Name")).toEqual(["new", "old"]);
});

test("a new field to group by joins the grouping on screen", async () => {
  const page = await signedIn(browser, portolan);
  await open(page, "search?q=pods&show=groups");
  await page.getByLabel("Group by a field").fill("label:team");
  await page.getByLabel("Group by a field").press("Enter");
  await expect.poll(() => texts(page.getByRole("columnheader"))).toEqual(["cluster", "label:team", "Objects"]);
});

test("kubectl's flags are not taken for words, and an export of words has their matches", async () => {
  const page = await signedIn(browser, portolan);
  await section(page, "Search").click();
  await search(page, "pods -n shop");
  expect(await texts(page.getByRole("alert"))).toEqual(["-n This is a flag of kubectl; write namespace:NAME"]);

  await search(page, "pods envoy:v1.22");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export CSV").click()]);
  const [headings, ...lines] = (await text(await download.createReadStream())).trim().split("\r\n");
  expect(headings).toMatch(/,Match$/);
  expect(lines).toEqual(Array(20).fill(expect.stringMatching(/image: \S*envoy:v1\.22/)));
});

test("Back returns to where the reader was, and the focus outlasts a dialog", async () => {
  const page = await signedIn(browser, portolan);
  const results = page.getByRole("region", { name: "Results" });
  await open(page, "search?q=pods");
  await results.evaluate((element) => element.scrollTo(0, 5100));
  await page.locator('[data-row="155"] a').click();
  await link(page, "YAML").click();
  await page.getByText("kind: Pod").waitFor();
  await page.locator("main").evaluate((main) => main.scrollTo(0, 300));
  await section(page, "Graph").click();
  await page.goBack();
  await expect.poll(() => page.locator("main").evaluate((main) => main.scrollTop)).toBe(300);
  await page.goBack();
  await page.goBack();
  await page.locator('[data-row="155"] a').waitFor();
  expect(await results.evaluate((element) => element.scrollTop)).toBe(5100);

  const hasFocus = () => page.evaluate(() => !!document.querySelector("#app :focus:not(dialog *, [popover] *)"));
  await page.evaluate(() => (document.activeElement as HTMLElement).blur());
  await page.keyboard.press("?");
  await button(page, "Close").press("Enter");
  await expect.poll(hasFocus).toBe(true);
  await page.getByRole("button", { name: "Time shown" }).press("Enter");
  await button(page, "5 minutes ago").press("Enter");
  await expect.poll(hasFocus).toBe(true);
  await link(page, "Return to now").press("Enter");
  await expect.poll(hasFocus).toBe(true);
});

test("an object's overview, its impact and the CLI agree", async () => {
  const page = await signedIn(browser, portolan);
  await open(page, "object?cluster=new&type=/secrets&namespace=lab&name=key");
  const related = ["CronJob nightly", "Job once", "Pod site", "Ingress front", "Service site"];
  for (const [kind = "", name = ""] of related.map((each) => each.split(" ")))
    await link(rows(page, kind), name).waitFor();
  expect(await page.getByText(/^No related/).innerText()).not.toMatch(/Ingress|Job/);
  await link(page, "Impact").click();
  await page.getByText(`${related.length} objects affected`).waitFor();

  const { nodes } = JSON.parse(
    await programs.shell("portolan related secret/web-session --cluster sample-eu --impact -o json"),
  );
  await open(page, `graph?${SESSION}&view=impact`);
  const affected = page.getByRole("region", { name: "Affected" });
  const [before, boxes] = [await affected.innerText(), await page.locator(".box").count()];
  expect(before).toContain(`${nodes.length - 1} objects affected`);
  await page.getByRole("button", { name: /^Deployment .*web$/ }).press("e");
  await expect.poll(() => page.locator(".box").count()).toBeGreaterThan(boxes);
  expect(await affected.innerText()).toBe(before);
});

test("a name with a comma or a backslash has its pages", async () => {
  const page = await signedIn(browser, portolan);
  for (const name of ["a,b", "a\\"]) {
    await open(page, "search?q=roles cluster:new");
    await link(page, name).click();
    await link(page, `app=${name}`).waitFor();
    expect(await page.locator("h1").innerText()).toBe(name);
    await link(page, "Related").click();
    await button(page, `Role ${name}`).waitFor();
  }
  expect(JSON.parse(await programs.shell("portolan related 'role/a\\,b' -o json")).nodes[0].name).toBe("a,b");
});

test("a page offers only what makes sense", async () => {
  const page = await signedIn(browser, portolan);
  await open(page, "graph?view=types");
  const types = await page.getByLabel("From", { exact: true }).locator("option").allTextContents();
  expect(types.filter((type) => /^(Deployment|Ingress|Event) /.test(type))).toEqual([
    "Deployment (apps)",
    "Event (core)",
    "Ingress (networking.k8s.io)",
  ]);

  await go(page, "graph?cluster=new&type=apps/daemonsets&namespace=lab&name=gpu");
  await button(page, "DaemonSet Fits no Node gpu").waitFor();

  for (const tab of ["", "history"]) {
    await go(page, `object?cluster=new&type=/pods&namespace=lab&name=never${tab}&tab=${tab}`);
    await page.getByText("History has no change of it either.").waitFor();
    expect(await page.locator("main").innerText()).not.toMatch(/See its history|has not changed/);
  }
  for (const address of ["graph?type=/pods&name=never", "search?column=nonsense"]) {
    await open(page, address);
    await page.getByRole("alert").waitFor();
    expect(await button(page, "Try again").count(), address).toBe(0);
  }

  await open(page, "object?cluster=sample-eu&type=apps/deployments&namespace=shop&name=web&tab=compare&with=sample-us");
  await button(page, "sample-us").click();
  await page.getByText("Choose a cluster to compare with").waitFor();
  expect(await page.locator("main [aria-pressed=true]").count()).toBe(0);
  await open(page, "search?q=deploy/web cluster:sample-us");
  await page.getByRole("checkbox", { name: "sample-us" }).click();
  await expect.poll(() => column(page, "Cluster")).toEqual(["sample-eu", "sample-staging", "sample-us"]);
});
