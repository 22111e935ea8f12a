resource: deviceclasses
base: {apiVersion: resource.k8s.io/v1, kind: DeviceClass}
objects:
  gpu: {spec: {}}
---
resource: resourceclaimtemplates
base: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {namespace: default}}
objects:
  gpu: {spec: {spec: {}}}
---
resource: resourceclaims
base: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {namespace: default}, spec: {}}
objects:
  pending: {}
  allocated: {status: {allocation: {}}}
  reserved: {status: {allocation: {}, reservedFor: [{resource: pods, name: running, uid: a}]}}
  deleted: {metadata: {finalizers: [example.com/hold]}}
  deleted-in-use:
    metadata: {finalizers: [example.com/hold]}
    status: {allocation: {}, reservedFor: [{resource: pods, name: running, uid: a}]}
---
resource: resourceslices
base:
  apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  spec: {driver: gpu.example.com, pool: {name: rack-1, resourceSliceCount: 1}}
objects:
  local: {spec: {nodeName: ready}}
  shared: {spec: {allNodes: true}}
---
resource: devicetaintrules
base: {apiVersion: resource.k8s.io/v1alpha3, kind: DeviceTaintRule}
objects:
  hot: {spec: {taint: {key: example.com/hot, value: very, effect: NoExecute, timeAdded: 20h ago}}}
  new: {spec: {taint: {key: example.com/new, effect: NoSchedule}}}
