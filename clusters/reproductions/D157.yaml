# Written by `make reproductions`.
test: topology.room-beside-a-waiter/job/none
message: "expected: its Workload is admitted\nobserved: Job t2c4c0810-job6 [Suspended=False (JobResumed)]\n          Workload job-t2c4c0810-job6-37474 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t2c4c0810-job6-0-b48np [Running, on t2c4c0810-node-0]\n          Pod t2c4c0810-job6-1-jqdgd [Running, on t2c4c0810-node-0]\n          no Job\n          no Pod\n          Job t2c4c0810-job9 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t2c4c0810-job9-fe183 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: topology \"t2c4c0810-topology1\" doesn't allow to fit any of 4 pod(s). Total nodes: 1; excluded: resource \"cpu\": 1]\n          no Pod\n          Job t2c4c0810-job10 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t2c4c0810-job10-b984a [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: topology \"t2c4c0810-topology1\" doesn't allow to fit any of 2 pod(s). Total nodes: 1; excluded: resource \"cpu\": 1]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d157
  selector: batch-conformance.test/test=d157
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d157, labels: {batch-conformance.test/test: d157}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d157-topology1, labels: {batch-conformance.test/test: d157}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d157-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d157-node-0, batch-conformance.test/flavor: d157-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d157}}, status: {capacity: {cpu: 50m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 50m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d157-flavor2, labels: {batch-conformance.test/test: d157}}, spec: {nodeLabels: {batch-conformance.test/flavor: d157-topology1}, topologyName: d157-topology1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d157-queue4, labels: {batch-conformance.test/test: d157}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d157}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d157-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d157-cohort3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d157}, namespace: conformance-d157}, spec: {clusterQueue: d157-queue4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d157-queue5, labels: {batch-conformance.test/test: d157}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d157}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d157-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d157-cohort3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue5, labels: {batch-conformance.test/test: d157}, namespace: conformance-d157}, spec: {clusterQueue: d157-queue5}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d157]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d157, batch-conformance.test/job: d157-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d157}, annotations: {}, name: d157-job6, namespace: conformance-d157}}
    manifests/004.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 3, completions: 3, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d157]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d157, batch-conformance.test/job: d157-job7, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, batch-conformance.test/test: d157}, annotations: {}, name: d157-job7, namespace: conformance-d157}}
    manifests/005.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d157-priority8, labels: {batch-conformance.test/test: d157}}, value: 10}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 4, completions: 4, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d157]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d157, batch-conformance.test/job: d157-job9, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, kueue.x-k8s.io/priority-class: d157-priority8, batch-conformance.test/test: d157}, annotations: {}, name: d157-job9, namespace: conformance-d157}}
    manifests/006.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d157]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d157, batch-conformance.test/job: d157-job10, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, batch-conformance.test/test: d157}, annotations: {}, name: d157-job10, namespace: conformance-d157}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d157-job6-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io 'job-d157-job7-[^-]*' Admitted=True
  - await pods_have_started 5
  - settle
  - create manifests/005.yaml
  - await exists workload.kueue.x-k8s.io 'job-d157-job9-[^-]*' QuotaReserved=False
  - settle
  - create manifests/006.yaml
  - await exists workload.kueue.x-k8s.io 'job-d157-job10-[^-]*' QuotaReserved=False
  - settle
  - '# deletes Job d157-job7'
  - remove job.batch d157-job7 --cascade=background
