import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type ApiError, get, QUERY } from "../api/client";
import { useTypes } from "../api/discovery";
import { objectKey } from "../api/objects";
import type { TextMatchList, WordMatch } from "../api/types";
import { useLive } from "../api/use-live";
import { FRESH, useGet, useRequest } from "../api/use-request";
import { Button } from "../components/button";
import { Cell, Marked } from "../components/cell";
import { Icon } from "../components/icon";
import { Answered, Empty, Warnings } from "../components/states";
import { lastWord, number, plural, text } from "../format";
import { at, hrefWith, objectHref, setParams } from "../router";
import { FieldPicker } from "./field-picker";
import { searchParams, wordsOf } from "./query";
import { fetchRows, listOf, type Row, type ShownColumn } from "./rows";
import { type Search, type SearchViewProps, Toolbar, useReport } from "./toolbar";
import { nextSort, orderBy, reversed, type View } from "./view";
import { MOST_ROWS, VirtualTable } from "./virtual-table";

/** The rows that are held start a step or two before those in view, and move a step at a time. */
const STEP = 40;
const EXPORT_PAGE = 5000;

const TEXT_MATCHES = `${QUERY}/textmatches`;

function described(matches: WordMatch[] = []): string {
  return matches.map(({ field, text }) => `${field}: ${text}`).join("\n");
}

/** What each object that a search for words finds has matched. */
async function allMatches({ query }: Search, signal: AbortSignal) {
  const all = new Map<string, string>();
  let token: string | undefined;
  do {
    const params = { ...searchParams(query), limit: EXPORT_PAGE, continue: token };
    const { data } = await get<TextMatchList>(TEXT_MATCHES, params, { signal });
    for (const { object, matches } of data.items) all.set(objectKey(object), described(matches));
    token = data.metadata.continue;
  } while (token);
  return all;
}

async function* allRows(search: Search, asStored: boolean, signal: AbortSignal) {
  const matches = wordsOf(search.query).length > 0 ? await allMatches(search, signal) : undefined;
  let token: string | undefined;
  do {
    const { data } = await fetchRows(search, { limit: EXPORT_PAGE, continue: token }, signal, asStored);
    if (!token) yield [[...data.columns.map(({ heading }) => heading), ...(matches ? ["Match"] : [])]];
    yield data.rows.map(({ cells, object }) => (matches ? [...cells, matches.get(objectKey(object))] : cells));
    token = data.metadata.continue;
  } while (token);
}

/** A sort that the server refuses, as one by another kind's column, leaves the address. Gives a notice of that. */
function useSoundSort({ q, sort }: View, error?: ApiError): string[] {
  const [dropped, setDropped] = useState({ q, notices: [] as string[] });
  const problem = sort && error?.code === 400 && /^orderby: (.*)/s.exec(error.message)?.[1];
  useLayoutEffect(() => {
    if (!problem) return;
    setDropped({ q, notices: [`These are not sorted by ${sort.replace(/^-/, "")}: ${problem.split(";")[0]}`] });
    setParams({ sort: null }, { replace: true });
  }, [problem]);
  return dropped.q === q && !sort ? dropped.notices : [];
}

export function Results({ search, change, report }: SearchViewProps) {
  const { query, view, types } = search;
  const params = searchParams(query);
  const order = JSON.stringify([params, view.sort, at.value]);
  const [scrolled, setScrolled] = useState({ order, offset: 0 });
  const offset = scrolled.order === order ? scrolled.offset : 0;
  const page = { continue: offset || null, limit: 3 * STEP + Math.ceil(screen.height / 1000) * STEP };

  const request = useRequest(
    async (signal) => {
      const from = async (offset: number) => {
        const { data, warnings } = await fetchRows(
          search,
          { ...page, continue: offset || null, withRemainingCount: true },
          signal,
        );
        const total = offset + data.rows.length + (data.metadata.remainingItemCount ?? 0);
        return { data: { ...data, order, offset, total }, warnings };
      };
      const answer = await from(offset);
      // A page beyond the end of a list that has shrunk does not say how long it now is.
      return offset > 0 && answer.data.rows.length === 0 ? from(0) : answer;
    },
    [order, offset, view.column, view.wide, types.length],
    FRESH,
  );
  const { data } = request;
  const asStored = data?.asStored ?? false;
  const list = listOf(query, asStored);
  const sortNotices = useSoundSort(view, request.error);
  const live = useLive(request, list.path, list.params);
  useReport(report, request, data?.total);

  const words = wordsOf(query);
  const matches = useGet<TextMatchList>(
    words.length > 0 ? TEXT_MATCHES : null,
    { ...params, ...page, orderby: orderBy(view.sort) },
    { refreshSeconds: 30, waiting: request.loading },
  );
  const matchOf = new Map(matches.data?.items.map((item) => [objectKey(item.object), item.matches]));

  const { reload: reloadTypes } = useTypes();
  const hasNewType = data?.rows.some(({ object }) => !object.resource);
  useEffect(() => {
    if (hasNewType) reloadTypes();
  }, [hasNewType]);

  const cells = ({ object, cells }: Row, columns: ShownColumn[]) => (
    <>
      {columns.map(({ heading }, index) => (
        <td key={index} title={text(cells[index]).length > 40 ? text(cells[index]) : undefined}>
          {index === 0 ? (
            <a href={objectHref(object)}>{object.name}</a>
          ) : (
            <Cell column={heading} value={cells[index]} />
          )}
        </td>
      ))}
      {words.length > 0 && <MatchCell matches={matchOf.get(objectKey(object))} words={words} />}
    </>
  );

  return (
    <>
      <Toolbar
        search={search}
        summary={data && plural(data.total, "object")}
        exported={(signal) => allRows(search, asStored, signal)}
        asStored={asStored}
      >
        {data && live && request.warnings.length === 0 && !request.error && (
          <span class="badge ok">
            <span class="dot" /> Live
          </span>
        )}
        <FieldPicker
          label="Add a column"
          params={params}
          fields={view.column}
          onChange={(column) => change({ column })}
        />
        {query.types.length === 1 && (
          <Button icon="columns" look="quiet" aria-pressed={view.wide} onClick={() => change({ wide: !view.wide })}>
            Wide
          </Button>
        )}
      </Toolbar>
      <Warnings warnings={sortNotices} />
      <Answered request={request}>
        {({ total, columns, rows, ...shown }) =>
          total === 0 ? (
            <Empty title="Nothing matches" icon="search">
              <p>No object that you may see fits every term. Try taking one away.</p>
            </Empty>
          ) : (
            <VirtualTable
              listing={shown.order}
              label="Results"
              total={total}
              columns={columns.length + Math.min(words.length, 1)}
              onScroll={(row) =>
                setScrolled({ order: shown.order, offset: Math.max(0, Math.floor(row / STEP) - 1) * STEP })
              }
              headings={
                <>
                  {columns.map((column, index) => (
                    <Heading key={`${index}${column.heading}`} {...column} sort={view.sort} />
                  ))}
                  {words.length > 0 && <Heading heading="Match" field="match" sort={view.sort} />}
                </>
              }
              row={(index) => {
                const row = rows[index - shown.offset];
                return row && cells(row, columns);
              }}
            />
          )
        }
      </Answered>
      {data && data.total > MOST_ROWS && (
        <p class="muted">The table scrolls through the first {number(MOST_ROWS)}. An export has them all.</p>
      )}
    </>
  );
}

function Heading({ heading, field, sort }: ShownColumn & { sort: string }) {
  const direction = sort === field ? "ascending" : sort === reversed(field) ? "descending" : undefined;
  return (
    <th scope="col" aria-sort={direction}>
      <a href={hrefWith({ sort: nextSort(sort, field) })}>
        {heading}
        <Icon name={direction === "descending" ? "down" : "up"} />
      </a>
    </th>
  );
}

function MatchCell({ matches = [], words }: { matches?: WordMatch[]; words: string[] }) {
  const [first] = matches;
  return (
    <td class="match" title={described(matches)}>
      {first && (
        <>
          <span class="muted">{lastWord(first.field)}: </span>
          <Marked text={first.text} words={words} />
        </>
      )}
    </td>
  );
}
