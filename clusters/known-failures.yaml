schemaVersion: 1
knownFailures:
  - id: D1
    title: The launcher of an MPIJob misses what Kueue adds on admission
    cause: >-
      The operator makes the launcher Job while the MPIJob is suspended, and on resume only unsuspends it. From v0.8.0
      it also rewrites that Job's template.
    component: mpi-operator
    status: fixed
    fixedIn: v0.8.0
    link: https://github.com/kubeflow/mpi-operator/issues/770
    fix: https://github.com/kubeflow/mpi-operator/pull/772
    requirements:
      - adapter.inject
      - adapter.inject-labels
      - adapter.check-updates/applied
      - admitted-gang.flavor
      - admitted-gang.gated
      - quota.other-flavor
      - suspend.resume-directives
      - topology.gate
      - topology.pod-capacity
      - topology.required/fits
    jobs: [mpijob]
    signature:
      stepId:
        - injected.flavor-selector
        - injected.flavor-tolerations
        - injected.labels
        - injected.check-updates
        - injected.topology-gate
        - pod.launcher-directives
      # The launcher Job runs with a nodeSelector other than the one in the MPIJob's launcher template.
      state: &stale-launcher >-
        length(MPIJob) == `1` && Job[?!(spec.suspend)] &&
        Job[0].spec.template.spec.nodeSelector != MPIJob[0].spec.mpiReplicaSpecs.Launcher.template.spec.nodeSelector
    otherSignatures:
      # The launcher has no topology gate, and so has taken room that Kueue gave to a worker.
      - stepId: [pods.running, pods.bound]
        state: &launcher-took-the-room >-
          !(Job[0].spec.template.spec.schedulingGates) && !(Job[0].spec.suspend) &&
          Pod[?spec.nodeSelector."kubernetes.io/hostname" && status.conditions[?contains(message || '', 'Too many pods')]]
    invariants:
      - {stepId: always.makes-progress/pod-not-started, state: *launcher-took-the-room}
      - {stepId: always.pods-on-their-flavor/misplaced-launcher, state: *stale-launcher}

  - id: D2
    title: An MPIJob that has run never resumes its launcher
    cause: >-
      To resume the launcher Job the operator first clears its startTime, but its shipped role may not update
      jobs/status. v0.8.0 goes on after the refusal, and so fails only if the template has changed. Kubernetes 1.36
      clears the startTime itself.
    component: mpi-operator
    status: open
    link: https://github.com/kubeflow/mpi-operator/pull/830
    fix: https://github.com/kubeflow/mpi-operator/pull/830
    versions: {mpi-operator: ">=0.8.0", kubernetes: "<1.36"}
    remedy: Let the operator update jobs/status, as examples/grant-jobs-status.yaml does.
    workaround:
      grant:
        - {apiGroups: [batch], resources: [jobs/status], verbs: [update]}
      # The operator has cleared the start time of a launcher Job that was suspended after it had run.
      neededIf: >-
        Job[?spec.suspend && status.startTime] &&
        Job[?spec.suspend && !(status.startTime) && metadata.generation > `1`]
    requirements: [suspend.resume, suspend.resume-directives/after-running]
    jobs: [mpijob]
    signature:
      stepId: [pods.running, pods.created, status.start-time-renewed]
      state: "Job[?spec.suspend && status.startTime] && MPIJob[?!(spec.runPolicy.suspend)]"
      log: &may-not-update 'mpi-operator: .*cannot update resource .{0,2}jobs/status'
    invariants:
      - stepId: always.makes-progress/missing-launcher
        state: "Job[?spec.suspend && status.startTime]"
        log: *may-not-update

  - id: D3
    title: WaitForWorkersReady is ignored for an MPIJob that was suspended
    cause: >-
      A suspended job has no workers, so all zero of them are ready and the launcher Job is made. Resume then
      unsuspends it without another look at the workers.
    component: mpi-operator
    status: open
    link: https://github.com/kubeflow/mpi-operator/issues/615
    requirements: [suspend.resume-waits]
    jobs: [mpijob]
    signature:
      stepId: pod.launcher-waits
      seen: Job[?spec.suspend] && MPIJob[?spec.launcherCreationPolicy == 'WaitForWorkersReady']
      state: Job[?!(spec.suspend)] && length(Pod[?status.conditions[?type == 'Ready' && status == 'True']]) < `2`

  - id: D4
    title: WaitForWorkersReady deadlocks under a gang scheduler
    cause: >-
      minMember counts the launcher, which is not created until the workers are ready, which are not scheduled until the
      gang is whole.
    component: mpi-operator
    status: open
    link: https://github.com/kubeflow/mpi-operator/issues/608
    remedy: Set schedulingPolicy.minAvailable to the number of workers.
    requirements: [mpijob.wait-workers/default-gang]
    gangSchedulers: ["!none"]
    jobs: [mpijob]
    signature:
      stepId: pods.workers-bound
      state: >-
        !Job && PodGroup[?spec.minMember == `3`] && length(Pod) == `2` &&
        length(Pod[?status.conditions[?type == 'PodScheduled' && status == 'False']]) == `2`
    invariants:
      - stepId: always.makes-progress/missing-launcher
        state: >-
          !Job && MPIJob[?spec.launcherCreationPolicy == 'WaitForWorkersReady'] &&
          PodGroup[0].spec.minMember > length(Pod || `[]`)

  - id: D5
    title: The workers of a finished MPIJob keep running without quota
    cause: >-
      The API says that cleanPodPolicy defaults to Running, but the operator sets None, and Kueue frees the quota as
      soon as the job reports its result.
    component: mpi-operator
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/1574
    remedy: Set runPolicy.cleanPodPolicy to Running.
    requirements: [adapter.no-idle-pods/default]
    jobs: [mpijob]
    signature:
      stepId: pod.none-after-finish
      state: >-
        Workload[?status.conditions[?type == 'Finished' && status == 'True']] &&
        length(Pod[?status.phase == 'Running' && !(metadata.deletionTimestamp)]) == `2`

  - id: D6
    title: Koordinator binds part of a gang
    cause: >-
      Operators write scheduling.x-k8s.io PodGroups, and Koordinator reads scheduling.sigs.k8s.io, so it sees no gang.
      Nobody promises that the two work together.
    component: koordinator
    status: disputed
    link: https://github.com/koordinator-sh/koordinator/issues/1157
    remedy: Put Koordinator's own gang annotations on the Pod templates, as koordinator-annotations does.
    requirements: [gang.all-or-nothing, admitted-gang.stuck]
    gangSchedulers: [koordinator]
    signature:
      stepId: binding.none-of-partial-gang
      state: Pod[?spec.nodeName && spec.schedulerName == 'koord-scheduler'] && PodGroup[?!(status.phase)]

  - id: D7
    title: Kueue duplicates a toleration that the template and the flavor both have
    cause: It compares tolerations field by field, so an absent operator differs from Equal.
    component: kueue
    status: fixed
    fixedIn: v0.17.4
    link: https://github.com/kubernetes-sigs/kueue/pull/11147
    fix: https://github.com/kubernetes-sigs/kueue/pull/11147
    requirements: [adapter.inject/tolerations]
    signature:
      stepId: injected.tolerations-once
      state: Pod[?length(spec.tolerations[?key == 'example.com/shared']) == `2`]

  - id: D8
    title: An MPIJob that is shrunk and suspended leaves its highest workers running
    cause: >-
      On suspend the operator deletes workers 0 to replicas-1, by name, and it looks for surplus workers only while the
      job runs. Kueue suspends a job that is resized, so such a worker can run on without quota.
    component: mpi-operator
    status: open
    requirements: [suspend.deletes-pods/shrunk]
    jobs: [mpijob]
    signature:
      stepId: pod.none-after-suspend
      state: length(Pod) == `1` && Pod[?ends_with(metadata.name, '-worker-1') && !(metadata.deletionTimestamp)]
    invariants:
      - stepId: [always.suspended-means-no-pods/pod-outlives, always.pods-have-quota/no-quota]
        # The MPIJob has been larger than it is now.
        seen: max(MPIJob[].spec.mpiReplicaSpecs.Worker.replicas) > MPIJob[-1].spec.mpiReplicaSpecs.Worker.replicas
        state: "Pod && !(Pod[?ends_with(metadata.name, '-worker-0') || contains(metadata.name, '-launcher-')])"

  - id: D9
    title: Kueue does not see that a Pod of an MPIJob, TFJob or PyTorchJob is no longer ready
    cause: >-
      PodsReady mirrors the job's Running condition, which the operator sets from Pod phases. A Pod that still runs but
      is not ready leaves it True, so recoveryTimeout does not start.
    component: kueue
    status: open
    requirements: [readiness.recovery]
    jobs: [mpijob, tfjob, pytorchjob]
    signature:
      stepId: condition.PodsReady=False
      state: >-
        Pod[?status.phase == 'Running' && status.conditions[?type == 'Ready' && status == 'False']] &&
        ([MPIJob, TFJob, PyTorchJob][].status.conditions[] | [?type == 'Running' && status == 'True'])

  - id: D10
    title: A JobSet that is admitted again keeps its first flavor's selector and tolerations
    cause: >-
      On resume the controller merges the template's scheduling fields into the child Jobs, and a merge removes nothing.
      A TrainJob runs as a JobSet.
    component: jobset
    status: open
    link: https://github.com/kubernetes-sigs/jobset/pull/1294
    requirements: [quota.other-flavor]
    jobs: [jobset, trainjob]
    signature:
      stepId: [injected.old-toleration, injected.old-selector]
      state: >-
        Job[?spec.template.spec.tolerations[?key == 'example.com/first']] &&
        !(JobSet[].spec.replicatedJobs[].template.spec.template.spec.tolerations[] | [?key == 'example.com/first'])

  - id: D11
    title: Kueue replaces the tolerations of a TrainJob's runtime with the flavor's
    cause: >-
      It passes the flavor's tolerations as a runtime patch, and that field is replaced whole, so the JobSet loses the
      runtime's own. A child Job made before the admission keeps them, through the merge of D10. Its Pods then show only
      a toleration that both had, twice.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/15161
    fix: https://github.com/kubernetes-sigs/kueue/pull/15162
    requirements: [adapter.inject/tolerations]
    jobs: [trainjob]
    signature:
      stepId: injected.tolerations-once
      state: Pod[?length(spec.tolerations[?key == 'example.com/shared']) == `2`]

  - id: D12
    title: An admission check silently overrides a TrainJob's template
    cause: >-
      Kueue's other adapters merge what they add and stop at a conflict. The one for TrainJob writes it as a runtime
      patch, which simply wins.
    component: kueue
    status: open
    requirements: [adapter.check-updates/conflict]
    jobs: [trainjob]
    signature:
      stepId: injected.no-conflict
      state: Pod[?metadata.labels.side == 'check']

  - id: D13
    title: A TrainJob has a PodGroup while it is suspended, and after it has finished
    cause: >-
      Trainer applies the PodGroup along with the JobSet, whatever the job's state, and never deletes it. Its own tests
      require that while the job is suspended, so the shipped adapter has the feature keeps-pod-group. The report is
      about Volcano alone.
    component: trainer
    status: disputed
    link: https://github.com/kubeflow/trainer/issues/4033
    requirements: [gang.podgroup-suspend, gang.podgroup-finish, admitted-gang.podgroup-after-admit]
    jobs: [trainjob]
    signature:
      stepId: [podgroup.none-while-suspended, podgroup.none-after-finish]
      state: PodGroup && TrainJob[?spec.suspend || status.conditions[?type == 'Complete' && status == 'True']]

  - id: D14
    title: A TrainJob's minResources leaves out containers that have only limits
    cause: >-
      Trainer sums the requests of the template, as its proposal says, and there the API server has not yet defaulted
      them from the limits. GPUs are often given as limits alone.
    component: trainer
    status: disputed
    remedy: Give each container requests as well as limits.
    requirements: [gang.min-resources/limits]
    jobs: [trainjob]
    signature:
      stepId: podgroup.min-resources
      state: &no-cpu PodGroup[?!(spec.minResources.cpu)]
    invariants:
      - {stepId: always.gang-matches-job/less-resources, state: *no-cpu}

  - id: D15
    title: Trainer runs a TrainJob that MultiKueue manages
    cause: Its controller never reads spec.managedBy.
    component: trainer
    status: fixed
    fixedIn: v2.3.0
    link: https://github.com/kubeflow/trainer/issues/3632
    fix: https://github.com/kubeflow/trainer/pull/3681
    requirements: [multikueue.inert]
    jobs: [trainjob]
    signature:
      stepId: pod.none-on-manager
      state: TrainJob[?spec.managedBy == 'kueue.x-k8s.io/multikueue'] && JobSet

  - id: D16
    title: Kueue does not validate the pod set groups of a TFJob or PyTorchJob
    cause: >-
      Its webhook for training-operator's kinds lacks the check of groups that those for MPIJob and JobSet make.
      Upstream added that check to five named kinds, and promises it for no others.
    component: kueue
    status: disputed
    link: https://github.com/kubernetes-sigs/kueue/issues/6242
    requirements: [topology.group]
    jobs: [tfjob, pytorchjob]
    signature:
      stepId: webhook.group-topology
      # A job is stored whose pod sets are in a group, and ask for different topologies.
      state: >-
        [TFJob[].spec.tfReplicaSpecs, PyTorchJob[].spec.pytorchReplicaSpecs][] | [].values(@)[].template.metadata.annotations
        | [?"kueue.x-k8s.io/podset-group-name"]."kueue.x-k8s.io/podset-required-topology" | min(@) != max(@)

  - id: D17
    title: Shrinking an MPIJob with runLauncherAsWorker restarts a worker that it keeps
    cause: >-
      The operator deletes the workers whose replica-index label is at least the new count. With runLauncherAsWorker
      that label is one more than the index.
    component: mpi-operator
    status: open
    versions: {mpi-operator: ">=0.7.0"}
    requirements: [mpijob.scale-launcher-as-worker]
    jobs: [mpijob]
    signature:
      stepId: pod.kept-on-shrink
      # The job has shrunk and was never suspended, and yet worker 0, whose index label is 1, is deleted.
      seen: >-
        MPIJob[-1].spec.mpiReplicaSpecs.Worker.replicas < max(MPIJob[].spec.mpiReplicaSpecs.Worker.replicas) &&
        !(MPIJob[?spec.runPolicy.suspend]) &&
        Pod[?ends_with(metadata.name, '-worker-0') && metadata.deletionTimestamp &&
        metadata.labels."training.kubeflow.org/replica-index" == '1']
    invariants:
      - stepId: always.no-needless-restart/needless-stop
        # A worker is deleted whose index label is the new count, and which is therefore the last that is kept.
        seen: >-
          MPIJob[0].spec.runLauncherAsWorker &&
          MPIJob[-1].spec.mpiReplicaSpecs.Worker.replicas < max(MPIJob[].spec.mpiReplicaSpecs.Worker.replicas) &&
          contains(Pod[?metadata.deletionTimestamp].metadata.labels."training.kubeflow.org/replica-index",
          to_string(MPIJob[-1].spec.mpiReplicaSpecs.Worker.replicas))

  - id: D18
    title: An MPIJob's minResources leaves out sidecar containers
    cause: >-
      The operator sums a template's containers, as its guide says, and not the init containers that keep running.
    component: mpi-operator
    status: disputed
    remedy: Set schedulingPolicy.minResources yourself.
    requirements: [gang.min-resources-sidecars]
    jobs: [mpijob]
    signature:
      stepId: podgroup.min-resources
      # The job has sidecars, and its three Pods are counted at 10m each.
      state: >-
        PodGroup[?spec.minResources.cpu == '30m'] &&
        (MPIJob[].spec.*.*.template.spec.initContainers[][][] | [?restartPolicy == 'Always'])
    invariants:
      - stepId: always.gang-matches-job/without-sidecars
        state: "MPIJob[].spec.*.*.template.spec.initContainers[][][] | [?restartPolicy == 'Always']"

  - id: D19
    title: An MPIJob that fails by a worker's eviction is never cleaned up
    cause: >-
      The operator applies cleanPodPolicy only to a job with a completionTime, and an eviction sets none. Kueue frees the
      quota all the same, so the launcher and the other workers run on without any.
    component: mpi-operator
    status: open
    link: https://github.com/kubeflow/mpi-operator/issues/647
    requirements: [mpijob.evicted-clean-up]
    jobs: [mpijob]
    signature:
      stepId: pod.none-after-failure
      state: &never-completed >-
        MPIJob[?status.conditions[?reason == 'MPIJobEvicted'] && !(status.completionTime) &&
        contains(['All', 'Running'], spec.runPolicy.cleanPodPolicy)]
    invariants:
      - {stepId: always.makes-progress/not-cleaned-up, state: *never-completed}

  - id: D20
    title: A stop undoes the user's edits of a running job's labels, annotations, selector and tolerations
    cause: >-
      Kueue restores these fields by overwriting them with the Workload's copy from before the admission. That is its
      design, but its webhook has accepted the edit.
    component: kueue
    status: disputed
    remedy: Edit these fields only while the job is suspended.
    requirements: [adapter.restore-keeps-edits]
    signature:
      stepId: template.keeps-edit
      # The test added its label to the running job, and now that the job is evicted, only Pods can still have it.
      seen: Edit[?!suspended].fields[] | [?ends_with(@, '.metadata.labels.mine')]
      state: >-
        Workload[?status.conditions[?type == 'Evicted' && status == 'True']] &&
        !(*[] | [?kind != 'Pod' && contains(to_string(spec), '"mine":"added"')])
    invariants:
      - stepId: always.user-spec-survives/edit-undone
        seen: >-
          Workload[?status.admission] && (Edit[?!suspended].fields[] |
          [?contains(@, '.metadata.') || contains(@, '.nodeSelector') || contains(@, '.tolerations')])

  - id: D21
    title: An MPIJob's launcher keeps its first requests
    cause: >-
      The launcher Job is made once, and resume renews only its scheduling fields and metadata. Kueue charges for the
      edited template, so lowering a launcher's requests lets it run with more than its quota.
    component: mpi-operator
    status: open
    link: https://github.com/kubeflow/mpi-operator/issues/687
    remedy: Submit a new job in place of editing the launcher's requests.
    requirements: [suspend.resume-requests]
    jobs: [mpijob]
    signature:
      stepId: pod.edited-request
      state: &stale-requests >-
        length(MPIJob) == `1` && Job[?!(spec.suspend)] && Job[0].spec.template.spec.containers[0].resources.requests !=
        MPIJob[0].spec.mpiReplicaSpecs.Launcher.template.spec.containers[0].resources.requests
    invariants:
      - {stepId: always.charged-for-what-runs/larger-launcher, state: *stale-requests}

  - id: D22
    title: minResources is too high when an MPIJob's workers have the higher priority
    cause: >-
      To fit minAvailable the operator gives the less important pod set minAvailable-1 replicas, and counts the other in
      full. That is right only if the launcher is the more important.
    component: mpi-operator
    status: open
    remedy: Set schedulingPolicy.minResources yourself.
    requirements: [gang.min-resources-priorities]
    jobs: [mpijob]
    signature:
      stepId: podgroup.min-resources
      state: >-
        PodGroup[?spec.minResources.cpu == '50m'] &&
        MPIJob[?spec.runPolicy.schedulingPolicy.minAvailable && spec.mpiReplicaSpecs.Worker.template.spec.priorityClassName]
    invariants:
      - stepId: [always.gang-matches-job/more-resources, always.gang-matches-job/less-resources]
        state: >-
          MPIJob[?spec.runPolicy.schedulingPolicy.minAvailable && spec.mpiReplicaSpecs.Worker.template.spec.priorityClassName]

  - id: D24
    title: Topology-aware scheduling gives a node more Pods than it holds
    cause: When Kueue places a job's second pod set, it counts the first one's requests but not its Pods.
    component: kueue
    status: fixed
    fixedIn: v0.17.4
    link: https://github.com/kubernetes-sigs/kueue/pull/11293
    fix: https://github.com/kubernetes-sigs/kueue/pull/11293
    requirements: [topology.pod-capacity]
    signature:
      stepId: injected.node-capacity
      # Every node holds one Pod, and two of the three Pods are sent to the same one.
      state: >-
        Node && !(Node[?status.allocatable.pods != '1']) &&
        (sort(Pod[].spec.nodeSelector."kubernetes.io/hostname") | length(@) > `1` && ([0] == [1] || [-1] == [-2]))
    invariants:
      - stepId: always.makes-progress/pod-not-started
        state: Pod[].status.conditions[] | [?contains(message || '', 'Too many pods') || contains(message || '', 'Insufficient pods')]

  - id: D25
    title: MultiKueue never retries a job whose only worker cluster is lost
    cause: With no cluster connected, Kueue's reconciler returns an error before it looks at workerLostTimeout.
    component: kueue
    status: fixed
    fixedIn: v0.17.4
    link: https://github.com/kubernetes-sigs/kueue/pull/11559
    fix: https://github.com/kubernetes-sigs/kueue/pull/11559
    requirements: [multikueue.lost]
    signature:
      stepId: check.state
      log: "kueue: .*Reconciler error.*no active clusters"

  - id: D26
    title: With runLauncherAsWorker, an MPIJob's worker indexes do not start at 1
    cause: The launcher is rank 0, but the operator numbers the workers from 0 too. Kueue then cannot place them by rank.
    component: mpi-operator
    status: fixed
    fixedIn: v0.7.0
    link: https://github.com/kubeflow/mpi-operator/pull/690
    fix: https://github.com/kubeflow/mpi-operator/pull/690
    requirements: [mpijob.workers/launcher-as-worker, topology.rank]
    jobs: [mpijob]
    signature:
      stepId: [pod.indexes, placement.rank-order]
      state: >-
        MPIJob[?spec.runLauncherAsWorker] &&
        Pod[?ends_with(metadata.name, '-worker-0') && metadata.labels."training.kubeflow.org/replica-index" == '0']

  - id: D27
    title: The workers of a finished TFJob or PyTorchJob keep running without quota
    cause: >-
      cleanPodPolicy defaults to None, as documented, and Kueue frees the quota as soon as the job reports its result.
    component: training-operator
    status: intended
    link: https://github.com/kubernetes-sigs/kueue/issues/1574
    remedy: Set runPolicy.cleanPodPolicy to Running.
    requirements: [adapter.no-idle-pods/default]
    jobs: [tfjob, pytorchjob]
    signature:
      stepId: pod.none-after-finish
      state: >-
        Workload[?status.conditions[?type == 'Finished' && status == 'True']] &&
        length(Pod[?status.phase == 'Running' && !(metadata.deletionTimestamp)]) == `2`

  - id: D28
    title: A TFJob's or PyTorchJob's minResources leaves out sidecar containers
    cause: >-
      The operator sums a template's containers, and not the init containers that keep running.
    component: training-operator
    status: disputed
    remedy: Set schedulingPolicy.minResources yourself.
    requirements: [gang.min-resources-sidecars]
    jobs: [tfjob, pytorchjob]
    signature:
      stepId: podgroup.min-resources
      # The job has sidecars, and its three Pods are counted at 10m each.
      state: >-
        PodGroup[?spec.minResources.cpu == '30m'] &&
        ([TFJob, PyTorchJob][].spec.*.*.template.spec.initContainers[][][] | [?restartPolicy == 'Always'])
    invariants:
      - stepId: always.gang-matches-job/without-sidecars
        state: "[TFJob, PyTorchJob][].spec.*.*.template.spec.initContainers[][][] | [?restartPolicy == 'Always']"
