import { useEffect } from "preact/hooks";
import type { Params } from "../address";
import { asApiError, QUERY, send } from "../api/client";
import type { Finding, FindingGroup, FindingList, FindingSummary, Unjudged } from "../api/types";
import { visible } from "../api/use-live";
import { type Request, useGet } from "../api/use-request";
import { lines } from "../api/watch";
import { at } from "../router";

export const FINDINGS = `${QUERY}/findings`;
const PAUSE_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 5000;

/** What a finding counts as. */
export type Standing = keyof FindingSummary;
export const STANDINGS: Standing[] = ["critical", "warning", "info", "exempt"];

export function standing({ severity, exemption }: Finding): Standing {
  return exemption ? "exempt" : severity;
}

/** With the other standings at zero. */
export function only(summary: FindingSummary, standings: Standing[]): FindingSummary {
  const kept = Object.fromEntries(standings.map((each) => [each, summary[each]]));
  return { critical: 0, warning: 0, info: 0, exempt: 0, ...kept };
}

/** The listed findings of each of the server's groups, in its order. */
export function grouped(groups: FindingGroup[] = [], findings: Finding[]) {
  const members = new Map(groups.map(({ value }) => [value, [] as Finding[]]));
  for (const finding of findings) for (const value of finding.groups ?? []) members.get(value)?.push(finding);
  return groups.map((group) => ({ ...group, findings: members.get(group.value) ?? [] }));
}

export function unjudgedIn(cluster: string, unjudged: Unjudged[]): Unjudged[] {
  return unjudged.filter((each) => (each.cluster ?? cluster) === cluster);
}

/** Calls `changed` whenever a finding may have opened, changed or closed, until `signal` or a refusal ends it. */
async function follow(params: Params, signal: AbortSignal, changed: () => void) {
  const question = { ...params, by: null, watch: true, allowWatchBookmarks: true };
  while (!signal.aborted) {
    // A watch starts with all that are open, and its first bookmark ends those.
    let begun = false;
    try {
      for await (const line of lines(await send(FINDINGS, question, { signal }))) {
        const isBookmark = JSON.parse(line).type === "BOOKMARK";
        if (isBookmark !== begun) changed();
        begun ||= isBookmark;
      }
    } catch (thrown) {
      const { code } = asApiError(thrown);
      if (code >= 400 && code < 500 && code !== 429) return;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}

/**
 * Findings, kept current. Only the server ranks and counts them, so an event makes the page ask again.
 * No event tells of what cannot be judged, and so it also asks by the clock.
 */
export function useFindings(search: Params | null, limit?: number): Request<FindingList> {
  // The log is searched only for the finding that is opened.
  const params = { ...search, withChanges: "false" };
  const request = useGet<FindingList>(search && FINDINGS, { ...params, limit }, { refreshSeconds: 10 });
  const following = visible.value && !at.value && !request.loading && Boolean(request.data);
  useEffect(() => {
    if (!following) return;
    const abort = new AbortController();
    let timer: number | undefined;
    follow(params, abort.signal, () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        request.reload();
      }, PAUSE_MILLISECONDS);
    });
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [following, JSON.stringify(params)]);
  return request;
}
