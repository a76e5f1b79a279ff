# Written by `make reproductions`.
test: recovery.late-admission/job/none
message: "expected: its Workload has QuotaReserved=False (Pending) or (WaitingForQuota) or (ExceedsMaxQuota)\nobserved: Job t44561f8f-job3 [Suspended=False (JobResumed)]\n          Workload job-t44561f8f-job3-5ff70 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t44561f8f-job3-0-tzm7q [Running, on t44561f8f-node-0]\n          Pod t44561f8f-job3-1-pl6cc [Running, on t44561f8f-node-0]\n          Pod t44561f8f-job3-2-b6qdk [Running, on t44561f8f-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
alsoSeenOn:
- 8eab68778fc1b52affe165fdf5af29d1e9b4f3cb
- ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=job
- --gang-scheduler=none
