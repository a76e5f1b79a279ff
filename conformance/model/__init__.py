"""A model of what Kueue promises about quota. It accepts or rejects a decision, and predicts none.

It is written from Kueue's docs and KEPs, which `sources` lists. Where they are silent, it accepts.

A `Tree` is the queues, Cohorts, flavors and checks at one moment, and a `Workload` is one version of a Workload. Both
are read from plain manifests. A `Ledger` is the usage of a tree, and does the arithmetic of borrowing and lending. A
`State` joins them. `admission`, `preemption`, `owed_preemption`, `ordering`, `lifecycle` and `status` are functions
from a state, and perhaps one decision in it, to objections. The package has no clock, and knows nothing of clusters or
of histories.

For topology, a `Layout` is the nodes of one flavor with what is used on them. `placement` judges an assignment, and
`room` says whether a waiting Workload could have one.
"""
