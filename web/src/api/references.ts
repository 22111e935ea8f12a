import type { Params } from "../address";
import { type List, type ObjectRef, qualifiedName } from "./objects";
import { QUERY } from "./paths";
import { useGet } from "./use-request";

export interface BrokenReference {
  source: ObjectRef;
  target: { kind: string; namespace?: string; name?: string; selector?: string };
  fields: string[];
  /** If the target is there, what it lacks. */
  part?: Part;
  problem?: string;
}

export interface Part {
  sort: string;
  name: string;
}

export type BrokenReferences = List<BrokenReference> & { counts: { broken: number } };

export const UNRESOLVED = `${QUERY}/unresolvedreferences`;

export function useBrokenReferences(params: Params | null) {
  return useGet<BrokenReferences>(params && UNRESOLVED, { ...params, states: "Broken" }, { refreshSeconds: 30 });
}

export function whatIsWrong({ source, target, part, problem }: BrokenReference): string {
  const { kind, name, selector } = target;
  if (problem) return problem;
  if (!name && part) return `No ${kind} that matches ${selector || "it"} has the ${part.sort} ${part.name}`;
  if (!name) return `No ${kind} matches ${selector || "it"}`;
  const title = `${kind} ${target.namespace === source.namespace ? name : qualifiedName({ ...target, name })}`;
  return part ? `${title} has no ${part.sort} ${part.name}` : `${title} is missing`;
}
