# Written by `make reproductions`.
test: quota.pending-count/job/none/being-tried
message: "expected: the LocalQueue counts the job\nobserved: Job t284d3232-job3 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t284d3232-job3-1b5f7 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient quota for cpu in flavor t284d3232-flavor2, previously considered podsets requests (0) + current podset request (20m) > maximum capacity (0)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
