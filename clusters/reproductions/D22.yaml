# Written by `make reproductions`.
test: gang.min-resources-priorities/mpijob/coscheduling
message: 'minResources must have cpu: 20m, not 50m'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
  scheduler-plugins: v0.34.7
alsoSeenOn:
- caa3c47fc42eb762635f78045ec0fcd1a89eb038
options:
- --job=mpijob
- --gang-scheduler=coscheduling
steps:
  namespace: conformance-d22
  selector: batch-conformance.test/test=d22
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d22, labels: {batch-conformance.test/test: d22}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d22-1, labels: {batch-conformance.test/test: d22}, namespace: conformance-d22}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d22-1, labels: {batch-conformance.test/test: d22}, namespace: conformance-d22}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d22-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: d22-priority1, labels: {batch-conformance.test/test: d22}}, value: 1, preemptionPolicy: Never}
    - {apiVersion: v1, kind: Node, metadata: {name: d22-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d22-node-0, batch-conformance.test/test: d22}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0, schedulingPolicy: {minAvailable: 2}}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d22]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d22, batch-conformance.test/job: d22-job2, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 4, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d22]}]}]}}}, priorityClassName: d22-priority1, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d22, batch-conformance.test/job: d22-job2, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {batch-conformance.test/test: d22}, annotations: {}, name: d22-job2, namespace: conformance-d22}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
