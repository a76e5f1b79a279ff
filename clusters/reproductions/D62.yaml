# Written by `make reproductions`.
test: quota.reactivate/job/none/time-limit
message: "expected: the Workload gets quota again\nobserved: Job t77f0ebd0-job4 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t77f0ebd0-job4-16bf2 [QuotaReserved=False (Pending): The workload is deactivated due to exceeding the maximum execution time, Evicted=True (DeactivatedDueToMaximumExecutionTimeExceeded), Admitted=False (NoReservationUnsatisfiedChecks), Requeued=False (DeactivatedDueToMaximumExecutionTimeExceeded), DeactivationTarget=True (MaximumExecutionTimeExceeded)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
alsoSeenOn:
- 8eab68778fc1b52affe165fdf5af29d1e9b4f3cb
- ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d62
  selector: batch-conformance.test/test=d62
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d62, labels: {batch-conformance.test/test: d62}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d62-check1, labels: {batch-conformance.test/test: d62}}, spec: {controllerName: batch-conformance.test/test}}
    manifests/003.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d62-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d62-node-0, batch-conformance.test/flavor: d62-flavor3, batch-conformance.test/test: d62}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d62-flavor3, labels: {batch-conformance.test/test: d62}}, spec: {nodeLabels: {batch-conformance.test/flavor: d62-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d62-queue2, labels: {batch-conformance.test/test: d62}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d62}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d62-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d62-check1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d62}, namespace: conformance-d62}, spec: {clusterQueue: d62-queue2}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d62]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d62, batch-conformance.test/job: d62-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, kueue.x-k8s.io/max-exec-time-seconds: '3600', batch-conformance.test/test: d62}, annotations: {}, name: d62-job4, namespace: conformance-d62}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - '# activates AdmissionCheck d62-check1'
  - 'change admissioncheck.kueue.x-k8s.io d62-check1 --subresource=status -p ''{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Set", "message": "", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d62-job4-[^-]*' QuotaReserved=True
  - settle
  - workload1=$(pick workload.kueue.x-k8s.io 'job-d62-job4-[^-]*' deletedAt=) || exit 2
  - '# sets the admission check to Ready'
  - 'change workload.kueue.x-k8s.io "$workload1" --subresource=status -p ''{"status": {"admissionChecks": [{"name": "d62-check1", "state": "Ready", "message": "the test''"''"''s answer", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - await exists workload.kueue.x-k8s.io 'job-d62-job4-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# moves the Workload''s Admitted condition 3599 s into the past'
  - 'change workload.kueue.x-k8s.io "$workload1" --subresource=status -p ''{"status": {"conditions": [{"lastTransitionTime": "''"$(ago 0)"''", "message": "Quota reserved in ClusterQueue d62-queue2", "observedGeneration": 1, "reason": "QuotaReserved", "status": "True", "type": "QuotaReserved"}, {"lastTransitionTime": "''"$(ago 3599)"''", "message": "The workload is admitted", "observedGeneration": 1, "reason": "Admitted", "status": "True", "type": "Admitted"}]}}'''
  - await exists workload.kueue.x-k8s.io 'job-d62-job4-[^-]*' Evicted=True
  - settle
  - '# activates Workload job-d62-job4-16bf2'
  - 'change workload.kueue.x-k8s.io "$workload1" -p ''{"spec": {"active": true}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
