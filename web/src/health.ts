// What Kubernetes' conventions for `status` say is wrong with an object, of any kind.

export type Tone = "ok" | "warn" | "bad" | "muted";

export interface Symptom {
  /** Follows a count of objects: "3 not ready". */
  says: string;
  /** Terms of a search that find the objects that have it. */
  terms: string[];
}

const condition = (type: string, test: string) => `status.conditions[?(@.type=="${type}")].status${test}`;

export const SYMPTOMS: Symptom[] = [
  { says: "unavailable", terms: [condition("Available", "=False")] },
  { says: "partly unavailable", terms: ["status.numberUnavailable>0"] },
  { says: "not progressing", terms: [condition("Progressing", "=False"), "status.replicas>0"] },
  { says: "degraded", terms: [condition("Degraded", "=True")] },
  { says: "failed", terms: [condition("Failed", "=True")] },
  {
    says: "not ready",
    terms: [condition("Ready", " in (False,Unknown)"), "status.phase notin (Succeeded,Failed,Pending)"],
  },
  { says: "pending", terms: ["status.phase=Pending"] },
  { says: "in phase Failed", terms: ["status.phase=Failed"] },
];

/** How to colour a condition. Most types are good when true, and those that name a trouble when false. */
export function conditionTone(type: string, status: string): Tone {
  const trouble = /Pressure|Unavailable|Fail|Degraded|Stalled|Error|Problem/.test(type);
  const virtue = /Ready|Available|Progressing|Scheduled|Initialized|Healthy|Established|Accepted|Complete|Valid/.test(
    type,
  );
  if (!trouble && !virtue) return "muted";
  if (status !== "True" && status !== "False") return "warn";
  return (status === "True") === trouble ? "bad" : "ok";
}
