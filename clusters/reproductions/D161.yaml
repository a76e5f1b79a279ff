# Written by `make reproductions`.
test: provisioning.clean-up/job/none/held
message: "expected: its ProvisioningRequest is deleted\nobserved: Job ta437b078-job4 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-ta437b078-job4-382f5 [QuotaReserved=False (Inadmissible): ClusterQueue ta437b078-queue2 is inactive]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d161
  selector: batch-conformance.test/test=d161
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d161, labels: {batch-conformance.test/test: d161}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ProvisioningRequestConfig, metadata: {name: d161-check1, labels: {batch-conformance.test/test: d161}}, spec: {provisioningClassName: played.batch-conformance.test}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d161-check1, labels: {batch-conformance.test/test: d161}}, spec: {controllerName: kueue.x-k8s.io/provisioning-request, parameters: {apiGroup: kueue.x-k8s.io, kind: ProvisioningRequestConfig, name: d161-check1}}}
    - {apiVersion: v1, kind: Node, metadata: {name: d161-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d161-node-0, batch-conformance.test/flavor: d161-flavor3, batch-conformance.test/test: d161}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d161-flavor3, labels: {batch-conformance.test/test: d161}}, spec: {nodeLabels: {batch-conformance.test/flavor: d161-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d161-queue2, labels: {batch-conformance.test/test: d161}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d161}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d161-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d161-check1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d161}, namespace: conformance-d161}, spec: {clusterQueue: d161-queue2}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d161]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d161, batch-conformance.test/job: d161-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d161}, annotations: {}, name: d161-job4, namespace: conformance-d161}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d161-job4-[^-]*' QuotaReserved=True
  - settle
  - '# holds ClusterQueue d161-queue2'
  - 'change clusterqueue.kueue.x-k8s.io d161-queue2 -p ''{"spec": {"stopPolicy": "Hold"}}'''
