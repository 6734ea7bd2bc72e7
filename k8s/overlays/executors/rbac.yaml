apiVersion: v1
kind: ServiceAccount
metadata:
  name: hearth
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hearth
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hearth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: hearth
subjects:
  - kind: ServiceAccount
    name: hearth
