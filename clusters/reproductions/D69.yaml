# Written by `make reproductions`.
test: multikueue.lost/job/none/moves
message: "expected: the Workload gives up its quota\nobserved: Job t57981161-job5 [suspend: true, Suspended=False (JobResumed)]\n          Workload job-t57981161-job5-b2dfc [QuotaReserved=True (QuotaReserved), Evicted=True (AdmissionCheck), Admitted=True (Admitted)]\n          no Pod"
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
config:
  multiKueue:
    workerLostTimeout: 1s
