import { FLEET } from "../api/client";
import { useCounts } from "../api/counts";
import type { List } from "../api/objects";
import type { FindingList, FindingSummary, Unjudged } from "../api/types";
import { useGet } from "../api/use-request";
import { useFew } from "../components/few";
import { Card, PageHeader, Tabs } from "../components/page";
import { Settings, TextSetting } from "../components/settings";
import { Answered, Empty } from "../components/states";
import { grouped, unjudgedIn, useFindings } from "../findings/api";
import { Asked, FindingRows } from "../findings/list";
import { NotJudged, Tally } from "../findings/summary";
import { PEDIA_CLUSTERS, type PediaCluster } from "../fleet/cluster-status";
import { number, plural } from "../format";
import { at, hrefWith, param } from "../router";

/** So that many findings of one check do not bury those of another. */
const OF_EACH_CHECK = 3;
const MOST_OFFERED = 6;

/** The worst first. */
const VERDICTS = [
  { text: "Blocked", tone: "bad" },
  { text: "Not fully judged", tone: "warn" },
  { text: "Needs care", tone: "warn" },
  { text: "Nothing found", tone: "ok" },
] as const;

function verdictOn(summary: FindingSummary | undefined, unjudged: Unjudged[]) {
  return VERDICTS[summary?.critical ? 0 : unjudged.length > 0 ? 1 : summary ? 2 : 3];
}

/** From the step after the oldest version in use to two past the newest. */
function offered(versions: string[]): string[] {
  const minors = versions.flatMap((version) => /^v?1\.(\d{1,3})\b/.exec(version)?.slice(1).map(Number) ?? []);
  if (minors.length === 0) return [];
  const last = Math.max(...minors) + 2;
  const length = Math.min(last - Math.min(...minors), MOST_OFFERED);
  return Array.from({ length }, (_, index) => `1.${last - length + 1 + index}`);
}

export function UpgradePage() {
  const visible = useGet<{ clusters: string[] }>(`${FLEET}/clusters`, { at: null }, { refreshSeconds: 30 });
  const statuses = useGet<List<PediaCluster>>(PEDIA_CLUSTERS, { live: true, at: null }, { refreshSeconds: 30 });
  // For those who may not read PediaClusters.
  const kubelets = useCounts(statuses.error ? { resources: "/nodes", by: "status.nodeInfo.kubeletVersion" } : null);
  const versions = new Map(statuses.data?.items.map(({ metadata, status }) => [metadata.name, status?.version ?? ""]));
  const choices = offered([...versions.values(), ...(kubelets.data?.groups.map(({ keys }) => keys[0] ?? "") ?? [])]);
  const upgradeTo = param("to") || choices.at(-2) || "";
  const request = useFindings(upgradeTo ? { upgradeTo, check: param("check"), by: "cluster" } : null);
  return (
    <div class="page">
      <PageHeader
        title="Upgrade"
        detail="Removed APIs, version skew, budgets that would block a drain, and what is wrong already"
      />
      <Settings>
        {choices.length > 0 && (
          <div>
            <span>To Kubernetes</span>
            <Tabs
              label="Version to upgrade to"
              look="segments"
              names={Object.fromEntries(choices.map((version) => [version, version]))}
              chosen={upgradeTo}
              href={(to) => hrefWith({ to })}
            />
          </div>
        )}
        <TextSetting name="to" label={choices.length > 0 ? "Or another" : "To Kubernetes"} placeholder="1.N" size={8} />
        <TextSetting
          name="check"
          label="Only these checks"
          placeholder="All"
          size={32}
          suggestions={[...new Set(request.data?.items.map(({ check }) => check))].sort()}
        />
      </Settings>
      {upgradeTo ? (
        <Asked.Provider value={{ upgradeTo }}>
          <Answered request={request}>
            {(list) => (
              <Answered request={visible}>
                {({ clusters }) => <Verdicts list={list} clusters={clusters} versions={at.value ? null : versions} />}
              </Answered>
            )}
          </Answered>
        </Asked.Provider>
      ) : (
        !statuses.loading && !kubelets.loading && <Empty title="Give the version to upgrade to" icon="upgrade" />
      )}
    </div>
  );
}

function Verdicts(props: { list: FindingList; clusters: string[]; versions: Map<string, string> | null }) {
  const { items, groups, unjudged, summary } = props.list;
  const byCluster = new Map(grouped(groups, items).map((group) => [group.value, group]));
  const clusters = [...new Set([...byCluster.keys(), ...props.clusters])].map((name) => {
    const { findings = [], summary } = byCluster.get(name) ?? {};
    return { name, findings, summary, verdict: verdictOn(summary, unjudgedIn(name, unjudged)) };
  });
  clusters.sort((one, other) => VERDICTS.indexOf(one.verdict) - VERDICTS.indexOf(other.verdict));
  const blocked = clusters.filter(({ verdict }) => verdict === VERDICTS[0]).length;
  const [shown, more] = useFew(clusters, 50);
  return (
    <>
      <p class="actions" role="status">
        <strong>
          {number(blocked)} of {plural(clusters.length, "cluster")} blocked
        </strong>
        <Tally summary={summary} />
      </p>
      <NotJudged unjudged={unjudged} />
      {shown.map(({ name, findings, summary, verdict }) => (
        <Card
          key={name}
          title={
            <>
              {name} <span class="muted plain">{props.versions?.get(name)}</span>{" "}
              <span class={`badge ${verdict.tone}`}>{verdict.text}</span>
            </>
          }
          actions={summary && <Tally summary={summary} />}
        >
          {[...Map.groupBy(findings, ({ check }) => check)].map(([check, same]) => (
            <FindingRows key={check} findings={same} label={`${name} ${check}`} first={OF_EACH_CHECK} />
          ))}
        </Card>
      ))}
      {more}
      <p class="muted">
        Any critical finding blocks a cluster, as with <code>portolan findings --upgrade-to --fail-on critical</code>.
        Only what you may see is judged. A client that only reads an old API leaves no trace, and so no finding.
      </p>
    </>
  );
}
