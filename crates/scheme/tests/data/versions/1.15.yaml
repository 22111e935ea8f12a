# Objects in the versions that Kubernetes 1.15 served. Many leave out fields that have defaults.
apiVersion: extensions/v1beta1
kind: Deployment
metadata: {name: billing, namespace: default, labels: {era: old}}
spec:
  replicas: 3
  rollbackTo: {revision: 4}
  template:
    metadata: {labels: {app: billing}}
    spec:
      serviceAccount: billing
      initContainers:
      - {name: migrate, image: "registry.example:5000/migrate"}
      containers:
      - name: app
        image: billing:2.1
        ports: [{containerPort: 8080}]
        env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
        livenessProbe: {httpGet: {port: 8080}, periodSeconds: 5}
        readinessProbe: {tcpSocket: {port: 8080}}
        lifecycle: {preStop: {httpGet: {port: 8080, path: /drain}}}
      - {name: pinned, image: "proxy@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
      - {name: newest, image: "tools:latest"}
      volumes:
      - {name: scratch}
      - {name: keys, secret: {secretName: keys}}
      - {name: settings, configMap: {name: settings, defaultMode: 256}}
      - {name: logs, hostPath: {path: /var/log}}
      - {name: about, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
      - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
      - {name: ceph, rbd: {monitors: ["192.0.2.1:6789"], image: billing}}
status: {replicas: 2, readyReplicas: 2, observedGeneration: 7}
---
apiVersion: apps/v1beta1
kind: Deployment
metadata: {name: ledger, namespace: default, labels: {era: old}}
spec:
  template:
    metadata: {labels: {app: ledger}}
    spec: {containers: [{name: app, image: "ledger:1"}]}
---
apiVersion: apps/v1beta2
kind: Deployment
metadata: {name: mailer, namespace: default, labels: {era: old}}
spec:
  replicas: 0
  strategy: {type: Recreate}
  selector: {matchLabels: {app: mailer}}
  template:
    metadata: {labels: {app: mailer}}
    spec: {containers: [{name: app, image: "mailer:1"}]}
---
apiVersion: extensions/v1beta1
kind: DaemonSet
metadata: {name: logs, namespace: default, labels: {era: old}}
spec:
  templateGeneration: 2
  template:
    metadata: {labels: {app: logs}}
    spec: {containers: [{name: agent, image: "logs:1"}]}
status: {currentNumberScheduled: 3, desiredNumberScheduled: 3, numberMisscheduled: 0, numberReady: 3}
---
apiVersion: apps/v1beta1
kind: StatefulSet
metadata: {name: db, namespace: default, labels: {era: old}}
spec:
  serviceName: db
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: "db:11"}]}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
status: {replicas: 1, availableReplicas: 0, observedGeneration: 1}
---
apiVersion: extensions/v1beta1
kind: ReplicaSet
metadata: {name: billing-5d9, namespace: default, labels: {era: old}}
spec:
  template:
    metadata: {labels: {app: billing}}
    spec: {containers: [{name: app, image: "billing:2.1"}]}
status: {replicas: 1}
---
apiVersion: extensions/v1beta1
kind: Ingress
metadata: {name: billing, namespace: default, labels: {era: old}}
spec:
  backend: {serviceName: fallback, servicePort: 80}
  tls: [{hosts: [billing.example], secretName: billing-tls}]
  rules:
  - host: billing.example
    http:
      paths:
      - {path: /api, backend: {serviceName: billing, servicePort: http}}
      - {path: /, backend: {serviceName: web, servicePort: 8080}}
status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}
---
apiVersion: networking.k8s.io/v1beta1
kind: Ingress
metadata: {name: mailer, namespace: default, labels: {era: old}}
spec:
  rules: [{host: mail.example, http: {paths: [{path: /, backend: {serviceName: mailer, servicePort: 25}}]}}]
---
apiVersion: extensions/v1beta1
kind: NetworkPolicy
metadata: {name: db, namespace: default}
spec:
  podSelector: {matchLabels: {app: db}}
  ingress: [{ports: [{port: 5432}]}]
  egress: [{ports: [{port: 53, protocol: UDP}]}]
---
apiVersion: batch/v1beta1
kind: CronJob
metadata: {name: invoices, namespace: default}
spec:
  schedule: 0 3 * * *
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: run, image: "invoices:1"}]}}}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: ledger, namespace: default}
spec:
  scaleTargetRef: {apiVersion: apps/v1beta1, kind: Deployment, name: ledger}
  maxReplicas: 4
  targetCPUUtilizationPercentage: 70
status: {currentReplicas: 1, desiredReplicas: 1, currentCPUUtilizationPercentage: 12}
---
apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata: {name: billing, namespace: default}
spec:
  scaleTargetRef: {apiVersion: extensions/v1beta1, kind: Deployment, name: billing}
  maxReplicas: 9
  metrics:
  - {type: Resource, resource: {name: cpu, targetAverageUtilization: 60}}
  - {type: Pods, pods: {metricName: requests, targetAverageValue: 1k}}
  - {type: Object, object: {metricName: hits, targetValue: "10", target: {kind: Service, name: billing}}}
  - {type: External, external: {metricName: queue, metricSelector: {matchLabels: {q: a}}, targetAverageValue: "30"}}
status:
  currentReplicas: 2
  desiredReplicas: 3
  currentMetrics:
  - {type: Resource, resource: {name: cpu, currentAverageUtilization: 88, currentAverageValue: 440m}}
  - {type: Pods, pods: {metricName: requests, currentAverageValue: "900"}}
  conditions: [{type: AbleToScale, status: "True", lastTransitionTime: "2019-07-01T10:00:00Z"}]
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: nothing, namespace: default}
spec: {minAvailable: 1, selector: {}}
status: {currentHealthy: 0, desiredHealthy: 1, disruptionsAllowed: 0, expectedPods: 0}
---
apiVersion: rbac.authorization.k8s.io/v1beta1
kind: RoleBinding
metadata: {name: readers, namespace: default}
roleRef: {kind: Role, name: reader}
subjects:
- {kind: User, name: auditor}
- {kind: ServiceAccount, name: billing, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1beta1
kind: ClusterRole
metadata: {name: pod-reader}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: storage.k8s.io/v1beta1
kind: StorageClass
metadata: {name: slow}
provisioner: example.com/disk
---
apiVersion: storage.k8s.io/v1beta1
kind: CSIDriver
metadata: {name: disk.example.com}
spec: {podInfoOnMount: true}
---
apiVersion: scheduling.k8s.io/v1beta1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingWebhookConfiguration
metadata: {name: injector}
webhooks:
- name: inject.example.com
  sideEffects: None
  clientConfig: {service: {namespace: default, name: injector}}
  rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]
---
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  preserveUnknownFields: false
  versions: [{name: v1, served: true, storage: true}, {name: v1beta1, served: true, storage: false}]
  validation: {openAPIV3Schema: {type: object, properties: {size: {type: number, maximum: 2.5}}}}
  subresources: {status: {}}
  additionalPrinterColumns: [{name: Size, type: number, JSONPath: .size}]
---
apiVersion: v1
kind: Event
metadata: {name: billing.1, namespace: default}
involvedObject: {apiVersion: extensions/v1beta1, kind: Deployment, name: billing, namespace: default}
reason: ScalingReplicaSet
message: Scaled up replica set billing-5d9 to 3
source: {component: deployment-controller}
type: Normal
count: 2
firstTimestamp: "2019-07-01T10:00:00Z"
lastTimestamp: "2019-07-01T10:05:00Z"
reportingComponent: ""
reportingInstance: ""
