{{- /* The Deployment behind the Service, and one for each shard. */}}
{{- $values := .Values }}
{{- $config := toYaml $values.config }}
{{- $policy := "" }}
{{- with $values.auditPolicy }}{{ $policy = merge (dict "apiVersion" "audit.k8s.io/v1" "kind" "Policy") . | toYaml }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "portolan.metadata" . | nindent 2 }}
data:
  config.yaml: {{ quote $config }}
  {{- with $policy }}
  audit-policy.yaml: {{ quote . }}
  {{- end }}

{{- range $shard := prepend $values.shards (dict "name" "" "replicas" $values.replicas) }}
{{- $name := $.Release.Name }}
{{- $selector := include "portolan.labels" $ | fromYaml }}
{{- $_ := set $selector "app.kubernetes.io/component" (ternary "server" "sync" (empty $shard.name)) }}
{{- if $shard.name }}
  {{- /* A shardingName may be any text. */}}
  {{- $slug := $shard.name }}
  {{- if not (regexMatch "^[a-z0-9]([-a-z0-9]{0,14}[a-z0-9])?$" $slug) }}{{ $slug = sha256sum $slug | trunc 10 }}{{ end }}
  {{- $name = print $name "-sync-" $slug }}
  {{- $_ := set $selector "portolan.dev/shard" $slug }}
{{- end }}
{{- $replicas := dig "replicas" 1 $shard }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $selector | nindent 4 }}
spec:
  replicas: {{ $replicas }}
  {{- if $values.database.secretName }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  {{- else }}
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (dict) $selector $values.podLabels | toYaml | nindent 8 }}
      annotations: {{- merge (dict "portolan.dev/config" (print $config $policy | sha256sum)) $values.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $.Release.Name | quote }}
      # A Service's variables would start with PORTOLAN_, as the flags' do.
      enableServiceLinks: false
      securityContext: {{ include "portolan.securityContext" (dict "root" $ "context" $values.podSecurityContext) }}
      {{- range $field, $value := pick $values "nodeSelector" "tolerations" "affinity" "priorityClassName" | merge (dict "imagePullSecrets" $values.image.pullSecrets) }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{- toYaml $selector | nindent 12 }}
      containers:
      - name: portolan
        image: {{ include "portolan.image" $ | quote }}
        imagePullPolicy: {{ $values.image.pullPolicy }}
        command: [portolan]
        args:
        - serve
        - --in-cluster
        - --host-namespace={{ include "portolan.secretsNamespace" $ }}
        - "--listen={{ $values.listen.address }}:{{ $values.listen.port }}"
        - --tls-cert-file=/etc/portolan/tls/tls.crt
        - --tls-private-key-file=/etc/portolan/tls/tls.key
        - --config=/etc/portolan/config/config.yaml
        {{- if $values.observeOnly }}
        - --observe-only
        {{- end }}
        {{- if $policy }}
        - --audit-policy-file=/etc/portolan/config/audit-policy.yaml
        {{- end }}
        {{- if ($values.stateMetrics).enabled }}
        - --enable-kube-state-metrics
        {{- end }}
        {{- with $shard.name }}
        - --role=sync
        - {{ print "--sharding-name=" . | quote }}
        {{- end }}
        env:
        # As a variable, it also serves the commands that `kubectl exec` runs.
        - {name: PORTOLAN_DATA_DIR, value: /var/lib/portolan}
        {{- with $values.database.secretName }}
        - name: PORTOLAN_STORAGE
          valueFrom:
            secretKeyRef: {name: {{ quote . }}, key: {{ quote $values.database.secretKey }}}
        {{- end }}
        {{- range $values.env }}
        - {{ toJson . }}
        {{- end }}
        ports:
        - {name: https, containerPort: {{ $values.listen.port }}}
        # It listens only once the store is migrated.
        startupProbe:
          httpGet: {path: /livez, port: https, scheme: HTTPS}
          periodSeconds: 2
          failureThreshold: 900
        livenessProbe:
          httpGet: {path: /livez, port: https, scheme: HTTPS}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: https, scheme: HTTPS}
          timeoutSeconds: 5
          periodSeconds: 5
        {{- if and $values.database.secretName (not $shard.name) (semverCompare ">=1.30-0" $.Capabilities.KubeVersion.Version) }}
        # Requests keep coming until the Service's endpoints have caught up.
        lifecycle:
          preStop:
            sleep: {seconds: 5}
        {{- end }}
        resources: {{ toJson $values.resources }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: data, mountPath: /var/lib/portolan}
        - {name: tmp, mountPath: /tmp}
        - {name: config, mountPath: /etc/portolan/config, readOnly: true}
        - {name: tls, mountPath: /etc/portolan/tls, readOnly: true}
        {{- range $values.volumeMounts }}
        - {{ toJson . }}
        {{- end }}
      volumes:
      - name: data
        {{- if $values.database.secretName }}
        emptyDir: {}
        {{- else }}
        persistentVolumeClaim: {claimName: {{ $values.persistence.existingClaim | default $.Release.Name | quote }}}
        {{- end }}
      - {name: tmp, emptyDir: {}}
      - {name: config, configMap: {name: {{ $.Release.Name | quote }}}}
      - {name: tls, secret: {secretName: {{ include "portolan.tlsSecret" $ | quote }}}}
      {{- range $values.volumes }}
      - {{ toJson . }}
      {{- end }}
{{- include "portolan.disruptionBudget" (dict "root" $ "name" $name "replicas" $replicas "selector" $selector) }}
{{- end }}
