{{- /* Refuses the combinations that values.schema.json cannot explain. */}}
{{- with .Values }}
{{- if not .image.repository }}
  {{- fail "set image.repository: no image is published, so run `cargo xtask image` and copy it to your registry" }}
{{- end }}
{{- if and (not .database.secretName) (gt (int .replicas) 1) }}
  {{- fail "SQLite serves one process; set replicas to 1, or name a database in database.secretName" }}
{{- end }}
{{- if and (not .database.secretName) .shards }}
  {{- fail "on SQLite the one process syncs every shard; remove shards, or name a database in database.secretName" }}
{{- end }}
{{- if and .database.secretName .persistence.existingClaim }}
  {{- fail "with a database no volume is used; remove persistence.existingClaim or database.secretName" }}
{{- end }}
{{- if and .tls.issuerRef .tls.secretName }}
  {{- fail "give tls.issuerRef or tls.secretName, but not both" }}
{{- end }}
{{- if and .tls.secretName .apiServices.install (not (contains "BEGIN CERTIFICATE" .tls.caBundle)) }}
  {{- fail "the APIServices need the authority of tls.secretName in PEM form; add --set-file tls.caBundle=ca.crt" }}
{{- end }}
{{- if and .tls.caBundle (not .tls.secretName) }}
  {{- fail "tls.caBundle goes with tls.secretName; give both or neither" }}
{{- end }}
{{- if and .monitoring.alerts (not .monitoring.serviceMonitor) }}
  {{- fail "the alerts need the metrics; set monitoring.serviceMonitor too, or load files/alerts.yaml into a Prometheus that scrapes them" }}
{{- end }}

{{- $values := dict "listen" "listen" "storage" "database" "storage-config" "database" "data-dir" "persistence"
  "role" "shards" "sharding-name" "shards" "observe-only" "observeOnly" "host-namespace" "secretsNamespace"
  "host-service" "apiServices" "take-over-api-services" "apiServices" "tls-cert-file" "tls" "tls-private-key-file" "tls" }}
{{- range $key, $_ := .config }}
  {{- range $flag, $value := $values }}
    {{- /* Portolan reads a key in any case, with or without its marks. */}}
    {{- if eq (replace "-" "" $flag) ($key | lower | replace "-" "" | replace "_" "") }}
      {{- fail (printf "the chart looks after --%s; remove config.%s, and use the value %s" $flag $key $value) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{- if not (regexMatch "^[a-z][-a-z0-9]{0,39}$" .Release.Name) }}
  {{- fail "the release's name is its Service's too; give at most 40 lower-case letters, digits and dashes, starting with a letter" }}
{{- end }}
