# Written by `make reproductions`.
test: mpijob.evicted-launcher/mpijob/none
message: 'expected: the failed job''s launcher is not resumed

  observed: Job tddcc24e4-job3-launcher [Suspended=False (JobResumed)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
options:
- --job=mpijob
- --gang-scheduler=none
steps:
  namespace: conformance-d120
  selector: batch-conformance.test/test=d120
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d120, labels: {batch-conformance.test/test: d120}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d120-1, labels: {batch-conformance.test/test: d120}, namespace: conformance-d120}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d120-1, labels: {batch-conformance.test/test: d120}, namespace: conformance-d120}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d120-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d120-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d120-node-0, batch-conformance.test/flavor: d120-flavor2, batch-conformance.test/test: d120}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d120-flavor2, labels: {batch-conformance.test/test: d120}}, spec: {nodeLabels: {batch-conformance.test/flavor: d120-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d120-queue1, labels: {batch-conformance.test/test: d120}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d120}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d120-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d120}, namespace: conformance-d120}, spec: {clusterQueue: d120-queue1}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0, cleanPodPolicy: Running}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d120]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d120, batch-conformance.test/job: d120-job3, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d120]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d120, batch-conformance.test/job: d120-job3, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d120}, annotations: {}, name: d120-job3, namespace: conformance-d120}}
    manifests/003.yaml:
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d120]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d120, batch-conformance.test/job: d120-job4, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d120]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d120, batch-conformance.test/job: d120-job4, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d120}, annotations: {}, name: d120-job4, namespace: conformance-d120}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'mpijob-d120-job3-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - '# evicts Pod d120-job3-worker-0'
  - 'change pod d120-job3-worker-0 --subresource=status -p ''{"status": {"phase": "Failed", "reason": "Evicted", "message": "evicted by the test"}}'''
  - await exists mpijob.kubeflow.org d120-job3 Failed=True
  - await exists workload.kueue.x-k8s.io 'mpijob-d120-job3-[^-]*' Finished=True
  - await pods_have_started 1
  - settle
  - create manifests/003.yaml
