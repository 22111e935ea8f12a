#!/usr/bin/env bash
# Copies the operator's objects from apps.portolan.dev to workloads.portolan.dev, and gives their children to the copies.
# It works in kubectl's current context, and needs jq. CHANGELOG.md has the steps before and after it.
# It may be run again. Unless it succeeds, deleting the former CRDs deletes the workloads too.
set -euo pipefail

old=apps.portolan.dev new=workloads.portolan.dev
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
list_copies() { kubectl get "applications.$new,pipelines.$new,modules.$new" -A -o json >"$work/copies.json"; }

# A new CRD is served a moment after it is established.
kubectl wait --for=condition=Established crd {applications,pipelines,modules}.$new >/dev/null
for _ in {1..30}; do list_copies 2>/dev/null && break || sleep 1; done

# Owners come before their children.
for kind in {applications,pipelines,modules}.$old deployments services; do
  list_copies
  kubectl get "$kind" -A -o json --show-managed-fields |
    jq -c --arg old $old/v1alpha1 --arg new $new/v1alpha1 --slurpfile copies "$work/copies.json" '
      ($copies[0].items | INDEX([.metadata.namespace, .kind, .metadata.name]) | map_values(.metadata.uid)) as $uids
      | .items[] | select(any(., .metadata.ownerReferences[]?; .apiVersion == $old)) | .metadata.namespace as $namespace
      | select($uids[[$namespace, .kind, .metadata.name] | tostring] | not)
      | (.metadata.ownerReferences[]? | select(.apiVersion == $old)) |=
          (.apiVersion = $new | .uid = ($uids[[$namespace, .kind, .name] | tostring] // error("\(.kind) \($namespace)/\(.name) has no copy")))
      | if .apiVersion == $old then .apiVersion = $new | del(.status, .metadata["uid", "resourceVersion", "managedFields"]) else . end' \
      >"$work/moved.json"
  case $kind in *.$old) verb=create ;; *) verb=replace ;; esac
  [ ! -s "$work/moved.json" ] || kubectl $verb -f "$work/moved.json"
done
echo "Every object has its copy in $new, and no Deployment or Service belongs to $old."
