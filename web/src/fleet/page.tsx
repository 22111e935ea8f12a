import "./fleet.css";
import type { ComponentChildren } from "preact";
import { useCounts } from "../api/counts";
import { useTypes } from "../api/discovery";
import type { List } from "../api/objects";
import { useGet, useRequest } from "../api/use-request";
import { readChanges } from "../changes/api";
import { ObjectName } from "../components/object-link";
import { Card, PageHeader } from "../components/page";
import { Answered, Empty } from "../components/states";
import { useFindings } from "../findings/api";
import { WORST, WorstFindings } from "../findings/worst";
import { age, dateTime, lastWord, number, plural } from "../format";
import { healthTone } from "../health";
import { at, href, objectHref } from "../router";
import { nameOfType } from "../search/query";
import { PEDIA_CLUSTERS, type PediaCluster } from "./cluster-status";
import { Clusters } from "./clusters";
import { findUnhealthy, NOT_AT_WORK } from "./unhealthy";

const GLANCE = 7;

export function FleetPage() {
  const sizes = useCounts({ by: "cluster" }, { refreshSeconds: 10 });
  const statuses = useGet<List<PediaCluster>>(PEDIA_CLUSTERS, { live: true, at: null }, { refreshSeconds: 10 });
  const findings = useFindings({ by: "cluster" }, WORST);
  const detail =
    sizes.data && `${plural(sizes.data.total, "object")} in ${plural(sizes.data.groups.length, "cluster")}`;
  return (
    <div class="page">
      <PageHeader title="Fleet" detail={detail ?? "\u00a0"} />
      {(sizes.data || !sizes.error) && <WorstFindings request={findings} />}
      <Answered request={sizes}>
        {(data) => <Clusters sizes={data} statuses={statuses.data?.items} findings={findings} />}
      </Answered>
      {/* These wait, so that the server works on the findings first. */}
      {(sizes.data || !sizes.error) && (findings.data || findings.error) && (
        <div class="glances">
          <Unhealthy />
          <RecentChanges />
        </div>
      )}
    </div>
  );
}

function Line(props: { href: string; title: ComponentChildren; detail: string; children?: ComponentChildren }) {
  return (
    <a class="glance" href={props.href}>
      <span class="truncate">{props.title}</span>
      <span class="glance-aside">{props.children}</span>
      <span class="truncate muted" title={props.detail}>
        {props.detail}
      </span>
    </a>
  );
}

function Unhealthy() {
  const request = useRequest(findUnhealthy, "unhealthy", { refreshSeconds: 30 });
  const types = useTypes().data ?? [];
  return (
    <Card title="Unhealthy">
      <Answered request={request} quiet>
        {(findings) =>
          findings.length === 0 ? (
            <Empty title="Nothing reports trouble" icon="check" />
          ) : (
            findings.map(({ health, group, resource, kind, count, reasons, clusters }) => {
              const q = `kind:${nameOfType(types, group, resource)} health=${health} ${NOT_AT_WORK}`;
              return (
                <Line
                  key={q}
                  href={href("search", { q })}
                  title={`${kind} ${health.toLowerCase()}`}
                  detail={[reasons, clusters].map((names) => [...names].join(", ")).join(" · ")}
                >
                  <span class={`badge ${healthTone(health)}`}>{number(count)}</span>
                </Line>
              );
            })
          )
        }
      </Answered>
    </Card>
  );
}

function RecentChanges() {
  const request = useRequest((signal) => readChanges({ before: at.peek() }, signal, GLANCE), "changes", {
    refreshSeconds: 10,
  });
  const all = (
    <a class="link" href={href("changes")}>
      Timeline
    </a>
  );
  return (
    <Card title="Recent changes" actions={all}>
      <Answered request={request} quiet>
        {({ items: changes }) =>
          changes.length === 0 ? (
            <Empty title="No changes yet" icon="changes" />
          ) : (
            changes.map(({ time, type, object, fields }, index) => (
              <Line
                key={index}
                href={objectHref(object, "object", { tab: "history" })}
                title={<ObjectName object={object} />}
                detail={`${object.cluster} · ${type} ${[...new Set(fields.map(({ path }) => lastWord(path)))].join(", ")}`}
              >
                <time class="muted" dateTime={time} title={dateTime(time)}>
                  {age(time)} ago
                </time>
              </Line>
            ))
          )
        }
      </Answered>
    </Card>
  );
}
