schemaVersion: 1
fairSharing: false
tree:
  Topology/t: {levels: [block, rack, host]}
  Node/n1: {labels: {pool: f1, block: b1, rack: r1}, allocatable: {cpu: 2, pods: 10, memory: 1000}}
  Node/n2: {labels: {pool: f1, block: b2, rack: r2}, allocatable: {cpu: 6, pods: 10, memory: 1000, example.com/gpu: 2}}
  Node/n3: {labels: {pool: f1, block: b1, rack: r2}, allocatable: {cpu: 2, pods: 10, memory: 1000, example.com/gpu: 4}}
  Node/n4: {labels: {pool: f1, block: b1, rack: r2}, allocatable: {cpu: 1, pods: 2, memory: 1000, example.com/gpu: 4}}
  Node/n5: {labels: {pool: f1, block: b1, rack: r1}, allocatable: {cpu: 2, pods: 10, memory: 1000}}
  Node/n6: {labels: {pool: f1, block: b1, rack: r1}, allocatable: {cpu: 2, pods: 10, memory: 1000}}
  Node/n7: {labels: {pool: f1, block: b1, rack: r2}, allocatable: {cpu: 2, pods: 2, memory: 1000, example.com/gpu: 2}}
  ResourceFlavor/f1: {nodeLabels: {pool: f1}, topologyName: t}
  WorkloadPriorityClass/shared: {value: 0}
  Cohort/root: {quota: {f1: {cpu: 12, example.com/gpu: 8}}}
  ClusterQueue/a: {cohortName: root, quota: {f1: {cpu: 4, example.com/gpu: 4}}, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any}}
  LocalQueue/a: {clusterQueue: a}
  ClusterQueue/b: {cohortName: root, quota: {f1: {cpu: 8, example.com/gpu: {nominalQuota: 16, borrowingLimit: 8}}}, preemption: {reclaimWithinCohort: Any, borrowWithinCohort: {policy: LowerPriority}}}
  LocalQueue/b: {clusterQueue: b}
  ClusterQueue/c: {cohortName: root, quota: {f1: {cpu: {nominalQuota: 8, borrowingLimit: 5, lendingLimit: 6}, example.com/gpu: {nominalQuota: 0, borrowingLimit: 6}}}, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any}}
  LocalQueue/c: {clusterQueue: c}
  LocalQueue/second: {clusterQueue: a}
  Workload/w1: {queueName: a, priority: -2, podSets: [{count: 4, requests: {cpu: 1}, topologyRequest: {required: rack, podSetSliceRequiredTopology: rack, podSetSliceSize: 2}}], priorityClass: gone}
  Workload/w2: {queueName: a, priority: -1, podSets: [{count: 1, requests: {cpu: 3, example.com/gpu: 1}, topologyRequest: {preferred: rack}}], priorityClass: gone}
  Workload/w3: {queueName: second, priority: -2, podSets: [{count: 4, requests: {cpu: 1}, topologyRequest: {required: rack}}], priorityClass: gone}
  Workload/w4: {queueName: second, priority: 0, podSets: [{count: 2, requests: {cpu: 1, example.com/gpu: 1}, topologyRequest: {unconstrained: true}}], priorityClass: gone}
  Workload/w5: {queueName: a, priority: -2, podSets: [{count: 1, requests: {cpu: 1, example.com/gpu: 1}, topologyRequest: {unconstrained: true}}], priorityClass: gone, stopsAfter: 1}
  Workload/w6: {queueName: a, priority: -1, podSets: [{count: 2, requests: {cpu: 1}, topologyRequest: {preferred: block}}], priorityClass: gone}
  Workload/w7: {queueName: second, priority: 0, podSets: [{count: 1, requests: {cpu: 1}, topologyRequest: {preferred: rack}}, {count: 1, requests: {cpu: 1}, name: other, topologyRequest: {required: host}}], priorityClass: gone, stopsAfter: 2}
steps:
  - {do: add, target: Workload/w8, set: {queueName: b, priority: 0, podSets: [{count: 6, requests: {cpu: 1, example.com/gpu: 1}, topologyRequest: {podSetSliceRequiredTopology: rack, podSetSliceSize: 2}}], priorityClass: shared}}
  - {do: add, target: Workload/w9, set: {queueName: b, priority: 0, podSets: [{count: 4, requests: {cpu: 1}, topologyRequest: {podSetSliceRequiredTopology: host, podSetSliceSize: 2}}, {count: 4, requests: {cpu: 1}, name: other, topologyRequest: {required: host}}], priorityClass: shared}}
  - {do: remove, target: Workload/w9}
  - {do: add, target: Workload/w10, set: {queueName: a, priority: 3, podSets: [{count: 2, requests: {cpu: 1}, topologyRequest: {required: block}}, {count: 1, requests: {cpu: 2}, name: other, topologyRequest: {unconstrained: true}}], priorityClass: gone, stopsAfter: 1}}
  - {do: remove, target: Cohort/root}
  - {do: remove, target: Workload/w3}
  - {do: add, target: Cohort/root, set: {quota: {f1: {cpu: 12, example.com/gpu: 8}}}}
  - {do: add, target: Workload/w11, set: {queueName: a, priority: 0, podSets: [{count: 6, requests: {cpu: 1, example.com/gpu: 1}, topologyRequest: {required: block, podSetSliceRequiredTopology: host, podSetSliceSize: 2}}], priorityClass: shared}}
  - {do: change, target: ClusterQueue/c, set: {quota.f1."example.com/gpu": {nominalQuota: 8, borrowingLimit: 2, lendingLimit: 6}}}
  - {do: change, target: Cohort/root, set: {parentName: above}}
  - {do: change, target: Workload/w1, set: {priority: 5}}
  - {do: add, target: Pod/p8, set: {nodeName: n7, requests: {cpu: 2}}}
  - {do: remove, target: Pod/p8}
  - {do: remove, target: Workload/w6}
  - {do: change, target: Cohort/root, set: {parentName: null}}
  - {do: change, target: Cohort/root, set: {parentName: above}}
  - {do: remove, target: Workload/w5}
  - {do: change, target: ClusterQueue/c, set: {namespaceSelector: {matchLabels: {t17: 'yes'}}}}
  - {do: remove-all}
