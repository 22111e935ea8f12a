# A pipeline of three modules, from two Module templates: a producer puts numbers in a queue, and a consumer adds them up.
apiVersion: workloads.portolan.dev/v1alpha1
kind: Module
metadata:
  name: valkey
  namespace: ecida-repository
spec:
  image: valkey/valkey:8.1-alpine
  args: [--requirepass, $(PASSWORD)]
  env:
  - name: PASSWORD
    valueFrom:
      secretKeyRef: {name: queue-password, key: password}
  ports:
  - {name: valkey, port: 6379}
  readinessProbe:
    tcpSocket: {port: valkey}
  resources:
    requests: {cpu: 50m, memory: 32Mi}
    limits: {memory: 128Mi}
---
# Runs the script in its arguments again and again.
apiVersion: workloads.portolan.dev/v1alpha1
kind: Module
metadata:
  name: queue-worker
  namespace: ecida-repository
spec:
  image: valkey/valkey:8.1-alpine
  command: [sh, -c, 'while sleep "$PAUSE"; do sh -c "$0"; done']
  env:
  - {name: PAUSE, value: "1"}
  - name: REDISCLI_AUTH
    valueFrom:
      secretKeyRef: {name: queue-password, key: password}
  replicas: 1
  resources:
    requests: {cpu: 10m, memory: 16Mi}
    limits: {memory: 64Mi}
---
apiVersion: workloads.portolan.dev/v1alpha1
kind: Pipeline
metadata:
  name: running-total
  namespace: ecida-repository
spec:
  modules:
  - name: queue
    template: valkey
  - name: producer
    template: queue-worker
    dependsOn: [queue]
    overrides:
      args: ['valkey-cli -h "$QUEUE_HOST" -p "$QUEUE_PORT" lpush amounts "$RANDOM"']
  - name: consumer
    template: queue-worker
    dependsOn: [queue]
    overrides:
      args:
      - |
        amount=$(valkey-cli -h "$QUEUE_HOST" -p "$QUEUE_PORT" rpop amounts)
        valkey-cli -h "$QUEUE_HOST" -p "$QUEUE_PORT" incrby total "${amount:-0}"
