apiVersion: v1
kind: ServiceAccount
metadata:
  name: ksettle
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ksettle-watcher
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list, watch]
  # The rest shows whether new containers stay up, and why a workload is not ready.
  # With --no-causes, leave it out.
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ksettle-watcher
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ksettle-watcher
subjects:
  - kind: ServiceAccount
    name: ksettle # kustomize adds the namespace
