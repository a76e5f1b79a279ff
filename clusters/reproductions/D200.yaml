# Written by `make reproductions`.
test: adapter.priority-with-quota/job/none
message: "expected: the job is started\nobserved: Job t3e5ca153-job4 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t3e5ca153-job4-7e0b4 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d200
  selector: batch-conformance.test/test=d200
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d200, labels: {batch-conformance.test/test: d200}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d200-check1, labels: {batch-conformance.test/test: d200}}, spec: {controllerName: batch-conformance.test/test}}
    manifests/003.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d200-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d200-node-0, batch-conformance.test/flavor: d200-flavor3, batch-conformance.test/test: d200}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d200-flavor3, labels: {batch-conformance.test/test: d200}}, spec: {nodeLabels: {batch-conformance.test/flavor: d200-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d200-queue2, labels: {batch-conformance.test/test: d200}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d200}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d200-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d200-check1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d200}, namespace: conformance-d200}, spec: {clusterQueue: d200-queue2}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d200]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d200, batch-conformance.test/job: d200-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d200}, annotations: {}, name: d200-job4, namespace: conformance-d200}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d200-priority5, labels: {batch-conformance.test/test: d200}}, value: 1}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - '# activates AdmissionCheck d200-check1'
  - 'change admissioncheck.kueue.x-k8s.io d200-check1 --subresource=status -p ''{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Set", "message": "", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d200-job4-[^-]*' QuotaReserved=True
  - settle
  - create manifests/004.yaml
  - '# sets metadata.labels."kueue.x-k8s.io/priority-class" to d200-priority5 on Job d200-job4'
  - 'change job.batch d200-job4 -p ''{"metadata": {"labels": {"kueue.x-k8s.io/priority-class": "d200-priority5"}}}'''
  - settle
  - workload1=$(pick workload.kueue.x-k8s.io 'job-d200-job4-[^-]*' deletedAt=) || exit 2
  - '# sets the admission check to Ready'
  - 'change workload.kueue.x-k8s.io "$workload1" --subresource=status -p ''{"status": {"admissionChecks": [{"name": "d200-check1", "state": "Ready", "message": "the test''"''"''s answer", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
