# The operator's account and all that it may do. It cannot read Secrets or Pods.
apiVersion: v1
kind: Namespace
metadata:
  name: portolan-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: portolan-operator
  namespace: portolan-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: portolan-operator
rules:
- apiGroups: [workloads.portolan.dev]
  resources: [applications]
  verbs: [list, watch]
- apiGroups: [workloads.portolan.dev]
  resources: [pipelines, modules]
  verbs: &children [get, list, watch, create, patch, delete]
- apiGroups: [apps]
  resources: [deployments]
  verbs: *children
- apiGroups: [""]
  resources: [services]
  verbs: *children
- apiGroups: [workloads.portolan.dev]
  resources: [applications/status, pipelines/status, modules/status]
  verbs: [patch]
# Some clusters ask for this before an owner reference may block its owner's deletion.
- apiGroups: [workloads.portolan.dev]
  resources: [applications/finalizers, pipelines/finalizers, modules/finalizers]
  verbs: [update]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list, watch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: portolan-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: portolan-operator}
subjects:
- {kind: ServiceAccount, name: portolan-operator, namespace: portolan-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: portolan-operator-election
  namespace: portolan-system
rules:
# The right to create cannot be limited to one name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [portolan-operator]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: portolan-operator-election
  namespace: portolan-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: portolan-operator-election}
subjects:
- {kind: ServiceAccount, name: portolan-operator, namespace: portolan-system}
---
# Whoever may view or edit a namespace's Deployments may do the same with the three kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: portolan-applications-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [workloads.portolan.dev]
  resources: [applications, pipelines, modules]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: portolan-applications-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [workloads.portolan.dev]
  resources: [applications, pipelines, modules]
  verbs: [create, update, patch, delete, deletecollection]
