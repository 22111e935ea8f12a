import { useMemo } from "preact/hooks";
import { useTypes } from "../api/discovery";
import { Icon } from "../components/icon";
import { PageHeader, Tabs } from "../components/page";
import { Answered, Empty } from "../components/states";
import { dateTime } from "../format";
import { at, hrefWith, param, setParams } from "../router";
import { locate, parseQuery, searchParams } from "../search/query";
import { SearchBox } from "../search/search-box";
import { Histogram } from "./histogram";
import { StatusSwitch, withStatus } from "./status-switch";
import { moment, type Range, timestamp } from "./time";
import { Timeline, useTimeline } from "./timeline";

const LENGTHS = ["15m", "1h", "6h", "24h", "7d"];
const NAMES = Object.fromEntries(LENGTHS.map((length) => [length, length]));
const USUAL_LENGTH = "1h";

/** The range in the address. It ends no later than the page's time, and a length counts back from its end. */
function range(): Range {
  const ends = [param("before"), at.value ?? ""].map((time) => moment(time)).filter(Number.isFinite);
  const end = Math.min(Date.now(), ...ends);
  const start = moment(param("since"), end);
  return { start: start < end && start > 0 ? start : moment(USUAL_LENGTH, end), end };
}

export function ChangesPage() {
  const discovery = useTypes();
  const query = parseQuery(param("q"), discovery.data ?? []);
  const search = discovery.data && query.mistakes.length === 0 && { ...searchParams(query), withStatus: withStatus() };
  const since = param("since") || USUAL_LENGTH;
  const before = param("before") || at.value;
  // Fixed once for each address, or a range that is relative to now would be asked for at each drawing.
  const { start, end } = useMemo(range, [since, before, at.value]);
  // A change of status would be taken for the cause of whatever came next.
  const foldRollouts = !withStatus();
  const timeline = useTimeline(search || null, {
    since: timestamp(start),
    before: before && timestamp(end),
    foldRollouts,
  });
  const { error } = timeline;
  const mistake = discovery.data && (query.mistakes[0] ?? (error && locate(query, error.message)));
  const longer = LENGTHS.find((length) => moment(length, end) < start - 1000);

  const empty = (
    <Empty title="Nothing changed in this time" icon="changes">
      {longer && (
        <a class="button" href={hrefWith({ since: longer })}>
          Look back {longer}
        </a>
      )}
    </Empty>
  );
  return (
    <div class="page changes-page">
      <PageHeader title="Changes" detail={before ? `Up to ${dateTime(timestamp(end))}` : "As they happen"}>
        {param("before") && (
          <a class="button" href={hrefWith({ since: null, before: null })}>
            <Icon name="close" />
            Zoom out
          </a>
        )}
        <Tabs
          label="Length of time"
          look="segments"
          names={NAMES}
          chosen={since}
          href={(since) => hrefWith({ since })}
        />
        <StatusSwitch />
      </PageHeader>
      <SearchBox
        placeholder="Filter, such as deploy cluster:prod-* namespace:shop app=web"
        value={param("q")}
        mistake={mistake}
        onSearch={(q) => setParams({ q })}
        quiet
      />
      <Answered request={discovery} quiet>
        {() =>
          search &&
          !mistake && (
            <>
              <Histogram search={search} range={range} identity={[since, before]} />
              <Timeline request={timeline} empty={empty} />
            </>
          )
        }
      </Answered>
    </div>
  );
}
