# Written by `make reproductions`.
test: quota.check-outlasts-flavor/job/none
message: 'expected: the job is not admitted while its check is pending

  observed: Workload job-t4c346d86-job4-11bdc [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d197
  selector: batch-conformance.test/test=d197
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d197, labels: {batch-conformance.test/test: d197}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d197-check1, labels: {batch-conformance.test/test: d197}}, spec: {controllerName: batch-conformance.test/test}}
    manifests/003.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d197-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d197-node-0, batch-conformance.test/flavor: d197-flavor3, batch-conformance.test/test: d197}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d197-flavor3, labels: {batch-conformance.test/test: d197}}, spec: {nodeLabels: {batch-conformance.test/flavor: d197-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d197-queue2, labels: {batch-conformance.test/test: d197}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d197}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d197-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d197-check1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d197}, namespace: conformance-d197}, spec: {clusterQueue: d197-queue2}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d197]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d197, batch-conformance.test/job: d197-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d197}, annotations: {}, name: d197-job4, namespace: conformance-d197}}
    manifests/004.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d197-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d197-node-1, batch-conformance.test/flavor: d197-flavor5, batch-conformance.test/test: d197}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d197-flavor5, labels: {batch-conformance.test/test: d197}}, spec: {nodeLabels: {batch-conformance.test/flavor: d197-flavor5}}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - '# activates AdmissionCheck d197-check1'
  - 'change admissioncheck.kueue.x-k8s.io d197-check1 --subresource=status -p ''{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Set", "message": "", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d197-job4-[^-]*' QuotaReserved=True
  - settle
  - workload1=$(pick workload.kueue.x-k8s.io 'job-d197-job4-[^-]*' deletedAt=) || exit 2
  - '# sets the admission check to Pending'
  - 'change workload.kueue.x-k8s.io "$workload1" --subresource=status -p ''{"status": {"admissionChecks": [{"name": "d197-check1", "state": "Pending", "message": "the test''"''"''s answer", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - settle
  - create manifests/004.yaml
  - '# gives 10000 Pods of d197-flavor5 to ClusterQueue d197-queue2'
  - 'change clusterqueue.kueue.x-k8s.io d197-queue2 -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d197-flavor5", "resources": [{"name": "cpu", "nominalQuota": "100000m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# sets the admission check to Pending'
  - 'change workload.kueue.x-k8s.io "$workload1" --subresource=status -p ''{"status": {"admissionChecks": [{"name": "d197-check1", "state": "Pending", "message": "the test''"''"''s answer", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
