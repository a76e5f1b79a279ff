schemaVersion: 1
fairSharing: false
tree:
  ResourceFlavor/f1: {}
  ResourceFlavor/f2: {}
  AdmissionCheck/k1: {}
  AdmissionCheck/k2: {}
  WorkloadPriorityClass/shared: {value: 0}
  ClusterQueue/a: {quota: {f2: {cpu: 3}, f1: {cpu: 1}}, preemption: {withinClusterQueue: LowerOrNewerEqualPriority, reclaimWithinCohort: LowerPriority}, flavorFungibility: {whenCanBorrow: TryNextFlavor, whenCanPreempt: TryNextFlavor, preference: PreemptionOverBorrowing}, admissionChecksStrategy: {admissionChecks: [{name: k1, onFlavors: [f1]}, {name: k2}]}}
  LocalQueue/a: {clusterQueue: a}
  ClusterQueue/b: {quota: {f1: {cpu: 4}}, preemption: {withinClusterQueue: LowerOrNewerEqualPriority, reclaimWithinCohort: LowerPriority, borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 6}}, admissionChecksStrategy: {admissionChecks: [{name: k2, onFlavors: [f2]}]}}
  LocalQueue/b: {clusterQueue: b}
  ClusterQueue/c: {quota: {f2: {cpu: 2}}, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: LowerPriority}, flavorFungibility: {whenCanBorrow: TryNextFlavor, whenCanPreempt: TryNextFlavor}, admissionChecksStrategy: {admissionChecks: [{name: k1}, {name: k2}]}}
  LocalQueue/c: {clusterQueue: c}
  Workload/w1: {queueName: a, priority: 0, podSets: [{requests: {cpu: 2}}], priorityClass: gone, stopsAfter: 2}
  Workload/w2: {queueName: c, priority: -2, podSets: [{count: 2, requests: {cpu: 2}, minCount: 1}], priorityClass: gone}
  Workload/w3: {queueName: a, priority: -1, podSets: [{requests: {cpu: 1}}], priorityClass: gone}
  Workload/w4: {queueName: b, priority: -2, podSets: [{requests: {cpu: 2}}], priorityClass: gone, stopsAfter: 1}
  Workload/w5: {queueName: a, priority: 0, podSets: [{count: 2, requests: {cpu: 1}}], priorityClass: gone}
steps:
  - {do: change, target: Workload/w2, set: {priority: 1}}
  - {do: add, target: Workload/w6, set: {queueName: c, priority: 0, podSets: [{requests: {cpu: 2}, initContainers: [{name: init0, image: batch-conformance.test/workload, resources: {requests: {cpu: '2'}}, restartPolicy: Always}]}], priorityClass: gone, stopsAfter: 3}}
  - {do: change, target: WorkloadPriorityClass/shared, set: {value: -1}}
  - {do: answer, target: Workload/w5, set: {check: k1, state: Ready}}
  - {do: answer, target: Workload/w5, set: {check: k2, state: Ready}}
  - {do: change, target: Workload/w4, set: {priority: 2}}
  - {do: answer, target: Workload/w5, set: {check: k1, state: Ready}}
  - {do: answer, target: Workload/w5, set: {check: k2, state: Ready}}
  - {do: change, target: Workload/w3, set: {priority: 3}}
  - {do: remove, target: Workload/w1}
  - {do: answer, target: Workload/w6, set: {check: k1, state: Ready}}
  - {do: answer, target: Workload/w6, set: {check: k2, state: Ready}}
  - {do: change, target: Workload/w4, set: {priority: 4}}
  - {do: add, target: Workload/w7, set: {queueName: c, priority: 4, podSets: [{limits: {cpu: 2}}], priorityClass: gone}}
  - {do: answer, target: Workload/w4, set: {check: k1, state: Ready}}
  - {do: answer, target: Workload/w4, set: {check: k2, state: Ready}}
  - {do: answer, target: Workload/w7, set: {check: k1, state: Ready}}
  - {do: answer, target: Workload/w7, set: {check: k2, state: Ready}}
  - {do: remove-all}
