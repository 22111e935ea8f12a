# Lets the account in member.yaml relay logs and exec as the calling user. See docs/clients.md.
#
# Whoever has the account's token can act as anyone named here, so put in your own names, and keep both lists: without
# them it could act as system:masters.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: portolan-relay
rules:
- apiGroups: [""]
  resources: [users]
  resourceNames: [dev]
  verbs: [impersonate]
# The same as in --allowed-proxy-groups.
- apiGroups: [""]
  resources: [groups]
  resourceNames: [shop]
  verbs: [impersonate]
# A user's uid and extras. RBAC has no narrower way to say `userextras/*`.
- apiGroups: [authentication.k8s.io]
  resources: ["*"]
  verbs: [impersonate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: portolan-relay
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: portolan-relay}
subjects:
- {kind: ServiceAccount, name: portolan-reader, namespace: portolan-member}
