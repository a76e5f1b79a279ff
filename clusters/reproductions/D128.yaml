# Written by `make reproductions`.
test: quota.cohort-cycle/job/none
message: "expected: a job of another tree is admitted\nobserved: Job t32b6aabf-job4 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t32b6aabf-job4-26a1f [QuotaReserved=False (Inadmissible): ClusterQueue t32b6aabf-queue3 is inactive]\n          no Pod\n          Job t32b6aabf-job6 [Suspended=False (JobResumed), SuccessCriteriaMet=True (CompletionsReached), Complete=True (CompletionsReached)]\n          Workload job-t32b6aabf-job6-0d07d [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted), Finished=True (Succeeded)]\n          Pod t32b6aabf-job6-0-qccfq [Succeeded, on t32b6aabf-node-0]\n          Pod t32b6aabf-job6-1-9bm96 [Succeeded, on t32b6aabf-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d128
  selector: batch-conformance.test/test=d128
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d128, labels: {batch-conformance.test/test: d128}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d128-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d128-node-0, batch-conformance.test/flavor: d128-flavor1, batch-conformance.test/test: d128}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d128-flavor1, labels: {batch-conformance.test/test: d128}}, spec: {nodeLabels: {batch-conformance.test/flavor: d128-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d128-cohort2, labels: {batch-conformance.test/test: d128}}, spec: {resourceGroups: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d128-queue3, labels: {batch-conformance.test/test: d128}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d128}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d128-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], stopPolicy: Hold}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d128}, namespace: conformance-d128}, spec: {clusterQueue: d128-queue3}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d128]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d128, batch-conformance.test/job: d128-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d128}, annotations: {}, name: d128-job4, namespace: conformance-d128}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d128-queue5, labels: {batch-conformance.test/test: d128}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d128}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d128-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d128-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue5, labels: {batch-conformance.test/test: d128}, namespace: conformance-d128}, spec: {clusterQueue: d128-queue5}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d128]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d128, batch-conformance.test/job: d128-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, batch-conformance.test/test: d128}, annotations: {}, name: d128-job6, namespace: conformance-d128}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d128-job4-[^-]*' QuotaReserved=False
  - await exists workload.kueue.x-k8s.io 'job-d128-job6-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# sets spec.parentName to d128-cohort2 on Cohort d128-cohort2'
  - 'change cohort.kueue.x-k8s.io d128-cohort2 -p ''{"spec": {"parentName": "d128-cohort2"}}'''
  - pod1=$(pick pod 'd128-job6-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d128-job6-0-qccfq succeeded'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - pod2=$(pick pod 'd128-job6-1-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d128-job6-1-9bm96 succeeded'
  - 'change pod "$pod2" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
