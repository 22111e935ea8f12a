resource: podtemplates
base:
  apiVersion: v1
  kind: PodTemplate
  metadata: {namespace: default}
  template: {spec: {containers: [{name: app, image: "app:1"}, {name: proxy, image: "proxy:2"}]}}
objects:
  unlabelled: {}
  labelled: {template: {metadata: {labels: {b: "", a: "1", a.b: "2", a-c: "3"}}}}
---
resource: replicationcontrollers
base:
  apiVersion: v1
  kind: ReplicationController
  metadata: {namespace: default}
  spec: {template: {metadata: {labels: {tier: front, app: web}}, spec: {containers: [{name: app, image: "app:1"}]}}}
objects:
  defaults: {}
  scaling: {spec: {replicas: 5, selector: {app: web}}, status: {replicas: 4, readyReplicas: 2}}
---
resource: replicasets
base:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {namespace: default}
  spec:
    selector: {matchLabels: {app: web}}
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "app:1"}]}}
objects:
  retired: {spec: {replicas: 0}}
  scaling: {spec: {replicas: 5}, status: {replicas: 4, readyReplicas: 2}}
---
resource: deployments
base:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: default}
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web, app.tier: front, zone: b, owner: shop}}
      spec:
        initContainers: [{name: migrate, image: "app:1"}]
        containers: [{name: app, image: "app:1"}, {name: proxy, image: "proxy:2"}]
objects:
  new: {}
  rolling: {spec: {replicas: 6}, status: {replicas: 7, updatedReplicas: 2, readyReplicas: 5, availableReplicas: 4}}
  expressions:
    spec:
      replicas: 0
      selector:
        matchLabels: {app.tier: front}
        matchExpressions:
          - {key: zone, operator: In, values: [c, a, b]}
          - {key: canary, operator: DoesNotExist}
          - {key: owner, operator: Exists}
          - {key: app, operator: NotIn, values: [db]}
---
resource: statefulsets
base:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {namespace: default}
  spec:
    selector: {matchLabels: {app: db}}
    template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "db:17"}]}}
objects:
  new: {}
  starting: {spec: {replicas: 3}, status: {replicas: 2, readyReplicas: 1}}
---
resource: daemonsets
base:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {namespace: default}
  spec:
    selector: {matchLabels: {app: logs}}
    template: {metadata: {labels: {app: logs}}, spec: {containers: [{name: agent, image: "agent:3"}]}}
objects:
  new: {}
  rolling:
    spec: {template: {spec: {nodeSelector: {kubernetes.io/os: linux, disk: ssd}}}}
    status: {desiredNumberScheduled: 9, currentNumberScheduled: 8, numberReady: 7, updatedNumberScheduled: 3, numberAvailable: 6}
---
resource: controllerrevisions
base: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {namespace: default}, revision: 4, data: {}}
objects:
  orphan: {revision: 0}
  only-owned: {metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a}]}}
  of-a-set:
    metadata:
      ownerReferences:
        - {apiVersion: v1, kind: Pod, name: a, uid: a, controller: false}
        - {apiVersion: apps/v1, kind: StatefulSet, name: Db, uid: b, controller: true}
  of-a-core-kind: {metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a, controller: true}]}}
---
resource: jobs
base:
  apiVersion: batch/v1
  kind: Job
  metadata: {namespace: default}
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: task, image: "task:1"}]}}}
objects:
  new: {}
  running: {spec: {completions: 5, parallelism: 2}, status: {startTime: 7m ago, succeeded: 3}}
  work-queue: {spec: {parallelism: 4}, status: {startTime: 100h ago, succeeded: 1}}
  one-worker: {spec: {parallelism: 1}}
  complete:
    status:
      succeeded: 1
      startTime: 9h ago
      completionTime: 4h 30m ago
      conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]
  succeeding: {status: {startTime: 1m ago, succeeded: 1, conditions: [{type: SuccessCriteriaMet, status: "True"}]}}
  failing: {status: {startTime: 1m ago, conditions: [{type: FailureTarget, status: "True"}]}}
  failed: {status: {startTime: 1h ago, conditions: [{type: FailureTarget, status: "True"}, {type: Failed, status: "True"}]}}
  suspended: {spec: {suspend: true}, status: {conditions: [{type: Suspended, status: "True"}]}}
  suspended-while-failing: {status: {conditions: [{type: FailureTarget, status: "True"}, {type: Suspended, status: "True"}]}}
  resumed: {status: {conditions: [{type: Suspended, status: "False"}]}}
  terminating: {metadata: {finalizers: [example.com/hold]}, status: {conditions: [{type: Suspended, status: "True"}]}}
  failed-and-deleted:
    metadata: {finalizers: [example.com/hold]}
    status: {startTime: 1h ago, conditions: [{type: FailureTarget, status: "True"}, {type: Failed, status: "True"}]}
---
resource: cronjobs
base:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {namespace: default}
  spec:
    schedule: "*/5 * * * *"
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: task, image: "task:1"}]}}}}
objects:
  new: {}
  busy:
    spec: {suspend: true, timeZone: Etc/UTC}
    status: {lastScheduleTime: 3m ago, active: [{name: a, uid: a}, {name: b, uid: b}]}
---
resource: poddisruptionbudgets
base: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: default}}
objects:
  unbounded: {}
  at-least: {spec: {minAvailable: 2}, status: {disruptionsAllowed: 3}}
  at-most: {spec: {maxUnavailable: 25%}}
  none: {spec: {maxUnavailable: 0}}
