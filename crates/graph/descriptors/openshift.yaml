# OpenShift.
spec:
  resource: {group: route.openshift.io, version: v1, name: routes, kind: Route}
  role: Ingress
  connections:
  - target: {apiVersion: v1, kind: Service}
    type: MatchRef
    labels: [exposed_by]
    each: [spec.to, 'spec.alternateBackends[*]']
    references: ['{.name},,{.kind}']
    defaultKind: Service
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [config]
    each: [spec.tls.externalCertificate]
    references: ['{.name}']
---
spec:
  resource: {group: apps.openshift.io, version: v1, name: deploymentconfigs, kind: DeploymentConfig}
  role: Workload
  embeds:
  - {target: {apiVersion: v1, kind: Pod}, path: spec.template, idleWhen: {spec.replicas: '0'}}
  connections:
  - target: {apiVersion: v1, kind: ReplicationController}
    type: MatchSelector
    labels: [offshoot]
    namespace: {path: metadata.namespace}
    selector: {matchLabels: {openshift.io/deployment-config.name: '{.metadata.name}'}}
    level: Controller
