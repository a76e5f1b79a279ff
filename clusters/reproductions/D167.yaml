# Written by `make reproductions`.
test: multikueue.lost/mpijob/none/returns-after-a-move
message: the copy on the worker that the manager names must stay
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
options:
- --job=mpijob
- --gang-scheduler=none
config:
  multiKueue:
    workerLostTimeout: 1s
