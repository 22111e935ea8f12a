resource: namespaces
base: {apiVersion: v1, kind: Namespace}
objects:
  bounded: {}
  leaving: {metadata: {finalizers: [example.com/hold]}}
---
resource: nodes
base: {apiVersion: v1, kind: Node}
objects:
  bare: {}
  ready:
    metadata:
      labels: {node-role.kubernetes.io/worker: "", node-role.kubernetes.io/control-plane: "true", kubernetes.io/role: worker}
    status:
      conditions: [{type: DiskPressure, status: "False"}, {type: Ready, status: "True"}]
      addresses:
        - {type: Hostname, address: ready}
        - {type: ExternalIP, address: 203.0.113.9}
        - {type: InternalIP, address: 192.0.2.9}
        - {type: InternalIP, address: "2001:db8::9"}
      nodeInfo: {kubeletVersion: v1.34.1, osImage: Debian GNU/Linux 13, kernelVersion: 6.12.0, containerRuntimeVersion: "containerd://2.1.4", architecture: arm64}
  cordoned:
    metadata: {labels: {kubernetes.io/role: edge}}
    spec: {unschedulable: true}
    status: {conditions: [{type: Ready, status: "False"}]}
  silent:
    metadata: {labels: {kubernetes.io/role: ""}}
    status: {conditions: [{type: Ready, status: Unknown}]}
  new-and-cordoned: {spec: {unschedulable: true}}
---
resource: leases
base: {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: default}}
objects:
  free: {}
  held: {spec: {holderIdentity: "node \"one\""}}
---
resource: leasecandidates
base:
  apiVersion: coordination.k8s.io/v1beta1
  kind: LeaseCandidate
  metadata: {namespace: default}
objects:
  first: {spec: {leaseName: contested, binaryVersion: 1.34.1, emulationVersion: 1.33.0, renewTime: 1s ago, strategy: OldestEmulationVersion}}
---
resource: priorityclasses
base: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass}
objects:
  usual: {value: 0, globalDefault: true}
  spare: {value: -10, preemptionPolicy: Never}
---
resource: runtimeclasses
base: {apiVersion: node.k8s.io/v1, kind: RuntimeClass}
objects:
  sandbox: {handler: runsc}
---
resource: events
base:
  apiVersion: v1
  kind: Event
  metadata: {namespace: default}
  involvedObject: {kind: Pod, namespace: default, name: web}
objects:
  bare: {}
  repeated:
    type: Warning
    reason: BackOff
    message: "  Back-off \"restarting\"\nagain \n"
    involvedObject: {fieldPath: "spec.containers{app}"}
    source: {component: kubelet, host: ready}
    count: 31
    firstTimestamp: 50h ago
    lastTimestamp: 4m ago
  first-time-only: {firstTimestamp: 5h 10m ago, source: {host: ready}, involvedObject: {kind: ReplicaSet, name: ""}}
  negative-count: {count: -2, reportingComponent: someone}
  from-the-future: {lastTimestamp: "2999-01-01T00:00:00Z"}
---
resource: events
base:
  apiVersion: events.k8s.io/v1
  kind: Event
  metadata: {namespace: default}
  regarding: {kind: Deployment, namespace: default, name: web, fieldPath: spec}
  type: Normal
  reason: Scaled
  action: Scale
  note: Scaled up
  eventTime: 3h 20m ago
  reportingController: example.com/scaler
  reportingInstance: scaler-1
objects:
  once: {}
  series: {series: {count: 9, lastObservedTime: 30s ago}}
