apiVersion: v1
kind: ServiceAccount
metadata:
  name: release-gate
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: release-gate
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [list, watch]
  # The rest only explains why a workload is not ready. With --no-causes, leave it out.
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: release-gate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: release-gate
subjects:
  - kind: ServiceAccount
    name: release-gate
