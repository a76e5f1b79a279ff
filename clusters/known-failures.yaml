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
      - suspend.resume-directives
      - topology.gate
    jobs: [mpijob]
    podSets: [launcher]
    spillover:
      # A launcher Job has been suspended, and runs without the label or the nodeSelector that its MPIJob has got since.
      seen: Job[?spec.suspend]
      state: >-
        {
          has: Job[?!(spec.suspend)].spec.template,
          wanted: MPIJob[?!(spec.runPolicy.suspend)].spec.mpiReplicaSpecs.Launcher.template
        } |
        (wanted[?metadata.labels."kueue.x-k8s.io/podset"] && has[?!(metadata.labels."kueue.x-k8s.io/podset")]) ||
        (length(has) == length(wanted) &&
        sort(has[].to_string(spec.nodeSelector)) != sort(wanted[].to_string(spec.nodeSelector)))
      effects:
        - stepId: [always.pods-match-template/lacks-launcher, always.pods-match-template/foreign-launcher]
          observed: ^(?!.*'s request for)
        - stepId:
            - injected.flavor-selector
            - injected.flavor-tolerations
            - injected.labels
            - injected.check-updates
            - injected.topology-gate
            - pod.launcher-directives
            - always.pods-on-their-flavor/misplaced-launcher
          # Only if the selectors differ. Otherwise Kueue may have left out of the MPIJob what the launcher lacks.
          state: &stale-selector >-
            {
              has: Job[?!(spec.suspend)].to_string(spec.template.spec.nodeSelector),
              wanted: MPIJob[?!(spec.runPolicy.suspend)].to_string(spec.mpiReplicaSpecs.Launcher.template.spec.nodeSelector)
            } | length(has) == length(wanted) && sort(has) != sort(wanted)
        # The launcher has no topology gate, and so has taken room that Kueue gave to a worker.
        - stepId: [pods.running, pods.bound, pod.replaced, always.makes-progress/pod-not-started]
          state: >-
            !(Job[0].spec.template.spec.schedulingGates) && !(Job[0].spec.suspend) &&
            Pod[?spec.nodeSelector."kubernetes.io/hostname" && status.conditions[?reason == 'Unschedulable']] &&
            FullNode && !(FullNode[?intruders != ['launcher']]) &&
            !(Pod[?spec.schedulingGates || (spec.nodeName && status.phase == 'Pending')])
          # The message does not last: coscheduling replaces it each time that it rejects the gang.
          seen: >-
            Pod[?spec.nodeSelector."kubernetes.io/hostname" && status.conditions[?
              contains(message || '', 'Too many pods') || contains(message || '', 'Insufficient cpu')]]
        # The launcher is part of a group, and runs without the node that Kueue chose for it.
        - stepId: injected.assigned-hosts
          state: >-
            Job[0].spec.template.metadata.annotations."kueue.x-k8s.io/podset-group-name" &&
            !(Job[0].spec.template.spec.schedulingGates) && !(Job[0].spec.suspend)
    anyJob:
      consequence: The launcher may run on any node, without its flavor's selector and tolerations.
      signatures:
        - {stepId: pods.running, state: *stale-selector}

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
    mergedBy: "2026-12-25"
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
    podSets: [launcher]
    signature:
      stepId: [pods.running, pods.created, status.start-time-renewed]
      state: "Job[?spec.suspend && status.startTime] && MPIJob[?!(spec.runPolicy.suspend)]"
      log: &may-not-update '^mpi-operator: .*cannot update resource .{0,2}jobs/status'
    invariants:
      - stepId: always.makes-progress/missing-launcher
        state: "Job[?spec.suspend && status.startTime]"
        log: *may-not-update
    anyJob:
      consequence: After an eviction or a preemption the workers run and hold their quota, and the launcher never starts.

  - id: D3
    title: WaitForWorkersReady is ignored for an MPIJob that was suspended
    cause: >-
      A suspended job has no workers, so all zero of them are ready and the launcher Job is made. Resume then
      unsuspends it without another look at the workers.
    component: mpi-operator
    status: open
    link: https://github.com/kubeflow/mpi-operator/issues/615
    remedy: Have the launcher wait for the workers itself, or give it a backoffLimit that outlasts their start.
    requirements: [suspend.resume-waits]
    jobs: [mpijob]
    podSets: [launcher]
    signature:
      stepId: pod.launcher-waits
      seen: Job[?spec.suspend] && MPIJob[?spec.launcherCreationPolicy == 'WaitForWorkersReady']
      state: Job[?!(spec.suspend)] && length(Pod[?status.conditions[?type == 'Ready' && status == 'True']]) < `2`
    anyJob:
      consequence: The launcher starts together with its workers, and mpirun fails if they are not yet reachable.
      signatures:
        - stepId: stage.running-whole
          seen: Job[?spec.suspend] && MPIJob[?spec.launcherCreationPolicy == 'WaitForWorkersReady']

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
    gangSchedulers: ["!none", "!native"]
    jobs: [mpijob]
    podSets: [launcher]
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
    anyJob:
      consequence: The job holds its quota, and no Pod is ever placed.
      signatures:
        - stepId: pods.running
          state: >-
            !Job && MPIJob[?spec.launcherCreationPolicy == 'WaitForWorkersReady'] && Pod &&
            PodGroup[0].spec.minMember > length(Pod)
      remedy:
        setFrom: {spec.runPolicy.schedulingPolicy.minAvailable: spec.mpiReplicaSpecs.Worker.replicas}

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
    podSets: [worker]
    signature:
      stepId: pod.none-after-finish
      state: >-
        Workload[?status.conditions[?type == 'Finished' && status == 'True']] &&
        Pod[?status.phase == 'Running' && !(metadata.deletionTimestamp)].metadata.labels."batch-conformance.test/pod-set"
        == ['worker', 'worker']
    anyJob:
      consequence: Its workers keep their nodes until the job is deleted, and Kueue admits other jobs to the same quota.
      signatures:
        - stepId: stage.quota-freed
          state: >-
            (MPIJob | [?(spec.runPolicy.cleanPodPolicy || 'None') == 'None']) &&
            Pod[?status.phase == 'Running' && !(metadata.deletionTimestamp)]
      remedy:
        set: {spec.runPolicy.cleanPodPolicy: Running}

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
      # Kueue has written it twice itself: into the job or, for a kind that it holds by a gate, into the Pod. What it
      # hands to an AppWrapper or a TrainJob is the flavor's alone.
      state: >-
        Pod[?length(spec.tolerations[?key == 'example.com/shared']) == `2`] && !AppWrapper && !TrainJob &&
        (Pod[?metadata.labels."kueue.x-k8s.io/managed"] ||
        (*[] | [?metadata.labels."kueue.x-k8s.io/queue-name" && !(metadata.ownerReferences)] |
        [?contains(to_string(spec), '"key":"example.com/shared","operator":"Equal"')]))

  - id: D8
    title: An MPIJob that is shrunk and suspended leaves its highest workers running
    cause: >-
      On suspend the operator deletes workers 0 to replicas-1, by name, and it looks for surplus workers only while the
      job runs. Kueue suspends a job that is resized, so such a worker can run on without quota.
    component: mpi-operator
    status: open
    remedy: After shrinking a job that is then suspended, delete the workers that are left.
    requirements: [suspend.deletes-pods/shrunk]
    jobs: [mpijob]
    podSets: [worker]
    signature:
      stepId: pod.none-after-suspend
      state: length(Pod) == `1` && Pod[?ends_with(metadata.name, '-worker-1') && !(metadata.deletionTimestamp)]
    invariants:
      - stepId: [always.suspended-means-no-pods/pod-outlives, always.pods-have-quota/no-quota]
        # The MPIJob has been larger than it is now.
        seen: max(MPIJob[].spec.mpiReplicaSpecs.Worker.replicas) > MPIJob[-1].spec.mpiReplicaSpecs.Worker.replicas
        state: "Pod && !(Pod[?ends_with(metadata.name, '-worker-0') || contains(metadata.name, '-launcher-')])"

  - id: D10
    title: A JobSet that is admitted again keeps its first flavor's selector and tolerations
    cause: >-
      On resume the controller merges the template's scheduling fields into the child Jobs, and a merge removes nothing.
      A TrainJob runs as a JobSet.
    component: jobset
    status: open
    link: https://github.com/kubernetes-sigs/jobset/pull/1294
    remedy: Give the queue one flavor, or submit the job anew after an eviction.
    requirements: [quota.other-flavor]
    jobs: [jobset, trainjob]
    signature:
      stepId: [injected.old-toleration, injected.old-selector]
      state: &first-flavor-kept >-
        Job[?spec.template.spec.tolerations[?key == 'example.com/first']] &&
        !(JobSet[].spec.replicatedJobs[].template.spec.template.spec.tolerations[] | [?key == 'example.com/first'])
    invariants:
      - {step: 'pods-match-template: .* has part of another', observed: example\.com/first, state: *first-flavor-kept}

  - id: D11
    title: Kueue replaces the tolerations of a TrainJob's runtime with the flavor's
    cause: >-
      It passes the flavor's tolerations as a runtime patch, and that field is replaced whole, so the JobSet loses the
      runtime's own, and so do the Pods of a job that is admitted at once. A child Job made before the admission keeps
      them, through the merge of D10. Its Pods then have a toleration that both had twice.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    link: https://github.com/kubernetes-sigs/kueue/issues/15161
    fix: https://github.com/kubernetes-sigs/kueue/pull/15162
    requirements: [adapter.inject/tolerations, adapter.inject/at-once]
    jobs: [trainjob]
    signature:
      stepId: injected.own-tolerations
      # The running JobSet has the flavor's toleration, and not the runtime's.
      state: >-
        JobSet[?!(spec.suspend)].spec.replicatedJobs[0].template.spec.template.spec
        | [?tolerations[?key == 'example.com/theirs'] && !(tolerations[?key == 'example.com/mine'])]
    otherSignatures:
      - stepId: injected.tolerations-once
        state: Pod[?length(spec.tolerations[?key == 'example.com/shared']) == `2`]
    invariants:
      - stepId: always.pods-match-template/lacks-node
        # Kueue has patched in tolerations, and a Pod lacks the one that the harness gives every template.
        state: >-
          TrainJob[?contains(to_string(spec.runtimePatches), 'tolerations')] &&
          Pod[?!(spec.tolerations[?key == 'batch-conformance.test/node'])]

  - id: D12
    title: An admission check silently overrides a TrainJob's template
    cause: >-
      Kueue's other adapters merge what they add and stop at a conflict. The one for TrainJob writes it as a runtime
      patch, which simply wins.
    component: kueue
    status: open
    requirements:
      - adapter.check-updates/conflict
      - adapter.check-updates/conflict-annotation
      - adapter.check-updates/conflict-selector
    jobs: [trainjob]
    signature:
      stepId: injected.no-conflict
      state: &check-wins Pod[?contains([metadata.labels.side, metadata.annotations.side, spec.nodeSelector.side], 'check')]
    invariants:
      - {stepId: always.pods-match-template/lacks-node, observed: ': the selector side=user$', state: *check-wins}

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
      state: >-
        PodGroup && TrainJob[?spec.suspend || status.conditions[?contains(['Complete', 'Failed'], type) && status == 'True']]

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
    anyJob:
      consequence: The gang scheduler takes the gang for smaller than it is, and may start on it without room for all.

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
      stepId: [pod.none-on-manager, child.none-on-manager]
      state: TrainJob[?spec.managedBy == 'kueue.x-k8s.io/multikueue'] && JobSet

  - id: D16
    title: Kueue does not validate the pod set groups of training-operator's jobs
    cause: >-
      Its webhook for training-operator's kinds lacks the check of groups that those for MPIJob and JobSet make.
      Upstream added that check to five named kinds, and promises it for no others.
    component: kueue
    status: disputed
    link: https://github.com/kubernetes-sigs/kueue/issues/6242
    remedy: Check by hand that the pod sets of a group ask for the same topology.
    requirements: [topology.group]
    jobs: [tfjob, pytorchjob, xgboostjob, paddlejob]
    signature:
      stepId: webhook.group-topology
      # A job is stored whose pod sets are in a group, and ask for different topologies.
      state: >-
        [TFJob[].spec.tfReplicaSpecs, PyTorchJob[].spec.pytorchReplicaSpecs, XGBoostJob[].spec.xgbReplicaSpecs,
        PaddleJob[].spec.paddleReplicaSpecs][] | [].values(@)[].template.metadata.annotations
        | [?"kueue.x-k8s.io/podset-group-name"]."kueue.x-k8s.io/podset-required-topology" | min(@) != max(@)

  - id: D17
    title: Shrinking an MPIJob with runLauncherAsWorker restarts a worker that it keeps
    cause: >-
      The operator deletes the workers whose replica-index label is at least the new count. With runLauncherAsWorker
      that label is one more than the index.
    component: mpi-operator
    status: open
    versions: {mpi-operator: ">=0.7.0"}
    remedy: Do not shrink a running job that has runLauncherAsWorker.
    requirements: [mpijob.scale-launcher-as-worker]
    jobs: [mpijob]
    podSets: [worker]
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
        state: >-
          MPIJob[?!(spec.runPolicy.schedulingPolicy.minResources)].spec.*.*.template.spec.initContainers[][][]
          | [?restartPolicy == 'Always']
    anyJob:
      consequence: The gang scheduler takes the gang for smaller than it is, and may start on it without room for all.

  - id: D19
    title: An MPIJob that fails by a worker's eviction is never cleaned up
    cause: >-
      The operator applies cleanPodPolicy only to a job with a completionTime, and an eviction sets none. Kueue frees the
      quota all the same, so the launcher and the other workers run on without any.
    component: mpi-operator
    status: open
    link: https://github.com/kubeflow/mpi-operator/issues/647
    remedy: Delete the failed job, which takes its Pods with it.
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
    remedy: Submit a new job in place of editing the launcher's requests.
    requirements: [suspend.resume-requests]
    jobs: [mpijob]
    podSets: [launcher]
    signature:
      stepId: pod.edited-request
      state: &stale-requests >-
        length(MPIJob) == `1` && Job[?!(spec.suspend)] && Job[0].spec.template.spec.containers[0].resources.requests !=
        MPIJob[0].spec.mpiReplicaSpecs.Launcher.template.spec.containers[0].resources.requests
    invariants:
      - stepId:
          - always.charged-for-what-runs/larger-launcher
          - always.charged-for-what-runs/smaller-launcher
        state: *stale-requests
      - {stepId: always.pods-match-template/lacks-launcher, observed: "'s request for", state: *stale-requests}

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
    anyJob:
      consequence: The gang scheduler waits for more room than the gang needs.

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
        # Kueue has sent a node more Pods than it holds, and nothing else keeps a Pod from running.
        state: >-
          Pod[?spec.nodeSelector."kubernetes.io/hostname" && status.conditions[?reason == 'Unschedulable']] &&
          FullNode[?lacks == ['pods'] && !intruders] && !(FullNode[?lacks != ['pods'] && !intruders]) &&
          !(Pod[?spec.schedulingGates || (spec.nodeName && status.phase == 'Pending')])
        seen: Pod[].status.conditions[] | [?contains(message || '', 'Too many pods') || contains(message || '', 'Insufficient pods')]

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
      log: "^kueue: .*Reconciler error.*no active clusters"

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
    podSets: [worker]
    signature:
      stepId: [pod.indexes, placement.rank-order]
      state: >-
        length(MPIJob) == `1` && MPIJob[?spec.runLauncherAsWorker] &&
        Pod[?ends_with(metadata.name, '-worker-0') && metadata.labels."training.kubeflow.org/replica-index" == '0']

  - id: D27
    title: The workers of a finished job of training-operator keep running without quota
    cause: >-
      cleanPodPolicy defaults to None, as documented, and Kueue frees the quota as soon as the job reports its result.
    component: training-operator
    status: intended
    link: https://github.com/kubernetes-sigs/kueue/issues/1574
    remedy: Set runPolicy.cleanPodPolicy to Running.
    requirements: [adapter.no-idle-pods/default]
    jobs: [tfjob, pytorchjob, xgboostjob, paddlejob]
    podSets: [worker]
    signature:
      stepId: pod.none-after-finish
      state: >-
        Workload[?status.conditions[?type == 'Finished' && status == 'True']] &&
        Pod[?status.phase == 'Running' && !(metadata.deletionTimestamp)].metadata.labels."batch-conformance.test/pod-set"
        == ['worker', 'worker']
    anyJob:
      consequence: Its workers keep their nodes until the job is deleted, and Kueue admits other jobs to the same quota.
      signatures:
        - stepId: stage.quota-freed
          state: >-
            ([TFJob, PyTorchJob, XGBoostJob, PaddleJob][] | [?(spec.runPolicy.cleanPodPolicy || 'None') == 'None']) &&
            Pod[?status.phase == 'Running' && !(metadata.deletionTimestamp)]
      remedy:
        set: {spec.runPolicy.cleanPodPolicy: Running}

  - id: D28
    title: training-operator's minResources leaves out sidecar containers
    cause: >-
      The operator sums a template's containers, and not the init containers that keep running.
    component: training-operator
    status: disputed
    remedy: Set schedulingPolicy.minResources yourself.
    requirements: [gang.min-resources-sidecars]
    jobs: [tfjob, pytorchjob, xgboostjob, jaxjob, paddlejob]
    signature:
      stepId: podgroup.min-resources
      # The job has sidecars, and its Pods, two of a JAXJob and three of the others, are counted at 10m each.
      state: >-
        contains(PodGroup[].spec.minResources.cpu || `[]`, JAXJob && '20m' || '30m') &&
        ([TFJob, PyTorchJob, XGBoostJob, JAXJob, PaddleJob][].spec.*.*.template.spec.initContainers[][][] |
        [?restartPolicy == 'Always'])
    invariants:
      - stepId: always.gang-matches-job/without-sidecars
        state: >-
          [TFJob, PyTorchJob, XGBoostJob, JAXJob, PaddleJob][] |
          [?!(spec.runPolicy.schedulingPolicy.minResources)].spec.*.*.template.spec.initContainers[][][]
          | [?restartPolicy == 'Always']
    anyJob:
      consequence: The gang scheduler takes the gang for smaller than it is, and may start on it without room for all.

  - id: D29
    title: A container with only a limit is charged the namespace's default request
    cause: >-
      Kueue applies a LimitRange's defaults before it copies limits into missing requests. The API server does it the
      other way round, so the Pods request more than is charged.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    fix: https://github.com/kubernetes-sigs/kueue/pull/15023
    link: https://github.com/kubernetes-sigs/kueue/issues/15020
    remedy: Give each container requests as well as limits.
    requirements: [quota.requests/limit-and-default-request]
    # Their Workloads are made from Pods, to which the API server has applied its defaults.
    jobs: ["!pod", "!deployment"]
    signature:
      stepId: workload.charge
      state: &limit-beside-a-default >-
        LimitRange[?spec.limits[?defaultRequest.cpu]] && (Workload[].spec.podSets[].template.spec.containers[] |
        [?resources.limits.cpu && !(resources.requests.cpu)])
    invariants:
      - {step: 'charged-for-what-runs: .* (larger|smaller) than', state: *limit-beside-a-default}
      - stepId:
          - always.within-quota/wrong-charge
          - always.within-quota/shut-out
          - always.no-idle-quota/fits
          - always.no-idle-quota/could-preempt
          - always.preempts-by-policy/needless
          - always.preempts-by-policy/in-vain
          - always.preempts-by-policy/not-allowed
          - always.admits-in-order/best-effort
          - always.admits-in-order/cohort
          - always.admits-in-order/flavor
          - always.admits-in-order/size
        observed: a limit and no request
        seen: >-
          LimitRange[?spec.limits[?defaultRequest.cpu]] && (Workload[].spec.podSets[].template.spec.[containers, initContainers][][] |
          [?resources.limits.cpu && !(resources.requests.cpu)])
    anyJob:
      consequence: The queue's jobs can use more than its quota.

  - id: D30
    title: A Workload that Kueue deactivated is never queued again
    cause: >-
      Reactivation looks for the reason Deactivated, and Kueue's own deactivations have reasons like
      DeactivatedDueToAdmissionCheck.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    link: https://github.com/kubernetes-sigs/kueue/issues/14870
    fix: https://github.com/kubernetes-sigs/kueue/pull/14874
    remedy: Delete the Workload. Kueue makes a new one.
    requirements: [quota.reactivate]
    signature:
      stepId: workload.reactivated
      state: &not-requeued >-
        Workload[?spec.active && status.conditions[?type == 'Requeued' && status == 'False' && starts_with(reason,
        'DeactivatedDueTo')]]
    invariants:
      - {stepId: always.workload-moves-on/not-requeued, observed: \(DeactivatedDueTo, state: *not-requeued}

  - id: D31
    title: Removing a flavor's taint does not wake the jobs that it kept out
    cause: >-
      An edit of a flavor without a topology retries no queue, so the jobs wait for an unrelated change.
    component: kueue
    status: fixed
    fixedIn: v0.19.1
    link: https://github.com/kubernetes-sigs/kueue/pull/13670
    fix: https://github.com/kubernetes-sigs/kueue/pull/13670
    mergedBy: "2026-07-31"
    remedy: Edit the ClusterQueue too.
    requirements: [quota.flavor-edit]
    signature:
      stepId: workload.admitted
      state: &taint-is-gone >-
        ResourceFlavor && !(ResourceFlavor[?spec.nodeTaints]) && Workload[?status.conditions[?type == 'QuotaReserved'
        && status == 'False' && contains(message, 'untolerated taint')]]
    invariants:
      - {stepId: always.makes-progress/not-started, state: *taint-is-gone}
      - {stepId: always.no-idle-quota/fits, observed: untolerated taint, state: *taint-is-gone}
      - stepId: &left-waiting [always.no-idle-quota/fits, always.no-idle-quota/could-preempt, always.restart-changes-nothing/reserves]
        observed: untolerated taint|match node affinity
        seen: >-
          ResourceFlavor[?metadata.generation > `1`] && (Workload[].status.conditions[] | [?type == 'QuotaReserved' &&
          (contains(message, 'untolerated taint') || contains(message, 'match node affinity'))]) && Script

  - id: D32
    title: A Job that was admitted in part keeps quota for Pods that it no longer needs
    cause: >-
      The reclaimable count is worked out from the admitted size, and then taken from the size that was asked for.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/3141
    requirements: [quota.reclaimed/partial]
    jobs: [job]
    signature:
      stepId: workload.queue-usage
      state: >-
        Workload[?spec.podSets[0].minCount && status.reclaimablePods[0].count == `2`] &&
        (ClusterQueue[].status.flavorsReservation[].resources[] | [?name == 'cpu' && total == '20m'])

  - id: D33
    title: A JobSet that restarts is not charged for the replicas that had succeeded
    cause: >-
      reclaimablePods may not fall while a Workload has quota, and a restart runs every replica again.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/14609
    requirements: [quota.reclaimed/restart]
    jobs: [jobset]
    podSets: [workers]
    signature:
      stepId: workload.queue-usage
      state: &restarted-after-reclaim >-
        JobSet[?status.restarts > `0`] && Workload[?status.reclaimablePods]
    invariants:
      - {step: 'charged-for-what-runs: .* more than', state: *restarted-after-reclaim}

  - id: D34
    title: Pods that do not fill a topology slice stay gated for good
    cause: >-
      Kueue places only whole slices, and admits the job all the same. Nothing enforces its rule that the slice size
      divides the pod set.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    fix: https://github.com/kubernetes-sigs/kueue/pull/15640
    link: https://github.com/kubernetes-sigs/kueue/issues/15277
    remedy: Choose a slice size that divides the pod set.
    requirements: [topology.slices/remainder]
    signature:
      stepId: workload.every-pod-placed
      state: >-
        Workload[?status.admission].spec.podSets[] | [?count == `3` && topologyRequest.podSetSliceSize == `2`]

  - id: D35
    title: An MPIJob whose workers cannot be created keeps its quota for good
    cause: >-
      The operator tries again without end, and writes no status, so Kueue never sees the job fail.
    component: mpi-operator
    status: open
    link: https://github.com/kubeflow/mpi-operator/issues/604
    remedy: Turn on Kueue's waitForPodsReady.
    requirements: [mpijob.impossible-workers]
    jobs: [mpijob]
    signature:
      stepId: status.failed
      state: >-
        MPIJob && !(MPIJob[?status.conditions[?type == 'Failed' && status == 'True']])
      log: '^mpi-operator: .*-worker-\d+.*volumeMounts.*Not found'
    anyJob:
      consequence: The job holds its quota until it is deleted, and never runs.
      signatures:
        - stepId: pods.running
          log: '^mpi-operator: .*Pod .{1,80}-worker-\d+.{1,4} is invalid'

  - id: D36
    title: Widening a LimitRange does not wake the jobs that it kept out
    cause: >-
      Kueue looks at the namespace's waiting Workloads again, and leaves those whose spec is unchanged among the
      inadmissible.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    fix: https://github.com/kubernetes-sigs/kueue/pull/14967
    link: https://github.com/kubernetes-sigs/kueue/issues/14965
    remedy: Edit the ClusterQueue too.
    requirements: [quota.limit-range/widened]
    signature:
      stepId: workload.admitted
      state: >-
        LimitRange[?spec.limits[0].min.cpu == '10m'] && Workload[?status.conditions[?type == 'QuotaReserved' && status
        == 'False' && contains(message, 'LimitRange')]]
    invariants:
      - stepId: *left-waiting
        observed: constraints.*LimitRange|LimitRange constraints
        seen: LimitRange && LocalQueue && (Workload[].status.conditions[] | [?contains(message, 'LimitRange')])

  - id: D37
    title: Kueue takes a job for ready while some of its Pods are pending, or no longer ready
    cause: >-
      PodsReady mirrors a coarse status of the job, and not its Pods. For training-operator's kinds and MPIJob that is
      the Running condition, which training-operator sets as soon as the chief, the master or, without one, any worker
      runs. For the Ray kinds it is a state that is never taken back. So the timeouts of waitForPodsReady do not start.
    component: kueue
    status: open
    requirements: [readiness.pods-ready/all-but-last]
    jobs: [tfjob, pytorchjob, xgboostjob, jaxjob, paddlejob]
    signature:
      stepId: workload.not-yet-ready
      state: &ready-with-a-pending-pod >-
        Pod[?metadata.annotations."batch-conformance.test/state" == 'pending'] &&
        Workload[?status.conditions[?type == 'PodsReady' && status == 'True']]
    forms:
      - id: D9
        title: Kueue does not see that a Pod of an MPIJob, or of a job of training-operator, is no longer ready
        cause: >-
          PodsReady mirrors the job's Running condition, which the operator sets from Pod phases. A Pod that still runs but
          is not ready leaves it True, so recoveryTimeout does not start.
        component: kueue
        status: open
        requirements: [readiness.recovery]
        jobs: [mpijob, tfjob, pytorchjob, xgboostjob, jaxjob, paddlejob]
        signature:
          stepId: condition.PodsReady=False
          state: >-
            Pod[?status.phase == 'Running' && status.conditions[?type == 'Ready' && status == 'False']] &&
            ([MPIJob, TFJob, PyTorchJob, XGBoostJob, JAXJob, PaddleJob][].status.conditions[] |
            [?type == 'Running' && status == 'True'])
      - id: D75
        title: PodsReady of a RayCluster or RayJob stays True when a Pod stops being ready
        cause: Kueue mirrors the cluster's state, which KubeRay sets to ready once and does not take back.
        component: kueue
        status: open
        requirements: [readiness.recovery]
        jobs: [raycluster, rayjob]
        signature:
          stepId: condition.PodsReady=False
          state: >-
            RayCluster[?status.state == 'ready' && status.conditions[?type == 'HeadPodReady' && status == 'False']] &&
            Pod[?metadata.annotations."batch-conformance.test/state" == 'unready'] &&
            Workload[?status.conditions[?type == 'PodsReady' && status == 'True']]
      - id: D95
        title: Kueue takes a JAXJob for ready while its first worker is pending
        cause: PodsReady mirrors the job's Running condition, which the operator sets as soon as any worker runs.
        component: kueue
        status: open
        requirements: [readiness.pods-ready/all-but-first]
        jobs: [jaxjob]
        signature:
          stepId: workload.not-yet-ready
          state: *ready-with-a-pending-pod

  - id: D38
    title: Kueue panics on a running job that has lost a pod set
    cause: >-
      It restores as many templates as the Workload has pod sets, so the job is never stopped.
    component: kueue
    status: fixed
    fixedIn: v0.17.8
    link: https://github.com/kubernetes-sigs/kueue/pull/13111
    fix: https://github.com/kubernetes-sigs/kueue/pull/13111
    requirements: [adapter.remove-pod-set]
    jobs: [mpijob]
    signature:
      stepId: workload.one-pod-set
      state: >-
        MPIJob[?!(spec.mpiReplicaSpecs.Worker) && !(spec.runPolicy.suspend)]
      log: '^kueue: .*index out of range'

  - id: D39
    title: A resource transformation rounds fractions up before it multiplies
    cause: >-
      So 10m of CPU counts as a whole one.
    component: kueue
    status: fixed
    fixedIn: v0.17.7
    link: https://github.com/kubernetes-sigs/kueue/pull/12962
    fix: https://github.com/kubernetes-sigs/kueue/pull/12962
    requirements: [quota.transformations]
    signature:
      stepId: workload.transformed
      state: &rounded-up-first >-
        Workload[].status.admission.podSetAssignments[] | [?contains(['2k', '4k'],
        resourceUsage."example.com/credits")]
    invariants:
      - {stepId: always.within-quota/wrong-charge, observed: example.com/credits, state: *rounded-up-first}

  - id: D40
    title: Pod-level limits are not charged
    cause: >-
      Kueue copies limits into missing requests only for containers.
    component: kueue
    status: fixed
    fixedIn: v0.17.7
    link: https://github.com/kubernetes-sigs/kueue/pull/12780
    fix: https://github.com/kubernetes-sigs/kueue/pull/12780
    requirements: [quota.requests/pod-level-limit]
    signature:
      stepId: workload.charge
      state: &pod-level-limit-is-free >-
        Workload[?status.admission && spec.podSets[0].template.spec.resources.limits &&
        !(status.admission.podSetAssignments[0].resourceUsage.cpu)]
    invariants:
      - {stepId: always.within-quota/wrong-charge, observed: 'cpu, and is charged 0', seen: *pod-level-limit-is-free}

  - id: D41
    title: A selector for one flavor's label rules out the flavors that do not have that label
    cause: >-
      Kueue matches each flavor against the label keys of all the flavors in its group.
    component: kueue
    status: fixed
    fixedIn: v0.17.6
    link: https://github.com/kubernetes-sigs/kueue/pull/12449
    fix: https://github.com/kubernetes-sigs/kueue/pull/12449
    requirements: [quota.flavor-selector/key-of-another-flavor]
    signature:
      stepId: workload.admitted
      state: >-
        Workload[?spec.podSets[0].template.spec.nodeSelector."kubernetes.io/os" && status.conditions[?type ==
        'QuotaReserved' && status == 'False' && contains(message, 'match node affinity')]]

  - id: D42
    title: The Workload of a job that is deleted with its children orphaned keeps its quota
    cause: >-
      Kueue finds a deleted job's Workloads by their owner reference, which the deletion has removed. The fix needs
      the feature gate FinishOrphanedWorkloads.
    component: kueue
    status: fixed
    fixedIn: v0.17.4
    link: https://github.com/kubernetes-sigs/kueue/pull/11689
    fix: https://github.com/kubernetes-sigs/kueue/pull/11689
    requirements: [adapter.delete-job/orphan]
    signature:
      stepId: workload.orphan-frees
      state: >-
        Workload[?!(metadata.ownerReferences) && metadata.labels."kueue.x-k8s.io/job-uid" && status.admission &&
        !(status.conditions[?type == 'Finished' && status == 'True'])]

  - id: D43
    title: A job whose requests add up to more than 2^63 fits any quota
    cause: >-
      The sum over its pod sets overflows.
    component: kueue
    status: fixed
    fixedIn: v0.17.3
    link: https://github.com/kubernetes-sigs/kueue/pull/11140
    fix: https://github.com/kubernetes-sigs/kueue/pull/11140
    requirements: [quota.every-resource/overflow]
    signature:
      stepId: workload.over-quota
      state: &sum-has-overflowed >-
        Workload[?status.admission && spec.podSets[-1].template.spec.containers[0].resources.requests.memory ==
        '9223372036854775807']
    invariants:
      - stepId: [always.within-quota/over-quota, always.within-quota/wrong-charge]
        observed: a request overflows 64 bits
        state: *sum-has-overflowed

  - id: D44
    title: The quota of a deleted Cohort can still be borrowed
    cause: >-
      Its ancestors keep it in their sums until something else in the tree changes.
    component: kueue
    status: fixed
    fixedIn: v0.17.2
    link: https://github.com/kubernetes-sigs/kueue/pull/10840
    fix: https://github.com/kubernetes-sigs/kueue/pull/10840
    requirements: [quota.cohort-tree/deleted]
    signature:
      stepId: workload.cohort-gone
      # One of three Cohorts is gone, and the job that came after that is admitted too.
      state: >-
        length(Workload[?status.admission && metadata.ownerReferences] || `[]`) == `3` && length(Cohort || `[]`) ==
        `2`

  - id: D45
    title: Kueue's webhook acts on batch Jobs while their integration is off
    cause: >-
      It is set up in full, without the parts that it needs.
    component: kueue
    status: fixed
    fixedIn: v0.17.1
    link: https://github.com/kubernetes-sigs/kueue/pull/10328
    fix: https://github.com/kubernetes-sigs/kueue/pull/10328
    requirements: [adapter.integration-off]
    jobs: [mpijob]
    signature:
      stepId: request.accepted
      state: >-
        !(MPIJob)
      log: '^kueue: .*Observed a panic'

  - id: D46
    title: A node that is not ready for 30 s is replaced under Pods that still run
    cause: >-
      The assignment then differs from where the Pods are. The fix needs the feature gate
      TASReplaceNodeDueToNotReadyOverFixedTime to be off.
    component: kueue
    status: fixed
    fixedIn: v0.17.8
    link: https://github.com/kubernetes-sigs/kueue/pull/13097
    fix: https://github.com/kubernetes-sigs/kueue/pull/13097
    requirements: [topology.not-ready-node]
    signature:
      stepId: workload.left-in-place
      seen: >-
        Node[?status.conditions[?type == 'Ready' && status == 'Unknown']] && Workload[?status.unhealthyNodes &&
        !(spec.podSets[0].template.spec.schedulingGates)]

  - id: D47
    title: A Pod that is in no topology slice keeps its whole pod set gated
    cause: >-
      The controller that lifts the gates panics on a rank that has no place.
    component: kueue
    status: fixed
    fixedIn: v0.17.8
    link: https://github.com/kubernetes-sigs/kueue/pull/13266
    fix: https://github.com/kubernetes-sigs/kueue/pull/13266
    requirements: [topology.slices/remainder-released]
    signature:
      stepId: injected.released
      state: >-
        Workload[?status.admission].spec.podSets[] | [?topologyRequest.podSetSliceSize]
      log: '^kueue: .*index out of range'

  - id: D48
    title: A job that is deleted while its queue lacks a Topology keeps its nodes for good
    cause: >-
      Kueue accounts for no topology usage of such a queue, in either direction.
    component: kueue
    status: fixed
    fixedIn: v0.17.7
    link: https://github.com/kubernetes-sigs/kueue/pull/12752
    fix: https://github.com/kubernetes-sigs/kueue/pull/12752
    requirements: [topology.room/queue-lacks-a-topology]
    signature:
      stepId: workload.admitted
      state: >-
        Workload[?status.conditions[?type == 'QuotaReserved' && status == 'False'
        && contains(message, 'topology')]]
      seen: >-
        LocalQueue[?status.conditions[?type == 'Active' && status == 'False']].status.flavorsReservation[].resources[]
        | [?total != '0']

  - id: D49
    title: Topology-aware scheduling does not count excluded resources against a node
    cause: >-
      It takes a job's usage from its quota, and not from its Pods.
    component: kueue
    status: fixed
    fixedIn: v0.17.5
    link: https://github.com/kubernetes-sigs/kueue/pull/12035
    fix: https://github.com/kubernetes-sigs/kueue/pull/12035
    requirements: [quota.excluded/topology]
    signature:
      stepId: workload.no-room
      state: >-
        length(Workload[?status.admission &&
        spec.podSets[0].template.spec.containers[0].resources.limits."excluded.example.com/device"] || `[]`) == `2`

  - id: D50
    title: A pod set that cannot be given a topology is admitted without one
    cause: >-
      Kueue records the error, and goes on with the result that it had worked out before.
    component: kueue
    status: fixed
    fixedIn: v0.17.5
    link: https://github.com/kubernetes-sigs/kueue/pull/12188
    fix: https://github.com/kubernetes-sigs/kueue/pull/12188
    requirements: [topology.two-flavors]
    signature:
      stepId: workload.no-room
      state: >-
        Workload[?spec.podSets[0].count > `0` && spec.podSets[0].topologyRequest.required && status.admission &&
       
        !(status.admission.podSetAssignments[0].topologyAssignment)]

  - id: D51
    title: A node that is in two topology-aware flavors is filled twice
    cause: >-
      Each flavor counts only its own jobs. The fix needs the feature gate TASHandleOverlappingFlavors.
    component: kueue
    status: fixed
    fixedIn: v0.17.4
    link: https://github.com/kubernetes-sigs/kueue/pull/11760
    fix: https://github.com/kubernetes-sigs/kueue/pull/11760
    requirements: [topology.room/other-flavor]
    signature:
      stepId: workload.no-room
      state: >-
        length(Node || `[]`) == `1` &&
        (Workload[?status.admission.podSetAssignments[0].topologyAssignment].status.admission.podSetAssignments[0].flavors.cpu
        | length(@) == `2` && [0] != [1])

  - id: D52
    title: A taint that a job tolerates through its flavor counts as a node's failure
    cause: >-
      Kueue looks only at the tolerations in the Workload's templates.
    component: kueue
    status: fixed
    fixedIn: v0.17.3
    link: https://github.com/kubernetes-sigs/kueue/pull/11228
    fix: https://github.com/kubernetes-sigs/kueue/pull/11228
    requirements: [topology.tainted-node/tolerated-by-the-flavor]
    signature:
      stepId: workload.left-in-place
      seen: >-
        Pod[?spec.tolerations[?key == 'example.com/maintenance']] && Workload[?status.unhealthyNodes &&
        !(spec.podSets[0].template.spec.schedulingGates)]

  - id: D53
    title: A failed node is not replaced for a job that has used up the quota of two resources
    cause: >-
      When Kueue looks for the replacement, it charges the job a second time for all its resources but one.
    component: kueue
    status: fixed
    fixedIn: v0.17.3
    link: https://github.com/kubernetes-sigs/kueue/pull/11039
    fix: https://github.com/kubernetes-sigs/kueue/pull/11039
    requirements: [topology.replace-node/quota-used-up]
    signature:
      stepId: workload.replaced
      seen: >-
        Workload[?!(spec.podSets[0].template.spec.schedulingGates) && status.conditions[?type == 'Evicted' && status
        == 'True' && reason == 'NodeFailures']]

  - id: D54
    title: A Workload that waits for a node's replacement cannot be evicted
    cause: >-
      Kueue's Workload controller passes over it.
    component: kueue
    status: fixed
    fixedIn: v0.17.2
    link: https://github.com/kubernetes-sigs/kueue/pull/10692
    fix: https://github.com/kubernetes-sigs/kueue/pull/10692
    requirements: [topology.evict-while-replacing]
    signature:
      stepId: workload.evicted
      state: >-
        Workload[?status.unhealthyNodes && status.admissionChecks[?state == 'Retry']]

  - id: D55
    title: A pod set group that does not fit is scheduled again without end
    cause: >-
      Kueue takes the leader's room from a node that cannot hold it, and the API server refuses the empty assignment
      that results.
    component: kueue
    status: fixed
    fixedIn: v0.17.2
    link: https://github.com/kubernetes-sigs/kueue/pull/10841
    fix: https://github.com/kubernetes-sigs/kueue/pull/10841
    requirements: [topology.group-placement/leader-takes-a-place]
    signature:
      stepId: workload.unadmitted
      log: '^kueue: .*topologyAssignment.slices: Required value'

  - id: D56
    title: A pod set of no Pods is scheduled again without end
    cause: >-
      Kueue gives it an empty topology assignment, which the API server refuses.
    component: kueue
    status: fixed
    fixedIn: v0.17.1
    link: https://github.com/kubernetes-sigs/kueue/pull/10502
    fix: https://github.com/kubernetes-sigs/kueue/pull/10502
    requirements: [topology.empty-pod-set]
    signature:
      stepId: workload.admitted
      log: '^kueue: .*topologyAssignment.slices: Required value'

  - id: D57
    title: A copy that is out of step with its Workload ends the job on the manager
    cause: >-
      The worker's Workload is finished as OutOfSync, and MultiKueue mirrors that as if the job had ended.
    component: kueue
    status: fixed
    fixedIn: v0.17.8
    link: https://github.com/kubernetes-sigs/kueue/pull/13087
    fix: https://github.com/kubernetes-sigs/kueue/pull/13087
    requirements: [multikueue.dispatch-again/out-of-sync, multikueue.dispatch-again/out-of-sync-returns]
    signature:
      stepId: workload.not-finished
      state: >-
        Workload[?status.admissionChecks && status.conditions[?type == 'Finished' && status == 'True' && reason ==
        'OutOfSync']]
    otherSignatures:
      # The last mirroring of a batch Job's status fails, so that the Workload is neither finished nor retried.
      - stepId: check.state
        state: WorkerJob[?spec.suspend] && Job[?!(spec.suspend)]
        log: "^kueue: .*startTime cannot be removed for unsuspended job"

  - id: D58
    title: MultiKueue deletes a worker's own job of the same name
    cause: >-
      It removes a job's copies by name, without asking whether it made them.
    component: kueue
    status: fixed
    fixedIn: v0.17.6
    link: https://github.com/kubernetes-sigs/kueue/pull/12383
    fix: https://github.com/kubernetes-sigs/kueue/pull/12383
    requirements: [multikueue.namesake]
    signature:
      stepId: worker.namesake
      state: >-
        !(WorkerJob[?!(metadata.labels."kueue.x-k8s.io/multikueue-origin")])
      seen: >-
        WorkerJob[?!(metadata.labels."kueue.x-k8s.io/multikueue-origin")]

  - id: D59
    title: A waiting Workload lists no admission check if one is only for some flavors
    cause: >-
      Kueue waits for the flavors to be known, also with the checks that are for all of them.
    component: kueue
    status: fixed
    fixedIn: v0.17.1
    link: https://github.com/kubernetes-sigs/kueue/pull/9359
    fix: https://github.com/kubernetes-sigs/kueue/pull/9359
    requirements: [quota.flavor-checks/other-flavor]
    signature:
      stepId: workload.general-check
      state: >-
        ClusterQueue[?spec.admissionChecksStrategy.admissionChecks[?onFlavors]] && Workload[?metadata.ownerReferences
        && !(status.admissionChecks)]

  - id: D60
    title: A job that its worker evicts stays admitted on the manager
    cause: >-
      MultiKueue stops mirroring the copy's status, so the manager's job never reports that its Pods are gone.
    component: kueue
    status: fixed
    fixedIn: v0.17.1
    link: https://github.com/kubernetes-sigs/kueue/pull/10340
    fix: https://github.com/kubernetes-sigs/kueue/pull/10340
    requirements: [multikueue.dispatch-again/evicted]
    signature:
      stepId: workload.follows-worker
      state: >-
        Workload[?status.nominatedClusterNames && status.conditions[?type == 'Evicted' && status == 'True'] &&
        status.conditions[?type == 'Admitted' && status == 'True']]
      seen: >-
        Workload[].status.admissionChecks[] | [?contains(message, 'evicted on worker')]

  - id: D61
    title: MultiKueue runs a job on a worker while another admission check is pending
    cause: >-
      It dispatches as soon as the Workload has quota.
    component: kueue
    status: fixed
    fixedIn: v0.17.1
    link: https://github.com/kubernetes-sigs/kueue/issues/9622
    fix: https://github.com/kubernetes-sigs/kueue/pull/10398
    requirements: [multikueue.other-checks]
    signature:
      stepId: worker.no-early-copy
      state: >-
        WorkerJob && Workload[?(status.clusterName || status.nominatedClusterNames) && status.admissionChecks[?state
        == 'Pending' && contains(name, '-check')]]

  - id: D62
    title: A Workload that has run out of time is deactivated again as soon as it is reactivated
    cause: >-
      While the evicted job's Pods are still ending, Kueue finds the limit exceeded once more, and marks the Workload
      for deactivation. That mark is still there when spec.active is set. The run that hit the limit also stays in its
      accumulated time.
    component: kueue
    status: open
    remedy: Delete the Workload. Kueue makes a new one.
    requirements: [quota.reactivate/time-limit]
    signature:
      stepId: workload.reactivated
      seen: &still-marked >-
        Workload[?spec.active && !(status.admission) && status.conditions[?type == 'DeactivationTarget']]
      state: Workload[?spec.active == `false`]
    invariants:
      - {stepId: always.workload-moves-on/deactivated-again, observed: MaximumExecutionTimeExceeded, seen: *still-marked}

  - id: D63
    title: A job whose copy is out of step with its Workload is evicted, and then keeps its quota for good
    cause: >-
      MultiKueue no longer mirrors the copy's status once the worker's Workload is finished, so the manager's job never
      reports that its Pods are gone.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/14736
    versions: {kueue: ">=0.17.8"}
    remedy: Do not edit a job's copy. Delete the job, and submit it again.
    requirements: [multikueue.dispatch-again/out-of-sync-returns]
    signature:
      stepId: workload.admitted
      seen: Workload[].status.admissionChecks[] | [?contains(message, 'out of sync')]
      state: &evicted-with-quota Workload[?status.admission && status.conditions[?type == 'Evicted' && status == 'True']]
    invariants:
      - stepId: always.dispatches/kept
        observed: is in use
        state: *evicted-with-quota
        seen: Workload[].status.admissionChecks[] | [?contains(message, 'out of sync')]

  - id: D64
    title: A JobSet whose topology slices span several Jobs is admitted, and gets no Pods
    cause: >-
      Kueue checks the slice size against the JobSet's whole pod set, and then its webhook for batch Jobs checks it
      again against each child Job, and refuses them.
    component: kueue
    status: open
    remedy: Make each Job at least as large as a slice.
    requirements: [topology.slices/across-jobs]
    jobs: [jobset]
    signature:
      stepId: injected.released
      state: Workload[?status.admission]
      log: "^jobset: .*podset-slice-size.*must not be greater than pod set count"
    anyJob:
      consequence: The job holds its quota until it is deleted, and never runs.
      signatures:
        - {stepId: pods.running, log: "^jobset: .*podset-slice-size.*must not be greater than pod set count"}

  - id: D65
    title: A Workload whose topology assignment ends in an error never says why it waits
    cause: >-
      With the feature gate UnadmittedWorkloadsObservability, the refusal of such a Workload has no reason, and so the
      API server does not store it.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/15144
    versions: {kueue: ">=0.20.dev0"}
    requirements: [topology.two-flavors]
    signature:
      stepId: condition.QuotaReserved=False
      state: Workload[?!(status.conditions[?type == 'QuotaReserved'])]
      log: '^kueue: .*Could not update Workload status.*reason in body should be at least 1 chars'

  - id: D66
    title: A PyTorchJob's workers request more CPU than is charged, if their templates ask for less than 50m
    cause: >-
      The operator gives each worker an init container that requests 50m, and Kueue sees only the templates. So
      topology-aware scheduling can also send a worker to a node that has no room for it. A test's Pods ask for 10m. On
      `local` the init container requests nothing, so this shows only on kind and on existing clusters.
    component: training-operator
    status: intended
    onlyForTestPods: true
    remedy: Request at least 50m of CPU and 10Mi of memory for each worker.
    requirements: [adapter.podsets, quota.requests/pod-level-limit, quota.requests/pod-level-request]
    jobs: [pytorchjob]
    podSets: [worker]
    # The init container requests more than the whole Pod does.
    signature: {stepId: pods.running, log: "^training-operator: .*worker.*is invalid: spec.resources.requests.*50m"}
    spillover:
      state: Workload[?status.admission] && Pod[?spec.initContainers[?name == 'init-pytorch']]
      effects:
        - stepId: always.charged-for-what-runs/larger-worker
        - stepId: [pods.running, always.makes-progress/pod-not-started]
          state: >-
            FullNode[?lacks == ['cpu']] && !(FullNode[?lacks != ['cpu']]) &&
            Pod[?spec.initContainers[?name == 'init-pytorch'] && status.conditions[?reason == 'Unschedulable']]
    anyJob:
      consequence: The job uses more than it is charged, and a worker may not fit the node that Kueue chose.
      signatures:
        - step: 'charged-for-what-runs: .* larger than'
          state: >-
            Pod[?spec.initContainers[?name == 'init-pytorch'] && !(spec.containers[?resources.requests.memory])]

  - id: D67
    title: An MPIJob that ends before it has run whole has no Running condition
    cause: The operator writes Running=False only in place of a Running=True that is already there.
    component: mpi-operator
    status: fixed
    fixedIn: v0.8.2
    link: https://github.com/kubeflow/mpi-operator/pull/787
    fix: https://github.com/kubeflow/mpi-operator/pull/787
    requirements: [mpijob.outcome/half-started, mpijob.outcome/half-started-failed]
    jobs: [mpijob]
    signature:
      stepId: status.not-running
      state: MPIJob[?status.completionTime && !(status.conditions[?type == 'Running'])]

  - id: D68
    title: A job that gets quota again while its worker is lost is never admitted once that worker is back
    cause: >-
      The worker still runs the job's copy. MultiKueue takes that for the new admission, but has not nominated the
      worker since the eviction, so Kueue's own webhook refuses the write. The copy runs on, and the job keeps its quota.
    component: kueue
    status: open
    requirements: [multikueue.lost/returns-late]
    signature:
      stepId: workload.admitted
      state: Workload[?status.admission && !(status.clusterName)]
      log: &worker-not-nominated '^kueue: .*denied the request.*must be one of the nominatedClusterNames'
    invariants:
      - {stepId: always.dispatches/not-dispatched, observed: 'nominated: \[\]; copies on: \[.', log: *worker-not-nominated}
      - {stepId: always.comes-to-rest/errors, observed: must be one of the nominatedClusterNames, log: *worker-not-nominated}

  - id: D69
    title: A running job whose worker is lost keeps its quota, and goes to no other worker
    cause: >-
      Kueue evicts the Workload, and then waits for the job to report that its Pods are gone. Only the lost worker could
      tell it so. A worker that is taken out of the MultiKueueConfig has the same effect.
    component: kueue
    status: open
    requirements: [multikueue.lost/moves]
    signature:
      stepId: workload.requeued
      seen: MultiKueueCluster[].status.conditions[] | [?type == 'Active' && status == 'False']
      state: >-
        Workload[?status.conditions[?type == 'Admitted' && status == 'True'] &&
        status.conditions[?type == 'Evicted' && status == 'True' && reason == 'AdmissionCheck']]
    invariants:
      - stepId: always.dispatches/kept
        observed: is (lost|no longer listed)$
        state: *evicted-with-quota
        seen: Workload[].status.admissionChecks[] | [?contains(message, 'Reserving remote')]

  - id: D70
    title: mpi-operator crashes on a job that has no workers, under a gang scheduler
    cause: To work out minResources, it takes the second pod set for granted.
    component: mpi-operator
    status: fixed
    fixedIn: v0.7.0
    link: https://github.com/kubeflow/mpi-operator/pull/669
    fix: https://github.com/kubeflow/mpi-operator/pull/669
    requirements: [mpijob.no-workers]
    jobs: [mpijob]
    gangSchedulers: ["!none", "!native"]
    signature:
      stepId: program.running
      state: MPIJob[?!(spec.mpiReplicaSpecs.Worker) && !(spec.runPolicy.suspend)] && !Pod

  - id: D71
    title: A launcher that is a worker too has no name in DNS until it is ready
    cause: The job's Service publishes only the Pods that are ready.
    component: mpi-operator
    status: fixed
    fixedIn: v0.7.0
    link: https://github.com/kubeflow/mpi-operator/pull/703
    fix: https://github.com/kubeflow/mpi-operator/pull/703
    requirements: [mpijob.names/launcher-as-worker]
    jobs: [mpijob]
    signature:
      stepId: child.early-names
      state: MPIJob[?spec.runLauncherAsWorker] && Service && !(Service[?spec.publishNotReadyAddresses])

  - id: D72
    title: An elastic job that has grown never starts again after an eviction
    cause: Its template still names its first Workload, and Kueue takes that for a conflict with the new admission.
    component: kueue
    status: fixed
    fixedIn: v0.17.8
    link: https://github.com/kubernetes-sigs/kueue/pull/13132
    fix: https://github.com/kubernetes-sigs/kueue/pull/13132
    requirements: [adapter.elastic/evicted]
    jobs: [job]
    signature:
      stepId: pods.running
      state: >-
        Workload[].status.conditions[] | [?reason == 'FailedToStart' && contains(message, 'key=kueue.x-k8s.io/workload')]

  - id: D73
    title: A RayCluster whose replicas are below their minimum runs more Pods than it is charged for
    cause: >-
      KubeRay raises a group's replicas to its minReplicas, and Kueue counts the replicas as they are written. Those
      default to 0, so a group that gives only minReplicas is not charged at all.
    component: kueue
    status: open
    remedy: Keep each group's replicas at or above its minReplicas.
    requirements: [adapter.podsets/shapes]
    jobs: [raycluster]
    signature:
      stepId: workload.shape
      step: below-its-minimum
      state: RayCluster[].spec.workerGroupSpecs[] | [?minReplicas > replicas]
    anyJob:
      consequence: The cluster uses more than it is charged.
      signatures:
        - stepId: pods.running
          state: "(RayCluster[].spec.workerGroupSpecs[] | [?minReplicas > replicas]) && length(Pod) > sum(Workload[].spec.podSets[].count)"

  - id: D74
    title: A RayCluster that is evicted before it is ready loses its quota while its Pods run
    cause: Kueue takes a RayCluster for active only while its state is ready, which needs every one of its Pods.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/15980
    requirements: [adapter.active/only-first-pod-set, adapter.active/only-last-pod-set]
    jobs: [raycluster]
    signature:
      stepId: workload.keeps-quota
      seen: >-
        !(RayCluster[?status.state == 'ready' && metadata.labels."kueue.x-k8s.io/queue-name"])
      state: >-
        Pod[?status.phase == 'Running' && metadata.labels."batch-conformance.test/pinned"] &&
        Workload[?!(status.admission)]

  - id: D76
    title: PodsReady of an AppWrapper stays True when a Pod stops being ready
    cause: The controller counts a Pod as ready while its phase is Running, and Kueue mirrors that condition.
    component: appwrapper
    status: open
    requirements: [readiness.recovery]
    jobs: [appwrapper]
    signature:
      stepId: condition.PodsReady=False
      state: >-
        AppWrapper[?status.conditions[?type == 'PodsReady' && status == 'True']] &&
        Pod[?status.phase == 'Running' && status.conditions[?type == 'Ready' && status == 'False']]

  - id: D78
    title: A RayCluster that is suspended just as it grows gets no workers for a while after it is resumed
    cause: >-
      KubeRay expects to see the worker that it has just made, and the suspension deletes that Pod first. It leaves the
      group alone until the expectation has run out and something else has it look again. Kueue suspends a job as soon as
      it is resized, so this is a race that it often loses.
    component: kuberay
    status: open
    requirements: [adapter.edit/running-grown-and-shrunk]
    jobs: [raycluster]
    podSets: [workers]
    intermittent: true
    signature:
      stepId: pods.running
      seen: Edit[?!suspended]
      state: >-
        length(Pod) == `1` && RayCluster[?!(spec.suspend) && !(status.readyWorkerReplicas) &&
        status.conditions[?type == 'HeadPodReady' && status == 'True']]

  - id: D79
    title: The Workload of a group of Pods that has failed is finished as Succeeded
    cause: Kueue works out whether the group has ended, and leaves its result at the default. A unit test there expects this.
    component: kueue
    status: open
    remedy: Read the outcome from the Pods, and not from the Workload.
    requirements: [adapter.finish/failed]
    jobs: [podgroup]
    signature:
      stepId: workload.result
      state: >-
        Pod[?status.phase == 'Failed' && metadata.annotations."kueue.x-k8s.io/retriable-in-group"] &&
        Workload[?status.conditions[?type == 'Finished' && reason == 'Succeeded']]

  - id: D80
    title: A StatefulSet's new priority-class label is accepted and ignored
    cause: Kueue looks at the label only when it makes the Workload.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/13827
    remedy: Delete the Workload. Kueue makes a new one, and restarts the Pods.
    requirements: [adapter.priority-edit]
    jobs: [statefulset]
    signature:
      step: ^the Workload has priority \d$
      state: >-
        length(StatefulSet) == `1` && length(Workload) == `1` &&
        StatefulSet[0].metadata.labels."kueue.x-k8s.io/priority-class" &&
        StatefulSet[0].metadata.labels."kueue.x-k8s.io/priority-class" != Workload[0].spec.priorityClassRef.name
    forms:
      - id: D93
        title: A priority-class label is accepted and ignored while an admitted LeaderWorkerSet is not yet ready
        cause: >-
          Kueue's webhook takes a LeaderWorkerSet with no ready replica for one that has no quota. The API server then refuses
          each attempt to give its Workload the class.
        component: kueue
        status: open
        remedy: Give the label when you create it.
        requirements: [adapter.priority-edit/add-before-ready]
        jobs: [lws]
        signature:
          step: ^the Workload has priority 1$
          log: "^kueue: .*priorityClassRef is immutable while workload quota reserved"

  - id: D81
    title: A LeaderWorkerSet whose size is raised never runs again
    cause: >-
      Kueue accepts the new size and keeps the group's Workload, which it then finishes as OutOfSync. It deletes each
      Pod that takes the place of an earlier one.
    component: kueue
    status: fixed
    fixedIn: v0.19.1
    link: https://github.com/kubernetes-sigs/kueue/issues/8807
    fix: https://github.com/kubernetes-sigs/kueue/pull/13279
    mergedBy: "2026-08-04"
    requirements: [adapter.resize-charged]
    jobs: [lws]
    signature:
      stepId: pods.running
      state: Workload[?status.conditions[?type == 'Finished' && reason == 'OutOfSync']]

  - id: D82
    title: A new template lifts Kueue's gate from the Pods of a StatefulSet or LeaderWorkerSet that has no quota
    cause: >-
      So that an update is not stuck behind Pods that never start, Kueue ungates those of the old revision. Only its
      deletion of them, as Pods that are not admitted, keeps them from being bound, and none has been seen bound.
    component: kueue
    status: intended
    link: https://github.com/kubernetes-sigs/kueue/pull/16329
    requirements: [adapter.rolling-update/waiting]
    jobs: [statefulset, lws]
    signature:
      stepId: injected.gate
      seen: &old-revision-let-through >-
        Pod[?metadata.annotations."kueue.x-k8s.io/pod-suspending-parent" && !(metadata.annotations."kueue.x-k8s.io/workload")
        && !contains(spec.schedulingGates[].name || `[]`, 'kueue.x-k8s.io/admission') &&
        !(metadata.annotations."batch-conformance.test/gate-lifted")] && Edit
    invariants:
      - {stepId: always.starts-after-admission/released-early, seen: *old-revision-let-through}

  - id: D83
    title: A failed node is not replaced for a group of Pods of which one has succeeded
    cause: >-
      The new assignment leaves out the Pod whose quota was given back, and Kueue's own webhook refuses such a change
      to an admission.
    component: kueue
    status: open
    requirements: [topology.tainted-node/ended]
    jobs: [podgroup]
    intermittent: true
    signature:
      stepId: workload.replaced
      state: Workload[?status.reclaimablePods && status.unhealthyNodes]
      log: '^kueue: .*Could not admit Workload.*vworkload.kb.io.*status.admission'

  - id: D84
    title: An AppWrapper's Pods get a toleration twice if both their template and their flavor have it
    cause: The controller appends what Kueue hands it to the template's own.
    component: appwrapper
    status: open
    remedy: Put the toleration in the template or in the flavor, not in both.
    requirements: [adapter.inject/tolerations]
    jobs: [appwrapper]
    signature:
      stepId: injected.tolerations-once
      state: Pod[?length(spec.tolerations[?key == 'example.com/shared']) == `2`]

  - id: D85
    title: An AppWrapper is not charged for sidecars, overhead or Pod-level resources
    cause: >-
      Kueue takes the pod sets from AppWrapper's library, which copies only some fields of each template. It leaves out
      a container's restartPolicy, and the Pod's runtimeClassName and resources. That code runs inside Kueue,
      and the fix belongs in AppWrapper.
    component: kueue
    status: open
    remedy: Request in the main containers all that a Pod needs.
    requirements:
      - quota.requests/sidecar
      - quota.requests/overhead
      - quota.requests/pod-level-request
      - quota.requests/pod-level-limit
    jobs: [appwrapper]
    signature:
      stepId: workload.charge
      state: &uncharged-parts >-
        (AppWrapper[].spec.components[].template.spec.template.spec |
        [?runtimeClassName || resources || initContainers[?restartPolicy]]) &&
        !(Workload[].spec.podSets[].template.spec | [?runtimeClassName || resources || initContainers[?restartPolicy]])
    anyJob:
      consequence: The job uses more than it is charged.
      signatures:
        - step: 'charged-for-what-runs: .* larger than'
          state: *uncharged-parts

  - id: D86
    title: The topology requests in an AppWrapper are not validated
    cause: Kueue's webhook for this kind checks only what all kinds have in common.
    component: kueue
    status: open
    requirements: [topology.exclusive, topology.group]
    jobs: [appwrapper]
    signature:
      stepId: [webhook.one-topology, webhook.group-topology]
      state: >-
        AppWrapper[].spec.components[].template.spec.template.metadata.annotations |
        [?"kueue.x-k8s.io/podset-required-topology" == 'other' || length(keys(@)[?ends_with(@, '-topology')]) > `1`]

  - id: D87
    title: A gang that is admitted with fewer Pods than its minCount keeps the quota and stays suspended
    cause: Kueue does not know of minCount, and the API server refuses a parallelism below it.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/pull/14091
    remedy: Leave minCount out, so that it follows the parallelism, or set job-min-parallelism to it.
    requirements: [native-gang.partial/min-count]
    jobs: [job]
    signature:
      stepId: gang.no-idle-quota
      state: Job[?spec.suspend && spec.scheduling.schedulingPolicy.gang.minCount] && Workload[?status.admission]
      log: '^kueue: .*minCount'
    anyJob:
      consequence: The job holds its quota until it is deleted, and never runs.
      signatures:
        - stepId: pods.running
          state: Job[?spec.suspend && spec.scheduling.schedulingPolicy.gang.minCount] && Workload[?status.admission]
          log: '^kueue: .*minCount'
      remedy:
        set: {spec.scheduling.schedulingPolicy.gang: {}}
    forms:
      - id: D96
        title: On Kubernetes 1.36, a gang that is admitted in part keeps the quota and stays suspended
        cause: Kueue lowers the Job's parallelism as it starts it, which the API server refuses for a gang.
        component: kueue
        status: open
        remedy: Leave job-min-parallelism off a Job that is a gang, or use Kubernetes 1.37.
        requirements: [adapter.partial, native-gang.partial/follows]
        jobs: [job]
        gangSchedulers: [native]
        versions: {kubernetes: "<1.37"}
        spillover:
          state: Job[?spec.suspend] && Workload[?status.admission]
          log: '^kueue: .*cannot change parallelism for a Job referencing gang-scheduled PodGroup'
          effects:
            - stepId: [gang.runs-in-part, pods.running]

  - id: D88
    title: A Job that is a gang is none on its worker cluster
    cause: MultiKueue copies the Job through Go types from before spec.scheduling, and so drops that field.
    component: kueue
    status: disputed
    link: https://github.com/kubernetes-sigs/kueue/pull/14091
    requirements: [native-gang.multikueue]
    jobs: [job]
    versions: {kubernetes: ">=1.37"}
    signature:
      stepId: [worker.gang, worker.gang-link]
      state: Job[?spec.scheduling.schedulingPolicy] && WorkerJob[?!(spec.scheduling)]

  - id: D89
    title: A gang whose Job has fewer completions than its parallelism never starts, and keeps its quota
    cause: The gang's size defaults to the parallelism, and the Job controller makes only as many Pods as completions.
    component: kubernetes
    status: open
    link: https://github.com/kubernetes-sigs/kueue/pull/14091
    remedy: Set minCount to the number of completions.
    requirements: [native-gang.shapes]
    jobs: [job]
    versions: {kubernetes: ">=1.37"}
    signature:
      stepId: gang.starts
      state: &gang-beyond-completions >-
        length(Job) == `1` && length(Pod) == Job[0].spec.completions &&
        PodGroup[0].spec.schedulingPolicy.gang.minCount > Job[0].spec.completions
    anyJob:
      consequence: The job holds its quota until it is deleted, and never runs.
      signatures:
        - {stepId: pods.running, state: *gang-beyond-completions}
      remedy:
        setFrom: {spec.scheduling.schedulingPolicy.gang.minCount: spec.completions}

  - id: D90
    title: Kueue admits a gang across topology domains that its PodGroup rules out, and it keeps the quota unbound
    cause: Kueue assigns the nodes without reading the PodGroup's constraint, and the scheduler then refuses the gang.
    component: kueue
    status: disputed
    link: https://github.com/kubernetes-sigs/kueue/pull/14091
    remedy: Ask Kueue for the same domain, with podset-required-topology.
    requirements: [native-gang.topology]
    signature:
      stepId: gang.no-idle-quota
      state: &gang-across-domains >-
        PodGroup[?spec.schedulingConstraints.topology] && Workload[?status.admission] && !(Pod[?spec.nodeName]) &&
        Pod[?status.conditions[?reason == 'Unschedulable']]
    anyJob:
      consequence: The job holds its quota, and no Pod is ever placed.
      signatures:
        - {stepId: pods.running, state: *gang-across-domains}

  - id: D91
    title: Of a gang whose Pods are admitted one by one, those that fit hold quota and do not run
    cause: >-
      Kueue gives each Pod of a Deployment a Workload, and knows nothing of their PodGroup. The scheduler binds none
      until the last is admitted, so two such gangs can each keep the other from starting.
    component: kueue
    status: disputed
    link: https://github.com/kubernetes-sigs/kueue/pull/13598
    remedy: Use a kind whose Pods share a Workload, such as a StatefulSet, or turn on waitForPodsReady.
    requirements: [native-gang.partly-admitted/no-idle-quota]
    signature:
      stepId: gang.no-idle-quota
      state: >-
        PodGroup[?spec.schedulingPolicy.gang.minCount == `3`] && length(Workload[?status.admission && metadata.ownerReferences]) == `2`
        && !(Pod[?spec.nodeName])

  - id: D92
    title: A RayCluster or RayJob can leave its queue by dropping the label
    cause: Kueue's webhooks validate an update only if the new version has a queue label. v0.18.6 has the fix too.
    component: kueue
    status: fixed
    fixedIn: v0.19.2
    link: https://github.com/kubernetes-sigs/kueue/pull/13293
    fix: https://github.com/kubernetes-sigs/kueue/pull/13293
    mergedBy: "2026-08-20"
    remedy: Turn on manageJobsWithoutQueueName.
    requirements: [adapter.validate-update/default-queue]
    jobs: [raycluster, rayjob]
    signature:
      stepId: webhook.label
      seen: '[RayCluster, RayJob][] | [?metadata.labels."kueue.x-k8s.io/queue-name"]'
      state: '[RayCluster, RayJob][] | [?!(metadata.labels."kueue.x-k8s.io/queue-name") && !(metadata.ownerReferences)]'

  - id: D94
    title: training-operator runs a JAXJob that MultiKueue manages
    cause: Its controllers for the other kinds leave a job alone whose managedBy names another, and that for JAXJob does not.
    component: training-operator
    status: open
    remedy: Do not run training-operator for JAXJob on the manager cluster.
    requirements: [multikueue.inert]
    jobs: [jaxjob]
    signature:
      stepId: [pod.none-on-manager, child.none-on-manager]
      seen: JAXJob[?spec.runPolicy.managedBy == 'kueue.x-k8s.io/multikueue'] && Pod

  - id: D97
    title: A LeaderWorkerSet's minResources leaves out containers that have only limits
    cause: It sums the requests of the templates, in which the API server has not defaulted them from the limits.
    component: lws
    status: disputed
    remedy: Give each container requests as well as limits.
    requirements: [gang.min-resources/limits]
    jobs: [lws]
    signature: {stepId: podgroup.min-resources, state: *no-cpu}
    invariants:
      - stepId: always.gang-matches-job/less-resources
        state: >-
          PodGroup && (LeaderWorkerSet[].spec.leaderWorkerTemplate.*.spec.containers[][].resources |
          [?length(keys(limits || `{}`)) > length(keys(requests || `{}`))])
    anyJob:
      consequence: The gang scheduler takes the gang for smaller than it is, and may start on it without room for all.

  - id: D98
    title: KubeRay's minResources leaves out sidecar containers
    cause: It sums a template's containers, and not the init containers that keep running.
    component: kuberay
    status: disputed
    link: https://github.com/ray-project/kuberay/issues/4996
    requirements: [gang.min-resources-sidecars]
    jobs: [raycluster, rayjob]
    signature:
      stepId: podgroup.min-resources
      state: &ray-with-sidecars >-
        PodGroup[?spec.minResources] && ([RayCluster[].spec, RayJob[].spec.rayClusterSpec][][] |
        [].[headGroupSpec, workerGroupSpecs][][].template.spec.initContainers[] | [?restartPolicy == 'Always'])
    invariants:
      - {stepId: always.gang-matches-job/without-sidecars, state: *ray-with-sidecars}
    anyJob:
      consequence: The gang scheduler takes the gang for smaller than it is, and may start on it without room for all.

  - id: D100
    title: After a burst of changes and one conflict, mpi-operator leaves a job alone for minutes
    cause: >-
      It puts every watch event through its failure back-off, which starts at 5 ms and doubles until a sync succeeds.
      After 12 events the next attempt is 20 s away, and each further event is put off for longer. It had this fault once
      before, in its issue 105.
    component: mpi-operator
    status: open
    remedy: Restart the operator.
    requirements: [recovery.burst]
    jobs: [mpijob]
    signature:
      stepId: status.running
      # The job that met a conflict had counted its workers before, and has not counted its launcher since.
      state: >-
        MPIJob[?metadata.annotations."batch-conformance.test/rival-write"].status.replicaStatuses |
        [?Worker.active && !(Launcher.active)]
      log: '^mpi-operator: .*error syncing.*Conflict, injected'
    stall:
      attempt: "^mpi-operator: .*(?:Successfully synced|error syncing) '([^']+)'"
      passingError: error syncing.*(the object has been modified|already exists|Conflict, injected)
      maxErrors: 9
      quietSeconds: 10
      laws:
        - always.makes-progress
        - always.suspended-means-no-pods
        - always.pods-have-quota
        - always.gang-matches-job
        - race.same-end-state

  - id: D101
    title: When the reply to an admission is lost, Kueue forgets the admitted Workload and gives its quota away again
    cause: >-
      On any error from that write, the scheduler removes the Workload from its cache, although the watch may have
      confirmed it already. It is counted again only when it next changes, or Kueue restarts.
    component: kueue
    status: open
    remedy: Restart Kueue after the API server has timed out on its writes.
    requirements: [recovery.lost-reply]
    signature:
      stepId: quota.exceeded
      log: &admission-timed-out '^kueue: .*Could not admit Workload.*Timeout, injected'
    invariants:
      - stepId: [race.same-end-state/clusterqueue, always.within-quota/over-quota, always.status-adds-up/usage, always.status-adds-up/count]
        log: *admission-timed-out

  - id: D102
    title: A job that is evicted before Kueue's cache shows its start is never stopped, and keeps its old flavor
    cause: >-
      Kueue writes nothing to a job that it takes for suspended, so no conflict tells it that its cache is stale. It frees
      the quota and admits the job again. It does the same while the operator has yet to report the job's first Pods.
      A running job's nodeSelector is never compared with its admission.
    component: kueue
    status: open
    requirements: [recovery.stale-job]
    jobs: ["!job", "!trainjob", "!pod", "!podgroup", "!deployment", "!statefulset", "!lws"]
    signature:
      stepId: injected.new-flavor
      # Its second generation is the start, and a stop would have been its third. KubeRay adds one to a RayJob.
      state: &never-stopped >-
        Workload[?status.admission && status.accumulatedPastExecutionTimeSeconds != null && !(status.admissionChecks)] &&
        max((*[] | [?metadata.labels."kueue.x-k8s.io/queue-name" && !(metadata.ownerReferences)].metadata.generation)) ==
        (RayJob && `3` || `2`)
    invariants:
      - {step: ^always\.pods-(on-their-flavor|match-template), state: *never-stopped}
    forms:
      - id: D99
        title: A job that is preempted just as it starts keeps its first Pods on their old flavor
        cause: >-
          Until training-operator has written a status, Kueue takes the job for one without Pods. It then admits and resumes
          the job again before the operator has seen it suspended. This is a race, which most runs do not lose.
        component: training-operator
        status: open
        requirements: [quota.fungibility/preempt-stop]
        jobs: [tfjob, pytorchjob, xgboostjob, jaxjob, paddlejob]
        intermittent: true
        signature: &suspension-unseen
          step: ^always\.pods-(on-their-flavor|match-template)
          # Its third generation is the stop, and its fourth the second start.
          seen: >-
            Workload[?status.conditions[?type == 'Preempted' && status == 'True']] &&
            ([TFJob, PyTorchJob, XGBoostJob, JAXJob, PaddleJob][] | [?metadata.generation > `2`] |
            [?metadata.generation > `3`] && ![?status.conditions[?type == 'Suspended' && status == 'True']])
        invariants: [*suspension-unseen]
      - id: D103
        title: An MPIJob that is evicted just as it starts keeps its first Pods on their old flavor
        cause: >-
          The operator replaces workers only if it sees the job suspended. Until it has written a status that counts a running
          Pod, Kueue takes the job for one without Pods, and may admit and resume it again first.
        component: mpi-operator
        status: open
        requirements: [recovery.late-status/status-write]
        jobs: [mpijob]
        signature:
          stepId: injected.new-flavor
          # Its third generation is the stop, during which the operator wrote no status, and its fourth the second start.
          seen: &stop-unseen >-
            Workload[?status.admission && status.schedulingStats.evictions] && !(Workload[?status.clusterName]) &&
            MPIJob[?metadata.generation == `4`] &&
            (MPIJob[?metadata.generation == `3`] | length(@) == `1` && [?spec.runPolicy.suspend && !(status.replicaStatuses.Worker.active)])
        invariants:
          - {step: ^always\.pods-(on-their-flavor|match-template), seen: *stop-unseen}
      - id: D107
        title: A JobSet that is evicted just as it starts runs its Jobs on their old flavor
        cause: >-
          Its controller gives a Job the JobSet's template only as it resumes that Job. Until the status counts an active one,
          Kueue takes the JobSet for one without Pods, and may admit and resume it again before the controller has seen the stop.
        component: jobset
        status: open
        requirements: [recovery.late-status/child-job]
        jobs: [jobset]
        signature:
          stepId: injected.new-flavor
          # Its third generation is the stop, during which the controller wrote no status, and its fourth the second start.
          seen: &jobset-stop-unseen >-
            Workload[?status.admission && status.schedulingStats.evictions] && JobSet[?metadata.generation == `4`] &&
            (JobSet[?metadata.generation == `3`] | length(@) == `1` && [?spec.suspend && !(status.replicatedJobsStatus[?active > `0`])])
        invariants:
          - {step: ^always\.pods-(on-their-flavor|match-template), seen: *jobset-stop-unseen}

  - id: D104
    title: mpi-operator never repeats an update of the launcher's Job that has failed
    cause: It changes the Job in its cache before the write, so the next sync finds nothing left to do.
    component: mpi-operator
    fixedIn: v0.8.1
    fix: https://github.com/kubeflow/mpi-operator/pull/819
    requirements: [recovery.failed-write]
    jobs: [mpijob]
    signature:
      stepId: [pods.running, job.children-follow]
      state: &launcher-out-of-step length(MPIJob[?spec.runPolicy.suspend]) != length(Job[?spec.suspend])
      log: &launcher-update-failed '^mpi-operator: .*error syncing.*injected by'
    invariants:
      - step: ^always\.(makes-progress|suspended-means-no-pods|pods-have-quota|quota-is-returned)
        state: *launcher-out-of-step
        log: *launcher-update-failed

  - id: D105
    title: A Job that is evicted while the Job controller's cache lacks its Pods keeps them, on their old flavor
    cause: >-
      Until it has seen the Pods that it created, the Job controller deletes none, and yet reports none as active. Kueue
      then frees the quota, and admits and resumes the Job again. The fix needs the feature gate
      StaleControllerConsistencyJob, which is on by default.
    component: kubernetes
    status: fixed
    fixedIn: v1.36.0
    fix: https://github.com/kubernetes/kubernetes/pull/137210
    requirements: [recovery.stale-pods]
    jobs: [job]
    signature:
      stepId: injected.new-flavor
      # Kueue has stopped and resumed it, and none of its Pods was ever deleted.
      seen: &pods-outlive-the-stop >-
        Workload[?status.admission && status.accumulatedPastExecutionTimeSeconds != null] &&
        Job[?metadata.generation > `4` && !(spec.suspend)] && Pod && !(Pod[?metadata.deletionTimestamp])
    invariants:
      - {step: ^always\.pods-(on-their-flavor|match-template), seen: *pods-outlive-the-stop}

  - id: D106
    title: A job that grows while its admission is on the way runs at its new size, and is charged for the old one
    cause: >-
      The scheduler applies the admission without a resourceVersion, so it lands on a Workload that has changed. Kueue
      sends the generation to force a conflict, but the API server overwrites that field. The job is then compared with the
      Workload's spec, and never with the counts that were admitted.
    component: kueue
    status: open
    requirements: [recovery.late-admission]
    signature:
      stepId: workload.unadmitted
      state: &outgrew-its-admission >-
        Workload[?status.admission && metadata.generation > `1` && !(spec.podSets[?minCount]) && !(status.reclaimablePods)] |
        [?sum(spec.podSets[].count) > sum(status.admission.podSetAssignments[].count)]
    invariants:
      - {step: ^always\.charged-for-what-runs, state: *outgrew-its-admission}

  - id: D108
    title: Once some Pods of a gang Job have succeeded, no further Pod of it is scheduled, and it keeps its quota
    cause: The scheduler does not count a Pod that has ended towards minCount, and the Job controller does not lower that.
    component: kubernetes
    status: open
    link: https://github.com/kubernetes/kubernetes/issues/142330
    remedy: Lower the Job's minCount to the number of Pods that are left.
    requirements: [quota.reclaimed/partial]
    jobs: [job]
    gangSchedulers: [native]
    signature:
      stepId: pods.last-runs
      state: >-
        Pod[?status.phase == 'Succeeded'] && Pod[?status.phase == 'Pending' && !(spec.nodeName)] &&
        PodGroup[0].spec.schedulingPolicy.gang.minCount > length(Pod[?status.phase != 'Succeeded'])

  - id: D120
    title: Kueue and mpi-operator suspend and resume a failed MPIJob's launcher without end
    cause: >-
      A worker's eviction fails the job but sets no completionTime, so the operator goes on running it, as in D19. Kueue
      finishes the Workload and suspends the launcher Job, and the operator resumes it, several times a second. Where D2
      applies, the resume is refused and the loop does not begin.
    component: mpi-operator
    status: open
    remedy: Delete the failed job.
    requirements: [mpijob.evicted-launcher]
    jobs: [mpijob]
    podSets: [launcher]
    signature:
      stepId: child.not-resumed
      state: >-
        MPIJob[?status.conditions[?reason == 'MPIJobEvicted'] && !(status.completionTime) && !(spec.runPolicy.suspend)]
        && Workload[?status.conditions[?type == 'Finished' && reason == 'Failed']]
      seen: Job[?ends_with(metadata.name, '-launcher') && spec.suspend && metadata.generation > `1`]
    invariants:
      - stepId: always.comes-to-rest/loops
        observed: '^a Job, '
        state: MPIJob[?status.conditions[?reason == 'MPIJobEvicted'] && !(status.completionTime)]
        # Each suspension and each resumption is a new generation of the launcher Job. An edit of the job deletes its
        # finished Workload, and the loop goes on.
        seen: >-
          Workload[?status.conditions[?type == 'Finished' && reason == 'Failed']] &&
          Job[?ends_with(metadata.name, '-launcher') && metadata.generation > `14`]

  - id: D121
    title: A StatefulSet whose queue is stopped while it is scaled to zero cannot be scaled up again
    cause: >-
      Kueue keeps the Workload of such a StatefulSet with the reason OnHold, and overwrites that reason when the queue
      stops. Its webhook then takes the Workload for one that is still being deleted. The fix needs the feature gate
      UnadmittedWorkloadsObservability, which is on by default from v0.20.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    mergedBy: "2026-08-03"
    versions: {kueue: ">=0.17.7"}
    remedy: Delete the Workload. Kueue makes a new one when the StatefulSet is scaled up.
    requirements: [adapter.scale-to-zero/queue-stopped]
    intermittent: true
    jobs: [statefulset]
    signature:
      stepId: request.accepted
      seen: Workload[].status.conditions[] | [?type == 'QuotaReserved' && reason == 'OnHold']
      state: >-
        StatefulSet[?spec.replicas == `0`] && Workload[?metadata.ownerReferences[?kind == 'StatefulSet'] &&
        status.conditions[?type == 'QuotaReserved' && reason == 'Inadmissible']]

  - id: D122
    title: A LocalQueue does not count the pending Workload that the scheduler is trying
    cause: >-
      The scheduler takes a queue's head out of its LocalQueue until the attempt ends. A status that is written meanwhile is
      one short, and putting the Workload back does not have it written again.
    component: kueue
    status: open
    remedy: Read the ClusterQueue's count, which includes that Workload.
    requirements: [quota.pending-count/being-tried]
    intermittent: true
    signature:
      stepId: workload.local-count
      seen: LocalQueue[?metadata.annotations.recount && status.pendingWorkloads == `0`]
    otherSignatures:
      # The only write of the status fell within an attempt.
      - stepId: workload.first-count
        state: >-
          LocalQueue[?status.pendingWorkloads == `0` && status.conditions[?type == 'Active' && status == 'True']] &&
          Workload[?status.conditions[?type == 'QuotaReserved' && contains(message, 'insufficient quota')]]
    invariants:
      - stepId: always.status-adds-up/count
        observed: '^LocalQueue \S+: pendingWorkloads is \d+, which is 1 too few'
        state: ClusterQueue && LocalQueue && sum(LocalQueue[].status.pendingWorkloads) < length(Workload[?!(status.admission)])

  - id: D123
    title: A ClusterQueue goes on counting the pending Workloads of a deleted or stopped LocalQueue
    cause: >-
      That takes them out of the queue, and does not have the ClusterQueue's status written again. The count is put
      right by the next change to that ClusterQueue or its Workloads.
    component: kueue
    status: open
    requirements: [quota.pending-count/local-queue-deleted]
    signature:
      stepId: workload.cluster-count
      seen: LocalQueue[?status.pendingWorkloads == `1`]
      state: &counts-the-unqueued LocalQueue != null && sum(LocalQueue[].status.pendingWorkloads) < sum(ClusterQueue[].status.pendingWorkloads)
    invariants:
      - stepId: always.status-adds-up/count
        observed: '^ClusterQueue \S+: pendingWorkloads is \d+, which is \d+ too many; it has lost a LocalQueue'
        state: *counts-the-unqueued

  - id: D124
    title: Under PreemptionOverBorrowing, a Workload that must preempt for one resource and borrow another is never admitted
    cause: >-
      A flavor gets the mode of its least preferred resource, and that preference ranks borrowing below preempting. So the
      flavor counts as one that fits, no victim is chosen, and the attempt is given up and repeated without end. The
      Workload stays at the head of its queue.
    component: kueue
    status: open
    remedy: Leave flavorFungibility.preference at its default.
    requirements: [quota.preempt-and-borrow]
    signature:
      stepId: workload.evicted
      state: &taken-for-fitting >-
        ClusterQueue[?spec.flavorFungibility.preference == 'PreemptionOverBorrowing'] && Workload[?status.conditions[?type ==
        'QuotaReserved' && contains(message, 'no longer fits')]]
    invariants:
      - {stepId: *left-waiting, state: *taken-for-fitting}

  - id: D125
    title: A Workload with several pod sets that fits no choice of flavors is tried and rewritten without end
    cause: >-
      Each pod set goes on from the flavor that it last tried, so the attempts go round, and each has another message to
      write. In a BestEffortFIFO queue the Workload counts as having flavors left to try, so it stays at the head, and those
      behind it wait though they fit. One that preempts may turn to other flavors than those that it has freed.
      With one pod set, the head of a StrictFIFO queue goes round the flavors on whose nodes it has no room, and so
      does a preemptor until its victims have stopped.
    component: kueue
    status: open
    requirements: [quota.waits-quietly/two-flavors]
    signature:
      stepId: workload.left-alone
      state: &goes-round-the-flavors >-
        ClusterQueue[?spec.resourceGroups[?length(flavors) > `1`]] && Workload[?length(spec.podSets) > `1` && spec.active &&
        status.conditions[?type == 'QuotaReserved' && contains(message, 'assign flavors')]]
    invariants:
      - {stepId: [always.comes-to-rest/rewrites, always.comes-to-rest/loops], state: *goes-round-the-flavors}
      - {stepId: *left-waiting, observed: behind one with several pod sets, state: *goes-round-the-flavors}
      - stepId: always.comes-to-rest/rewrites
        state: >-
          Topology && ClusterQueue[?spec.queueingStrategy == 'StrictFIFO' && spec.resourceGroups[?length(flavors) > `1`]] &&
          Workload[?status.conditions[?type == 'QuotaReserved' && contains(message, 'assign flavors')]]
        seen: >-
          Workload[].status.conditions[] | [?contains(message, ': topology "')]
      - stepId: always.comes-to-rest/rewrites
        state: >-
          Topology && ClusterQueue[?spec.resourceGroups[?length(flavors) > `1`]] &&
          Workload[?status.admission && status.conditions[?type == 'Preempted' && status == 'True']]
        seen: >-
          Workload[].status.conditions[].message | [?contains(@, ': topology "')] |
          [?contains(@, 'Pending the preemption')] && [?!contains(@, 'Pending the preemption')]
      - stepId: always.comes-to-rest/preempts
        state: *goes-round-the-flavors
        seen: >-
          Workload[?length(spec.podSets) > `1` && status.conditions[?contains(message, 'no longer fits') ||
          contains(message, 'Pending the preemption')]]

  - id: D126
    title: A request of 2^63 units or more is charged as nothing, or as less than nothing
    cause: >-
      Kueue converts a quantity to 64 bits, for CPU in thousandths, and does not check that it fits. The Workload is admitted
      by any queue, and a negative charge frees quota for others.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    mergedBy: "2026-08-21"
    remedy: Give each namespace a LimitRange with a maximum.
    requirements: [quota.huge-amounts/request]
    signature:
      stepId: workload.over-quota
      state: &huge-request-is-admitted >-
        Workload[?status.admission && spec.podSets[0].template.spec.containers[0].resources.requests.memory == '1e30']
    invariants:
      - {stepId: always.within-quota/wrong-charge, observed: a request overflows 64 bits, state: *huge-request-is-admitted}
      - stepId: always.within-quota/shut-out
        observed: outside a LimitRange; a request overflows 64 bits
        seen: LimitRange && (Workload[].status.admission.podSetAssignments[] | [?resourceUsage.cpu == '0'])
      - stepId: &sums-gone-wrong
          - always.within-quota/wrong-charge
          - always.within-quota/over-quota
          - always.no-idle-quota/fits
          - always.no-idle-quota/could-preempt
          - always.preempts-by-policy/needless
          - always.preempts-by-policy/in-vain
          - always.preempts-by-policy/not-allowed
          - always.admits-in-order/flavor
          - always.admits-in-order/size
          - always.status-adds-up/usage
          - always.status-adds-up/share
        observed: a request overflows 64 bits
        seen: &in-a-script Script

  - id: D127
    title: A quota near 2^63 units overflows, and its queue or its whole Cohort admits nothing
    cause: >-
      Quotas are converted to 64 bits, for CPU in thousandths, and summed over a Cohort, with no check. A quota that is
      meant to be unlimited becomes negative.
    component: kueue
    status: fixed
    fixedIn: v0.18.0
    link: https://github.com/kubernetes-sigs/kueue/pull/11156
    fix: https://github.com/kubernetes-sigs/kueue/pull/11156
    mergedBy: "2026-05-27"
    remedy: Keep the sum of a tree's quotas below 9e15 CPUs, and below 8Ei of any other resource.
    requirements: [quota.huge-amounts/quota]
    signature:
      stepId: workload.admitted
      state: >-
        ClusterQueue[?spec.resourceGroups[0].flavors[0].resources[0].nominalQuota == '9223372036854775807'] &&
        Workload[?status.conditions[?type == 'QuotaReserved' && contains(message, 'maximum capacity (-')]]
    invariants:
      - {stepId: *sums-gone-wrong, observed: a quota overflows 64 bits, seen: *in-a-script}

  - id: D128
    title: A cycle of Cohorts makes Kueue hang for good
    cause: >-
      To report its metrics, the ClusterQueue walks from its Cohort to the root with no check for a cycle, while it holds the
      lock of the scheduler's cache. No queue of any tree admits anything again, and its webhooks for jobs time out.
      In v0.17 it takes a change to a Workload that has quota in that tree. On the main branch the cycle is enough.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/12529
    remedy: Remove the cycle, and then restart Kueue.
    requirements: [quota.cohort-cycle]
    signature:
      stepId: workload.outside-cycle
      state: Workload[?status.conditions[?type == 'Finished']] && Workload[?!(status.admission)]
      seen: &own-parent Cohort[?spec.parentName == metadata.name]
    otherSignatures:
      - stepId: condition.Finished=True
        state: Job[?status.conditions[?type == 'Complete']] && !(Workload[?status.conditions[?type == 'Finished']])
        seen: *own-parent
    invariants:
      - stepId: always.makes-progress/program.running
        observed: ^kueue hangs(?s:.*)has had a cycle of Cohorts
        seen: Cohort[?spec.parentName] && LocalQueue

  - id: D129
    title: The head of a StrictFIFO queue that lacks two resources is rewritten without end
    cause: >-
      Its message names the resources in the order of a Go map, up to the first that cannot fit. So the message changes from
      one attempt to the next, and the head of such a queue is tried in every cycle. So is a Workload that is to be admitted in
      part, for as long as its victims take to stop.
    component: kueue
    status: open
    requirements: [quota.waits-quietly/two-resources]
    intermittent: true
    signature:
      stepId: workload.left-alone
      seen: &names-either-resource >-
        ClusterQueue[?spec.queueingStrategy == 'StrictFIFO'] && (Workload[].status.conditions[].message |
        [?contains(@, 'insufficient quota for cpu')] && [?contains(@, 'insufficient quota for pods')])
    invariants:
      - {stepId: always.comes-to-rest/loops, seen: *names-either-resource}
      - stepId: always.comes-to-rest/loops
        observed: ^a Workload,
        state: *in-a-script
        seen: >-
          ClusterQueue[?spec.queueingStrategy == 'StrictFIFO'] && (Workload[].status.conditions[].message |
          [?contains(@, 'quota for pods')] | [?contains(@, 'quota for cpu')] && [?!contains(@, 'quota for cpu')])
      - stepId: always.comes-to-rest/rewrites
        seen: *in-a-script
        state: >-
          ClusterQueue[?spec.queueingStrategy == 'StrictFIFO'] && Workload[?length(status.resourceRequests[].resources.* | []
          || `[]`) > `1` && status.conditions[?type == 'QuotaReserved' && contains(message, 'assign flavors')]]
      - stepId: always.comes-to-rest/rewrites
        seen: >-
          Workload[?spec.podSets[?minCount]].status.conditions[].message | [?contains(@, 'Pending the preemption')] |
          [?contains(@, 'insufficient quota for cpu')] && [?contains(@, 'insufficient quota for pods') || contains(@, 'insufficient quota for example')]
        state: *in-a-script

  - id: D130
    title: Under fair sharing a victim gets the freed quota back, and is preempted again without end
    cause: >-
      Nothing keeps the quota that a preemption frees for the preemptor. If the victim's side of the tree has the lower share,
      the victim is admitted first, the preemptor no longer fits, and it preempts again.
    component: kueue
    status: open
    requirements: [quota.fair-reclaim]
    signature:
      stepId: workload.preempted-once
      seen: &victim-goes-first >-
        ClusterQueue[?status.fairSharing] && Workload[?status.schedulingStats.evictions[?reason == 'Preempted' && count > `2`]] &&
        (Workload[].status.conditions[] | [?contains(message, 'no longer fits')])
    invariants:
      - {stepId: always.comes-to-rest/preempts, seen: *victim-goes-first}
      # On nodes, the preemptor is placed again within the cycle, and its message is that it has no room.
      - stepId: always.comes-to-rest/preempts
        observed: InCohort
        seen: >-
          Topology && ClusterQueue[?status.fairSharing] &&
          (Workload[].status.conditions[] | [?contains(message, ': topology "') && contains(message, 'Pending the preemption')])

  - id: D131
    title: Under fair sharing, Kueue panics if preempting in a ClusterQueue that has no Cohort would not be enough
    cause: >-
      Once the queue's own candidates have run out, the search for victims goes on to the root of a Cohort that is not there.
      It panics again after each restart, for as long as the Workload waits.
    component: kueue
    status: fixed
    fixedIn: v0.18.0
    fix: https://github.com/kubernetes-sigs/kueue/pull/10891
    mergedBy: "2026-08-21"
    remedy: Put every ClusterQueue that preempts in a Cohort, if need be in one of its own.
    requirements: [quota.fair-lone-queue]
    signature:
      stepId: program.running
      observed: TargetClusterQueueOrdering\)\.Iter
      state: &lone-fair-queue ClusterQueue[?status.fairSharing && !(spec.cohortName) && spec.preemption.withinClusterQueue != 'Never']
    invariants:
      - stepId: always.makes-progress/program.running
        observed: TargetClusterQueueOrdering\)\.Iter(?s:.*)has had a queue outside any Cohort
        seen: *lone-fair-queue

  - id: D132
    title: A flavor that fits by borrowing is dropped for a later one that needs preemption
    cause: >-
      With whenCanBorrow at TryNextFlavor and whenCanPreempt at MayStopSearch, the flavor that stops the search is taken, and not
      the best so far. The Workload preempts needlessly or, if it finds too few victims, waits though it fits.
    component: kueue
    status: open
    requirements: [quota.borrow-before-preempting]
    signature:
      stepId: workload.spared
      state: &stops-to-preempt >-
        ClusterQueue[?spec.flavorFungibility.whenCanBorrow == 'TryNextFlavor' && spec.flavorFungibility.whenCanPreempt ==
        'MayStopSearch' && spec.cohortName && spec.resourceGroups[?length(flavors) > `1`]]
    invariants:
      - stepId: always.no-idle-quota/fits
        observed: insufficient unused quota.*its queue has whenCanBorrow TryNextFlavor, whenCanPreempt MayStopSearch
        state: *stops-to-preempt
      - stepId: always.preempts-by-policy/needless
        observed: which its queue prefers
        state: *stops-to-preempt

  - id: D133
    title: A borrower that leaves a Cohort does not wake the Workloads that waited for its quota
    cause: >-
      An edit of a ClusterQueue or a Cohort has the tree retried that it is in now, and not the one that it has left.
    component: kueue
    status: open
    remedy: Edit a ClusterQueue of the old tree too.
    requirements: [quota.borrower-leaves]
    signature:
      stepId: workload.admitted
      state: >-
        ClusterQueue[?metadata.generation > `1` && spec.cohortName && status.reservingWorkloads > `0`] &&
        ClusterQueue[?spec.cohortName && status.pendingWorkloads > `0` && status.reservingWorkloads == `0`]
    invariants:
      - stepId: [always.no-idle-quota/fits, always.no-idle-quota/could-preempt]
        observed: under (Cohort \S+);.* has left \1(;|$)
        seen: *in-a-script

  - id: D134
    title: Lowering the priority of an admitted Workload that has no priority class wakes no preemptor
    cause: >-
      Kueue retries the waiting Workloads for a change of priority only if the Workload refers to a WorkloadPriorityClass.
      Raising one can allow a preemption too, since it changes the order in which victims are taken.
    component: kueue
    status: open
    remedy: Give the job a WorkloadPriorityClass, and change that.
    requirements: [quota.priority-lowered]
    signature:
      stepId: workload.evicted
      state: Workload[?status.admission && metadata.generation > `1` && !(spec.priorityClassRef) && spec.priority < `0`]
    invariants:
      - stepId: always.no-idle-quota/could-preempt
        observed: it could preempt .*\b(\S+)\b.*; the priority of Workload (\1 has been lowered|\S+ has been raised) without a class
        seen: *in-a-script

  - id: D135
    title: A check that answers during an eviction leaves the Workload evicted for good
    cause: >-
      Kueue resets the checks when it evicts, and acts on a check's answer only for a Workload that is not evicted. So the
      answer stays, and the scheduler refuses a Workload that has a Retry or a rejection.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/3543
    remedy: Set the check back to Pending.
    requirements: [quota.late-retry]
    signature:
      stepId: workload.retried
      state: &answer-stays >-
        Workload[?!(status.admission) && status.conditions[?type == 'Evicted' && status == 'True'] &&
        status.admissionChecks[?state == 'Retry' || state == 'Rejected']]
    invariants:
      - {stepId: always.workload-moves-on/unheeded, state: *answer-stays}

  - id: D136
    title: Under fair sharing, a second queue loses a Workload while a victim that frees enough is still stopping
    cause: >-
      The preemptor looks for victims again in each cycle. Those that are evicted already come first only within their own
      queue, and the queue is chosen by share. So a tie among Cohorts, or any change of shares, leads to another victim.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/10131
    requirements: [quota.fair-one-victim]
    signature:
      stepId: workload.one-victim
      seen: &two-fair-victims >-
        ClusterQueue[?status.fairSharing] && length(Workload[?status.conditions[?type == 'Evicted' && reason == 'Preempted']] || `[]`) > `1`
    invariants:
      - {stepId: always.preempts-by-policy/needless, observed: has gone from another queue, seen: *two-fair-victims}

  - id: D137
    title: An edit of any namespace makes Kueue panic while a ClusterQueue has been made in a cycle of Cohorts
    cause: >-
      Such a queue stays in the scheduler's cache with no namespace selector, and the edit is matched against every queue's.
      It also stays inactive once the cycle has been removed, until it is edited.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/13553
    remedy: Remove the cycle, and edit the ClusterQueue.
    requirements: [quota.cycle-and-namespace]
    signature:
      stepId: program.running
      observed: \(\*Cache\)\.MatchingClusterQueues
      seen: *own-parent
    invariants:
      - stepId: always.makes-progress/program.running
        observed: \(\*Cache\)\.MatchingClusterQueues(?s:.*)has had a cycle of Cohorts
        seen: Cohort[?spec.parentName] && LocalQueue
      - stepId: always.status-adds-up/active
        observed: 'is not Active; Kueue says: Can admit new workloads'
        seen: Cohort[?spec.parentName] && LocalQueue

  - id: D138
    title: Quota that a Workload frees after its LocalQueue has been stopped or deleted wakes nobody
    cause: >-
      Kueue finds the ClusterQueue to retry through the Workload's LocalQueue, and not through its admission. It
      forgets a LocalQueue that is stopped, as it does a deleted one.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/pull/15200
    remedy: Edit the ClusterQueue once the jobs have ended.
    requirements: [quota.freed-without-local-queue]
    signature:
      stepId: workload.admitted
      state: >-
        {ended: Workload[?status.conditions[?type == 'Finished']].spec.queueName | [0],
        queues: LocalQueue[?spec.stopPolicy == 'None'].metadata.name,
        idle: ClusterQueue[?status.pendingWorkloads > `0` && status.reservingWorkloads == `0`]} |
        ended && idle && queues && !contains(queues, ended)
    invariants:
      - stepId: [always.no-idle-quota/fits, always.no-idle-quota/could-preempt]
        observed: has freed quota with its LocalQueue gone or stopped
        seen: *in-a-script

  - id: D139
    title: In a tree of Cohorts a victim that borrows nearer gets the freed quota back, and is preempted again without end
    cause: >-
      Nothing keeps the quota that a preemption frees for the preemptor. Of two borrowers, the one that finds its quota in a
      lower Cohort is admitted first, whatever their priorities. A preemptor borrows under borrowWithinCohort, or if it
      reclaims one resource and borrows another.
    component: kueue
    status: open
    remedy: Leave borrowWithinCohort at Never in a tree of several Cohorts, which removes the commoner form.
    requirements: [quota.preempt-to-borrow]
    signature:
      stepId: workload.preempted-once
      seen: &nearer-victim-goes-first >-
        Cohort[?spec.parentName] && Workload[?status.schedulingStats.evictions[?reason == 'Preempted' && count > `2`] &&
        status.conditions[?reason == 'InCohortReclaimWhileBorrowing' || reason == 'InCohortReclamation']] &&
        (Workload[].status.conditions[] | [?contains(message, 'no longer fits')])
    invariants:
      - {stepId: always.comes-to-rest/preempts, seen: *nearer-victim-goes-first}

  - id: D140
    title: A restarted Kueue admits and preempts before it knows every Cohort
    cause: >-
      Queues and Workloads enter the scheduler's cache as they are listed, and each Cohort only when it is reconciled. The
      scheduler does not wait for that. Meanwhile a tree lacks that Cohort's quota, and the usage of the queues below it,
      or of a queue that is listed late, on the nodes too.
      Likewise a ClusterQueue that is being deleted admits until it is reconciled.
    component: kueue
    status: open
    requirements: [quota.restart-in-a-tree]
    intermittent: true
    signature:
      stepId: workload.over-quota
      state: >-
        Cohort[?spec.parentName] && Cohort[?!(status.fairSharing)] && length(Workload[?status.admission && metadata.ownerReferences] || `[]`) == `2`
    invariants:
      - stepId:
          - always.within-quota/over-quota
          - always.within-quota/shut-out
          - always.preempts-by-policy/needless
          - always.preempts-by-policy/not-allowed
          - always.preempts-by-policy/in-vain
          - always.preempts-by-policy/wrong-victim
          - always.fits-topology/overfull
        observed: a restarted Kueue acts on an unreconciled tree
        seen: (Cohort || ClusterQueue[?spec.cohortName || metadata.deletionTimestamp]) && LocalQueue
      - stepId: always.fits-topology/overfull
        observed: a restarted Kueue acts on an unreconciled tree
        state: Topology && ClusterQueue[1]

  - id: D141
    title: A job that requests no resources is admitted without its queue's admission checks
    cause: >-
      A check that names no flavors is taken to be for each flavor of the queue. Once the Workload has quota, it keeps only
      the checks of its flavors, and it has none.
    component: kueue
    status: open
    versions: {kueue: ">=0.18"}
    remedy: Give the namespace a LimitRange with a default request, or have the queue cover the resource pods.
    requirements: [quota.check-without-requests]
    signature:
      stepId: workload.unchecked
      state: &admitted-without-flavors >-
        ClusterQueue[?spec.admissionChecksStrategy] &&
        Workload[?status.admission && !(status.admission.podSetAssignments[?flavors]) && !(status.admissionChecks) &&
        status.conditions[?type == 'Admitted' && status == 'True']]
    invariants:
      - {stepId: always.workload-moves-on/unchecked, observed: which has no flavor, seen: *admitted-without-flavors}

  - id: D142
    title: Preemption leaves out the resource pods, so a job that needs the Pods of two victims waits for good
    cause: >-
      The number of Pods is added to a copy of the Workload's requests, and victims are chosen by the original. So one victim
      seems to be enough, and the attempt is given up and repeated without end. Under fair sharing the preemptor's share
      lacks its Pods too, and it takes victims that the strategies protect.
    component: kueue
    status: open
    versions: {kueue: ">=0.18"}
    remedy: Do not cover the resource pods in a ClusterQueue that preempts.
    requirements: [quota.preempt-for-pods]
    signature:
      stepId: workload.evicted
      state: &too-few-victims-for-pods >-
        ClusterQueue[?spec.resourceGroups[?contains(coveredResources, 'pods')]] &&
        Workload[?status.conditions[?type == 'QuotaReserved' && contains(message, 'no longer fits')]]
    invariants:
      - {stepId: *left-waiting, state: *too-few-victims-for-pods}
      - stepId: always.preempts-by-policy/not-allowed
        observed: its queue counts Pods
        seen: ClusterQueue[?spec.resourceGroups[?contains(coveredResources, 'pods')]] && LocalQueue

  - id: D143
    title: Once a Workload that was charged 2^63 units has gone, its queue no longer counts the others
    cause: >-
      A quota of that size is unlimited, and admits such a request. The queue's usage then stays at the largest number, and
      taking the request off leaves nothing. So the queue's own limits no longer hold.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/14105
    versions: {kueue: ">=0.18"}
    remedy: Give each namespace a LimitRange with a maximum, and restart Kueue.
    requirements: [quota.huge-amounts/request-leaves]
    signature:
      stepId: workload.queue-usage
      seen: &usage-has-saturated >-
        ClusterQueue[].status.flavorsReservation[].resources[] | [?starts_with(total, '9223372036854775807')]
    invariants:
      - {stepId: *sums-gone-wrong, observed: has been charged all that 64 bits hold, seen: *usage-has-saturated}
      # The scheduler counts a reservation before it writes it, and the write may be refused.
      - stepId: always.status-adds-up/usage
        observed: 'has 9223372036854775807m? '
        seen: Workload[?!(status.admission)] && ClusterQueue
        log: '^kueue: .*Could not admit Workload'

  - id: D144
    title: A ClusterQueue's weighted share is not written again when another queue changes what can be lent
    cause: >-
      The share is what the queue borrows, over what its Cohort can lend. Its status is written only for a change to the
      queue itself or to its Workloads.
    component: kueue
    status: open
    requirements: [quota.share-follows-lenders]
    signature:
      stepId: workload.share
      state: >-
        ClusterQueue[?status.fairSharing.weightedShare == `1000`] &&
        ClusterQueue[?spec.cohortName && metadata.generation > `1` && status.fairSharing.weightedShare == `0`]
    invariants:
      - stepId: always.status-adds-up/share
        observed: has a share of 0, .*at one time its Cohort had nothing to lend
        seen: *in-a-script

  - id: D145
    title: Under PreemptionOverBorrowing, a flavor on which nobody can be preempted goes before one that fits by borrowing
    cause: >-
      Flavors are ranked first by how far they would borrow, and only then by whether the Workload could get them. It waits
      for the first flavor while the other is free.
    component: kueue
    status: fixed
    fixedIn: v0.19.1
    link: https://github.com/kubernetes-sigs/kueue/issues/13607
    fix: https://github.com/kubernetes-sigs/kueue/pull/13616
    mergedBy: "2026-08-06"
    remedy: Leave flavorFungibility.preference at its default.
    requirements: [quota.borrow-without-victims]
    signature:
      stepId: workload.admitted
      state: &waits-for-nearer-flavor >-
        ClusterQueue[?spec.flavorFungibility.preference == 'PreemptionOverBorrowing' && spec.cohortName &&
        spec.resourceGroups[?length(flavors) > `1`] && status.pendingWorkloads > `0`]
    invariants:
      - stepId: [always.no-idle-quota/fits, always.no-idle-quota/could-preempt]
        observed: insufficient unused quota.*its queue has preference PreemptionOverBorrowing
        state: *waits-for-nearer-flavor

  - id: D146
    title: The head of a StrictFIFO queue that is above a LimitRange's default limit is rewritten without end
    cause: >-
      The scheduler checks the Workload with the range's defaults filled in, and the Workload controller checks it without.
      So they disagree, and each overwrites the other's message. It needs the feature gate UnadmittedWorkloadsObservability,
      which is on by default after v0.19.2.
    component: kueue
    status: open
    versions: {kueue: ">0.19.2"}
    requirements: [quota.waits-quietly/above-limit-range]
    signature:
      stepId: workload.left-alone
      seen: &two-faults-in-turn >-
        LimitRange[?spec.limits[?default]] && (Workload[].status.conditions[].message | [?contains(@, 'must not exceed its limits')]
        && [?contains(@, 'LimitRange constraints') || contains(@, 'pending evaluation')])
    invariants:
      - {stepId: [always.comes-to-rest/rewrites, always.comes-to-rest/loops], seen: *two-faults-in-turn}

  - id: D147
    title: A Workload that asks for less than nothing is admitted, and adds to its queue's quota
    cause: >-
      Nothing checks the sign of a request in a Workload's Pod template, and the charge is subtracted from the queue's usage.
    component: kueue
    status: fixed
    fixedIn: v0.19.1
    mergedBy: "2026-07-23"
    remedy: Let no tenant create Workloads. The API server refuses such a request in a Job.
    requirements: [quota.negative-request]
    signature:
      stepId: webhook.negative
      state: Workload[?spec.podSets[0].template.spec.containers[0].resources.requests.cpu == '-1']
    invariants:
      - stepId: always.within-quota/wrong-charge
        observed: 'asks for -\S+ \S+, and is charged -'
        seen: Workload[].status.admission.podSetAssignments[].resourceUsage.* | [] | [?starts_with(to_string(@), '-')]

  - id: D148
    title: An admission that makes a queue borrow, or raises its share, wakes no preemptor
    cause: >-
      Waiting Workloads are tried again when quota is freed or a queue changes, and not when quota is given. But that may be
      what lets another queue preempt, under classic preemption and under fair sharing.
    component: kueue
    status: open
    requirements: [quota.share-rises]
    signature:
      stepId: workload.evicted
      state: >-
        ClusterQueue[?status.fairSharing.weightedShare == `1000` && status.admittedWorkloads == `2`] &&
        ClusterQueue[?status.pendingWorkloads == `1` && spec.preemption.reclaimWithinCohort == 'Any']
    invariants:
      - stepId: always.no-idle-quota/could-preempt
        observed: it is owed that only since .* was given quota
        seen: ClusterQueue[?spec.cohortName] && LocalQueue

  - id: D149
    title: A ClusterQueue's stop policy misses the Workloads whose LocalQueue has been deleted or put on Hold
    cause: >-
      Kueue finds a Workload's ClusterQueue by way of its LocalQueue, and only if that is open. So such a job runs on through HoldAndDrain.
    component: kueue
    status: open
    remedy: Set HoldAndDrain on the LocalQueue too, and before deleting it.
    requirements: [quota.drain-without-local-queue]
    signature:
      stepId: workload.evicted
      state: &drains-in-vain ClusterQueue[?spec.stopPolicy != 'None'] && Workload[?status.admission]
    invariants:
      - {stepId: always.workload-moves-on/not-evicted, observed: and its LocalQueue is gone, state: *drains-in-vain}

  - id: D150
    title: Under borrowWithinCohort and reclaimWithinCohort Any, three Workloads preempt each other in a ring without end
    cause: >-
      A small, unimportant Workload reclaims its queue's quota from an important borrower. A larger one of its queue preempts it,
      and has to borrow. The important one then preempts that. Each step is within its policy, and nothing breaks the ring.
    component: kueue
    status: open
    remedy: With borrowWithinCohort, set reclaimWithinCohort to LowerPriority throughout the Cohort.
    requirements: [quota.preemption-ends]
    signature:
      stepId: workload.preempted-once
      seen: &preempt-in-a-ring >-
        ClusterQueue[?spec.preemption.reclaimWithinCohort == 'Any'] && (Workload[].status.conditions[].reason |
        contains(@, 'InClusterQueue') && contains(@, 'InCohortReclamation') && contains(@, 'InCohortReclaimWhileBorrowing'))
    invariants:
      - stepId: always.comes-to-rest/preempts
        observed: for InClusterQueue, InCohortReclaimWhileBorrowing, InCohortReclamation
        seen: *preempt-in-a-ring

  - id: D151
    title: After a restart, a job that has limits and no requests takes no room on its nodes, or makes Kueue panic
    cause: >-
      A ClusterQueue that enters the cache brings its Workloads along without copying their limits into their requests. Their
      Pods then use nothing of the nodes. In v0.17.8, v0.18.4 and v0.19.0 that nothing is nil, and Kueue panics. It depends on the
      order in which Kueue reads flavors, queues and Workloads.
    component: kueue
    status: open
    remedy: Give each container requests as well as limits.
    requirements: [topology.room-after-restart]
    intermittent: true
    signature:
      stepId: program.running
      observed: \(\*TopologyDomainRequests\)\.TotalRequests
      seen: &placed-with-limits-alone >-
        Workload[?status.admission.podSetAssignments[?topologyAssignment]].spec.podSets[].template.spec.containers[] |
        [?resources.limits && !(resources.requests)]
    otherSignatures:
      - {stepId: workload.no-room, seen: *placed-with-limits-alone}
    invariants:
      - stepId: always.makes-progress/program.running
        observed: \(\*TopologyDomainRequests\)\.TotalRequests(?s:.*)has had a Workload with limits alone
        seen: *placed-with-limits-alone
      - stepId: always.fits-topology/overfull
        observed: Kueue was restarted while a Workload with limits alone had nodes
        seen: *placed-with-limits-alone
      - stepId: always.makes-progress/pod-not-started
        state: FullNode[?lacks == ['cpu'] && !intruders]
        seen: *placed-with-limits-alone

  - id: D152
    title: The leader of a pod set group is placed by its workers' selector, affinity and tolerations, and not by its own
    cause: >-
      Kueue works out once which nodes suit a group, from the workers' template. The leader is then assigned to a node on which
      its Pod cannot run, or the job waits though a node suits the leader.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/15373
    remedy: Give the pod sets of a group the same selector, affinity and tolerations.
    requirements: [topology.leader-selector]
    signature:
      stepId: workload.leader-node
      state: >-
        Workload[?status.admission].spec.podSets[] |
        [?topologyRequest.podSetGroupName && template.spec.nodeSelector."kubernetes.io/hostname"]
    invariants:
      - stepId:
          - always.fits-topology/unfit-node
          - always.no-idle-quota/fits
          - always.no-idle-quota/could-preempt
          - always.preempts-by-policy/needless
          - always.preempts-by-policy/in-vain
        observed: with a group whose pod sets suit different nodes
        seen: Topology && (Workload[].spec.podSets[] | [?topologyRequest.podSetGroupName])

  - id: D153
    title: A pod set group that has no room is rewritten without end
    cause: >-
      Its message names the first pod set of a Go map, so it changes from one attempt to the next. The head of a StrictFIFO
      queue is tried in every cycle, and so is a Workload that waits for its victims.
    component: kueue
    status: open
    requirements: [quota.waits-quietly/group]
    signature:
      stepId: workload.left-alone
      state: &group-lacks-room >-
        Workload[?spec.podSets[?topologyRequest.podSetGroupName] &&
        status.conditions[?type == 'QuotaReserved' && status == 'False' && contains(message, 'topology')]] &&
        (ClusterQueue[?spec.queueingStrategy == 'StrictFIFO'] || Workload[?status.admission && status.conditions[?type == 'Preempted']])
    invariants:
      - {stepId: [always.comes-to-rest/rewrites, always.comes-to-rest/loops], state: *group-lacks-room}

  - id: D154
    title: The replacement of a failed node splits a pod set group over several domains
    cause: >-
      Kueue replaces the node for each pod set by itself, and takes the required domain from that pod set's other Pods. A
      leader has none, so it may go anywhere.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/6957
    requirements: [topology.replace-leader]
    signature:
      stepId: workload.group-together
      seen: &group-has-lost-a-node Workload[?status.unhealthyNodes].spec.podSets[] | [?topologyRequest.podSetGroupName]
    invariants:
      - {stepId: always.fits-topology/level, observed: 'in a group, has .* in place of', seen: *group-has-lost-a-node}

  - id: D155
    title: A node of which every resource is used up counts as empty
    cause: >-
      Kueue drops amounts of zero from what is left of a node, takes an empty result for one that it has yet to work out, and
      uses the node's whole capacity in its place. Real nodes mostly have some resource left over.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    mergedBy: "2026-08-21"
    versions: {kueue: ">=0.17.8,!=0.18.0,!=0.18.1,!=0.18.2,!=0.18.3"}
    requirements: [topology.full-node]
    signature:
      stepId: workload.no-room
      state: >-
        Node[?status.allocatable.memory == '32Mi' && status.allocatable.pods == '2'] &&
        length(Workload[?status.admission.podSetAssignments[?topologyAssignment]] || `[]`) == `2`
    invariants:
      - {stepId: always.fits-topology/overfull, observed: has nothing at all left, seen: Topology && Node}
      - stepId: always.makes-progress/pod-not-started
        state: Script && FullNode[?contains(lacks, 'cpu') && contains(lacks, 'pods') && !intruders]

  - id: D156
    title: A group that fits only with its leader on a smaller node is scheduled again without end
    cause: >-
      Kueue counts a domain's room with the leader where it displaces the fewest workers, and then puts the leader on the node
      with the most room. The workers no longer fit, and the API server refuses the empty assignment. Each attempt takes the
      quota for a moment, and keeps other Workloads waiting.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    mergedBy: "2026-08-21"
    remedy: Give the leader the same requests as a worker.
    requirements: [topology.leader-placement]
    signature:
      stepId: workload.admitted
      log: &workers-left-over '^kueue: .*unexpected remainingCount'
    invariants:
      - stepId:
          - always.comes-to-rest/errors
          - always.comes-to-rest/rewrites
          - always.comes-to-rest/preempts
          - always.no-idle-quota/fits
          - always.no-idle-quota/could-preempt
          - always.status-adds-up/count
          - always.status-adds-up/usage
        state: Workload[?!(status.admission)].spec.podSets[] | [?topologyRequest.podSetGroupName]
        log: *workers-left-over
      # That line names the tree only by its hosts.
      - stepId: always.comes-to-rest/errors
        observed: 'podSetAssignments\[1\].topologyAssignment.slices: Required value'
        state: >-
          Topology[?spec.levels[-1].nodeLabel != 'kubernetes.io/hostname'] &&
          (Workload[?!(status.admission)].spec.podSets[] | [?topologyRequest.podSetGroupName])

  - id: D157
    title: A Workload that can neither fit nor preempt keeps another queue's Workload off the nodes for good
    cause: >-
      For one cycle Kueue keeps for it the room that it would have on empty nodes. A Workload that is tried later in that cycle
      is placed again, finds no room, and is set aside as inadmissible. Each retry brings the two into one cycle again.
      A preemptor that is set aside so loses its victims' room to them, and preempts them again.
    component: kueue
    status: open
    versions: {kueue: ">=0.17.6"}
    remedy: Turn the feature gate TASRecomputeAssignmentWithinSchedulingCycle off.
    requirements: [topology.room-beside-a-waiter]
    signature:
      stepId: workload.admitted
      state: >-
        Workload[?spec.podSets[0].count == `4` && spec.priority == `10` && !(status.admission)] &&
        Workload[?spec.podSets[0].count == `2` && status.conditions[?type == 'QuotaReserved' && contains(message, 'topology')]]
    invariants:
      - stepId: [always.no-idle-quota/fits, always.no-idle-quota/could-preempt]
        observed: 'Kueue says: [^;]*topology .*may keep its room from it'
        seen: Topology && Node
      - stepId: always.comes-to-rest/preempts
        state: >-
          Topology && length(ClusterQueue[?status.pendingWorkloads > `0`]) > `1` &&
          ClusterQueue[?status.pendingWorkloads > `0` && spec.preemption.reclaimWithinCohort != 'Any']

  - id: D158
    title: Under fair sharing, a failed node is never replaced while a Workload waits in the same StrictFIFO queue
    cause: >-
      A cycle keeps one Workload for each ClusterQueue, and the queue's head displaces the one that needs a new node. The head
      of such a queue is in every cycle. So the job keeps its quota, and is neither moved nor evicted.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/14090
    remedy: Use BestEffortFIFO in queues that have a topology.
    requirements: [topology.replace-beside-a-waiter]
    signature:
      stepId: workload.replaced
      state: &replacement-behind-the-head >-
        Workload[?status.unhealthyNodes] &&
        ClusterQueue[?spec.queueingStrategy == 'StrictFIFO' && status.fairSharing && status.pendingWorkloads > `0`]
    invariants:
      - {stepId: always.fits-topology/lost-node, observed: which Kueue has noticed, state: *replacement-behind-the-head}

  - id: D159
    title: An elastic job that grows lets another job into the same quota
    cause: >-
      When a cycle admits a larger slice, it books only the difference. It then takes the whole old slice out of its snapshot as
      well, so the next Workload of that cycle sees that quota as free.
    component: kueue
    status: open
    requirements: [quota.elastic/beside-a-newcomer]
    signature:
      stepId: quota.exceeded
      seen: Workload[?metadata.annotations."kueue.x-k8s.io/workload-slice-replacement-for" && spec.priority == `10`]
    invariants:
      - stepId: always.within-quota/over-quota
        observed: an elastic job has grown at the same time as another got quota
        seen: Script && Workload[?metadata.annotations."kueue.x-k8s.io/workload-slice-replacement-for"]

  - id: D160
    title: Two Workloads of one cycle are given the same room if one of them has two pod sets on a node
    cause: >-
      Before it admits the second, Kueue checks again that each of its pod sets has room. It checks each by itself, so two
      that share a node both count what is left there.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/14437
    requirements: [topology.room-in-one-cycle]
    signature:
      stepId: workload.no-room
      state: >-
        length(Workload[?status.admission] || `[]`) == `2` &&
        Workload[?length(status.admission.podSetAssignments[?topologyAssignment] || `[]`) == `2`] && Workload[?spec.priority == `10`]
    invariants:
      - {stepId: always.fits-topology/overfull, observed: one of them has two pod sets on one node, seen: Topology && Node}

  - id: D161
    title: A Workload that loses its quota to a held queue keeps its ProvisioningRequest
    cause: >-
      Hold cancels a reservation without an eviction, and Kueue deletes the requests only of a Workload that is evicted or
      finished. The autoscaler goes on making nodes for it.
    component: kueue
    status: open
    remedy: Delete the ProvisioningRequest.
    requirements: [provisioning.clean-up/held]
    signature:
      stepId: workload.request-goes
      state: >-
        ProvisioningRequest && Workload[?!(status.admission) && !(status.conditions[?type == 'Evicted']) &&
        status.conditions[?type == 'QuotaReserved' && reason != 'Pending']]
    invariants:
      - stepId: always.nothing-left/request
        observed: has no quota, and has not been evicted
        seen: ProvisioningRequest && (Workload[].status.conditions[] | [?type == 'QuotaReserved' && reason != 'Pending' && status == 'False'])

  - id: D162
    title: A Pod's own request of a resource overwrites what a transformation has added to it, now and then
    cause: Kueue goes through the requests in the order of a Go map, and sets each untransformed one where it should add it.
    component: kueue
    status: fixed
    fixedIn: v0.20.0
    mergedBy: "2026-08-21"
    remedy: Let transformations put out only resources that no Pod requests.
    requirements: [quota.transformations-add-up]
    signature:
      stepId: workload.transformed
      state: >-
        Workload[?spec.podSets[0].template.spec.containers[0].resources.requests."example.com/slots" &&
        status.admission.podSetAssignments[0].resourceUsage.cpu == '10m']
    invariants:
      - {stepId: *sums-gone-wrong, observed: a Pod requests the output of one of its transformations, seen: *in-a-script}

  - id: D163
    title: An elastic job that ends while it waits to grow keeps its quota for good
    cause: Kueue finishes the slice that waits, and not the earlier one, which has the quota.
    component: kueue
    status: open
    remedy: Delete the job.
    requirements: [quota.elastic/fails-while-growing]
    signature:
      stepId: workload.admitted
      state: &only-new-slice-finished >-
        Workload[?metadata.annotations."kueue.x-k8s.io/workload-slice-replacement-for" && !(status.admission) &&
        status.conditions[?type == 'Finished' && (reason == 'Failed' || reason == 'Succeeded')]] &&
        Workload[?metadata.annotations."kueue.x-k8s.io/elastic-job" && status.admission && !(status.conditions[?type == 'Finished'])]
    invariants:
      - {stepId: always.quota-is-returned/kept-by-finished, state: *only-new-slice-finished}

  - id: D164
    title: Under admission fair sharing a victim gets the freed quota back, and is preempted again without end
    cause: >-
      Victims are chosen by priority, and the queue is ordered by usage. If the victim's LocalQueue has consumed less, it
      goes first, and the preemptor preempts it again.
    component: kueue
    status: open
    remedy: Leave withinClusterQueue at Never in a queue that has an admissionScope.
    requirements: [quota.usage-sharing-preempts]
    signature:
      stepId: workload.preempted-once
      seen: &idle-victim-goes-first >-
        LocalQueue[?status.fairSharing.admissionFairSharingStatus] &&
        Workload[?status.schedulingStats.evictions[?reason == 'Preempted' && count > `2`] && status.conditions[?reason == 'InClusterQueue']]
    invariants:
      - {stepId: [always.comes-to-rest/preempts, always.comes-to-rest/loops], seen: *idle-victim-goes-first}

  - id: D165
    title: With FlavorFungibility off, a Workload that fits no flavor is tried without end, and holds up its queue
    cause: >-
      Without that gate Kueue does not note that it has tried the last flavor. So the Workload always counts as having flavors
      left, and stays at the head.
    component: kueue
    status: open
    remedy: Leave the feature gate FlavorFungibility on.
    requirements: [quota.without-fungibility]
    signature:
      stepId: workload.admitted
      state: >-
        Workload[?spec.priority == `0` && !(status.conditions[?type == 'QuotaReserved'])] &&
        Workload[?spec.priority == `10` && status.conditions[?type == 'QuotaReserved' && contains(message, 'insufficient unused quota')]]
    invariants:
      - stepId: [always.comes-to-rest/rewrites, always.comes-to-rest/loops]
        seen: Script[?featureGates.FlavorFungibility == `false`]
        state: ClusterQueue[?status.pendingWorkloads > `0` && spec.resourceGroups[?length(flavors) > `1`]]

  - id: D166
    title: A job that is dispatched again after some of its Pods have succeeded runs more Pods than it has quota for
    cause: >-
      The manager charges only the Pods that are left, and the new copy starts from the beginning. Kueue then fails without end to
      take back the Workload's reclaimable Pods.
    component: kueue
    status: open
    requirements: [multikueue.reclaimed]
    signature:
      stepId: workload.charged-for-copy
      state: &dispatched-after-reclaim Workload[?status.clusterName && status.reclaimablePods && status.schedulingStats.evictions]
    otherSignatures:
      # On the main branch that failure comes before the job is started, so the job stays suspended.
      - {stepId: job.reports-copy, state: *dispatched-after-reclaim, log: '^kueue: .*reclaimablePods.*cannot be removed'}
    invariants:
      - {stepId: always.comes-to-rest/errors, observed: reclaimablePods, seen: *dispatched-after-reclaim}

  - id: D167
    title: A lost worker that returns takes a job away from the worker that has run it since
    cause: >-
      Of several admitted copies MultiKueue keeps the one that was admitted first, and not the one on the worker that the
      Workload names. So it deletes the running copy.
    component: kueue
    status: open
    remedy: Delete the copies on a lost worker before it is connected again.
    requirements: [multikueue.lost/returns-after-a-move]
    signature:
      stepId: worker.keeps-copy
      seen: &has-had-two-workers Workload[?status.clusterName].status.clusterName | min(@) != max(@)
    invariants:
      - {stepId: always.dispatches/several, observed: which is admitted, seen: *has-had-two-workers}

  - id: D168
    title: Kueue fails without end to reconcile a StatefulSet's Pod that has just joined its group
    cause: >-
      A Pod is queued for a reconcile by itself, and gets its group's name before that is worked off. Kueue takes the request
      for an error, and retries it with back-off for as long as the Pod exists.
    component: kueue
    status: open
    requirements: [adapter.joins-its-group]
    intermittent: true
    signature:
      stepId: workload.laws-hold
      log: &single-request-for-a-group '^kueue: .*got a single pod reconcile request for a pod group'
    invariants:
      - {stepId: always.comes-to-rest/errors, observed: got a single pod reconcile request for a pod group, log: *single-request-for-a-group}

  - id: D169
    title: A StatefulSet that comes back from zero at another size never runs
    cause: Its Workload keeps the old count. Kueue finishes it as out of sync, and makes no other.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/pull/15279
    remedy: Delete the Workload.
    requirements: [adapter.through-zero/other-size]
    jobs: [statefulset]
    signature:
      stepId: pods.running
      state: &finished-out-of-sync >-
        Workload[?metadata.ownerReferences[?kind == 'StatefulSet'] && status.conditions[?type == 'Finished' && reason == 'OutOfSync']]
      seen: &has-been-at-zero StatefulSet[?spec.replicas == `0`]
    invariants:
      - {stepId: always.makes-progress/no-workload, state: *finished-out-of-sync, seen: *has-been-at-zero}

  - id: D170
    title: kueue_cluster_queue_borrowing_limit is 0 for a queue that may borrow without limit
    cause: >-
      The docs promise +Inf for an unset limit. The ClusterQueue's reconciler gives that for the lending limit alone, so a
      queue that may borrow all looks like one that may borrow nothing.
    component: kueue
    status: fixed
    fixedIn: v0.19.0
    fix: https://github.com/kubernetes-sigs/kueue/pull/11894
    mergedBy: "2026-08-21"
    requirements: [metrics.limits/unset]
    signature:
      stepId: workload.cluster-queue-borrowing-limit
      step: is inf$
      state: &no-borrowing-reported Metric[?metric == 'kueue_cluster_queue_borrowing_limit' && value == `0`]
    invariants:
      - stepId: always.metrics-agree/cluster-queue-borrowing-limit
        observed: 'it is 0, and not \+Inf'
        state: *no-borrowing-reported

  - id: D171
    title: A Cohort's gauge of admitted Workloads does not follow changes to its tree, and may go below zero
    cause: >-
      Each Cohort's count goes up and down with single Workloads, and is never summed again. So it is wrong once a member
      with admitted Workloads has joined or left, and when Workloads are counted before Cohorts have their parents, as
      after a restart. An implicit Cohort is made anew, with a count of zero, whenever its only member is updated.
    component: kueue
    status: open
    remedy: Sum kueue_admitted_active_workloads over the Cohort's ClusterQueues.
    requirements: [metrics.cohort-sums/queue-moves]
    signature:
      stepId: workload.cohort-subtree-admitted-active-workloads
      step: is 0$
      state: >-
        ClusterQueue[?metadata.generation == `2`] && Metric[?metric == 'kueue_cohort_subtree_admitted_active_workloads' && value == `1`]
    invariants:
      - stepId:
          - always.metrics-agree/cohort-subtree-admitted-active-workloads
          - always.metrics-agree/left-cohort-subtree-admitted-active-workloads
          - always.metrics-agree/restart-cohort-subtree-admitted-active-workloads
        observed: has joined it|has left it|(it|Cohort in it) has been deleted|in a cycle|child Cohort when|with a single member|admitted before
        state: &metrics-were-read Metric != `null`
        seen: ClusterQueue[?spec.cohortName] && Workload[?status.admission]

  - id: D172
    title: A Cohort's gauges of quota and reservations keep what has left its subtree
    cause: >-
      They are written for the present ancestors of what is reconciled, and for the flavors and resources that those have
      now. Nothing writes them for a Cohort's former parent, for a flavor that no member has any more, for a ClusterQueue that is being deleted,
      or in a cycle. The series of an implicit Cohort then outlast it.
    component: kueue
    status: open
    requirements: [metrics.cohort-sums/cohort-leaves]
    signature:
      stepId: workload.cohort-subtree-quota
      state: Cohort[?metadata.generation == `2`] && Metric[?metric == 'kueue_cohort_subtree_quota' && value == `0.03`]
    invariants:
      - stepId: &cohort-sums
          - always.metrics-agree/cohort-subtree-quota
          - always.metrics-agree/cohort-subtree-resource-reservations
        observed: 'too high: .*(has left it|taken out of it|is being deleted|in a cycle)'
        state: Metric[?starts_with(metric, 'kueue_cohort_subtree_')]
      - stepId:
          - always.metrics-agree/left-cohort-subtree-quota
          - always.metrics-agree/left-cohort-subtree-resource-reservations
          - always.metrics-agree/restart-cohort-subtree-quota
          - always.metrics-agree/restart-cohort-subtree-resource-reservations
        observed: has left it|taken out of it|is being deleted|in a cycle
        state: Metric

  - id: D173
    title: Deleting one ClusterQueue takes its whole Cohort out of the gauges of quota and reservations
    cause: >-
      Kueue clears them as if the Cohort itself had gone, and subtracts it from its ancestors. A root is not reconciled
      afterwards, so its series are absent until another of its queues is. The same befalls a deleted Cohort that lives on as
      an implicit one. Of a deleted Cohort, Kueue also subtracts the quota that a lending limit had kept from its ancestors.
    component: kueue
    status: open
    requirements: [metrics.cohort-sums/queue-deleted]
    signature:
      stepId: workload.cohort-subtree-quota
      state: Metric && !(Metric[?metric == 'kueue_cohort_subtree_quota'])
      seen: ClusterQueue[?metadata.deletionTimestamp]
    invariants:
      - stepId: *cohort-sums
        observed: 'too low: .*(; it|a ClusterQueue in it) has been deleted'
        state: *metrics-were-read
        seen: Cohort || ClusterQueue[?spec.cohortName]
      - stepId: always.metrics-agree/cohort-subtree-quota
        observed: 'too low: .*(it has lost a Cohort with a lending limit|a Cohort in it has been deleted; it has been implicit)'
        state: *metrics-were-read

  - id: D174
    title: kueue_cluster_queue_weighted_share is still reported of a ClusterQueue that has been deleted or has left the Cohort
    cause: Kueue removes that series only when a custom label changes. A queue that moves then has a share in each of its Cohorts.
    component: kueue
    status: open
    requirements: [metrics.nothing-left/share]
    signature:
      stepId: workload.cluster-queue-weighted-share
      state: &has-queue-share Metric[?metric == 'kueue_cluster_queue_weighted_share']
      seen: ClusterQueue[?metadata.deletionTimestamp]
    invariants:
      - {stepId: always.metrics-agree/left-cluster-queue-weighted-share, observed: it has been deleted, state: *has-queue-share}
      - {stepId: always.metrics-agree/cluster-queue-weighted-share, observed: in a former Cohort, state: *has-queue-share}

  - id: D175
    title: kueue_local_queue_status is still reported of a deleted LocalQueue whose ClusterQueue was missing
    cause: The series is written for every LocalQueue, and removed by way of its ClusterQueue.
    component: kueue
    status: open
    remedy: Delete LocalQueues before their ClusterQueue.
    requirements: [metrics.nothing-left/local-queue]
    signature:
      stepId: workload.local-queue-status
      step: is absent$
      state: &has-local-status Metric[?metric == 'kueue_local_queue_status']
    invariants:
      - {stepId: always.metrics-agree/left-local-queue-status, observed: without its ClusterQueue, state: *has-local-status}

  - id: D176
    title: kueue_local_queue_pending_workloads leaves out the Workload that the scheduler is trying
    cause: >-
      To tell whether that Workload is the LocalQueue's, Kueue compares the Workload's own name with the LocalQueue's. So the
      gauge of a queue with a blocked head is one short for as long as each attempt lasts.
    component: kueue
    status: fixed
    fixedIn: v0.18.0
    fix: https://github.com/kubernetes-sigs/kueue/pull/11628
    mergedBy: "2026-08-21"
    remedy: Read kueue_pending_workloads, which includes that Workload.
    requirements: [metrics.pending-count]
    intermittent: true
    signature:
      stepId: workload.stays-counted
      state: &counted-by-cluster-queue Metric[?metric == 'kueue_pending_workloads' && status == 'active' && value > `0`]
    invariants:
      - stepId: always.metrics-agree/local-queue-pending-workloads
        observed: 'too low: .*, by 1($|;)'
        state: *counted-by-cluster-queue

  - id: D177
    title: A gauge of weighted share stays as it was when another part of the tree changes
    cause: >-
      A share depends on the quotas of the whole tree, and is written only when its own Cohort or ClusterQueue is reconciled.
      A change to a Cohort has neither its ancestors nor its siblings reconciled, and a restarted Kueue reconciles a Cohort
      before it knows the others.
    component: kueue
    status: open
    requirements: [metrics.share]
    signature:
      stepId: workload.cohort-weighted-share
      state: Cohort[?metadata.generation == `2`] && Metric[?metric == 'kueue_cohort_weighted_share' && value > `0`]
    invariants:
      - stepId:
          - always.metrics-agree/cohort-weighted-share
          - always.metrics-agree/restart-cohort-weighted-share
          - always.metrics-agree/restart-cluster-queue-weighted-share
        observed: the quotas of its tree have changed|child Cohort when
        state: Metric[?ends_with(metric, 'weighted_share')]

  - id: D178
    title: The visibility API panics on a queue in which a Workload without a priority waits
    cause: >-
      It reads spec.priority without checking that it is set. The server recovers, and drops the connection. The Workloads of
      jobs always have a priority.
    component: kueue
    status: fixed
    fixedIn: v0.19.2
    mergedBy: "2026-08-21"
    versions: {kueue: "!=0.18.6"}
    remedy: Give each Workload that you create yourself a priority.
    requirements: [metrics.listing]
    signature:
      stepId: workload.visibility
      state: &waits-without-priority Listing && Workload[?spec.priority == null && !(status.admission) && spec.active]
    invariants:
      - {stepId: always.metrics-agree/visibility-error, observed: no answer, state: *waits-without-priority}

  - id: D179
    title: After a restart, a LocalQueue's gauges of reservations and usage are absent until its status changes
    cause: >-
      They are written when the LocalQueue is added or updated, and only if its ClusterQueue is in the cache by then.
    component: kueue
    status: open
    versions: {kueue: ">=0.18"}
    remedy: Read the LocalQueue's status.
    requirements: [metrics.after-restart]
    intermittent: true
    signature:
      stepId: workload.local-queue-resource-reservation
      state: &has-reservation Metric && LocalQueue[?status.reservingWorkloads > `0`]
    invariants:
      - stepId:
          - always.metrics-agree/local-queue-resource-reservation
          - always.metrics-agree/local-queue-resource-usage
        observed: it is absent.*its status has not changed since Kueue was restarted
        state: *has-reservation

  - id: D180
    title: A LocalQueue that is made again does not count its admitted Workloads in its gauge
    cause: The gauge goes up and down with single Workloads, and a new LocalQueue's starts at nothing.
    component: kueue
    status: open
    versions: {kueue: ">0.19.2"}
    remedy: Read the LocalQueue's status.
    requirements: [metrics.local-queue-again]
    signature:
      stepId: workload.local-queue-admitted-active-workloads
      state: Metric && LocalQueue[?status.admittedWorkloads == `1`]
      seen: LocalQueue[].metadata.uid | min(@) != max(@)
    invariants:
      - stepId: always.metrics-agree/local-queue-admitted-active-workloads
        observed: 'too low: .*it was made while Workloads of its name were admitted'
        state: Metric

  - id: D181
    title: A Cohort's gauges of quota and reservations give CPU in thousandths
    cause: Kueue reports its own units, and a ClusterQueue's gauges give whole CPUs.
    component: kueue
    status: fixed
    fixedIn: v0.17.2
    link: https://github.com/kubernetes-sigs/kueue/pull/10754
    fix: https://github.com/kubernetes-sigs/kueue/pull/10754
    requirements: [metrics.cohort-sums/cohort-leaves, metrics.cohort-sums/queue-deleted]
    signature:
      stepId: workload.cohort-subtree-quota
      state: Metric[?metric == 'kueue_cohort_subtree_quota' && resource == 'cpu' && value == `30`]

  - id: D182
    title: kueue_cluster_queue_lending_limit is 0 for a queue that may lend all
    cause: Kueue reports an unset limit as zero.
    component: kueue
    status: fixed
    fixedIn: v0.17.5
    link: https://github.com/kubernetes-sigs/kueue/pull/12171
    fix: https://github.com/kubernetes-sigs/kueue/pull/12171
    requirements: [metrics.limits/unset]
    signature:
      stepId: workload.cluster-queue-lending-limit
      step: is inf$
      state: &no-lending-reported Metric[?metric == 'kueue_cluster_queue_lending_limit' && value == `0`]
    invariants:
      - stepId: always.metrics-agree/cluster-queue-lending-limit
        observed: 'it is 0, and not \+Inf'
        state: *no-lending-reported

  - id: D183
    title: A StatefulSet that is scaled to zero gives up its quota while its Pods still run
    cause: Kueue puts the Workload on hold as soon as the spec says zero.
    component: kueue
    status: open
    versions: {kueue: ">=0.17.7"}
    link: https://github.com/kubernetes-sigs/kueue/issues/16043
    requirements: [adapter.through-zero/slow-pods]
    jobs: [statefulset]
    signature:
      stepId: workload.kept-for-pods
      seen: &put-on-hold Workload[].status.conditions[] | [?type == 'QuotaReserved' && reason == 'OnHold']
    invariants:
      - {stepId: always.quota-is-kept/freed-early, observed: for OnHold, seen: *put-on-hold}

  - id: D184
    title: An evicted StatefulSet that has no Pods keeps its quota
    cause: It is the reconcile of a group's Pods that gives the quota back, and without a Pod there is none.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/14574
    requirements: [adapter.evicted-without-pods]
    jobs: [statefulset]
    signature:
      stepId: condition.QuotaReserved=False
      state: &evicted-without-pods >-
        StatefulSet[?spec.replicas > `0`] && !Pod && Workload[?status.admission && status.conditions[?type == 'Evicted' && status == 'True']]
    invariants:
      - {stepId: always.quota-is-returned/kept-by-evicted, state: *evicted-without-pods}

  - id: D185
    title: The Pods of an evicted serving group keep Kueue's finalizer
    cause: >-
      A serving group never counts as finished, and Kueue keeps its deleted Pods until others replace them. A maker that uses the
      same names again cannot.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/13830
    requirements: [adapter.serving-group]
    jobs: [podgroup]
    signature:
      stepId: workload.lets-pods-go
      state: >-
        Pod[?metadata.deletionTimestamp && metadata.annotations."kueue.x-k8s.io/pod-group-serving" &&
        metadata.finalizers == ['kueue.x-k8s.io/managed']] && Workload[?!(status.admission)]

  - id: D186
    title: Pod sets on different flavors are merged into one template of their ProvisioningRequest
    cause: The merge compares the Pods' templates, and not their flavors. The autoscaler is asked for all Pods on the first flavor.
    component: kueue
    status: open
    remedy: Leave podSetMergePolicy unset for a queue with several flavors.
    requirements: [provisioning.merge/two-flavors]
    signature:
      stepId: workload.request-merged
      state: >-
        ProvisioningRequest[?length(spec.podSets) == `1`] &&
        (Workload[].status.admission.podSetAssignments[].flavors.cpu | min(@) != max(@))
    invariants:
      - stepId: always.provisions/wrong-request
        observed: and has merged pod sets
        seen: &request-for-several-pod-sets ProvisioningRequest && Workload[?length(spec.podSets) > `1`]

  - id: D187
    title: An elastic job whose waiting slice is deleted is stopped, and keeps its quota
    cause: >-
      Kueue stops a job whose Workload is deleted, and takes the waiting slice for that Workload. The earlier slice stays admitted,
      and nothing starts the job again until the next slice fits.
    component: kueue
    status: open
    requirements: [quota.elastic/slice-deleted]
    signature:
      stepId: workload.idle-slice
      seen: &waiting-slice-deleted >-
        Workload[?metadata.annotations."kueue.x-k8s.io/workload-slice-replacement-for" && metadata.deletionTimestamp && !(status.admission)]
    invariants:
      - {stepId: always.makes-progress/not-started, state: 'Job[?spec.suspend]', seen: *waiting-slice-deleted}

  - id: D188
    title: A Workload that waits for room is not retried when another's Pod leaves its node
    cause: Kueue takes the Pod out of what the node uses, and wakes no queue.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/issues/8653
    requirements: [topology.other-pod-leaves]
    signature:
      stepId: workload.admitted
      seen: Pod[?metadata.name == 'other' && spec.nodeName]
      state: >-
        !Pod && Workload[?status.conditions[?type == 'QuotaReserved' && status == 'False' && contains(message, 'allows to fit only')]]
    invariants:
      - stepId: [always.no-idle-quota/fits, always.no-idle-quota/could-preempt]
        observed: only since a Pod of no Workload has left its node
        seen: Topology && Node && Pod

  - id: D189
    title: Of the pod sets that a ProvisioningRequest has merged, only the first is sent to the provisioned nodes
    cause: >-
      Kueue writes an update for each template of the request, and not for each pod set. The other Pods lack the annotation that
      lets them use what was booked, and the node selector from its details.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/pull/14408
    remedy: Leave podSetMergePolicy unset.
    requirements: [provisioning.merge/met]
    signature:
      stepId: workload.request-linked
      state: >-
        ProvisioningRequest[?length(spec.podSets) == `1`] &&
        Workload[?length(spec.podSets) == `2` && length(status.admissionChecks[0].podSetUpdates || `[]`) == `1`]
    invariants:
      - stepId: always.provisions/not-linked
        observed: gets nothing; its request has merged pod sets
        seen: *request-for-several-pod-sets

  - id: D190
    title: A job in a namespace that Kueue does not manage is suspended for ever beside a LocalQueue named default
    cause: >-
      The webhook gives the job the default queue's label, and so suspends it, without looking at managedJobsNamespaceSelector.
      The reconciler does look, and makes no Workload.
    component: kueue
    status: fixed
    fixedIn: v0.19.1
    versions: {kueue: "!=0.18.5,!=0.18.6"}
    link: https://github.com/kubernetes-sigs/kueue/pull/13375
    fix: https://github.com/kubernetes-sigs/kueue/pull/13375
    mergedBy: "2026-07-24"
    remedy: Delete the LocalQueue named default from namespaces that the selector leaves out.
    requirements: [quota.unmanaged-namespace]
    signature:
      stepId: webhook.left-alone
      state: >-
        !Workload && ([Job, MPIJob][] | [?metadata.labels."kueue.x-k8s.io/queue-name" == 'default'])

  - id: D191
    title: A job of training-operator outlives its activeDeadlineSeconds
    cause: >-
      The operator asks to look at the job again at its deadline, but on a work queue that drops every request. So it
      notices the deadline only when something else changes.
    component: training-operator
    status: open
    link: https://github.com/kubeflow/trainer/issues/3358
    remedy: In a queue, use the label kueue.x-k8s.io/max-exec-time-seconds.
    requirements: [training.deadline]
    jobs: [tfjob, pytorchjob, xgboostjob, jaxjob, paddlejob]
    signature:
      stepId: status.deadline
      state: >-
        [TFJob, PyTorchJob, XGBoostJob, JAXJob, PaddleJob][] |
        [?spec.runPolicy.activeDeadlineSeconds && status.conditions[?type == 'Running' && status == 'True']]

  - id: D192
    title: Under fair sharing, a queue cannot be made to give back a flavor that has been taken out of its quota
    cause: >-
      A share is summed over the flavors that the queue has quota for now. What its Workloads still hold of another flavor
      gives it no share, so they are never chosen as victims, and the queue that owns that quota waits until they end.
    component: kueue
    status: open
    remedy: Set the flavor's quota to 0, and remove the flavor only once nothing holds it.
    requirements: [quota.fair-reclaim-removed-flavor]
    signature:
      stepId: workload.evicted
      state: >-
        ClusterQueue[?status.fairSharing.weightedShare == `0` && status.admittedWorkloads == `1` && metadata.generation == `2`] &&
        ClusterQueue[?status.pendingWorkloads == `1` && spec.preemption.reclaimWithinCohort == 'Any']
    invariants:
      - stepId: always.no-idle-quota/could-preempt
        observed: a victim holds what its queue no longer has quota for
        seen: ClusterQueue[?status.fairSharing] && LocalQueue

  - id: D193
    title: The gauge of a quota or a limit of 10^18 or more is wrong
    cause: Kueue converts such a quantity by way of its thousandths, which overflow 64 bits.
    component: kueue
    status: fixed
    fixedIn: v0.19.1
    versions: {kueue: "!=0.18.5,!=0.18.6"}
    link: https://github.com/kubernetes-sigs/kueue/pull/13585
    fix: https://github.com/kubernetes-sigs/kueue/pull/13585
    mergedBy: "2026-07-30"
    requirements: [metrics.limits/huge]
    signature:
      stepId: workload.cluster-queue-nominal-quota
      state: Metric[?metric == 'kueue_cluster_queue_nominal_quota' && resource == 'memory' && value <= `0`]
    invariants:
      - stepId:
          - always.metrics-agree/cluster-queue-nominal-quota
          - always.metrics-agree/cluster-queue-borrowing-limit
          - always.metrics-agree/cluster-queue-lending-limit
        observed: 'and not (\d{19,}|[\d.]+e\+(1[89]|[2-9]\d))'
        seen: *in-a-script

  - id: D194
    title: A stop undoes an edit of a template's labels that the user made while the job waited
    cause: >-
      A waiting Workload follows its job's containers and tolerations, but not its labels, annotations or selector; that of an
      elastic job follows only its size. The next stop restores the template from that old copy.
    component: kueue
    status: open
    remedy: Submit the job again, in place of editing it.
    requirements: [adapter.restore-keeps-early-edits]
    signature:
      stepId: template.keeps-early-edit
      seen: Edit[?suspended].fields[] | [?ends_with(@, '.metadata.labels.mine')]
      state: >-
        Workload[?status.conditions[?type == 'Evicted' && status == 'True']] &&
        !(*[] | [?kind != 'Pod' && contains(to_string(spec), '"mine":"added"')])
    invariants:
      - stepId: always.user-spec-survives/lost
        observed: '^\S+\.metadata\.(labels|annotations)\.'
        seen: &metadata-edited Workload && (Edit[?suspended].fields[] | [?contains(@, '.metadata.')])
      - stepId: &pod-lacks [always.pods-match-template/lacks-main, always.pods-match-template/lacks-worker, always.pods-match-template/lacks-launcher]
        observed: the label example\.com/own$
        seen: *metadata-edited
        # The job itself has lost it, so its operator is not at fault.
        state: "!(*[] | [?kind != 'Pod' && contains(to_string(spec), 'example.com/own')])"
      - stepId: always.user-spec-survives/lost
        observed: '^\S+\.nodeSelector'
        seen: &selector-edited Workload && (Edit[?suspended].fields[] | [?contains(@, '.nodeSelector')])
      - stepId: *pod-lacks
        observed: the selector kubernetes\.io/os=
        seen: *selector-edited
        state: "!(*[] | [?kind != 'Pod' && contains(to_string(spec), 'kubernetes.io/os')])"
      - stepId: always.user-spec-survives/lost
        observed: '^\S+\.(tolerations|nodeSelector)'
        seen: &elastic-job-edited >-
          Job[?metadata.annotations."kueue.x-k8s.io/elastic-job"] &&
          (Edit[?suspended].fields[] | [?contains(@, '.nodeSelector') || contains(@, '.tolerations')])
      - {stepId: always.pods-match-template/lacks-main, observed: 'the selector kubernetes\.io/os=', seen: *elastic-job-edited}

  - id: D195
    title: A ProvisioningRequest that is made anew after an edit of its configuration may lack its PodTemplate
    cause: >-
      Kueue deletes the old request, and gives the new one its name and so its templates. It finds those still there, and
      Kubernetes then collects them with their old owner. Kueue makes a template only together with a request.
    component: kueue
    status: open
    intermittent: true
    remedy: Delete the ProvisioningRequest. Kueue makes a new one, with its templates.
    requirements: [provisioning.config-edit]
    signature:
      stepId: workload.request-templates
      seen: &request-made-anew >-
        ProvisioningRequest[0].spec.[parameters, provisioningClassName] !=
        ProvisioningRequest[-1].spec.[parameters, provisioningClassName]
    invariants:
      - {stepId: always.provisions/wrong-request, observed: 'names the PodTemplate \S+, which does not exist', seen: *request-made-anew}

  - id: D196
    title: A node whose name is also the value of its topology's highest level is never used
    cause: >-
      Kueue keeps hosts and higher domains in one table, a host by its name and a top domain by its value. The host is taken for
      its own ancestor, and so hangs below no root.
    component: kueue
    status: fixed
    fixedIn: v0.19.2
    versions: {kueue: "!=0.18.6"}
    mergedBy: "2026-08-21"
    remedy: Give that level's label another value than the node's name.
    requirements: [topology.rack-named-after-host]
    signature:
      stepId: workload.admitted
      state: &rack-named-after-host >-
        Node[?metadata.labels."batch-conformance.test/rack" == metadata.name] &&
        (Workload[].status.conditions[] | [?contains(message, 'allow to fit any of')])
    invariants:
      - {stepId: always.no-idle-quota/fits, observed: allow to fit any of, state: *rack-named-after-host}

  - id: D197
    title: A Workload that waits for an admission check is admitted without it once its flavor is taken out of its queue
    cause: >-
      A check that names no flavors is taken to be for those that the queue lists now. At the Workload's next change Kueue drops
      the checks that are not for its flavors, whatever their state, and then finds none left to wait for.
    component: kueue
    status: open
    remedy: Hold the queue before you take a flavor out of it. That cancels the reservations.
    requirements: [quota.check-outlasts-flavor]
    signature:
      stepId: workload.unchecked
      state: &admitted-without-checks >-
        ClusterQueue[?spec.admissionChecksStrategy.admissionChecks[?!onFlavors]] &&
        Workload[?status.admission.podSetAssignments[?flavors] && !(status.admissionChecks) &&
        status.conditions[?type == 'Admitted' && status == 'True']]
      seen: &checked-in-an-edited-queue >-
        ClusterQueue[?spec.admissionChecksStrategy] |
        [0].spec.resourceGroups[].flavors[].name != [-1].spec.resourceGroups[].flavors[].name
    invariants:
      - stepId: always.workload-moves-on/unchecked
        observed: whose flavor its queue no longer lists
        state: *admitted-without-checks
        seen: *checked-in-an-edited-queue

  - id: D198
    title: A job that has been evicted cannot be moved to another queue
    cause: >-
      The webhook accepts the new queue label of a suspended job. But the reconciler returns early for a Workload that has the
      condition Evicted, which stays until the next reservation, and so never copies the label.
    component: kueue
    status: open
    remedy: Delete the Workload after you have changed the label. Kueue makes a new one in the new queue.
    requirements: [adapter.move-after-eviction]
    signature:
      stepId: workload.moved
      state: >-
        length(Workload) == `1` && Workload[?!(status.admission) && status.conditions[?type == 'Evicted' && status == 'True']] &&
        Job[?spec.suspend && metadata.labels."kueue.x-k8s.io/queue-name"] &&
        Job[0].metadata.labels."kueue.x-k8s.io/queue-name" != Workload[0].spec.queueName
    invariants:
      - stepId: always.makes-progress/stale-workload
        # The sizes agree.
        observed: 'has \(\S+ (\{.*\})\), and the job \(\S+ \1\); it has been evicted'
        seen: *in-a-script

  - id: D199
    title: An elastic job that is evicted while it waits to grow runs on without quota
    cause: >-
      Kueue finishes the evicted slice, which frees its quota, and goes on with the slice that waits. It never suspends an
      elastic job for a slice that is not admitted.
    component: kueue
    status: open
    link: https://github.com/kubernetes-sigs/kueue/pull/15661
    fix: https://github.com/kubernetes-sigs/kueue/pull/15661
    mergedBy: "2026-09-17"
    requirements: [quota.elastic/evicted-while-growing]
    signature:
      stepId: job.suspended
      state: &evicted-slice-finished >-
        Workload[?metadata.annotations."kueue.x-k8s.io/elastic-job" && status.conditions[?type == 'Evicted' && status == 'True'] &&
        status.conditions[?type == 'Finished' && reason == 'OutOfSync']] &&
        Workload[?metadata.annotations."kueue.x-k8s.io/workload-slice-replacement-for" && !(status.admission)]
    invariants:
      - {stepId: always.charged-for-what-runs/more-main, state: *evicted-slice-finished}

  - id: D200
    title: A suspended job that gets a priority-class label while it has quota never starts, and keeps its quota
    cause: >-
      Kueue's webhook lets a suspended job gain the label, but the API server refuses to give a class to a Workload that has
      quota. Each reconcile ends at that refusal, before it starts or stops the job. v0.18.5 has the fix too.
    component: kueue
    status: fixed
    fixedIn: v0.19.1
    link: https://github.com/kubernetes-sigs/kueue/pull/13780
    fix: https://github.com/kubernetes-sigs/kueue/pull/13780
    mergedBy: "2026-08-05"
    remedy: Give the label when you create the job. To free a job that is stuck, delete it.
    requirements: [adapter.priority-with-quota]
    signature:
      stepId: job.started
      state: &quota-without-class Workload[?status.admission && !(spec.priorityClassRef)]
      log: &class-refused '^(kueue|appwrapper): .*priorityClassRef is immutable while workload quota reserved'
    invariants:
      - {stepId: always.makes-progress/not-started, state: *quota-without-class, log: *class-refused}
      - {stepId: always.comes-to-rest/errors, observed: priorityClassRef is immutable, log: *class-refused}

  - id: D201
    title: A worker cluster that comes back is not offered the jobs that began to wait while it was lost
    cause: >-
      MultiKueue nominates the workers that are connected when it reconciles a Workload, and a worker's return has no
      waiting Workload reconciled. Such a job waits for a busy worker while that one is idle.
    component: kueue
    status: open
    remedy: Change the waiting Workloads, for example by adding an annotation.
    requirements: [multikueue.lost/returns-to-a-waiting-job]
    signature:
      stepId: workload.admitted
      state: >-
        length(MultiKueueCluster[?status.conditions[?type == 'Active' && status == 'True']]) == `2` &&
        Workload[?status.admission && length(status.nominatedClusterNames || `[]`) == `1`]
      seen: &a-worker-was-lost MultiKueueCluster[].status.conditions[] | [?type == 'Active' && status == 'False']
    invariants:
      # The worker that has room is not among the nominated ones.
      - stepId: always.dispatches/not-dispatched
        observed: '(\S+) would admit it; nominated: \[(?![^]]*\1)[^]]'
        state: Script && Workload[?status.nominatedClusterNames && !(status.clusterName)]
        seen: *a-worker-was-lost

  - id: D202
    title: A waiting StatefulSet whose Workload is deleted may get no new one, and never starts
    cause: >-
      Kueue takes the finalizer off a StatefulSet's Workload if it sees that before the first Pod. Such a Workload goes without
      any change to a Pod, and the controller that would make a new one watches only StatefulSets and Pods.
    component: kueue
    status: open
    remedy: Delete one of the StatefulSet's Pods.
    requirements: [adapter.delete-workload/waiting-without-finalizer]
    jobs: [statefulset]
    signature:
      stepId: workload.replaced
      state: "!(Workload[?starts_with(metadata.name, 'statefulset-')]) && Pod[?spec.schedulingGates]"
      log: &no-prebuilt-workload '^kueue: .*(prebuilt workload not found|failed to find a runnable pod in the group)'
    invariants:
      - stepId: always.makes-progress/no-workload
        seen: Script && Workload[?starts_with(metadata.name, 'statefulset-') && !(metadata.finalizers) && !(metadata.deletionTimestamp)]
        log: *no-prebuilt-workload

  - id: D203
    title: An elastic Job that sheds a succeeded Pod after an eviction is charged for too few Pods
    cause: >-
      Kueue's webhook lets reclaimable Pods be taken back only if the Workload is smaller than its admission. One that was
      admitted again without its succeeded Pod is not, so the write is refused, and every reconcile of the job ends there.
    component: kueue
    status: open
    requirements: [adapter.elastic/shrunk-after-a-return]
    jobs: [job]
    signature:
      stepId: workload.reclaims-none
      state: &reclaims-after-a-return >-
        Workload[?metadata.annotations."kueue.x-k8s.io/elastic-job" && status.reclaimablePods && status.schedulingStats.evictions]
      log: &cannot-take-back '^kueue: .*reclaimablePods.*cannot be (removed|less)'
    invariants:
      - {stepId: always.comes-to-rest/errors, observed: reclaimablePods, state: *reclaims-after-a-return, log: *cannot-take-back}
      - {stepId: always.charged-for-what-runs/more-main, state: *reclaims-after-a-return, log: *cannot-take-back}
