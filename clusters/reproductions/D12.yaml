# Written by `make reproductions`.
test: adapter.check-updates/trainjob/none/conflict
message: 'expected: no Pod starts with an update that conflicts with the user''s template

  observed: Pod t1ae3cd2d-job4-node-0-0-lv88h [Pending, unbound]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  trainer: v2.2.0
  jobset: v0.12.0
options:
- --job=trainjob
- --gang-scheduler=none
steps:
  namespace: conformance-d12
  selector: batch-conformance.test/test=d12
  watched: workload.kueue.x-k8s.io,trainjob.trainer.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d12, labels: {batch-conformance.test/test: d12}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d12-check1, labels: {batch-conformance.test/test: d12}}, spec: {controllerName: batch-conformance.test/test}}
    manifests/003.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d12-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d12-node-0, batch-conformance.test/flavor: d12-flavor3, batch-conformance.test/test: d12}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d12-flavor3, labels: {batch-conformance.test/test: d12}}, spec: {nodeLabels: {batch-conformance.test/flavor: d12-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d12-queue2, labels: {batch-conformance.test/test: d12}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d12}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d12-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d12-check1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d12}, namespace: conformance-d12}, spec: {clusterQueue: d12-queue2}}
    - {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainingRuntime, spec: {mlPolicy: {numNodes: 1}, template: {spec: {replicatedJobs: [{name: node, template: {metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: node, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d12]}]}]}}}, tolerations: [{key: batch-conformance.test/node, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d12, batch-conformance.test/job: d12-job4, batch-conformance.test/pod-set: node, side: user}, annotations: {batch-conformance.test/state: ready}}}}}}]}}}, metadata: {labels: {batch-conformance.test/test: d12}, annotations: {}, name: d12-job4, namespace: conformance-d12}}
    - {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, spec: {suspend: false, runtimeRef: {kind: TrainingRuntime, name: d12-job4}, trainer: {numNodes: 2}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d12}, annotations: {}, name: d12-job4, namespace: conformance-d12}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - '# activates AdmissionCheck d12-check1'
  - 'change admissioncheck.kueue.x-k8s.io d12-check1 --subresource=status -p ''{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Set", "message": "", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'trainjob-d12-job4-[^-]*' QuotaReserved=True
  - settle
  - workload1=$(pick workload.kueue.x-k8s.io 'trainjob-d12-job4-[^-]*' deletedAt=) || exit 2
  - '# sets the admission check to Ready'
  - 'change workload.kueue.x-k8s.io "$workload1" --subresource=status -p ''{"status": {"admissionChecks": [{"name": "d12-check1", "state": "Ready", "message": "the test''"''"''s answer", "lastTransitionTime": "''"$(ago 0)"''", "podSetUpdates": [{"name": "node", "labels": {"side": "check"}}]}]}}'''
