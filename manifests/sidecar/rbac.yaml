apiVersion: v1
kind: ServiceAccount
metadata:
  name: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shop-ksettle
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
  name: shop-ksettle
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: shop-ksettle
subjects:
  - kind: ServiceAccount
    name: shop
