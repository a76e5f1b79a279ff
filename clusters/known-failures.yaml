schemaVersion: 1
knownFailures:
  - id: D2
    title: An MPIJob that has run never resumes its launcher
    cause: >-
      To resume the launcher Job the operator first clears its startTime, but its shipped role may not update
      jobs/status. Granting that rule is the whole fix.
    link: https://github.com/kubeflow/mpi-operator/pull/830
    requirements: [suspend.resume, suspend.start-time/renewed, quota.other-flavor]
    jobs: [mpijob]
    versions: {mpi-operator: ">=0.8.1, <=0.8.2"}
    signature:
      step: Pods of the job (run|exist)|resumes with a start time
      state: "Job[?spec.suspend && status.startTime] && MPIJob[?!(spec.runPolicy.suspend)]"
      log: 'mpi-operator: .*cannot update resource .{0,2}jobs/status'

  - id: D1
    title: The launcher of an MPIJob misses what Kueue adds on admission
    cause: >-
      The operator makes the launcher Job while the MPIJob is suspended, and on resume only unsuspends it. From v0.8.0
      it also rewrites that Job's template.
    link: https://github.com/kubeflow/mpi-operator/issues/770
    requirements: [adapter.inject, suspend.resume-directives, quota.other-flavor]
    jobs: [mpijob]
    versions: {mpi-operator: "<0.8.0"}
    signature:
      step: flavor's node labels|the launcher Pod .* must have
      # The launcher Job runs with a nodeSelector other than the one in the MPIJob's launcher template.
      state: >-
        Job[?!(spec.suspend)] &&
        Job[0].spec.template.spec.nodeSelector != MPIJob[0].spec.mpiReplicaSpecs.Launcher.template.spec.nodeSelector

  - id: D3
    title: WaitForWorkersReady is ignored for an MPIJob that was suspended
    cause: >-
      A suspended job has no workers, so all zero of them are ready and the launcher Job is made. Resume then
      unsuspends it without another look at the workers.
    link: https://github.com/kubeflow/mpi-operator/issues/615
    requirements: [suspend.resume-waits]
    jobs: [mpijob]
    versions: {mpi-operator: "<=0.8.2"}
    signature:
      step: no launcher Pod exists until the workers are ready
      seen: Job[?spec.suspend] && MPIJob[?spec.launcherCreationPolicy == 'WaitForWorkersReady']
      state: Job[?!(spec.suspend)]

  - id: D4
    title: WaitForWorkersReady deadlocks under a gang scheduler
    cause: >-
      minMember counts the launcher, which is not created until the workers are ready, which are not scheduled until
      the gang is whole. Setting minAvailable to the number of workers avoids it.
    link: https://github.com/kubeflow/mpi-operator/issues/608
    requirements: [mpijob.wait-workers/default-gang]
    jobs: [mpijob]
    versions: {mpi-operator: "<=0.8.2"}
    signature:
      step: both workers are placed
      state: >-
        !Job && PodGroup[?spec.minMember == `3`] && length(Pod) == `2` &&
        length(Pod[?status.conditions[?type == 'PodScheduled' && status == 'False']]) == `2`
