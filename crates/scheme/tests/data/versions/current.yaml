# Objects that use what only their current version can hold, or that it spells differently.
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, namespace: default, labels: {era: new}}
spec:
  replicas: 5
  selector:
    matchLabels: {app: shop}
    matchExpressions:
    - {key: tier, operator: In, values: [web, edge]}
    - {key: canary, operator: DoesNotExist}
    - {key: zone, operator: NotIn, values: [b]}
    - {key: tier, operator: Exists}
  template:
    metadata: {labels: {app: shop, tier: web}}
    spec: {containers: [{name: app, image: "shop:9", startupProbe: {grpc: {port: 9000}}}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cache, namespace: default, labels: {era: new}}
spec:
  serviceName: cache
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec: {containers: [{name: cache, image: "cache:7"}]}
status: {replicas: 0, availableReplicas: 0, observedGeneration: 1}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: idle, namespace: default, labels: {era: new}}
spec:
  replicas: 0
  selector: {matchLabels: {app: idle}}
  template:
    metadata: {labels: {app: idle}}
    spec: {containers: [{name: app, image: "idle:1"}]}
status: {replicas: 0}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: legacy, namespace: default, labels: {era: new}}
spec:
  template:
    metadata: {labels: {app: legacy, tier: web}}
    spec: {containers: [{name: app, image: "legacy:1"}]}
status: {replicas: 0}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop, namespace: default, labels: {era: new}}
spec:
  ingressClassName: edge
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: pages}}
  rules:
  - host: shop.example
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 8080}}}}
      - {path: /cart, pathType: Exact, backend: {service: {name: cart, port: {name: http}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop, namespace: default}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  maxReplicas: 20
  metrics:
  - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
  - type: ContainerResource
    containerResource: {name: cpu, container: app, target: {type: Utilization, averageUtilization: 40}}
  - type: Pods
    pods: {metric: {name: requests, selector: {matchLabels: {a: b}}}, target: {type: AverageValue, averageValue: 1k}}
  - type: Object
    object:
      metric: {name: hits}
      describedObject: {apiVersion: v1, kind: Service, name: web}
      target: {type: AverageValue, averageValue: "5"}
  - {type: External, external: {metric: {name: queue}, target: {type: Value, value: "30"}}}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 1, periodSeconds: 30}]}
status:
  currentReplicas: 5
  desiredReplicas: 6
  currentMetrics:
  - {type: Resource, resource: {name: cpu, current: {averageUtilization: 61, averageValue: 305m}}}
  - {type: Object, object: {metric: {name: hits}, describedObject: {kind: Service, name: web}, current: {value: "7"}}}
  - {type: External, external: {metric: {name: queue}, current: {averageValue: "3"}}}
  conditions: [{type: ScalingActive, status: "True", reason: ValidMetricFound, lastTransitionTime: "2026-01-01T00:00:00Z"}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: everything, namespace: default}
spec: {maxUnavailable: 1, selector: {}}
status: {currentHealthy: 0, desiredHealthy: 0, disruptionsAllowed: 0, expectedPods: 0}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: web-1, namespace: default}
addressType: IPv4
ports: [{port: 8080}]
endpoints:
- {addresses: [192.0.2.1], nodeName: node-1, zone: a}
- {addresses: [192.0.2.2], nodeName: node-2, deprecatedTopology: {kubernetes.io/hostname: other, rack: "4"}}
- {addresses: [192.0.2.3]}
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: shop.1, namespace: default}
eventTime: "2026-01-01T00:00:00.000000Z"
regarding: {apiVersion: apps/v1, kind: Deployment, name: shop, namespace: default}
related: {kind: Node, name: node-1}
action: Scale
reason: Busy
note: More replicas are needed
type: Warning
reportingController: example.com/scaler
reportingInstance: scaler-1
series: {count: 3, lastObservedTime: "2026-01-01T00:01:00.000000Z"}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: batch}
spec: {type: Limited, limited: {nominalConcurrencyShares: 7, limitResponse: {type: Queue, queuing: {queues: 16}}}}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
overhead: {podFixed: {cpu: 250m}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpus, namespace: default}
spec:
  devices:
    requests:
    - {name: one, exactly: {deviceClassName: gpu, selectors: [{cel: {expression: "true"}}]}}
    - {name: any, firstAvailable: [{name: large, deviceClassName: gpu}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: node-1-gpus}
spec:
  driver: gpu.example.com
  nodeName: node-1
  pool: {name: node-1, generation: 1, resourceSliceCount: 1}
  devices: [{name: gpu-0, attributes: {model: {string: large}}, capacity: {memory: {value: 16Gi}}}]
