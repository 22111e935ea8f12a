# The namespace of the templates, and an account with which operators in other clusters can read them.
apiVersion: v1
kind: Namespace
metadata:
  name: ecida-repository
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: template-reader
  namespace: ecida-repository
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: template-reader
  namespace: ecida-repository
rules:
- apiGroups: [workloads.portolan.dev]
  resources: [applications, pipelines, modules]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: template-reader
  namespace: ecida-repository
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: template-reader}
subjects:
- {kind: ServiceAccount, name: template-reader, namespace: ecida-repository}
