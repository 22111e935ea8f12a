# What a Pod refers to. The connections marked inTemplates also hold for every workload's Pod template.
# The paths in `each` are all read in one pass, and a template that starts at the root takes a pass of its own.
spec:
  resource: {group: "", version: v1, name: pods, kind: Pod, scope: Namespaced}
  role: Workload
  parts:
  - name: TCP port
    paths:
    - spec.containers[*].ports[?(@.protocol notin (UDP,SCTP))].name
    - spec.initContainers[?(@.restartPolicy=='Always')].ports[?(@.protocol notin (UDP,SCTP))].name
    anyNumber: true
  - name: UDP port
    paths:
    - spec.containers[*].ports[?(@.protocol==UDP)].name
    - spec.initContainers[?(@.restartPolicy=='Always')].ports[?(@.protocol==UDP)].name
    anyNumber: true
  - name: SCTP port
    paths:
    - spec.containers[*].ports[?(@.protocol==SCTP)].name
    - spec.initContainers[?(@.restartPolicy=='Always')].ports[?(@.protocol==SCTP)].name
    anyNumber: true
  mentions:
  - spec.containers[*].command[*]
  - spec.containers[*].args[*]
  - spec.containers[*].env[*].value
  - spec.initContainers[*].command[*]
  - spec.initContainers[*].args[*]
  - spec.initContainers[*].env[*].value
  connections:
  # Not inTemplates: a workload runs where its Pods do, and a direct edge would be the cheaper path.
  - target: {apiVersion: v1, kind: Node}
    type: MatchRef
    labels: [located_on]
    each: [spec.nodeName]
    references: ['{}']
  - target: {apiVersion: v1, kind: ServiceAccount}
    type: MatchRef
    labels: [authn]
    each: [spec.serviceAccountName]
    references: ['{}']
    inTemplates: true
  # The Pods of a template that names no account get this one.
  - target: {apiVersion: v1, kind: ServiceAccount}
    type: MatchRef
    labels: [authn]
    references: ['default{.spec.serviceAccountName}']
    whenAny: {spec.serviceAccountName: ''}
    whenAbsent: Normal
    inTemplates: true
  # The kubelet takes no variable from binaryData.
  - target: {apiVersion: v1, kind: ConfigMap}
    type: MatchRef
    labels: [config]
    each:
    - spec.containers[*].env[*].valueFrom.configMapKeyRef
    - spec.initContainers[*].env[*].valueFrom.configMapKeyRef
    - spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef
    references: ['{.name}']
    needs: {part: text key, paths: [key]}
    optionalPath: optional
    inTemplates: true
  - target: {apiVersion: v1, kind: ConfigMap}
    type: MatchRef
    labels: [config]
    each:
    - spec.containers[*].envFrom[*].configMapRef
    - spec.initContainers[*].envFrom[*].configMapRef
    - spec.ephemeralContainers[*].envFrom[*].configMapRef
    - spec.volumes[*].configMap
    - spec.volumes[*].projected.sources[*].configMap
    references: ['{.name}']
    needs: {part: key, paths: ['items[*].key']}
    optionalPath: optional
    inTemplates: true
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [config]
    each:
    - spec.containers[*].env[*].valueFrom.secretKeyRef
    - spec.containers[*].envFrom[*].secretRef
    - spec.initContainers[*].env[*].valueFrom.secretKeyRef
    - spec.initContainers[*].envFrom[*].secretRef
    - spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef
    - spec.ephemeralContainers[*].envFrom[*].secretRef
    - spec.volumes[*].projected.sources[*].secret
    - spec.volumes[*].csi.nodePublishSecretRef
    references: ['{.name}']
    needs: {part: key, paths: [key, 'items[*].key']}
    optionalPath: optional
    inTemplates: true
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [config]
    each: ['spec.volumes[*].secret']
    references: ['{.secretName}']
    needs: {part: key, paths: [key, 'items[*].key']}
    optionalPath: optional
    inTemplates: true
  # The volume plugins that came before CSI.
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: ['spec.volumes[*].*.secretRef.name', 'spec.volumes[*].azureFile.secretName']
    references: ['{}']
    inTemplates: true
  # The kubelet pulls without a Secret that is missing.
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: ['spec.imagePullSecrets[*]']
    references: ['{.name}']
    whenAbsent: Optional
    inTemplates: true
  - target: {apiVersion: v1, kind: PersistentVolumeClaim}
    type: MatchRef
    labels: [storage]
    each: ['spec.volumes[*].persistentVolumeClaim']
    references: ['{.claimName}']
    inTemplates: true
  - target: {apiVersion: v1, kind: PersistentVolumeClaim}
    type: MatchName
    labels: [storage]
    each: ['spec.volumes[?(@.ephemeral)].name']
    namespace: {path: metadata.namespace}
    nameTemplate: '{.metadata.name}-{item}'
  - target: {apiVersion: storage.k8s.io/v1, kind: StorageClass}
    type: MatchRef
    labels: [storage]
    each: ['spec.volumes[*].ephemeral']
    references: ['{.volumeClaimTemplate.spec.storageClassName}']
    whenAbsent: Optional
    incidental: true
    inTemplates: true
  - target: {apiVersion: certificates.k8s.io/v1beta1, kind: ClusterTrustBundle}
    type: MatchRef
    labels: [config]
    each: ['spec.volumes[*].projected.sources[*].clusterTrustBundle']
    references: ['{.name}']
    inTemplates: true
  - target: {apiVersion: storage.k8s.io/v1, kind: CSIDriver}
    type: MatchRef
    labels: [storage]
    each: ['spec.volumes[*].csi']
    references: ['{.driver}']
    inTemplates: true
  - target: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass}
    type: MatchRef
    labels: [policy]
    each: [spec.priorityClassName]
    references: ['{}']
    inTemplates: true
  - target: {apiVersion: node.k8s.io/v1, kind: RuntimeClass}
    type: MatchRef
    labels: [policy]
    each: [spec.runtimeClassName]
    references: ['{}']
    inTemplates: true
  - target: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim}
    type: MatchRef
    labels: [config]
    each: ['spec.resourceClaims[*]', 'status.resourceClaimStatuses[*]', status.extendedResourceClaimStatus]
    references: ['{.resourceClaimName}']
    inTemplates: true
  - target: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate}
    type: MatchRef
    labels: [config]
    each: ['spec.resourceClaims[*]']
    references: ['{.resourceClaimTemplateName}']
    inTemplates: true
  keyTargets:
  - {apiVersion: v1, kind: Node}
  - {apiVersion: v1, kind: Service}
  - {apiVersion: v1, kind: ConfigMap}
  - {apiVersion: v1, kind: Secret}
  - {apiVersion: v1, kind: PersistentVolumeClaim}
  columns:
  - {name: Phase, type: string, priority: 1, jsonPath: .status.phase}
  - {name: Node, type: string, priority: 1, jsonPath: .spec.nodeName}
  - {name: IP, type: string, priority: 1, jsonPath: .status.podIP}
  - {name: Service account, type: string, priority: 1, jsonPath: .spec.serviceAccountName}
  - {name: QoS class, type: string, priority: 1, jsonPath: .status.qosClass}
  - {name: Started, type: date, priority: 1, jsonPath: .status.startTime}
  subTables:
  - name: Containers
    fieldPath: .spec.containers
    columns:
    - {name: Name, type: string, jsonPath: .name}
    - {name: Image, type: string, jsonPath: .image}
    - {name: Ports, type: string, jsonPath: '.ports[*].containerPort'}
    - {name: CPU request, type: string, jsonPath: .resources.requests.cpu}
    - {name: Memory request, type: string, jsonPath: .resources.requests.memory}
    - {name: Memory limit, type: string, jsonPath: .resources.limits.memory}
  - name: Container status
    fieldPath: .status.containerStatuses
    columns:
    - {name: Name, type: string, jsonPath: .name}
    - {name: Ready, type: boolean, jsonPath: .ready}
    - {name: Restarts, type: integer, jsonPath: .restartCount}
    - {name: Reason, type: string, jsonPath: '.state.*.reason'}
    - {name: Last reason, type: string, jsonPath: .lastState.terminated.reason}
---
spec:
  resource: {group: "", version: v1, name: podtemplates, kind: PodTemplate, scope: Namespaced}
  embeds:
  - {target: {apiVersion: v1, kind: Pod}, path: template}
