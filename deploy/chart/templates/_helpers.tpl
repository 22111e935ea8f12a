{{- define "portolan.labels" -}}
app.kubernetes.io/name: portolan
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The metadata of the release's main object of a kind. */}}
{{- define "portolan.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "portolan.labels" . | nindent 2 }}
{{- end }}

{{- define "portolan.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* What the aggregation layer and Prometheus look for in the certificate. */}}
{{- define "portolan.serverName" -}}
{{ .Release.Name }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "portolan.tlsSecret" -}}
{{ .Values.tls.secretName | default (print .Release.Name "-tls") }}
{{- end }}

{{- define "portolan.secretsNamespace" -}}
{{ .Values.secretsNamespace | default .Release.Namespace }}
{{- end }}

{{/* Takes the root and a context. OpenShift admits only ids from the namespace's range, and fills in those that are missing. */}}
{{- define "portolan.securityContext" -}}
{{- $context := .context | default dict }}
{{- if .root.Capabilities.APIVersions.Has "security.openshift.io/v1" }}
  {{- range $id := list "runAsUser" "runAsGroup" "fsGroup" }}
    {{- if eq (get $context $id | int) 65532 }}{{ $context = omit $context $id }}{{ end }}
  {{- end }}
{{- end }}
{{- toJson $context }}
{{- end }}

{{/* A CRD that outlives the release, since deleting one deletes all its objects. */}}
{{- define "portolan.keptDefinition" -}}
{{- $_ := set .metadata "annotations" (merge (dict "helm.sh/resource-policy" "keep") (.metadata.annotations | default dict)) }}
---
{{ toYaml . }}
{{- end }}

{{/* Takes the root, and a Deployment's name, replicas and selector. */}}
{{- define "portolan.disruptionBudget" -}}
{{- if and .root.Values.podDisruptionBudget.enabled (gt (int .replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .name }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels: {{- include "portolan.labels" .root | nindent 4 }}
spec:
  maxUnavailable: 1
  # When the database is away no Pod is ready, and that must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
{{- end }}
{{- end }}

{{/* Gives the server's account a role. Takes the root, a name, a kind, and perhaps a namespace and another name for the role. */}}
{{- define "portolan.binding" -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  name: {{ quote .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "portolan.labels" .root | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ .role | default .name | quote }}}
subjects:
- {kind: ServiceAccount, name: {{ quote .root.Release.Name }}, namespace: {{ quote .root.Release.Namespace }}}
{{- end }}

{{/* A role and its binding. Takes the root, a name, rules, and for a Role a namespace. */}}
{{- define "portolan.grant" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ quote .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "portolan.labels" .root | nindent 4 }}
rules: {{- toYaml .rules | nindent 0 }}
{{ include "portolan.binding" (set . "kind" $kind) }}
{{- end }}
