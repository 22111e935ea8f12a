import { get } from "../api/client";
import { COUNTS, useCounts } from "../api/counts";
import type { Counts } from "../api/types";
import { FRESH } from "../api/use-request";
import { Headings } from "../components/cell";
import { Answered, Empty } from "../components/states";
import { dateTime, number, plural } from "../format";
import { hrefWith } from "../router";
import { FieldPicker } from "./field-picker";
import { narrowed, timeOfKey } from "./narrowed";
import { searchParams } from "./query";
import { type SearchViewProps, Toolbar, useReport } from "./toolbar";
import { groupedBy } from "./view";

const MOST_BARS = 200;

function label(field: string, key: string | null): string {
  const time = timeOfKey(field, key);
  return time ? dateTime(time) : key || (key === null || field === "namespace" ? "(none)" : "(empty)");
}

export function Groups({ search, change, report }: SearchViewProps) {
  const { query, view, types } = search;
  const by = groupedBy(view);
  const filters = searchParams(query);
  const params = { ...filters, by: by.join() };
  const request = useCounts({ ...params, limit: MOST_BARS }, FRESH);
  const { data } = request;
  useReport(report, request, data?.total);

  async function* exported(signal: AbortSignal) {
    const { groups } = (await get<Counts>(COUNTS, params, { signal })).data;
    yield [
      [...by, "count"],
      ...groups.map(({ keys, count }) => [...keys.map((key, index) => timeOfKey(by[index] ?? "", key) ?? key), count]),
    ];
  }

  function groupHref(keys: (string | null)[]) {
    const narrow = (text: string | undefined, field: string, index: number) =>
      text === undefined ? text : narrowed(text, types, field, keys[index] ?? null);
    const q = by.reduce(narrow, view.q);
    return q && hrefWith({ q, show: null });
  }

  const more = data?.metadata.remainingItemCount ?? 0;
  return (
    <>
      <Toolbar
        search={search}
        exported={exported}
        summary={data && `${plural(data.total, "object")} in ${plural(data.groups.length + more, "group")}`}
      >
        <FieldPicker
          label="Group by a field"
          params={filters}
          builtIn={["cluster", "namespace", "kind", "name"]}
          fields={by}
          onChange={(by) => change({ by })}
        />
      </Toolbar>
      <Answered request={request}>
        {({ groups, by }) =>
          groups.length === 0 ? (
            <Empty title="Nothing to count" icon="bars" />
          ) : (
            <div class="virtual">
              <table class="table bars" aria-label="Groups">
                <thead>
                  <tr>
                    <Headings names={by} />
                    <th scope="col" colSpan={2}>
                      Objects
                    </th>
                  </tr>
                </thead>
                <tbody>
                  {groups.map(({ keys, count }) => (
                    <tr key={JSON.stringify(keys)}>
                      {keys.map((key, index) => (
                        <td key={index} title={key ?? undefined}>
                          <a href={groupHref(keys)} tabIndex={index ? -1 : undefined} class={key ? undefined : "muted"}>
                            {label(by[index] ?? "", key)}
                          </a>
                        </td>
                      ))}
                      <td class="bar-count">
                        <a href={groupHref(keys)} tabIndex={-1}>
                          {number(count)}
                        </a>
                      </td>
                      <td class="bar-track">
                        <div class="bar" style={{ width: `${(100 * count) / (groups[0]?.count ?? count)}%` }} />
                      </td>
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
          )
        }
      </Answered>
      {more > 0 && <p class="muted">These are the {MOST_BARS} largest groups. An export has them all.</p>}
    </>
  );
}
