# The fixes between two releases of Kueue that are in this project's scope, by pull request. Model-labelled.
older: v0.17.0
newer: v0.17.8
# The known failure that describes the time before each.
shown:
  9359: D59
  10328: D45
  10340: D60
  10398: D61
  10502: D56
  10692: D54
  10840: D44
  10841: D55
  11039: D53
  11140: D43
  11228: D52
  11326: D24
  11559: D25
  11689: D42
  11757: D7
  11760: D51
  12035: D49
  12188: D50
  12383: D58
  12449: D41
  12752: D48
  12780: D40
  12962: D39
  13087: D57
  13097: D46
  13111: D38
  13266: D47
notShown:
  10442: on v0.17.0 Kueue marks such Pods as unconstrained too, so a job's Pods are released all the same
  10653: a race between a node's change and a Workload's eviction
  10837: needs a Pod that arrives late from an earlier assignment
  11018: the defect came after v0.17.0
  11020: a race with a Workload that the scheduler holds at that moment
  11146: needs a Pod's update to be missed by Kueue's watch
  11328: needs a connection that hangs, and then takes a minute
  11333: needs a worker that answers slowly
  11472: a race between an eviction and the next nomination
  11515: on v0.17.0 a lost worker fails as 11559 does, before it can come back
  11534: the defect came after v0.17.0
  11648: a race between admission and preemption, which needs one write held back
  11762: needs Kubernetes 1.36
  12052: a tie that is broken at random, which only a count over many runs would show
  12523: needs several queues' heads in one scheduling cycle, which a test cannot arrange
  12612: a data race inside Kueue, which the API does not show
  12643: needs a job kind that MultiKueue knows only as an external framework
  12999: needs a worker that comes back within the time limit, which the suites set to a second
  13072: needs a Workload written by hand; no job kind gives a subgroup label without a count
  13188: on v0.17.0 it fails as 11559 does, and so not for a reason of its own
