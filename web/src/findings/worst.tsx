// What the first page shows of the findings.

import type { FindingList } from "../api/types";
import type { Request } from "../api/use-request";
import { Card } from "../components/page";
import { Answered } from "../components/states";
import { number } from "../format";
import { href } from "../router";
import { unjudgedIn } from "./api";
import { FindingRows } from "./list";
import { NoFindings, NotJudged, Tally } from "./summary";

export const WORST = 5;

export function WorstFindings({ request }: { request: Request<FindingList> }) {
  const { summary, items = [], metadata } = request.data ?? {};
  const total = items.length + (metadata?.remainingItemCount ?? 0);
  const actions = summary && (
    <span class="actions">
      <Tally summary={summary} href={(show) => href("findings", { show })} />
      <a class="link" href={href("findings")}>
        {total > 0 ? `See all ${number(total)}` : "More checks"}
      </a>
    </span>
  );
  return (
    <Card title="Worst findings" actions={actions}>
      <Answered request={request} quiet>
        {({ items, unjudged }) => (
          <>
            <NotJudged unjudged={unjudged} />
            {items.length > 0 ? (
              <FindingRows findings={items} label="Worst findings" />
            ) : (
              <NoFindings unjudged={unjudged} />
            )}
          </>
        )}
      </Answered>
    </Card>
  );
}

/** `findings` are grouped by cluster. */
export function ClusterHealth({ name, findings }: { name: string; findings: Request<FindingList> }) {
  if (!findings.data) return <span class="muted">{findings.error ? "Not judged" : "…"}</span>;
  const summary = findings.data.groups?.find(({ value }) => value === name)?.summary;
  const q = `cluster:${name}`;
  return (
    <span class="tally">
      {summary && <Tally summary={summary} href={(show) => href("findings", { q, show })} />}
      {unjudgedIn(name, findings.data.unjudged).length > 0 ? (
        <a class="badge muted" href={href("findings", { q })}>
          Not fully judged
        </a>
      ) : (
        !summary && <span class="badge ok">No findings</span>
      )}
    </span>
  );
}
