import { useState } from "preact/hooks";
import type { Params } from "../address";
import { asApiError, get } from "../api/client";
import { qualifiedName } from "../api/objects";
import type { Finding, FindingList, FindingSummary } from "../api/types";
import { Button } from "../components/button";
import { download } from "../components/download";
import { useFew } from "../components/few";
import { Card, PageHeader, Tabs } from "../components/page";
import { ChoiceSetting, Settings, TextSetting } from "../components/settings";
import { Answered } from "../components/states";
import { number } from "../format";
import { hrefWith, param } from "../router";
import { Filter, useFilter } from "../search/filter";
import { ExportButton } from "../search/toolbar";
import { FINDINGS, grouped, only, STANDINGS, type Standing, standing, useFindings } from "./api";
import { FindingRows } from "./list";
import { NoFindings, NotJudged, Tally } from "./summary";

const GROUPINGS = {
  "": "Nothing",
  check: "Check",
  cluster: "Cluster",
  label: "Team label",
  "namespace-label": "Namespace label",
};
const PROFILES = ["best-practice", "pod-security", "upgrade"];
const USUAL_LABEL = "team";
const HEADINGS = "Severity Cluster Namespace Kind Name Check Since Message Field Remedy Effects Exemption ID".split(
  " ",
);

function cells(finding: Finding): unknown[] {
  const { severity, object, check, since, message, field, remedy, effects = [], moreEffects, exemption, id } = finding;
  const affected = effects.map(({ object }) => `${object.kind} ${qualifiedName(object)}`);
  if (moreEffects) affected.push(`and ${moreEffects} more`);
  const place = [object.cluster, object.namespace, object.kind, object.name];
  return [severity, ...place, check, since, message, field, remedy, affected.join(", "), exemption?.reason, id];
}

function among(findings: Finding[], standings: Standing[]): Finding[] {
  return findings.filter((finding) => standings.includes(standing(finding)));
}

function tabNames(summary?: FindingSummary): Record<string, string> {
  const named = (name: string, count?: number) => (count === undefined ? name : `${name} ${number(count)}`);
  return {
    "": named("Open", summary && summary.critical + summary.warning + summary.info),
    critical: named("Critical", summary?.critical),
    warning: named("Warning", summary?.warning),
    info: named("Info", summary?.info),
    exempt: named("Exempt", summary?.exempt),
  };
}

export function FindingsPage() {
  const filter = useFilter();
  const by = param("by");
  const label = by.endsWith("label") && (param("label") || USUAL_LABEL);
  const search = filter && {
    ...filter,
    check: param("check"),
    profile: param("profile"),
    withExempt: true,
  };
  const request = useFindings(search && { ...search, by: label ? `${by}:${label}` : by });
  const show = STANDINGS.find((each) => each === param("show"));
  const standings = STANDINGS.filter((each) => (show ? each === show : each !== "exempt"));
  const all = request.data?.items ?? [];
  const shown = among(all, standings);

  async function* exported() {
    yield [HEADINGS, ...shown.map(cells)];
  }

  return (
    <div class="page">
      <PageHeader title="Findings" detail="What is wrong, why, and what to do, worst first">
        {search && request.data && (
          <>
            <ExportButton name="findings" exported={exported} />
            <ExportJson search={search} standings={standings} />
          </>
        )}
      </PageHeader>
      <Filter placeholder="cluster:prod-* namespace:shop team=checkout" error={request.error} />
      <Settings>
        <ChoiceSetting name="by" label="Group by" names={GROUPINGS} />
        {label && <TextSetting name="label" label="Label" placeholder={USUAL_LABEL} size={14} />}
        <TextSetting
          name="check"
          label="Only these checks"
          placeholder="All"
          suggestions={[...new Set(all.map(({ check }) => check))].sort()}
        />
        <TextSetting name="profile" label="Also these profiles" placeholder="None" suggestions={PROFILES} />
      </Settings>
      <Tabs
        label="Severity"
        names={tabNames(request.data?.summary)}
        chosen={show ?? ""}
        href={(show) => hrefWith({ show })}
      />
      {search && (
        <Answered request={request}>
          {({ unjudged, groups }) => (
            <>
              <NotJudged unjudged={unjudged} />
              {shown.length === 0 ? (
                <NoFindings unjudged={unjudged} only={show} />
              ) : groups ? (
                <Groups
                  groups={grouped(groups, shown)}
                  standings={standings}
                  unnamed={label ? `No ${label} label` : `No ${by}`}
                />
              ) : (
                <div class="card">
                  <FindingRows findings={shown} label="Findings" />
                </div>
              )}
            </>
          )}
        </Answered>
      )}
    </div>
  );
}

function Groups(props: { groups: ReturnType<typeof grouped>; standings: Standing[]; unnamed: string }) {
  const [shown, more] = useFew(
    props.groups.filter(({ findings }) => findings.length > 0),
    20,
  );
  return (
    <>
      {shown.map(({ value, summary, findings }) => (
        <Card key={value} title={value || props.unnamed} actions={<Tally summary={only(summary, props.standings)} />}>
          <FindingRows findings={findings} label={value || props.unnamed} />
        </Card>
      ))}
      {more}
    </>
  );
}

/** Asks again, for the changes that came before the findings. */
function ExportJson({ search, standings }: { search: Params; standings: Standing[] }) {
  const [failure, setFailure] = useState("");
  async function save() {
    setFailure("");
    try {
      const { data, warnings } = await get<FindingList>(FINDINGS, search);
      const list = { ...data, summary: only(data.summary, standings), items: among(data.items, standings), warnings };
      download("portolan-findings.json", "application/json", [JSON.stringify(list, null, 2)]);
    } catch (error) {
      setFailure(`Nothing was exported: ${asApiError(error).message}`);
    }
  }
  return (
    <>
      <Button icon="download" aria-label="Export JSON" onClick={save}>
        JSON
      </Button>
      {failure && (
        <span class="bad" role="alert">
          {failure}
        </span>
      )}
    </>
  );
}
