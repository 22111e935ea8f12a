import type { ComponentChildren } from "preact";
import type { Params } from "../address";
import { nameList, objectKey } from "../api/objects";
import type { Finding, FindingList } from "../api/types";
import { useGet } from "../api/use-request";
import { FieldChanges } from "../changes/fields";
import { Icon } from "../components/icon";
import { ObjectLink } from "../components/object-link";
import { Answered } from "../components/states";
import { age, dateTime, number, plural, sentence } from "../format";
import { objectHref } from "../router";
import { FINDINGS } from "./api";
import { Exempt, Exempted } from "./exemption";

function Part({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** The server puts commands between backticks. */
function Prose({ text }: { text: string }) {
  const parts = sentence(text).split(/`([^`]+)`/);
  return <p>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</p>;
}

/** A finding's cause, its effects, the change before it, and its way out. */
export function Details({ finding, asked }: { finding: Finding; asked: Params }) {
  const {
    id,
    check,
    object,
    message,
    field,
    remedy,
    since,
    effects = [],
    moreEffects,
    exemption,
    deployedBy,
  } = finding;
  const { cluster: clusters, namespace: namespaces, name } = object;
  const again = { ...asked, check, clusters, namespaces, names: nameList(name), withExempt: true };
  const explained = useGet<FindingList>(FINDINGS, again);
  return (
    <div class="finding-details">
      <dl>
        <Part name="Cause">
          <p>
            <ObjectLink object={object} />
            {object.kind !== "PediaCluster" && ` in ${object.cluster}`}
            {since && <span class="muted">, since {dateTime(since)}</span>}
          </p>
          <Prose text={message} />
          {field && <code class="muted">{field}</code>}
        </Part>
        <Part name="Effects">
          {effects.length === 0 && <span class="muted">None is known</span>}
          {effects.map(({ object, pods }) => (
            <p key={objectKey(object)}>
              <ObjectLink object={object} />{" "}
              {pods && object.kind !== "Pod" && <span class="muted">({plural(pods, "Pod")})</span>}
            </p>
          ))}
          {moreEffects && <p class="muted">and {number(moreEffects)} more</p>}
        </Part>
        <Part name="Changed before">
          <Answered request={explained} quiet>
            {({ items }) => <Changed finding={items.find((each) => each.id === id)} />}
          </Answered>
        </Part>
        {deployedBy && (
          <Part name="Deployed by">
            <ObjectLink object={deployedBy} /> in {deployedBy.cluster}{" "}
            <code class="muted">{[deployedBy.repository, deployedBy.revision].filter(Boolean).join(" @ ")}</code>
          </Part>
        )}
        <Part name="Remedy">
          <Prose text={remedy} />
        </Part>
        {exemption && (
          <Part name="Exemption">
            <Exempted exemption={exemption} />
          </Part>
        )}
      </dl>
      <div class="actions">
        {object.kind !== "PediaCluster" && (
          <>
            <a class="button" href={objectHref(object, "graph", { view: "impact" })}>
              <Icon name="graph" />
              Impact
            </a>
            <a class="button" href={objectHref(object, "object", { tab: "history" })}>
              <Icon name="changes" />
              History
            </a>
          </>
        )}
        {!exemption && <Exempt finding={finding} />}
      </div>
    </div>
  );
}

function Changed({ finding }: { finding?: Finding }) {
  if (finding?.changeUnknown) return <span class="muted">Not known, as the history is long. Open its History</span>;
  if (!finding?.changed) return <span class="muted">No change was found</span>;
  const { object, type, manager, seenBy, time, fields } = finding.changed;
  return (
    <>
      <p>
        <ObjectLink object={object} /> was {type.toLowerCase()}
        {manager && ` by ${manager}`}
        {seenBy === "List" && ", noticed"}{" "}
        <a class="link" href={objectHref(object, "object", { tab: "history" })} title={dateTime(time)}>
          {age(time)} ago
        </a>
      </p>
      <FieldChanges fields={fields} />
    </>
  );
}
