import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Params } from "../address";
import { at } from "../router";
import { type Answer, type ApiError, asApiError, connected, get } from "./client";

export interface Request<Data> {
  /** The last answer. It stays while the next is on its way, and when only a reload has failed. */
  data?: Data;
  warnings: string[];
  error?: ApiError;
  /** The question is new, so `data` answers an earlier one. */
  loading: boolean;
  reload: () => void;
}

/** For a page's main answer. No watch says that a cluster has gone or come back, or that an age has grown. */
export const FRESH = { refreshSeconds: 3 };

export interface Options {
  /** Asks again this often, while the page is visible and shows the present. */
  refreshSeconds?: number;
  /** Holds the question back, so that a more urgent one has the server to itself. */
  waiting?: boolean;
}

interface Outcome<Data> {
  question?: string;
  answer?: Answer<Data>;
  error?: ApiError;
}

/** Runs `ask` whenever `key` or the page's time changes, and when a lost connection returns. Null asks nothing. */
export function useRequest<Data>(
  ask: ((signal: AbortSignal) => Promise<Answer<Data>>) | null,
  key: unknown,
  { refreshSeconds, waiting }: Options = {},
): Request<Data> {
  const question = ask ? JSON.stringify([key, at.value]) : undefined;
  const [outcome, setOutcome] = useState<Outcome<Data>>({});
  const [attempt, setAttempt] = useState(0);
  const pending = useRef(false);
  const reload = () => setAttempt((count) => count + 1);

  // A plain effect would wait for the next frame before it asked.
  useLayoutEffect(() => {
    if (!ask || waiting) return;
    const abort = new AbortController();
    const settle = (next: (last: Outcome<Data>) => Outcome<Data>) => {
      if (abort.signal.aborted) return;
      pending.current = false;
      setOutcome(next);
    };
    pending.current = true;
    ask(abort.signal).then(
      (answer) => settle(() => ({ question, answer })),
      (thrown) => {
        const error = asApiError(thrown);
        settle((last) => ({
          question,
          error,
          answer: error.passing && last.question === question ? last.answer : undefined,
        }));
      },
    );
    return () => abort.abort();
  }, [question, attempt, waiting]);

  useEffect(() => {
    let was = connected.peek();
    return connected.subscribe((is) => {
      if (is && !was) reload();
      was = is;
    });
  }, []);

  const refreshing = refreshSeconds && !at.value;
  useEffect(() => {
    if (!refreshing) return;
    const timer = setInterval(() => document.hidden || pending.current || reload(), refreshSeconds * 1000);
    return () => clearInterval(timer);
  }, [refreshing, refreshSeconds]);

  if (!ask) return { warnings: [], loading: false, reload };
  const loading = outcome.question !== question;
  const { data, warnings = [] } = outcome.answer ?? {};
  return { data, warnings, error: loading ? undefined : outcome.error, loading, reload };
}

export function useGet<Data>(path: string | null, params: Params = {}, options?: Options): Request<Data> {
  return useRequest(path ? (signal) => get<Data>(path, params, { signal }) : null, [path, params], options);
}
