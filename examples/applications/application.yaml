# Runs the pipeline of templates.yaml, with two consumers and a slower producer.
apiVersion: v1
kind: Namespace
metadata:
  name: analytics
---
apiVersion: v1
kind: Secret
metadata:
  name: queue-password
  namespace: analytics
type: Opaque
data:
  password: ZXhhbXBsZQ== # example
---
apiVersion: workloads.portolan.dev/v1alpha1
kind: Application
metadata:
  name: sales
  namespace: analytics
spec:
  pipelines:
  - name: totals
    template: running-total
    overrides:
      consumer:
        replicas: 2
      producer:
        env:
        - {name: PAUSE, value: "5"}
