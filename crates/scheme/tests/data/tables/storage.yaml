resource: persistentvolumes
base:
  apiVersion: v1
  kind: PersistentVolume
  spec: {capacity: {storage: 10240Mi}, accessModes: [ReadWriteOnce], csi: {driver: disks.example.com, volumeHandle: a}}
objects:
  new: {}
  bound:
    spec:
      accessModes: [ReadWriteMany, ReadOnlyMany, ReadWriteOnce, ReadWriteMany]
      claimRef: {namespace: default, name: bound}
      storageClassName: fast
      volumeAttributesClassName: gold
      persistentVolumeReclaimPolicy: Delete
      volumeMode: Block
    status: {phase: Bound}
  failed:
    metadata: {annotations: {volume.beta.kubernetes.io/storage-class: old}}
    spec: {accessModes: [ReadWriteOncePod], storageClassName: fast}
    status: {phase: Failed, reason: VolumeFailedDelete}
  terminating: {metadata: {finalizers: [example.com/hold]}}
---
resource: persistentvolumeclaims
base:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {namespace: default}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
objects:
  pending: {spec: {volumeAttributesClassName: ""}}
  binding: {metadata: {annotations: {volume.beta.kubernetes.io/storage-class: old}}, spec: {volumeName: new}}
  bound:
    spec: {volumeName: bound, storageClassName: fast, volumeAttributesClassName: gold, volumeMode: Block}
    status: {phase: Bound, capacity: {storage: 10Gi}, accessModes: [ReadOnlyMany, ReadWriteOnce]}
  terminating: {metadata: {finalizers: [example.com/hold]}, status: {capacity: {storage: 1Gi}}}
---
resource: storageclasses
base: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: disks.example.com}
objects:
  plain: {metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "false"}}}
  fast:
    metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
    reclaimPolicy: Retain
    volumeBindingMode: WaitForFirstConsumer
    allowVolumeExpansion: true
  old: {metadata: {annotations: {storageclass.beta.kubernetes.io/is-default-class: "true"}}}
---
resource: volumeattributesclasses
base: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: disks.example.com, parameters: {iops: "9"}}
objects:
  gold: {}
  usual: {metadata: {annotations: {volumeattributesclass.alpha.kubernetes.io/is-default-class: "true"}}}
---
resource: volumeattachments
base: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, spec: {attacher: disks.example.com, nodeName: ready}}
objects:
  attached: {spec: {source: {persistentVolumeName: bound}}, status: {attached: true}}
  inline: {spec: {source: {inlineVolumeSpec: {accessModes: [ReadWriteOnce], csi: {driver: disks.example.com, volumeHandle: a}}}}}
---
resource: csidrivers
base: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}}
objects:
  plain.example.com: {}
  pod-info.example.com: {spec: {podInfoOnMount: true, tokenRequests: [{audience: ""}]}}
  full.example.com:
    spec:
      attachRequired: false
      storageCapacity: true
      requiresRepublish: true
      tokenRequests: [{audience: vault}, {audience: cloud}]
      volumeLifecycleModes: [Persistent, Ephemeral]
---
resource: csinodes
base: {apiVersion: storage.k8s.io/v1, kind: CSINode, spec: {}}
objects:
  bare: {}
  ready: {spec: {drivers: [{name: a.example.com, nodeID: a}, {name: b.example.com, nodeID: b}]}}
---
resource: csistoragecapacities
base: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {namespace: default}}
objects:
  zone-a: {storageClassName: fast, capacity: 2Ti}
