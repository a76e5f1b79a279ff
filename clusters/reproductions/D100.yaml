# Written by `make reproductions`.
test: recovery.burst/mpijob/none
message: "expected: the job's status says running\nobserved: MPIJob tefc06ad2-job1 [Created=True (MPIJobCreated)]\n          Job tefc06ad2-job1-launcher\n          Pod tefc06ad2-job1-launcher-kn49d [Running, on tefc06ad2-node-0]\n          Pod tefc06ad2-job1-worker-0 [Running, on tefc06ad2-node-0]\n          Pod tefc06ad2-job1-worker-1 [Running, on tefc06ad2-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
alsoSeenOn:
- caa3c47fc42eb762635f78045ec0fcd1a89eb038
options:
- --job=mpijob
- --gang-scheduler=none
