const UNITS = [
  ["y", 365 * 86400],
  ["d", 86400],
  ["h", 3600],
  ["m", 60],
] as const;

let shownTime = Date.now;

/** Ages count from the page's clock, which may be in the past. */
export function countAgesFrom(clock: () => number) {
  shownTime = clock;
}

/** How long before `now` a time was, in one unit: `90s`, `5m`, `3d`. */
export function age(time: string, now = shownTime()): string {
  const seconds = Math.max(0, (now - Date.parse(time)) / 1000);
  if (Number.isNaN(seconds)) return time;
  const [unit, length] = UNITS.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${Math.floor(seconds / length)}${unit}`;
}

/** In the reader's language and time zone. */
export function dateTime(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime())
    ? String(time)
    : date.toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

export function number(value: number): string {
  return value.toLocaleString("en");
}

export function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The server's messages start in lower case and have no full stop. Their times become the reader's, unless quoted. */
export function sentence(message: string): string {
  return message
    .replace(/(?<!["=])\b\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) => dateTime(time))
    .replace(/between (.+) and \1$/, "at $1")
    .replace(/^[a-z]+\b(?![-./:])/, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}

/** Any JSON value on one line, with nothing for a missing one. */
export function text(value: unknown): string {
  return value === null || value === undefined ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** A short name for a field: `image` for `spec.containers[0].image`. */
export function lastWord(field: string): string {
  return field.match(/\p{L}[\p{L}\d_-]*/gu)?.at(-1) ?? field;
}

/** Turns how long ago, such as `1h30m`, into a time. Any other form of `at` is a time already. */
export function instant(at: string, now = Date.now()): string {
  if (!/^(\d+[smhd])+$/.test(at)) return at;
  const parts = [...at.matchAll(/(\d+)(\w)/g)];
  const seconds = parts.map(([, count, unit]) => Number(count) * (UNITS.find(([name]) => name === unit)?.[1] ?? 1));
  return new Date(Math.max(0, now - 1000 * seconds.reduce((sum, each) => sum + each))).toISOString();
}

/** A regular expression that matches just this text, for the browser and for the server. */
export function asPattern(literal: string): string {
  return literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
