# KEDA.
spec:
  resource: {group: keda.sh, version: v1alpha1, name: scaledobjects, kind: ScaledObject}
  connections:
  # A workload that is scaled to zero stays there without its ScaledObject.
  - target: {apiVersion: apps/v1, kind: Deployment}
    type: MatchRef
    labels: [scaled_by]
    each: [spec.scaleTargetRef]
    references: ['{.name},,{.kind},{.apiVersion}']
    defaultKind: Deployment
    dependent: Target
  - target: {apiVersion: apps/v1, kind: StatefulSet}
    type: MatchRef
    labels: [scaled_by]
    each: [spec.scaleTargetRef]
    references: ['{.name},,{.kind},{.apiVersion}']
    dependent: Target
  - target: {kind: '*'}
    type: MatchRef
    labels: [scaled_by]
    each: [spec.scaleTargetRef]
    references: ['{.name},,{.kind},{.apiVersion}']
    dependent: Target
    whenAbsent: Normal
  - target: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
    type: MatchRef
    labels: [offshoot]
    each: [status.hpaName]
    references: ['{}']
    dependent: Neither
    whenAbsent: Normal
  - target: {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication}
    type: MatchRef
    labels: [authn]
    each: ['spec.triggers[*].authenticationRef']
    references: ['{.name},,{.kind}']
    defaultKind: TriggerAuthentication
  - target: {apiVersion: keda.sh/v1alpha1, kind: ClusterTriggerAuthentication}
    type: MatchRef
    labels: [authn]
    each: ['spec.triggers[*].authenticationRef']
    references: ['{.name},,{.kind}']
  keyTargets:
  - {apiVersion: apps/v1, kind: Deployment}
  - {apiVersion: apps/v1, kind: StatefulSet}
  - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
  - {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication}
  columns:
  - {name: Target, type: string, priority: 3, jsonPath: .spec.scaleTargetRef.name}
  - {name: Min, type: integer, priority: 3, jsonPath: .spec.minReplicaCount}
  - {name: Max, type: integer, priority: 3, jsonPath: .spec.maxReplicaCount}
  - {name: Triggers, type: string, priority: 3, jsonPath: '.spec.triggers[*].type'}
  - {name: Ready, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
  - {name: Active, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Active")].status'}
  subTables:
  - name: Triggers
    fieldPath: .spec.triggers
    columns:
    - {name: Type, type: string, jsonPath: .type}
    - {name: Name, type: string, jsonPath: .name}
    - {name: Authentication, type: string, jsonPath: .authenticationRef.name}
---
spec:
  resource: {group: keda.sh, version: v1alpha1, name: scaledjobs, kind: ScaledJob}
  role: Workload
  embeds:
  - {target: {apiVersion: v1, kind: Pod}, path: spec.jobTargetRef.template}
  connections:
  - target: {apiVersion: batch/v1, kind: Job}
    type: MatchSelector
    labels: [offshoot]
    selector: {matchLabels: {scaledjob.keda.sh/name: '{.metadata.name}'}}
    namespace: {path: metadata.namespace}
    level: Controller
  - target: {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication}
    type: MatchRef
    labels: [authn]
    each: ['spec.triggers[*].authenticationRef']
    references: ['{.name},,{.kind}']
    defaultKind: TriggerAuthentication
  - target: {apiVersion: keda.sh/v1alpha1, kind: ClusterTriggerAuthentication}
    type: MatchRef
    labels: [authn]
    each: ['spec.triggers[*].authenticationRef']
    references: ['{.name},,{.kind}']
  keyTargets: [{apiVersion: batch/v1, kind: Job}, {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication}]
  columns:
  - {name: Min, type: integer, priority: 3, jsonPath: .spec.minReplicaCount}
  - {name: Max, type: integer, priority: 3, jsonPath: .spec.maxReplicaCount}
  - {name: Triggers, type: string, priority: 3, jsonPath: '.spec.triggers[*].type'}
  - {name: Ready, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
  - {name: Active, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Active")].status'}
  subTables:
  - name: Triggers
    fieldPath: .spec.triggers
    columns:
    - {name: Type, type: string, jsonPath: .type}
    - {name: Name, type: string, jsonPath: .name}
    - {name: Authentication, type: string, jsonPath: .authenticationRef.name}
---
spec:
  resource: {group: keda.sh, version: v1alpha1, name: triggerauthentications, kind: TriggerAuthentication}
  connections:
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: ['spec.secretTargetRef[*]', spec..secretKeyRef]
    references: ['{.name}']
    needs: {part: key, paths: [key]}
  - target: {apiVersion: v1, kind: ConfigMap}
    type: MatchRef
    labels: [config]
    each: ['spec.configMapTargetRef[*]']
    references: ['{.name}']
    needs: {part: key, paths: [key]}
  - target: {apiVersion: v1, kind: ServiceAccount}
    type: MatchRef
    labels: [authn]
    each: [spec..serviceAccountName]
    references: ['{}']
  keyTargets:
  - {apiVersion: keda.sh/v1alpha1, kind: ScaledObject}
  - {apiVersion: keda.sh/v1alpha1, kind: ScaledJob}
  - {apiVersion: v1, kind: Secret}
  columns:
  - {name: Pod identity, type: string, priority: 3, jsonPath: .spec.podIdentity.provider}
  - {name: Secrets, type: string, priority: 3, jsonPath: '.spec.secretTargetRef[*].name'}
  - {name: Vault, type: string, priority: 1, jsonPath: .spec.hashiCorpVault.address}
---
spec:
  resource:
    group: keda.sh
    version: v1alpha1
    name: clustertriggerauthentications
    kind: ClusterTriggerAuthentication
    scope: Cluster
  role: Shared
  mentions: [spec..name]
  connections:
  # They are in KEDA's namespace, which may not be the usual one, so a missing one proves nothing.
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: ['spec.secretTargetRef[*]', spec..secretKeyRef]
    references: ['{.name},keda']
    whenAbsent: Normal
  - target: {apiVersion: v1, kind: ConfigMap}
    type: MatchRef
    labels: [config]
    each: ['spec.configMapTargetRef[*]']
    references: ['{.name},keda']
    whenAbsent: Normal
  - target: {apiVersion: v1, kind: ServiceAccount}
    type: MatchRef
    labels: [authn]
    each: [spec..serviceAccountName]
    references: ['{},keda']
    whenAbsent: Normal
  keyTargets:
  - {apiVersion: keda.sh/v1alpha1, kind: ScaledObject}
  - {apiVersion: keda.sh/v1alpha1, kind: ScaledJob}
  - {apiVersion: v1, kind: Secret}
  columns:
  - {name: Pod identity, type: string, priority: 3, jsonPath: .spec.podIdentity.provider}
  - {name: Secrets, type: string, priority: 3, jsonPath: '.spec.secretTargetRef[*].name'}
  - {name: Vault, type: string, priority: 1, jsonPath: .spec.hashiCorpVault.address}
---
spec:
  resource: {group: eventing.keda.sh, version: v1alpha1, name: cloudeventsources, kind: CloudEventSource}
  connections:
  - target: {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication}
    type: MatchRef
    labels: [authn]
    each: [spec.authenticationRef]
    references: ['{.name},,{.kind}']
    defaultKind: TriggerAuthentication
  - target: {apiVersion: keda.sh/v1alpha1, kind: ClusterTriggerAuthentication}
    type: MatchRef
    labels: [authn]
    each: [spec.authenticationRef]
    references: ['{.name},,{.kind}']
---
spec:
  resource:
    group: eventing.keda.sh
    version: v1alpha1
    name: clustercloudeventsources
    kind: ClusterCloudEventSource
    scope: Cluster
  connections:
  - target: {apiVersion: keda.sh/v1alpha1, kind: ClusterTriggerAuthentication}
    type: MatchRef
    labels: [authn]
    each: [spec.authenticationRef]
    references: ['{.name},,{.kind}']
