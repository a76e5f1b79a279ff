# Written by `make reproductions`.
test: multikueue.inert/jaxjob/none
message: 'expected: a job that MultiKueue manages has no Pod here

  observed: Pod te81ec3fa-job1-worker-0 [Pending, unbound]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  training-operator: v1.9.4
options:
- --job=jaxjob
- --gang-scheduler=none
steps:
  namespace: conformance-d94
  selector: batch-conformance.test/test=d94
  watched: workload.kueue.x-k8s.io,jaxjob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d94, labels: {batch-conformance.test/test: d94}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d94-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d94-node-0, batch-conformance.test/test: d94}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v1, kind: JAXJob, spec: {runPolicy: {suspend: false, managedBy: kueue.x-k8s.io/multikueue}, jaxReplicaSpecs: {Worker: {replicas: 2, restartPolicy: Never, template: {spec: {containers: [{name: jax, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d94]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d94, batch-conformance.test/job: d94-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {batch-conformance.test/test: d94}, annotations: {}, name: d94-job1, namespace: conformance-d94}}
    manifests/003.yaml:
    - {apiVersion: kubeflow.org/v1, kind: JAXJob, spec: {runPolicy: {suspend: false}, jaxReplicaSpecs: {Worker: {replicas: 2, restartPolicy: Never, template: {spec: {containers: [{name: jax, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d94]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d94, batch-conformance.test/job: d94-job2, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {batch-conformance.test/test: d94}, annotations: {}, name: d94-job2, namespace: conformance-d94}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
