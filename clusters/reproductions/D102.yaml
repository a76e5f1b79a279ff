# Written by `make reproductions`.
test: recovery.stale-job/mpijob/none
message: "expected: the job runs on the flavor of its second admission\nobserved: MPIJob t35ad7118-job3 [Created=True (MPIJobCreated), Suspended=False (MPIJobResumed), Running=True (MPIJobRunning)]\n          Workload mpijob-t35ad7118-job3-5b90e [QuotaReserved=True (QuotaReserved), Evicted=False (QuotaReserved), Admitted=True (Admitted), Requeued=True (ClusterQueueRestarted)]\n          Job t35ad7118-job3-launcher [Suspended=False (JobResumed)]\n          Pod t35ad7118-job3-launcher-vdhmb [Running, on t35ad7118-node-0]\n          Pod t35ad7118-job3-worker-0 [Running, on t35ad7118-node-0]\n          Pod t35ad7118-job3-worker-1 [Running, on t35ad7118-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
alsoSeenOn:
- 8eab68778fc1b52affe165fdf5af29d1e9b4f3cb
- ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=mpijob
- --gang-scheduler=none
