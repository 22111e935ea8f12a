{{- /* The manifests of deploy/operator, to which files/operator is a link, in the release's namespace and with its image. */}}
{{- if .Values.operator.enabled }}
{{- range $file := list "crds" "rbac" "workload" }}
{{- range $.Files.Get (printf "files/operator/%s.yaml" $file) | replace "portolan-system" (quote $.Release.Namespace) | splitList "\n---\n" }}
{{- $document := fromYaml . }}
{{- range $object := $document.items | default (list $document) }}

{{- if eq $object.kind "CustomResourceDefinition" }}
  {{- include "portolan.keptDefinition" $object }}
{{- else if ne $object.kind "Namespace" }}
  {{- if eq $object.kind "Deployment" }}
    {{- $pod := $object.spec.template.spec }}
    {{- $container := first $pod.containers }}
    {{- $_ := set $pod "imagePullSecrets" $.Values.image.pullSecrets }}
    {{- $_ := set $container "image" (include "portolan.image" $) }}
    {{- $_ := set $container "imagePullPolicy" $.Values.image.pullPolicy }}
    {{- $_ := set $container "securityContext" (include "portolan.securityContext" (dict "root" $ "context" $container.securityContext) | fromJson) }}
    {{- $_ := set $container "args" (prepend $.Values.operator.args (print "--lease-namespace=" $.Release.Namespace)) }}
    {{- include "portolan.disruptionBudget" (dict "root" $ "name" $object.metadata.name "replicas" $object.spec.replicas "selector" $object.spec.selector.matchLabels) }}
  {{- end }}
---
{{ toYaml $object }}
{{- end }}

{{- end }}
{{- end }}
{{- end }}
{{- end }}
