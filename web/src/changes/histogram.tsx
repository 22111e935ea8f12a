import { useState } from "preact/hooks";
import type { Params } from "../address";
import { useRequest } from "../api/use-request";
import { Loading } from "../components/states";
import { dateTime, number, plural } from "../format";
import { setParams } from "../router";
import { type Changes, readChanges } from "./api";
import { bucketSeconds, clock, type Range, timestamp } from "./time";
import { LOOKS } from "./timeline";

const SERIES = [
  ["created", LOOKS.Created.tone],
  ["changed", LOOKS.Changed.tone],
  ["deleted", LOOKS.Deleted.tone],
] as const;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

type Counted = Changes & Range & { step: number };

/** `range` is asked for at each refresh, as one that ends now moves. `identity` changes when its meaning does. */
export function Histogram({ search, range, identity }: { search: Params; range: () => Range; identity: unknown }) {
  const { data, error } = useRequest<Counted>(
    async (signal) => {
      const { start, end } = range();
      const seconds = bucketSeconds({ start, end });
      const params = { ...search, since: timestamp(start), before: timestamp(end), bucketSeconds: seconds };
      const { data, warnings } = await readChanges(params, signal);
      const step = seconds * 1000;
      const whole = { start: Math.floor(start / step) * step, end: Math.ceil(end / step) * step };
      return { data: { ...data, ...whole, step }, warnings };
    },
    [search, identity],
    { refreshSeconds: 10 },
  );
  // The timeline asks the same question, and shows the error.
  if (!data && error) return null;
  return (
    <section class="card histogram" aria-label="Changes over time">
      {data ? <Chart counted={data} /> : <Loading />}
    </section>
  );
}

function Chart({ counted: { buckets, gaps, start, end, step, more } }: { counted: Counted }) {
  const bars = Array.from({ length: (end - start) / step }, (_, index) => {
    const time = start + index * step;
    const parts = buckets.filter((bucket) => Date.parse(bucket.start) === time);
    const counts = SERIES.map(([name]) => sum(parts.map((bucket) => bucket[name])));
    return { time, counts, total: sum(counts) };
  });
  const tallest = Math.max(1, ...bars.map(({ total }) => total));
  const [pointed, point] = useState<number>();
  const [anchor, setAnchor] = useState<number>();
  const cursor = Math.min(pointed ?? Infinity, bars.length - 1);
  const [low, high] = [Math.min(anchor ?? cursor, cursor), Math.max(anchor ?? cursor, cursor)];
  const chosen = pointed === undefined ? bars : bars.slice(low, high + 1);
  const since = timestamp(start + low * step);
  const before = timestamp(start + (high + 1) * step);
  const total = plural(sum(chosen.map((bar) => bar.total)), "change");
  const share = (time: number) => Math.min(Math.max((time - start) / (end - start), 0), 1) * 100;

  function under(event: PointerEvent & { currentTarget: HTMLElement }) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    return Math.min(Math.max(Math.floor(((event.clientX - left) / width) * bars.length), 0), bars.length - 1);
  }
  function clear() {
    point(undefined);
    setAnchor(undefined);
  }
  function zoom() {
    setParams({ since, before });
    clear();
  }
  function onKeyDown(event: KeyboardEvent) {
    const to = { ArrowLeft: cursor - 1, ArrowRight: cursor + 1, Home: 0, End: bars.length - 1 }[event.key];
    if (event.key === "Enter") zoom();
    if (to === undefined) return;
    event.preventDefault();
    setAnchor(event.shiftKey ? (anchor ?? cursor) : undefined);
    point(Math.max(to, 0));
  }

  return (
    <>
      <div class="histogram-legend">
        <strong>{more ? `At least ${total}` : total}</strong>
        {SERIES.map(([name, tone], series) => (
          <span key={name} class="muted">
            <span class={`dot ${tone}`} /> {number(sum(chosen.map(({ counts }) => counts[series] ?? 0)))} {name}
          </span>
        ))}
        <span class="spacer" />
        <span class="muted wide-only">
          {pointed === undefined ? "Click or drag to zoom in" : `${dateTime(since)} to ${clock(before)}`}
        </span>
      </div>
      <div
        class="histogram-bars"
        role="slider"
        tabIndex={0}
        aria-label="Time. Shift and the arrows choose a range, and Enter zooms in"
        aria-valuemin={0}
        aria-valuemax={bars.length - 1}
        aria-valuenow={cursor}
        aria-valuetext={`${dateTime(since)}: ${plural(bars[cursor]?.total ?? 0, "change")}`}
        onKeyDown={onKeyDown}
        onBlur={clear}
        onPointerMove={(event) => point(under(event))}
        onPointerDown={(event) => {
          if (event.button) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          point(under(event));
          setAnchor(under(event));
        }}
        onPointerUp={() => anchor !== undefined && zoom()}
        onPointerLeave={clear}
      >
        {gaps
          .filter(({ resources }) => !resources)
          .map(({ cluster, time, until }) => (
            <span
              key={cluster + time}
              class="histogram-gap"
              style={{ left: `${share(Date.parse(time))}%`, right: `${100 - share(until ? Date.parse(until) : end)}%` }}
            />
          ))}
        {bars.map(({ time, counts }, index) => (
          <div key={time} class={pointed !== undefined && index >= low && index <= high ? "chosen" : undefined}>
            {SERIES.map(([name, tone], series) => {
              const count = counts[series] ?? 0;
              return count > 0 && <span key={name} class={tone} style={{ height: `${(count / tallest) * 100}%` }} />;
            })}
          </div>
        ))}
      </div>
      <div class="histogram-axis muted" aria-hidden="true">
        {TICKS.map((tick) => (
          <span key={tick}>{tickLabel(start + tick * (end - start), end - start)}</span>
        ))}
      </div>
    </>
  );
}

function tickLabel(time: number, length: number): string {
  if (length > 2 * 86400e3) return new Date(time).toLocaleDateString([], { month: "short", day: "numeric" });
  return clock(time, length > 600e3 ? "short" : "medium");
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
