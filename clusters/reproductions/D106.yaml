# Written by `make reproductions`.
test: recovery.late-admission/job/none
message: "expected: its Workload has QuotaReserved=False (Pending) or (WaitingForQuota) or (ExceedsMaxQuota)\nobserved: Job t57125c91-job3 [Suspended=False (JobResumed)]\n          Workload job-t57125c91-job3-2d564 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t57125c91-job3-0-l65v5 [Running, on t57125c91-node-0]\n          Pod t57125c91-job3-1-pm69w [Running, on t57125c91-node-0]\n          Pod t57125c91-job3-2-pbrdt [Running, on t57125c91-node-0]"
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
