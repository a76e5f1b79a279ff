# Written by `make reproductions`.
test: adapter.rolling-update/statefulset/none/waiting
message: 'expected: no Pod passes the gate without quota

  observed: Pod t40bd56f1-job3-0 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=statefulset
- --gang-scheduler=none
