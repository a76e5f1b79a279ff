apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: sweepjob-controller}
rules:
  - {apiGroups: [example.com], resources: [sweepjobs, sweepjobs/status, sweepjobs/finalizers], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, delete]}
  # The rest is what Kueue's job reconciler needs.
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get, list, watch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [resourceflavors, workloadpriorityclasses, localqueues], verbs: [get, list, watch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads, workloads/status], verbs: [get, list, watch, create, update, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: sweepjob-controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sweepjob-controller}
subjects:
  - {kind: ServiceAccount, name: controller, namespace: sweepjob-system}
