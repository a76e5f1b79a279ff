# Written by `make reproductions`.
test: quota.cycle-and-namespace/job/none
message: "expected: kueue keeps running\nobserved: kueue crashed just before it was stopped:\npanic: runtime error: invalid memory address or nil pointer dereference [recovered, repanicked]\n[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x2ec312f]\n\ngoroutine 1416 [running]:\nk8s.io/apimachinery/pkg/util/runtime.handleCrash({0x44fae18, 0x2966e32eaf30}, {0x3d260e0, 0x639c5c0}, {0x0, 0x0, 0x0?})\n\tk8s.io/apimachinery@v0.35.3/pkg/util/runtime/runtime.go:114 +0x125\nk8s.io/apimachinery/pkg/util/runtime.HandleCrashWithLogger({{0x450a9d0?, 0x2966e0a32bc0?}, 0x2966e2a4269f?}, {0x0, 0x0, 0x0})\n\tk8s.io/apimachinery@v0.35.3/pkg/util/runtime/runtime.go:91 +0xa5\npanic({0x3d260e0?, 0x639c5c0?})\n\truntime/panic.go:860 +0x13a\nsigs.k8s.io/kueue/pkg/cache/scheduler.(*Cache).MatchingClusterQueues(0x2966e0715a40, 0x2966e2996930)\n\tsigs.k8s.io/kueue/pkg/cache/scheduler/cache.go:1008 +0x18f\nsigs.k8s.io/kueue/pkg/controller/core.(*cqNamespaceHandler).Update(0x2966e1ade030, {0x44fae50, 0x2966e32de320}, {{0x4541c18, 0x2966e28f1a20}, {0x4541c18, 0x2966e32ce840}}, {0x7f33d6d6dcd8, 0x2966e2699a40})\n\tsigs.k8s.io/kueue/pkg/controller/core/clusterqueue_controller.go:554 +0xc8\nsigs.k8s.io/controller-runtime/pkg/internal/source.(*EventHandler[...]).OnUpdate(0x4520b60, {0x42d8180, 0x2966e28f1a20}, {0x42d8180, 0x2966e32ce840})\n\tsigs.k8s.io/controller-runtime@v0.23.3/pkg/internal/source/event_handler.go:119 +0x836\nk8s.io/client-go/tools/cache.(*processorListener).run.func1(0x2966e29b7f46, 0x2966e2ba1720, {0x3f1a400, 0x2966e32ee260})\n\tk8s.io/client-go@v0.35.3/tools/cache/shared_informer.go:1072 +0x23c\nk8s.io/client-go/tools/cache.(*processorListener).run(0x2966e2ba1720)\n\tk8s.io/client-go@v0.35.3/tools/cache/shared_informer.go:1084 +0xa6\nk8s.io/apimachinery/pkg/util/wait.(*Group).Start.func1()\n\tk8s.io/apimachinery@v0.35.3/pkg/util/wait/wait.go:72 +0x4c\ncreated by k8s.io/apimachinery/pkg/util/wait.(*Group).Start in goroutine 904\n\tk8s.io/apimachinery@v0.35.3/pkg/util/wait/wait.go:70 +0x73"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d137
  selector: batch-conformance.test/test=d137
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d137, labels: {batch-conformance.test/test: d137}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d137-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d137-node-0, batch-conformance.test/flavor: d137-flavor1, batch-conformance.test/test: d137}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d137-flavor1, labels: {batch-conformance.test/test: d137}}, spec: {nodeLabels: {batch-conformance.test/flavor: d137-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d137-queue3, labels: {batch-conformance.test/test: d137}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d137}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d137-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d137}, namespace: conformance-d137}, spec: {clusterQueue: d137-queue3}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d137-cohort2, labels: {batch-conformance.test/test: d137}}, spec: {parentName: d137-cohort2}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d137-queue6, labels: {batch-conformance.test/test: d137}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d137}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d137-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d137-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue6, labels: {batch-conformance.test/test: d137}, namespace: conformance-d137}, spec: {clusterQueue: d137-queue6}}
    manifests/005.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d137]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d137, batch-conformance.test/job: d137-job7, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d137}, annotations: {}, name: d137-job7, namespace: conformance-d137}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists localqueue.kueue.x-k8s.io queue3 Active=True
  - settle
  - create manifests/003.yaml
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - create manifests/004.yaml
  - '# sets metadata.labels.edited to yes on Namespace conformance-d137'
  - 'change namespace conformance-d137 -p ''{"metadata": {"labels": {"edited": "yes"}}}'''
  - attempt create manifests/005.yaml
