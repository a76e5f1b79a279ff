# A request fails and is made again. The second is met, and then its capacity is revoked.
tree:
  ResourceFlavor/f: {nodeLabels: {pool: f}}
  ProvisioningRequestConfig/p: {retryStrategy: {backoffLimitCount: 1, backoffBaseSeconds: 1}}
  AdmissionCheck/k: {provisioning: p}
  ClusterQueue/a: {quota: {f: {cpu: 2}}, admissionChecksStrategy: {admissionChecks: [{name: k}]}}
  LocalQueue/a: {clusterQueue: a}
  Workload/w: {queueName: a, podSets: [{count: 2, requests: {cpu: 1}}]}
steps:
  - {do: provision, target: Workload/w, set: {check: k, condition: Failed}}
  - {do: provision, target: Workload/w, set: {check: k, condition: Provisioned}}
  - {do: provision, target: Workload/w, set: {check: k, condition: CapacityRevoked}}
  - {do: remove-all}
