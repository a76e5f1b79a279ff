# Written by `make reproductions`.
test: provisioning.config-edit/job/none
message: "each request must have its templates\n  these lack one: ['job-t08add17b-job4-44ea5-t08add17b-check1-1', 'job-t08add17b-job5-2901d-t08add17b-check1-1', 'job-t08add17b-job6-08b85-t08add17b-check1-1', 'job-t08add17b-job7-15290-t08add17b-check1-1', 'job-t08add17b-job8-0590a-t08add17b-check1-1', 'job-t08add17b-job10-d6b68-t08add17b-check1-1', 'job-t08add17b-job11-7c1a7-t08add17b-check1-1']"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
