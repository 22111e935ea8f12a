# Runs the operator in its cluster. Set the image to one that has the `portolan` program on its PATH.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: portolan-operator
  namespace: portolan-system
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: portolan-operator
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: portolan-operator
      containers:
      - name: operator
        image: portolan:0.2.0
        command: [portolan, operator, --in-cluster, "--health-listen=0.0.0.0:7081", --log-format=json]
        ports:
        - {name: health, containerPort: 7081}
        livenessProbe:
          httpGet: {path: /livez, port: health}
        readinessProbe:
          httpGet: {path: /readyz, port: health}
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {memory: 256Mi}
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
