# Written by `make reproductions`.
test: multikueue.reclaimed/job/none
message: "no more Pods must run than have quota\n  3 do"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  multiKueue:
    workerLostTimeout: 1s
