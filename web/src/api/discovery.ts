import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Answer, FLEET, get } from "./client";
import { groupOf, isInGroup, type List } from "./objects";
import type { TypeRef } from "./types";
import type { Request } from "./use-request";

export interface ResourceType extends TypeRef {
  namespaced: boolean;
  /** What kubectl would take for it, in lower case. */
  aliases: string[];
  /** Another group in which Kubernetes serves the same objects. */
  secondGroup?: string;
}

interface Group {
  metadata: { name?: string };
  versions: {
    version: string;
    resources?: {
      resource: string;
      responseKind: { kind: string };
      scope: string;
      verbs: string[];
      shortNames?: string[];
      /** On a type that only repeats the one of its name in that group. */
      primaryGroup?: string;
    }[];
  }[];
}

const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/** Each synced type once, in its preferred version, with the core group first. */
export async function discover(signal: AbortSignal): Promise<Answer<ResourceType[]>> {
  const roots = ["api", "apis"].map((root) => get<List<Group>>(`${FLEET}/${root}`, {}, { signal, accept: AGGREGATED }));
  const types = new Map<string, ResourceType>();
  const twins: { name: string; group: string; primary: string }[] = [];
  for (const { metadata, versions } of (await Promise.all(roots)).flatMap((answer) => answer.data.items)) {
    for (const { version, resources = [] } of versions) {
      for (const { resource, responseKind, scope, verbs, shortNames = [], primaryGroup } of resources) {
        const group = metadata.name ?? "";
        const name = `${group}/${resource}`;
        // `kubectl top` finds its types here too, but they are relayed, and cannot be searched.
        if (types.has(name) || !verbs.includes("watch")) continue;
        if (primaryGroup !== undefined) twins.push({ name, group, primary: `${primaryGroup}/${resource}` });
        types.set(name, {
          apiVersion: group ? `${group}/${version}` : version,
          kind: responseKind.kind,
          resource,
          namespaced: scope === "Namespaced",
          aliases: [resource, responseKind.kind.toLowerCase(), ...shortNames],
        });
      }
    }
  }
  for (const { name, group, primary } of twins) {
    const type = types.get(primary);
    if (type && types.delete(name)) type.secondGroup = group;
  }
  return { data: [...types.values()], warnings: [] };
}

export const Types = createContext<Request<ResourceType[]>>({ warnings: [], loading: true, reload() {} });

/** The fleet's types. The shell keeps them fresh, so a new CRD appears without a reload. */
export function useTypes(): Request<ResourceType[]> {
  return useContext(Types);
}

export function typeOfKind(types: ResourceType[], of: { apiVersion: string; kind: string }): ResourceType | undefined {
  return types.find((type) => type.kind === of.kind && isInGroup(type, groupOf(of.apiVersion)));
}
