# Written by `make reproductions`.
test: recovery.lost-reply/job/none
message: 'expected: a second job gets none of the quota that the first holds

  observed: Workload job-t4f7f976a-job4-dbffb [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]'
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
