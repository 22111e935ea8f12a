# See docs/installing.md.

image:
  # Required. Run `cargo xtask image`, and copy the image to a registry that this cluster can pull from.
  repository: ""
  # The chart's appVersion, if empty. Give each build a tag of its own, or pin it: TAG@sha256:DIGEST.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# More than one needs a database.
replicas: 1

database:
  # A Secret in the release's namespace with the URL of an empty PostgreSQL or MySQL database. Without one, the store is SQLite.
  secretName: ""
  secretKey: url

# SQLite's volume. It stays when the release is uninstalled.
persistence:
  size: 20Gi
  # The cluster's default, if empty. SQLite needs a block device, and not a network file system.
  storageClass: ""
  existingClaim: ""

# On a database, each shardingName of your PediaClusters gets a Deployment that only syncs: [{name: eu, replicas: 2}].
shards: []

# Sync the PediaClusters, but write nothing to this cluster, and hold no right to. See docs/migrating.md.
observeOnly: false

# Has the Secrets that PediaClusters name in authenticationFrom. The release's namespace, if empty.
secretsNamespace: ""

# What import policies may read. Without either, nothing is imported. See docs/clusters.md.
import:
  # The sources of the ready-made policies: any of cluster-api, cluster-profile, karmada, vcluster and argo-cd.
  sources: []
  # For your own policies, in all namespaces: [{apiGroups: [fleet.example.com], resources: [sites]}].
  resources: []

# Any other flag of `portolan serve`, by its name: {history-age: 30d, redact: ["configmaps:data"]}.
# For kubectl logs and exec, add {allowed-proxy-subresources: [log, exec]}, and see docs/clients.md.
config:
  log-format: json

# The rules of an audit.k8s.io/v1 Policy: {omitStages: [RequestReceived], rules: [{level: Metadata}]}.
# It needs audit-log-path in config. For traces, set OTEL_EXPORTER_OTLP_ENDPOINT in env. See docs/operations.md.
auditPolicy: {}

# Turn off those that another installation owns. CRDs stay when the release is uninstalled.
crds:
  portolan: true
  clusterpedia: true
  appscode: true

apiServices:
  # Serve the fleet through this cluster's API server. Turn it off while Clusterpedia does.
  install: true

# The one serving certificate of all replicas. Helm makes it, unless one of the first two is given.
tls:
  # Has cert-manager issue it, from an issuer that fills in ca.crt: {kind: ClusterIssuer, name: internal-ca}.
  issuerRef: {}
  # Your own Secret, with tls.crt, tls.key and ca.crt, valid for RELEASE.NAMESPACE.svc.
  secretName: ""
  # The authority of that Secret's certificate, in PEM form.
  caBundle: ""
  # Further names for the certificate, by which clients reach the Service.
  dnsNames: []

# Use "[::]" in a cluster with IPv6.
listen:
  address: 0.0.0.0
  port: 7443

service:
  port: 443
  # ClusterIP, if empty.
  type: ""
  annotations: {}

serviceAccount:
  annotations: {}

# The index is in memory: see docs/performance.md for what a fleet needs. With a memory limit, requests get up to a quarter of it.
resources:
  requests: {cpu: 250m, memory: 512Mi}

# On OpenShift, which gives each namespace its own range, the ids that are 65532 are left out.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

# For the Pods of `portolan serve`, as in a Pod.
podLabels: {}
podAnnotations: {}
env: []
volumes: []
volumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# For each Deployment with more than one replica.
podDisruptionBudget:
  enabled: true

# `portolan operator`: see docs/applications.md.
operator:
  enabled: false
  # Further flags, such as --repository-namespace=templates.
  args: []

# kube-state-metrics' series for the fleet: see docs/operations.md. Its other flags go in config.
stateMetrics:
  enabled: false
  # For monitoring.serviceMonitor.
  interval: 60s
  scrapeTimeout: 45s

# These need the Prometheus Operator's CRDs.
monitoring:
  serviceMonitor: false
  alerts: false
  # Those that your Prometheus selects them by.
  labels: {}
