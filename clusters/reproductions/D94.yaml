# Written by `make reproductions`.
test: multikueue.inert/jaxjob/none
message: 'expected: a job that MultiKueue manages has no Pod here

  observed: Pod t81600191-job1-worker-0 [Pending, unbound]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  training-operator: v1.9.4
options:
- --job=jaxjob
- --gang-scheduler=none
