# Written by `make reproductions`.
test: multikueue.lost/mpijob/none/returns-late
message: "expected: its Workload is admitted\nobserved: MPIJob tf5aea634-job5 [suspend: true, Created=True (MPIJobCreated)]\n          Workload mpijob-tf5aea634-job5-aa4a9 [QuotaReserved=True (QuotaReserved), Evicted=False (QuotaReserved), Admitted=False (NoReservationUnsatisfiedChecks), Requeued=True (BackoffFinished)]\n          no Pod"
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
config:
  multiKueue:
    workerLostTimeout: 1s
