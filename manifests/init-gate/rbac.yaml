apiVersion: v1
kind: ServiceAccount
metadata:
  name: worker
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: worker-ksettle
rules:
  # Named targets need no more than their own names.
  - apiGroups: [apps]
    resources: [statefulsets]
    resourceNames: [db]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: worker-ksettle
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: worker-ksettle
subjects:
  - kind: ServiceAccount
    name: worker
