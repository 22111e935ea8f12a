import { useState } from "preact/hooks";
import type { Counts, FindingList } from "../api/types";
import type { Request } from "../api/use-request";
import { Headings } from "../components/cell";
import { Card } from "../components/page";
import { Empty } from "../components/states";
import { ClusterHealth } from "../findings/worst";
import { number, plural, sentence } from "../format";
import { at, href } from "../router";
import { freshness, ownLabels, type PediaCluster, syncProblems } from "./cluster-status";

const FEW = 8;
const TONES: Record<string, string> = { Ready: "ok", Down: "bad" };

interface Props {
  sizes: Counts;
  statuses?: PediaCluster[];
  /** Grouped by cluster. */
  findings: Request<FindingList>;
}

/** A user who may not read PediaClusters has no `statuses`, and sees the clusters in which they have objects. */
export function Clusters({ sizes, statuses = [], findings }: Props) {
  const [expanded, setExpanded] = useState(false);
  const sizeOf = new Map(sizes.groups.map(({ keys, count }) => [keys[0] ?? "", count]));
  const statusOf = new Map(statuses.map((cluster) => [cluster.metadata.name, cluster]));
  const summaryOf = new Map(findings.data?.groups?.map(({ value, summary }) => [value, summary]));
  const clusters = [...new Set([...sizeOf.keys(), ...statusOf.keys()])].sort().map((name) => {
    const cluster = statusOf.get(name);
    const { critical = 0, warning = 0 } = summaryOf.get(name) ?? {};
    const problems = cluster ? syncProblems(cluster) : [];
    return { name, cluster, size: sizeOf.get(name) ?? 0, problems, critical, warning };
  });
  clusters.sort(
    (one, other) =>
      Math.sign(other.problems.length) - Math.sign(one.problems.length) ||
      other.critical - one.critical ||
      other.warning - one.warning,
  );
  const largest = sizes.groups[0]?.count ?? 1;
  const detailed = statuses.length > 0;

  if (clusters.length === 0) {
    return (
      <Card title="Clusters">
        <Empty title="No clusters to show" icon="fleet">
          <p>
            None has been added, or none is open to you. <code>portolan serve --demo</code> has a sample fleet.
          </p>
        </Empty>
      </Card>
    );
  }
  return (
    <Card
      title="Clusters"
      actions={at.value && detailed && <span class="muted">Only health and sizes are from the past</span>}
    >
      <table class="table clusters" aria-label="Clusters">
        <thead>
          <tr>
            <Headings
              names={["Name", "Health", ...(detailed ? ["State", "Version", "Freshness", "Sync"] : []), "Objects"]}
            />
          </tr>
        </thead>
        <tbody>
          {clusters.slice(0, expanded ? undefined : FEW).map(({ name, cluster, size, problems }) => (
            <tr key={name}>
              <td>
                <a href={href("search", { q: `cluster:${name}` })}>
                  <strong>{name}</strong>
                </a>
                <span class="muted wide-only cluster-labels">{cluster && ownLabels(cluster).join("  ")}</span>
              </td>
              <td>
                <ClusterHealth name={name} findings={findings} />
              </td>
              {detailed && <Status cluster={cluster} problems={problems} />}
              <td>
                <a class="size" href={href("search", { q: `cluster:${name}`, show: "groups", by: "kind" })}>
                  <span class="meter wide-only">
                    <span style={{ width: `${(100 * size) / largest}%` }} />
                  </span>
                  {number(size)}
                  <span class="narrow-only">objects</span>
                </a>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {clusters.length > FEW && (
        <button type="button" class="link card-footer" onClick={() => setExpanded(!expanded)}>
          {expanded ? "Show fewer" : `Show all ${clusters.length}`}
        </button>
      )}
    </Card>
  );
}

function Status({ cluster, problems }: { cluster?: PediaCluster; problems: string[] }) {
  if (!cluster) return <td colSpan={4} />;
  const { state = "Loading", version } = cluster.status ?? {};
  return (
    <>
      <td>
        <span class={`badge ${TONES[state] ?? "warn"}`}>
          <span class="dot" /> {state}
        </span>
      </td>
      <td>{version || <span class="muted wide-only">Unknown</span>}</td>
      <td>{freshness(cluster)}</td>
      <td class="problems">
        {problems.length === 0 ? (
          <span class="muted wide-only">No problems</span>
        ) : (
          <details>
            <summary class="warn">{plural(problems.length, "problem")}</summary>
            {problems.map((problem) => (
              <p key={problem}>{sentence(problem)}</p>
            ))}
          </details>
        )}
      </td>
    </>
  );
}
