# Written by `make reproductions`.
test: quota.reclaimed/job/native/partial
message: "expected: the fourth Pod runs\nobserved: Job t4ee49b05-job3 [Suspended=False (JobResumed)]\n          Workload job-t4ee49b05-job3-de18e [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t4ee49b05-job3-0-2mxh2 [Succeeded, on t4ee49b05-node-0]\n          Pod t4ee49b05-job3-1-dt5p9 [Succeeded, on t4ee49b05-node-0]\n          Pod t4ee49b05-job3-2-t2fjl [Succeeded, on t4ee49b05-node-0]\n          Pod t4ee49b05-job3-3-drxf4 [Pending, unbound]"
versions:
  etcd: v3.6.17
  kubernetes: v1.37.2
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=native
