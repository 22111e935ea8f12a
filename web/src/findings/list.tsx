import "./findings.css";
import { createContext } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { Params } from "../address";
import { objectKey } from "../api/objects";
import type { Finding } from "../api/types";
import { useFew } from "../components/few";
import { Icon } from "../components/icon";
import { lazy } from "../components/lazy";
import { ObjectName } from "../components/object-link";
import { age, dateTime, number, sentence } from "../format";
import { param, setParams } from "../router";
import { standing } from "./api";
import { TONES } from "./summary";

const Details = lazy(async () => (await import("./details")).Details);
const AT_ONCE = 50;

/** Beyond the check's name, what the server needs to find one of the listed findings again. */
export const Asked = createContext<Params>({});

/** Each opens in place. The address names the one that is open. */
export function FindingRows({
  findings,
  label,
  first = AT_ONCE,
}: {
  findings: Finding[];
  label: string;
  first?: number;
}) {
  const opened = param("finding");
  const [shown, more] = useFew(findings, AT_ONCE, findings.findIndex(({ id }) => id === opened) + 1, first);
  return (
    <>
      <ul class="findings" aria-label={label}>
        {shown.map((finding) => (
          <Row key={finding.id} finding={finding} open={finding.id === opened} />
        ))}
      </ul>
      {more}
    </>
  );
}

function Row({ finding, open }: { finding: Finding; open: boolean }) {
  const { id, object, message, check, since, effects = [], moreEffects = 0 } = finding;
  const asked = useContext(Asked);
  const row = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (open) row.current?.scrollIntoView({ block: "nearest" });
  }, [open]);
  const [first, ...others] = effects.map((each) => each.object).filter((each) => objectKey(each) !== objectKey(object));
  const more = others.length + moreEffects;
  return (
    <li ref={row}>
      <button
        type="button"
        class="finding"
        aria-expanded={open}
        onClick={() => setParams({ finding: open ? null : id }, { replace: true })}
      >
        <span class={`badge ${TONES[standing(finding)]}`}>{standing(finding)}</span>
        <span class="finding-title truncate">
          <ObjectName object={object} />
        </span>
        <span class="finding-cluster truncate">{object.cluster}</span>
        <span class="finding-since muted">
          {since && (
            <time dateTime={since} title={`Since ${dateTime(since)}`}>
              {age(since)}
            </time>
          )}
        </span>
        <Icon name={open ? "up" : "down"} />
        <span class="finding-message truncate muted">
          {sentence(message)}
          {first && ` · affects ${first.kind} ${first.name}${more > 0 ? ` and ${number(more)} more` : ""}`}
        </span>
        <span class="finding-check truncate muted wide-only">{check}</span>
      </button>
      {open && <Details finding={finding} asked={asked} />}
    </li>
  );
}
