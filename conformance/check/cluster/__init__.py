"""`check` for a whole cluster: whether its queues are sound, who runs when jobs compete, and why the others wait.

Kueue gives every answer, and the model only chooses what to ask and explains the reply. `Survey` takes the steps in
order. soundness.py reads what Kueue says of each queue, and follows every reference. capacity.py tries each queue with
`Probes`, which are bare Workloads. A `Restorer` then writes a snapshot's Workloads and Pods into the cluster, and the
`Competition` submits the jobs. For a Workload that waits, diagnosis.py gives the reasons and proposes changes, which
`Trials` makes and takes back. All of them see the cluster through `Live`, and a `Simulation` plays what is missing
until it comes to rest.
"""
