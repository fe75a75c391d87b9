# The operator's account, in the namespace site-operator. With --namespace, a RoleBinding in that
# namespace will do in place of the ClusterRoleBinding.
apiVersion: v1
kind: Namespace
metadata: {name: site-operator}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: site-operator, namespace: site-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: site-operator}
rules:
  - {apiGroups: [example.com], resources: [sites], verbs: [list, watch, patch]}
  - {apiGroups: [example.com], resources: [sites/status], verbs: [patch]}
  # Some clusters ask this of whoever sets blockOwnerDeletion in an owner reference.
  - {apiGroups: [example.com], resources: [sites/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: site-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: site-operator}
subjects: [{kind: ServiceAccount, name: site-operator, namespace: site-operator}]
---
# For --leader-elect.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: site-operator-election, namespace: site-operator}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: site-operator-election, namespace: site-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: site-operator-election}
subjects: [{kind: ServiceAccount, name: site-operator, namespace: site-operator}]
