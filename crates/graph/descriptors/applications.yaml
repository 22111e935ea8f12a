# The operator's kinds. A template has no status, so its references are looked for in its own namespace, which is the
# repository. A repository in another cluster is out of sight, so references to it are optional.
spec:
  resource: {group: workloads.portolan.dev, version: v1alpha1, name: applications, kind: Application, scope: Namespaced}
  role: Workload
  connections:
  - target: {apiVersion: workloads.portolan.dev/v1alpha1, kind: Application}
    type: MatchRef
    labels: [template]
    namespace: {path: status.repository.namespace}
    optionalPath: status.repository.remote
    references: ['{.spec.template}']
  - target: {apiVersion: workloads.portolan.dev/v1alpha1, kind: Pipeline}
    type: MatchRef
    labels: [template]
    namespace: {path: status.repository.namespace}
    optionalPath: status.repository.remote
    references: ['{range .spec.pipelines[*]}{.template}{"\n"}{end}']
  keyTargets:
  - {apiVersion: workloads.portolan.dev/v1alpha1, kind: Pipeline}
  - {apiVersion: workloads.portolan.dev/v1alpha1, kind: Module}
  columns:
  - {name: Ready, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
  - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
  subTables:
  - name: Pipelines
    fieldPath: .spec.pipelines
    columns:
    - {name: Name, type: string, jsonPath: .name}
    - {name: Template, type: string, jsonPath: .template}
    - {name: Pin, type: string, jsonPath: .pin}
---
spec:
  resource: {group: workloads.portolan.dev, version: v1alpha1, name: pipelines, kind: Pipeline, scope: Namespaced}
  role: Workload
  connections:
  - target: {apiVersion: workloads.portolan.dev/v1alpha1, kind: Application}
    type: OwnedBy
    labels: [offshoot]
    level: Controller
  - target: {apiVersion: workloads.portolan.dev/v1alpha1, kind: Pipeline}
    type: MatchRef
    labels: [template]
    namespace: {path: status.repository.namespace}
    optionalPath: status.repository.remote
    references: ['{.metadata.annotations.apps\.portolan\.dev/template}']
  - target: {apiVersion: workloads.portolan.dev/v1alpha1, kind: Module}
    type: MatchRef
    labels: [template]
    namespace: {path: status.repository.namespace}
    optionalPath: status.repository.remote
    references: ['{range .spec.modules[*]}{.template}{"\n"}{end}']
  keyTargets:
  - {apiVersion: workloads.portolan.dev/v1alpha1, kind: Application}
  - {apiVersion: workloads.portolan.dev/v1alpha1, kind: Module}
  columns:
  - {name: Ready, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
  - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
  subTables:
  - name: Modules
    fieldPath: .spec.modules
    columns:
    - {name: Name, type: string, jsonPath: .name}
    - {name: Template, type: string, jsonPath: .template}
    - {name: Pin, type: string, jsonPath: .pin}
    - {name: Depends on, type: string, jsonPath: '.dependsOn[*]'}
---
# It has no role, so that an impact names its Deployment.
spec:
  resource: {group: workloads.portolan.dev, version: v1alpha1, name: modules, kind: Module, scope: Namespaced}
  connections:
  - target: {apiVersion: workloads.portolan.dev/v1alpha1, kind: Pipeline}
    type: OwnedBy
    labels: [offshoot]
    level: Controller
  - target: {apiVersion: workloads.portolan.dev/v1alpha1, kind: Module}
    type: MatchRef
    labels: [template]
    namespace: {path: status.repository.namespace}
    optionalPath: status.repository.remote
    references: ['{.metadata.annotations.apps\.portolan\.dev/template}']
  - target: {apiVersion: workloads.portolan.dev/v1alpha1, kind: Module}
    type: MatchRef
    labels: [depends_on]
    references: ['{range .spec.startAfter[*]}{@}{"\n"}{end}']
  - target: {apiVersion: apps/v1, kind: Deployment}
    type: MatchName
    labels: [offshoot]
    namespace: {path: metadata.namespace}
    nameTemplate: '{.metadata.name}'
    level: Controller
    dependent: Target
  # By name it would be so cheap that the paths to Pods, and between all Deployments and Services, would take it.
  - target: {apiVersion: v1, kind: Service}
    type: MatchSelector
    labels: [offshoot]
    namespace: {path: metadata.namespace}
    selector: {matchLabels: {apps.portolan.dev/module: '{.metadata.name}'}}
    targetLabelPath: spec.selector
    level: Controller
    dependent: Target
  keyTargets:
  - {apiVersion: workloads.portolan.dev/v1alpha1, kind: Pipeline}
  - {apiVersion: apps/v1, kind: Deployment}
  - {apiVersion: v1, kind: Service}
  - {apiVersion: v1, kind: Pod}
  columns:
  - {name: Ready, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
  - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
  - {name: Image, type: string, priority: 1, jsonPath: .spec.image}
