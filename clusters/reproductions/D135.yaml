# Written by `make reproductions`.
test: quota.late-retry/job/none
message: "expected: the Workload gets quota again\nobserved: Job t85c66b03-job4 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t85c66b03-job4-6bbf6 [QuotaReserved=False (Pending): The workload has failed admission checks, Evicted=True (AdmissionCheck), Admitted=False (NoReservationUnsatisfiedChecks), Requeued=True (BackoffFinished)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d135
  selector: batch-conformance.test/test=d135
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d135, labels: {batch-conformance.test/test: d135}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d135-check1, labels: {batch-conformance.test/test: d135}}, spec: {controllerName: batch-conformance.test/test}}
    manifests/003.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d135-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d135-node-0, batch-conformance.test/flavor: d135-flavor3, batch-conformance.test/test: d135}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d135-flavor3, labels: {batch-conformance.test/test: d135}}, spec: {nodeLabels: {batch-conformance.test/flavor: d135-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d135-queue2, labels: {batch-conformance.test/test: d135}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d135}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d135-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d135-check1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d135}, namespace: conformance-d135}, spec: {clusterQueue: d135-queue2}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d135]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d135, batch-conformance.test/job: d135-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d135}, annotations: {}, name: d135-job4, namespace: conformance-d135}}
    manifests/004.yaml:
    - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: d135-pinned-pods}, spec: {matchConstraints: {objectSelector: {matchLabels: {batch-conformance.test/pinned: 'true'}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [DELETE], resources: [pods]}]}, validations: [{expression: 'false', message: the test has pinned this Pod, reason: Forbidden}]}}
    - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: d135-pinned-pods}, spec: {policyName: d135-pinned-pods, validationActions: [Deny]}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - '# activates AdmissionCheck d135-check1'
  - 'change admissioncheck.kueue.x-k8s.io d135-check1 --subresource=status -p ''{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Set", "message": "", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d135-job4-[^-]*' QuotaReserved=True
  - settle
  - workload1=$(pick workload.kueue.x-k8s.io 'job-d135-job4-[^-]*' deletedAt=) || exit 2
  - '# sets the admission check to Ready'
  - 'change workload.kueue.x-k8s.io "$workload1" --subresource=status -p ''{"status": {"admissionChecks": [{"name": "d135-check1", "state": "Ready", "message": "the test''"''"''s answer", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - await exists workload.kueue.x-k8s.io 'job-d135-job4-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/004.yaml
  - 'sleep 2  # until the API server enforces the policy'
  - pod2=$(pick pod 'd135-job4-0-.*' deletedAt= phase=Running) || exit 2
  - '# pins Pod d135-job4-0-vzbv5'
  - 'change pod "$pod2" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": "true"}}}'''
  - pod3=$(pick pod 'd135-job4-1-.*' deletedAt= phase=Running) || exit 2
  - '# pins Pod d135-job4-1-4nnp5'
  - 'change pod "$pod3" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": "true"}}}'''
  - settle
  - '# sets the admission check to Retry'
  - 'change workload.kueue.x-k8s.io "$workload1" --subresource=status -p ''{"status": {"admissionChecks": [{"name": "d135-check1", "state": "Retry", "message": "the test''"''"''s answer", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - await exists workload.kueue.x-k8s.io 'job-d135-job4-[^-]*' Evicted=True
  - settle
  - '# sets the admission check to Retry'
  - 'change workload.kueue.x-k8s.io "$workload1" --subresource=status -p ''{"status": {"admissionChecks": [{"name": "d135-check1", "state": "Retry", "message": "the test''"''"''s answer", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - '# unpins Pod d135-job4-0-vzbv5'
  - 'change pod "$pod2" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": null}}}'''
  - '# unpins Pod d135-job4-1-4nnp5'
  - 'change pod "$pod3" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": null}}}'''
