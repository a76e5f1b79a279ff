# Written by `make reproductions`.
test: quota.reclaimed/job/native/partial
message: "expected: the fourth Pod runs\nobserved: Job t4ee49b05-job3 [Suspended=False (JobResumed)]\n          Workload job-t4ee49b05-job3-de18e [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t4ee49b05-job3-0-2mxh2 [Succeeded, on t4ee49b05-node-0]\n          Pod t4ee49b05-job3-1-dt5p9 [Succeeded, on t4ee49b05-node-0]\n          Pod t4ee49b05-job3-2-t2fjl [Succeeded, on t4ee49b05-node-0]\n          Pod t4ee49b05-job3-3-drxf4 [Pending, unbound]"
versions:
  etcd: v3.6.17
  kubernetes: v1.37.2
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=native
steps:
  namespace: conformance-d108
  selector: batch-conformance.test/test=d108
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d108, labels: {batch-conformance.test/test: d108}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d108-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d108-node-0, batch-conformance.test/flavor: d108-flavor2, batch-conformance.test/test: d108}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d108-flavor2, labels: {batch-conformance.test/test: d108}}, spec: {nodeLabels: {batch-conformance.test/flavor: d108-flavor2}, tolerations: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d108-queue1, labels: {batch-conformance.test/test: d108}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d108}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d108-flavor2, resources: [{name: cpu, nominalQuota: 30m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d108}, namespace: conformance-d108}, spec: {clusterQueue: d108-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 4, completions: 4, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d108]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d108, batch-conformance.test/job: d108-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, scheduling: {schedulingPolicy: {gang: {}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d108}, annotations: {kueue.x-k8s.io/job-min-parallelism: '2'}, name: d108-job3, namespace: conformance-d108}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d108-job3-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - pod1=$(pick pod 'd108-job3-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d108-job3-0-2mxh2 succeeded'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - pod2=$(pick pod 'd108-job3-1-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d108-job3-1-dt5p9 succeeded'
  - 'change pod "$pod2" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - pod3=$(pick pod 'd108-job3-2-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d108-job3-2-t2fjl succeeded'
  - 'change pod "$pod3" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  endState:
  - - exists
    - workload.kueue.x-k8s.io
    - job-d108-job3-[^-]*
    - QuotaReserved=True
    - Admitted=True
    - '!Evicted=True'
    - '!Finished=True'
  - - running_pods
    - '0'
