# Works around D2: lets mpi-operator clear the start time of a launcher Job. Use it with --apply, or kubectl apply -f.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mpi-operator-jobs-status
rules:
  - apiGroups: [batch]
    resources: [jobs/status]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: mpi-operator-jobs-status
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: mpi-operator-jobs-status}
subjects:
  - {kind: ServiceAccount, name: mpi-operator, namespace: mpi-operator}
