resource: horizontalpodautoscalers
base:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata: {namespace: default}
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}
objects:
  v1-defaults: {}
  v1-measured:
    spec: {minReplicas: 2, targetCPUUtilizationPercentage: 60}
    status: {currentReplicas: 3, desiredReplicas: 3, currentCPUUtilizationPercentage: 45}
---
resource: horizontalpodautoscalers
base:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {namespace: default}
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}, maxReplicas: 4}
objects:
  defaults: {}
  cpu-then-memory:
    spec:
      metrics:
        - &cpu {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
        - &memory {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
    status:
      currentMetrics:
        - {type: Resource, resource: {name: cpu, current: {averageUtilization: 0, averageValue: 1m}}}
        - {type: Resource, resource: {name: memory, current: {averageValue: 300Mi}}}
  memory-then-cpu-unmeasured: {spec: {metrics: [*memory, *cpu]}}
  cpu-then-memory-unmeasured: {metadata: {labels: {lossy-in: v1}}, spec: {metrics: [*cpu, *memory]}}
  containers:
    spec:
      metrics:
        - {type: ContainerResource, containerResource: {name: cpu, container: db, target: {type: Utilization, averageUtilization: 50}}}
        - {type: ContainerResource, containerResource: {name: memory, container: db, target: {type: AverageValue, averageValue: 2Gi}}}
    status:
      currentMetrics:
        - {type: ContainerResource, containerResource: {name: cpu, container: db, current: {averageUtilization: 20, averageValue: 5m}}}
        - {type: ContainerResource, containerResource: {name: memory, container: db, current: {averageValue: 1Gi}}}
  objects:
    spec:
      metrics:
        - &object {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: a}, metric: {name: hits}, target: {type: Value, value: 2k}}}
        - {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: a}, metric: {name: hits}, target: {type: AverageValue, averageValue: "50"}}}
    status:
      currentMetrics:
        - {type: Object, object: {describedObject: {kind: Service, name: a}, metric: {name: hits}, current: {value: "900"}}}
        - {type: Object, object: {describedObject: {kind: Service, name: a}, metric: {name: hits}, current: {averageValue: 12500m}}}
  external:
    spec:
      metrics:
        - &external {type: External, external: {metric: {name: queue}, target: {type: Value, value: "30"}}}
        - &external-average {type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: "5"}}}
    status:
      currentMetrics:
        - &total {type: External, external: {metric: {name: queue}, current: {value: "11"}}}
        - &average {type: External, external: {metric: {name: queue}, current: {averageValue: "2"}}}
  stale-readings:
    metadata: {labels: {lossy-in: v1}}
    spec: {metrics: [*external, *external-average]}
    status: {currentMetrics: [*average, *total]}
  many:
    spec:
      metrics:
        - {type: Pods, pods: {metric: {name: packets}, target: {type: AverageValue, averageValue: 1k}}}
        - *object
        - *external
        - *cpu
    status:
      currentMetrics: [{type: Pods, pods: {metric: {name: packets}, current: {averageValue: "640"}}}, *total]
