# A node of a placed Workload is deleted. Kueue moves its Pod to the spare node of the same rack.
tree:
  Topology/t: {levels: [rack, host]}
  Node/n1: {labels: {rack: r1}, allocatable: {cpu: 2, memory: 1Gi, pods: 10}}
  Node/n2: {labels: {rack: r1}, allocatable: {cpu: 1, memory: 1Gi, pods: 10}}
  ResourceFlavor/f: {topologyName: t}
  ClusterQueue/a: {quota: {f: {cpu: 9}}}
  LocalQueue/a: {clusterQueue: a}
  Workload/w: {queueName: a, podSets: [{count: 3, requests: {cpu: 1}, topologyRequest: {required: rack}}]}
steps:
  - {do: add, target: Node/n3, set: {labels: {rack: r1}, allocatable: {cpu: 2, memory: 1Gi, pods: 10}}}
  - {do: add, target: Pod/other, set: {nodeName: n3, requests: {cpu: 1}}}
  - {do: remove, target: Node/n2}
  - {do: change, target: Node/n1, set: {allocatable.cpu: 4}}
  - {do: complete, target: Pod/other}
  - {do: remove-all}
