# Written by `make reproductions`.
test: quota.restart-in-a-tree/job/none
message: 'expected: the waiting job gets no quota

  observed: Workload job-t5bc9910b-job7-300af [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  fairSharing:
    preemptionStrategies:
    - LessThanOrEqualToFinalShare
    - LessThanInitialShare
