schemaVersion: 1
fairSharing: false
tree:
  ResourceFlavor/f1: {}
  ResourceFlavor/f2: {}
  Cohort/root: {}
  ClusterQueue/a: {cohortName: root, quota: {f2: {cpu: 2, pods: 4}}, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: LowerPriority, borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 6}}, flavorFungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: MayStopSearch}, fairSharing: {weight: '0'}}
  LocalQueue/a: {clusterQueue: a}
  ClusterQueue/b: {cohortName: root, quota: {f2: {cpu: 0, pods: {nominalQuota: 3, borrowingLimit: 1}}, f1: {cpu: {nominalQuota: 3, borrowingLimit: 2}, pods: {nominalQuota: 2, borrowingLimit: 2}}}, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: LowerPriority}, flavorFungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: TryNextFlavor}, fairSharing: {weight: '3'}}
  LocalQueue/b: {clusterQueue: b}
  Workload/w1: {queueName: b, priority: -2, podSets: [{count: 2, requests: {cpu: 2}}]}
  Workload/w2: {queueName: a, priority: -2, podSets: [{requests: {cpu: 2}}]}
steps:
  - {do: add, target: Workload/w3, set: {queueName: b, priority: 1, podSets: [{requests: {cpu: 2}}]}}
  - {do: complete, target: Workload/w2}
  - {do: add, target: Workload/w4, set: {queueName: b, priority: 2, podSets: [{requests: {cpu: 2}}]}}
  - {do: change, target: Workload/w1, set: {'podSets[0].requests': {cpu: 1}}}
  - {do: add, target: Workload/w5, set: {queueName: a, priority: 3, podSets: [{requests: {cpu: 1}}, {name: other, requests: {cpu: 1}}]}}
  - {do: remove, target: Workload/w4}
  - {do: add, target: Workload/w6, set: {queueName: b, priority: 4, podSets: [{requests: {cpu: 1}}]}}
  - {do: remove, target: Workload/w1}
  - {do: add, target: Workload/w7, set: {queueName: a, priority: 5, podSets: [{count: 2, requests: {cpu: 1}}]}}
  - {do: change, target: Workload/w3, set: {priority: 6}}
  - {do: change, target: Workload/w6, set: {active: false}}
  - {do: change, target: Workload/w3, set: {queueName: a}}
  - {do: remove, target: Workload/w6}
  - {do: add, target: Workload/w8, set: {queueName: b, priority: 6, podSets: [{requests: {cpu: 1}}]}}
  - {do: change, target: Cohort/root, set: {parentName: above}}
  - {do: remove, target: Workload/w7}
  - {do: change, target: Workload/w6, set: {active: true}}
  - {do: change, target: Workload/w3, set: {active: false}}
  - {do: remove-all}
