# What `conformance explain ID --out DIR` adds to an entry of known-failures.yaml. It is model-written, from
# upstream's source. conformance/bug_reports/shipped.py describes the keys.
defects:
  D2:
    consequence: >-
      An MPIJob that was preempted after it had started gets its workers back but no launcher, and holds quota doing
      nothing.
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L691-L703
        says: syncHandler clears the launcher Job's startTime through its status, and gives up the resume if that fails.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/manifests/base/cluster-role.yaml#L53-L61
        says: The shipped role allows updates of jobs, but not of jobs/status.
    proposedFix: Add update on jobs/status to the operator's role.
    script:
      shows:
        - [running_pods, '2']
        - [prints, jobs, .*-launcher, '{.spec.suspend}', 'true']
  D3:
    consequence: Under Kueue the launcher starts before its workers are ready, though the user asked it to wait.
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L665-L679
        says: syncHandler has no workers for a suspended job, so it finds all of them ready and makes the launcher Job.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L690-L713
        says: syncHandler later unsuspends that Job without looking at the launcher's creation policy.
    related:
      - url: https://github.com/kubeflow/mpi-operator/pull/868
        says: It is an open fix that keeps the launcher suspended until the workers are ready.
    proposedFix: Under WaitForWorkersReady, unsuspend the launcher Job only when all workers are ready.
    script:
      shows:
        - [exists, pods, .*-launcher-.*, deletedAt=]
        - [exactly, '0', pods, .*-worker-.*, Ready=True]
  D4:
    consequence: An MPIJob with WaitForWorkersReady never starts under a gang scheduler.
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/podgroup.go#L392-L397
        says: calculateMinAvailable counts the launcher in the gang, whatever its creation policy.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L677-L686
        says: syncHandler makes no launcher until the workers are ready.
    proposedFix: Leave the launcher out of the default minMember and minResources under WaitForWorkersReady.
    script:
      options: [--gang-scheduler=coscheduling]
      shows:
        - [exactly, '2', pods, .*-worker-.*, PodScheduled=False]
        - [not, exists, jobs, .*]
  D5:
    consequence: The workers of a finished MPIJob keep their nodes while Kueue gives their quota to other jobs.
    exceedsQuota: true
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/apis/kubeflow/v2beta1/types.go#L108-L110
        says: The field's description gives Running as the default.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/apis/kubeflow/v2beta1/default.go#L52-L55
        says: setDefaultsRunPolicy sets None.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L625-L633
        says: syncHandler then leaves a finished job's workers alone.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L452-L462
        says: ReconcileGenericJob finishes the Workload without asking whether Pods still run.
    proposedFix: >-
      Default cleanPodPolicy to Running as described, or have Kueue's webhook set it for the jobs that it manages.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Finished=True]
        - [running_pods, '2']
  D6:
    consequence: With Koordinator as the scheduler, part of a job's Pods can be bound and wait for the rest.
    code:
      - url: https://github.com/koordinator-sh/koordinator/blob/989ca85c62abcca92b303aa12fd2ccff2ed30fed/apis/thirdparty/scheduler-plugins/pkg/apis/scheduling/register.go#L19-L22
        says: Koordinator's own copy of the PodGroup API has the group scheduling.sigs.k8s.io.
      - url: https://github.com/koordinator-sh/koordinator/blob/989ca85c62abcca92b303aa12fd2ccff2ed30fed/pkg/scheduler/plugins/coscheduling/util/gang_helper.go#L44-L56
        says: >-
          GetGangNameByPod knows the labels of that group and Koordinator's annotation, and not the label that operators
          set.
    proposedFix: Have Koordinator also read the PodGroups and the Pod label of scheduling.x-k8s.io.
    noScript: it needs Koordinator's scheduler
  D8:
    rank: 5
    consequence: Workers of a shrunk and suspended MPIJob keep their nodes while Kueue gives their quota to other jobs.
    exceedsQuota: true
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L665-L676
        says: >-
          syncHandler calls getOrCreateWorker, the only code that removes surplus workers, only while the job is not
          suspended.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L1062-L1069
        says: >-
          deleteWorkerPods goes through the names 0 to replicas-1 of the new spec, so it never meets a worker with a
          higher index.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L743-L755
        says: cleanUpWorkerPods then reports no active workers, which tells Kueue that the quota can be freed.
    proposedFix: >-
      Have deleteWorkerPods list the job's workers by their labels, as getOrCreateWorker does, and delete all of them.
    fixWasTried: true
    script:
      shows:
        - [prints, mpijobs, .*, '{.spec.runPolicy.suspend}', 'true']
        - [running_pods, '1']
  D10:
    consequence: A JobSet that moves to another flavor keeps the old flavor's selector, so its Pods may fit no node.
    code:
      - url: https://github.com/kubernetes-sigs/jobset/blob/f22e565ac3cc3265c7c45ef67ecffdc689af5d77/pkg/controllers/jobset_controller.go#L657-L676
        says: >-
          resumeJob merges the template's selector, tolerations and gates into those that the Job has, so nothing of the
          first admission is removed.
    proposedFix: In resumeJob, replace these fields with the template's, and add back only what JobSet itself sets.
    script:
      shows:
        - [prints, pods, .*, '{.spec.tolerations[*].key}', example.com/first]
  D11:
    consequence: >-
      A TrainJob's Pods lose their runtime's tolerations, and may not be scheduled on the nodes meant for them.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/trainjob/trainjob_controller.go#L276-L304
        says: RunWithPodSetsInfo puts only the admission's tolerations into its runtime patch.
      - url: https://github.com/kubeflow/trainer/blob/dc7656ad878916f526cd401f30a347574cd47877/pkg/runtime/core/trainingruntime.go#L218-L234
        says: mergeRuntimePatches applies that as a strategic merge patch, which replaces the whole list of tolerations.
    proposedFix: Put the runtime's own tolerations into the patch along with the admission's.
  D12:
    consequence: >-
      A TrainJob runs with a label, annotation or selector of its template replaced by an admission check, and nobody is
      told.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/trainjob/trainjob_controller.go#L276-L304
        says: >-
          RunWithPodSetsInfo writes the admission's values into a runtime patch without comparing them with the
          template.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/podset/podset.go#L119-L128
        says: Merge, which the other adapters go through, is where a conflict would have been refused.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/15162
        says: >-
          It stopped the same runtime patch from replacing the template's tolerations, and is not about conflicting
          labels, annotations or selectors.
      - url: https://github.com/kubernetes-sigs/kueue/pull/1180
        says: It brought in the updates from admission checks, with the rule that a conflict in any field is an error.
    proposedFix: >-
      Merge the admission's values into the child JobSet's templates first, and return the error of a conflict.
    script:
      shows:
        - [prints, pods, .*, '{.metadata.labels.side}', check]
  D13:
    consequence: A TrainJob that waits or has ended still has a PodGroup, for which a gang scheduler may keep resources.
    code:
      - url: https://github.com/kubeflow/trainer/blob/dc7656ad878916f526cd401f30a347574cd47877/pkg/runtime/framework/plugins/coscheduling/coscheduling.go#L93-L138
        says: Build makes the PodGroup for a suspended job too, and has no case that removes it.
    proposedFix: Make the PodGroup only while the TrainJob runs, and delete it on suspension and at the end.
    script:
      options: [--gang-scheduler=coscheduling]
      shows:
        - [exists, trainjobs, .*, Failed=True]
        - [exists, podgroups.scheduling.x-k8s.io, .*]
      test: gang.podgroup-finish
  D14:
    consequence: >-
      A gang whose containers give only limits passes the scheduler's check of resources though the cluster has no room
      for it.
    code:
      - url: https://github.com/kubeflow/trainer/blob/dc7656ad878916f526cd401f30a347574cd47877/pkg/runtime/runtime.go#L140-L155
        says: WithPodSet sums the template's requests without filling in missing ones from the limits.
      - url: https://github.com/kubeflow/trainer/blob/dc7656ad878916f526cd401f30a347574cd47877/pkg/runtime/framework/plugins/coscheduling/coscheduling.go#L110-L127
        says: Build makes minResources from that sum.
    related:
      - url: https://github.com/kubeflow/trainer/pull/2982
        says: >-
          It corrected a minResources that ignored resourcesPerNode, which is another way for the same sum to be too
          low.
    proposedFix: Use a container's limit wherever it has no request for the resource.
    script:
      options: [--gang-scheduler=coscheduling]
      shows:
        - [exists, podgroups.scheduling.x-k8s.io, .*]
        - [not, prints, podgroups.scheduling.x-k8s.io, .*, '{.spec.minResources.cpu}', .]
  D16:
    consequence: A job of training-operator with an invalid pod set group is accepted, and its owner gets no error.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/kubeflow/kubeflowjob/kubeflowjob_controller.go#L190-L223
        says: ValidateOnCreate checks each template's topology request by itself, and never the groups.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/jobset/jobset_webhook.go#L147-L151
        says: validateTopologyRequest for a JobSet shows the check of groups that is missing.
    proposedFix: Call the shared check of pod set groups from ValidateOnCreate too.
    script:
      shows:
        - [exists, tfjobs, .*]
  D17:
    consequence: >-
      Scaling down an MPIJob that has runLauncherAsWorker kills a worker that should stay, and with it that worker's MPI
      ranks.
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L1487-L1494
        says: workerReplicaIndexLabel labels worker i with i+1 when the launcher also works.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L998-L1014
        says: >-
          getOrCreateWorker compares that label with the new replica count without taking the 1 off, so it also deletes
          the last worker to be kept.
    related:
      - url: https://github.com/kubeflow/mpi-operator/pull/690
        says: >-
          It added 1 to the workers' index label under runLauncherAsWorker, and left the comparison for shrinking as it
          was.
    proposedFix: >-
      In getOrCreateWorker, take 1 off the label's value before the comparison when runLauncherAsWorker is set.
    script:
      shows:
        - [was_replaced, .*-worker-0]
      lasting: 0
  D18:
    consequence: A gang with sidecars passes the scheduler's check of resources with less than it needs.
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/podgroup.go#L378-L387
        says: calPGMinResource adds up only the ordinary containers.
    proposedFix: Work out each Pod's requests as Kubernetes does, with its sidecars.
    script:
      options: [--gang-scheduler=coscheduling]
      shows:
        - [prints, podgroups.scheduling.x-k8s.io, .*, '{.spec.minResources.cpu}', ^30m$]
  D19:
    consequence: After a worker is evicted, the launcher and the other workers run on with no quota.
    exceedsQuota: true
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L1159-L1164
        says: updateMPIJobStatus marks the job failed for an evicted worker, and sets no completionTime.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L625-L633
        says: syncHandler cleans up only a finished job that has a completionTime.
    proposedFix: Set the completionTime when an eviction fails the job, and stop the launcher Job too.
    script:
      shows:
        - [exists, mpijobs, .*, Failed=True]
        - [running_pods, '2']
  D20:
    consequence: A user's edit of a running job's template is accepted, and is gone after the next eviction.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L1726-L1732
        says: GetPodSetsInfoFromWorkload takes the values to restore from the Workload's copy of the template.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/podset/podset.go#L216-L239
        says: RestorePodSpec overwrites the labels, annotations, selector and tolerations whole with that copy.
    proposedFix: Remove only what the admission added, or refuse such edits while the job runs.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Evicted=True]
        - [not, prints, mpijobs, .*, '{.spec.mpiReplicaSpecs.*.template.metadata.labels.mine}', added]
      job: mpijob
  D21:
    consequence: >-
      A user who lowers the launcher's requests while the job waits is charged the lower amount and runs with the
      higher.
    exceedsQuota: true
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L677-L679
        says: syncHandler makes the launcher Job once, even while the MPIJob is suspended.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L1685-L1692
        says: >-
          syncLauncherSchedulingDirectives renews its metadata and scheduling fields on resume, and not its containers.
    related:
      - url: https://github.com/kubeflow/mpi-operator/pull/670
        says: >-
          It proposed making no launcher Job while the job is suspended, for the sake of the selector; it was closed.
      - url: https://github.com/kubeflow/mpi-operator/issues/687
        says: It is closed as fixed, and its fix renews only the launcher's scheduling fields.
    proposedFix: On resume, make the launcher Job anew if its containers differ from the template's.
    script:
      shows:
        - [prints, pods, .*-launcher-.*, '{.status.phase} {.spec.containers[0].resources.requests.cpu}', Running 20m]
  D22:
    consequence: >-
      A gang whose workers outrank its launcher asks for more than its minimum, and can wait though it would fit.
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/podgroup.go#L357-L376
        says: >-
          calPGMinResource cuts the second pod set to minMember-1 and keeps the first whole, which assumes that the
          first is the single launcher.
    related:
      - url: https://github.com/kubeflow/mpi-operator/pull/543
        says: >-
          It corrected the same cut for a launcher and workers of equal priority, and not for workers of higher
          priority.
    proposedFix: >-
      Go through the pod sets by priority, and take from each only as many Pods as are still needed for minMember.
    script:
      options: [--gang-scheduler=coscheduling]
      shows:
        - [prints, podgroups.scheduling.x-k8s.io, .*, '{.spec.minResources.cpu}', ^50m$]
  D27:
    consequence: The workers of a finished job keep their nodes while Kueue gives their quota to other jobs.
    exceedsQuota: true
    code:
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/apis/kubeflow.org/v1/pytorch_defaults.go#L78-L81
        says: SetDefaults_PyTorchJob sets cleanPodPolicy to None, as do the defaults of the other kinds.
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/controller.v1/common/job.go#L43-L51
        says: DeletePodsAndServices then deletes nothing of a finished job.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L452-L462
        says: ReconcileGenericJob finishes the Workload without asking whether Pods still run.
    proposedFix: >-
      Have Kueue's webhook set cleanPodPolicy to Running for the jobs that it manages, or keep the quota until the Pods
      have ended.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Finished=True]
        - [running_pods, '2']
  D28:
    consequence: A gang with sidecars passes the scheduler's check of resources with less than it needs.
    code:
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/controller.v1/common/util.go#L126-L144
        says: CalcPGMinResources adds up only the ordinary containers.
    proposedFix: Work out each Pod's requests as Kubernetes does, with its sidecars.
    script:
      options: [--gang-scheduler=coscheduling]
      shows:
        - [prints, podgroups.scheduling.x-k8s.io, .*, '{.spec.minResources.cpu}', ^30m$]
  D29:
    consequence: >-
      In a namespace with a default request, a container with only a large limit gets that much and is charged the
      default.
    exceedsQuota: true
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/resources.go#L136-L145
        says: AdjustResources applies the LimitRange first, and copies limits into missing requests last.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/resources.go#L92-L96
        says: handlePodLimitRange has by then filled the missing request with the default.
    proposedFix: Copy the limits into missing requests before the LimitRange's defaults are applied.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.admission.podSetAssignments[*].resourceUsage.cpu}', ^40m$]
  D30:
    consequence: A job that Kueue has deactivated stays out of the queue after its owner reactivates it.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L1770-L1774
        says: Evict adds the cause to the reason of a deactivation.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L556-L564
        says: ReconcileGenericJob copies that longer reason into the Requeued condition.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L450-L455
        says: Reconcile sets Requeued to true again only for the bare reason.
    proposedFix: Treat every reason that begins with Deactivated as a deactivation.
  D32:
    consequence: A Job that was admitted in part holds quota for Pods that it will never run.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/job/job_controller.go#L235-L240
        says: ReclaimablePods counts from the Job's parallelism, which is the admitted size.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L589-L603
        says: podSetsCountsAfterReclaim takes that count from the size in the spec.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L687-L691
        says: totalRequestsFromAdmission frees quota only if the result is below the admitted size.
    proposedFix: For a Workload that has quota, take the reclaimable Pods from the admitted count.
    script:
      shows:
        - [running_pods, '1']
        - [prints, clusterqueues, .*, '{.status.flavorsReservation[*].resources[?(@.name=="cpu")].total}', ^20m$]
  D33:
    consequence: A restarted JobSet runs all its replicas while it is charged only for those that had not succeeded.
    exceedsQuota: true
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/jobset/jobset_controller.go#L192-L210
        says: ReclaimablePods gives back the Pods of succeeded Jobs, even if a restart can run them again.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/webhooks/workload_webhook.go#L382-L392
        says: validateReclaimablePodsUpdate refuses to lower or remove the count while the Workload has quota.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L501-L506
        says: ReconcileGenericJob then fails at this step each time, and leaves the job running.
    proposedFix: Give nothing back for a JobSet that may still restart, or evict it when its reclaimable count falls.
    script:
      shows:
        - [prints, jobsets, .*, '{.status.restarts}', ^1$]
        - [running_pods, '4']
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.reclaimablePods[*].count}', '[1-9]']
  D34:
    consequence: A job whose size is no multiple of its slice size holds full quota while its last Pods never start.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/tas_validation.go#L188-L193
        says: ValidateSliceSizeAnnotationUpperBound checks only that a slice is no larger than the pod set.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L1532-L1537
        says: updateCountsToMinimumGeneric divides the count by the slice size and drops the remainder.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/tas/topology_ungater.go#L392-L410
        says: assignGatedPodsToDomainsGreedy ungates only as many Pods as the assignment has places.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/15446
        says: It proposes to refuse a slice size that does not divide the count.
    proposedFix: Refuse such a slice size, or place the remaining Pods as a last, smaller slice.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
        - [prints, pods, .*, '{.spec.schedulingGates[*].name}', topology]
  D35:
    consequence: An MPIJob whose workers the API server refuses holds its quota and never fails.
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L1020-L1030
        says: getOrCreateWorker treats every refusal as one to retry.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L672-L675
        says: syncHandler returns that error before it writes any status.
    proposedFix: Mark the job failed when a worker is refused as invalid.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True, '!Finished=True']
        - [not, exists, pods, .*-worker-.*]
  D36:
    consequence: Jobs that a LimitRange kept out go on waiting after an admin has widened it.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L1456-L1478
        says: queueReconcileForPending hands the waiting Workloads to the queues again as plain updates.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/cluster_queue.go#L295-L313
        says: PushOrUpdate leaves an inadmissible Workload where it is if nothing in the Workload has changed.
    proposedFix: On a change to a LimitRange, retry the inadmissible Workloads of that namespace's ClusterQueues.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
  D37:
    rank: 15
    consequence: >-
      With waitForPodsReady, a job whose Pods are partly pending or no longer ready counts as ready, so it is never
      timed out and holds its quota.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/kubeflow/kubeflowjob/kubeflowjob_controller.go#L138-L145
        says: PodsReady for training-operator's kinds looks only at the job's Running condition.
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/controller.v1/pytorch/pytorchjob_controller.go#L383-L388
        says: UpdateJobStatus sets Running on a PyTorchJob as soon as the master runs, whatever the workers do.
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/controller.v1/jax/jaxjob_controller.go#L382-L387
        says: UpdateJobStatus sets Running on a JAXJob as soon as any one worker runs.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/mpijob/mpijob_controller.go#L199-L206
        says: >-
          PodsReady for an MPIJob also mirrors Running, which mpi-operator works out from Pod phases and not from
          readiness.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/raycluster/raycluster_controller.go#L135-L137
        says: PodsReady for a RayCluster mirrors its state, as that for a RayJob does.
      - url: https://github.com/ray-project/kuberay/blob/598eb66aa077c55ae04fa87b192238a3ec184e88/ray-operator/controllers/ray/raycluster_controller.go#L1615-L1620
        says: calculateStatus sets the state to ready once all Pods are, and has no branch that takes it back.
    proposedFix: >-
      For Kubeflow's kinds, report PodsReady only when the active and succeeded replicas of each type reach the spec.
      That cures pending Pods. A Pod that runs but is no longer ready needs a ready count from the operators.
    fixWasTried: true
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, tfjob-d37-job3-.*, PodsReady=True]
        - [exists, pods, .*, phase=Pending]
  D41:
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
      options: [--use=kueue=v0.17.0]
  D62:
    rank: 14
    consequence: >-
      A job that has hit its time limit cannot be run again by setting spec.active, because Kueue switches it off at
      once.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L735-L763
        says: >-
          reconcileMaxExecutionTime does not skip a Workload that is inactive or evicted, so while the Pods are ending
          it sets DeactivationTarget a second time.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L485-L508
        says: >-
          Reconcile removes that condition from an inactive Workload only along with an eviction or a reset of the
          requeue state, and neither is due any more.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L405-L410
        says: On reactivation Reconcile finds the leftover condition and sets spec.active to false again.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/admissionchecks.go#L74-L85
        says: >-
          SyncAdmittedCondition adds the finished run to the accumulated time after the limit's handler has reset it, so
          a new admission would start with no time left.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/2174
        says: >-
          A reactivated Workload was deactivated again at once, but through a leftover requeue count of
          waitForPodsReady; it is fixed.
    proposedFix: >-
      Return early from reconcileMaxExecutionTime for a Workload that is inactive or evicted, as
      reconcileNotReadyTimeout does. Also leave the run that hit the limit out of the accumulated time. On v0.17.8 the
      fix of D30 is needed too.
    fixWasTried: true
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.spec.active}', 'false']
  D63:
    consequence: A job whose copy on the worker was changed stays evicted on the manager and keeps its quota.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/multikueue/workload.go#L373-L390
        says: >-
          reconcileGroup sets the check to Retry for a copy that is out of step, and from then on returns before it
          copies the job's status.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L548-L554
        says: ReconcileGenericJob waits for that status to show no active Pods before it frees the quota.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/9670
        says: It fixed the same missing copy of the status for an eviction on the worker.
    proposedFix: Go on copying the job's status from the worker while the manager's Workload is evicted.
    script:
      shows:
        - [exists, workload.kueue.x-k8s.io, '.*', QuotaReserved=True, Evicted=True]
  D64:
    rank: 13
    consequence: A JobSet whose slices are larger than one of its Jobs holds quota and never gets a Pod.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/jobset/jobset_webhook.go#L161-L162
        says: >-
          validateTopologyRequest for a JobSet accepts the slice size, since it compares it with the Pods of all
          replicas together.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/job/job_webhook.go#L252-L261
        says: validateTopologyRequest for a batch Job repeats the check on each child Job, with that Job's Pods alone.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/tas_validation.go#L188-L193
        says: ValidateSliceSizeAnnotationUpperBound then refuses the child Job.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/15446
        says: >-
          It adds a rule that the slice size divides the count to the same function, which child Jobs would meet too; it
          is not about child Jobs.
    proposedFix: >-
      Skip the upper bound of the slice size in the Job webhook when the Job's owner is a kind that Kueue manages, since
      the owner has been checked.
    fixWasTried: true
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
        - [not, exists, pods, .*-workers-.*]
  D65:
    consequence: A Workload whose topology request cannot be met waits with no condition that says why.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/scheduler/flavorassigner/flavorassigner.go#L954-L993
        says: >-
          resolveNoFitReason takes the reason from the flavors that did not fit, and so finds none when the error came
          after the flavors were chosen.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/scheduler/scheduler.go#L430-L434
        says: processEntry takes over the empty reason.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/scheduler/scheduler.go#L1187-L1198
        says: requeueAndUpdate writes a condition with that reason, which the API server refuses.
    proposedFix: Give an assignment that ends in an error a reason of its own, and never write an empty one.
    script:
      options: [--use=kueue=main]
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True', '!QuotaReserved=False']
  D68:
    consequence: >-
      After an outage of its worker, a job holds quota on the manager and never becomes admitted, while its old copy
      runs on.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L1831-L1843
        says: prepareForEviction clears both the Workload's cluster name and its nominated clusters.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/multikueue/workload.go#L542-L589
        says: >-
          reconcileGroup takes the returned worker's old copy for the new admission, and returns before the step that
          nominates workers.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/multikueue/workload.go#L1087-L1093
        says: >-
          syncReservingRemoteState writes that worker as the cluster name, though it is not among the nominated ones.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/webhooks/workload_webhook.go#L443-L448
        says: validateClusterNameUpdate refuses the write, at every retry.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/9359
        says: >-
          It has the same outage and return, but is about a Workload that had lost its MultiKueue check; it is merged.
      - url: https://github.com/kubernetes-sigs/kueue/pull/11378
        says: >-
          It is about a stale cluster name that kept a Workload from being admitted again after an eviction on a
          reachable worker; it is merged.
    proposedFix: >-
      When an admitted copy is on a worker that is neither the Workload's cluster nor nominated, nominate that worker
      first and set the cluster name in the next reconcile. Deleting the old copy would do as well.
    script:
      job: mpijob
      shows:
        - [exactly, '2', multikueuecluster.kueue.x-k8s.io, 'd68-.*', Active=True]
        - [exists, workload.kueue.x-k8s.io, '.*', QuotaReserved=True, '!Admitted=True']
      lasting: 15
  D69:
    rank: 9
    consequence: When a worker cluster is lost, its running jobs stay evicted on the manager and keep their quota.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/multikueue/workload.go#L521-L539
        says: >-
          reconcileGroup sets the check to Retry once the worker has been lost for long enough, and leaves the manager's
          job with the status that it last copied.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L548-L554
        says: ReconcileGenericJob frees an evicted Workload's quota only when the job reports no active Pods.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/job/job_controller.go#L159-L161
        says: IsActive reads that copied status, which only the lost worker could bring up to date.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/9338
        says: >-
          The manager kept the admission for the same reason after an eviction on a reachable worker; that case is
          fixed.
      - url: https://github.com/kubernetes-sigs/kueue/pull/9670
        says: It fixes that case by copying the job's status from the worker, which cannot be done from a lost one.
    proposedFix: >-
      When a check has evicted a Workload and no reachable worker has an admitted or evicted copy, have MultiKueue free
      the quota itself.
    fixWasTried: true
    script:
      shows:
        - [exists, workload.kueue.x-k8s.io, '.*', Admitted=True, Evicted=True]
  D73:
    rank: 2
    consequence: A user who sets minReplicas above replicas gets Ray workers that no quota is charged for.
    exceedsQuota: true
    code:
      - url: https://github.com/ray-project/kuberay/blob/598eb66aa077c55ae04fa87b192238a3ec184e88/ray-operator/apis/ray/v1/raycluster_types.go#L165-L171
        says: The API defaults a group's replicas to 0, so giving minReplicas alone is enough.
      - url: https://github.com/ray-project/kuberay/blob/598eb66aa077c55ae04fa87b192238a3ec184e88/ray-operator/controllers/ray/utils/util.go#L387-L405
        says: GetWorkerGroupDesiredReplicas raises the number of workers to minReplicas.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/raycluster/common.go#L86-L99
        says: BuildPodSets takes the count from replicas and numOfHosts, and never reads minReplicas.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/3408
        says: It corrected the same count for numOfHosts, and not for minReplicas.
      - url: https://github.com/kubernetes-sigs/kueue/pull/14909
        says: It reads minReplicas for partial scale-up of elastic clusters, and not as a floor for the count.
    proposedFix: In BuildPodSets, raise the count to minReplicas before it is multiplied by numOfHosts.
    fixWasTried: true
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.spec.podSets[*].count}', ^1 2$]
  D74:
    consequence: Another job is admitted while the Pods of an evicted RayCluster still hold their nodes.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/raycluster/raycluster_controller.go#L90-L92
        says: IsActive is true only in the state ready.
      - url: https://github.com/ray-project/kuberay/blob/598eb66aa077c55ae04fa87b192238a3ec184e88/ray-operator/controllers/ray/raycluster_controller.go#L1615-L1620
        says: calculateStatus sets that state only once every Pod is up.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L553-L569
        says: ReconcileGenericJob so frees the quota at once.
    proposedFix: Count a RayCluster as active until KubeRay reports it suspended.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Evicted=True, QuotaReserved=False]
        - [exists, pods, .*, phase=Running, deletedAt=]
  D76:
    consequence: An AppWrapper with a Pod that is no longer ready is never timed out by Kueue's recoveryTimeout.
    code:
      - url: https://github.com/project-codeflare/appwrapper/blob/5bd2a4e62de77d93b9841214ce19525f7fa8b634/internal/controller/appwrapper/appwrapper_controller.go#L547-L553
        says: getPodStatus counts Pods by phase, and does not read their Ready condition.
      - url: https://github.com/project-codeflare/appwrapper/blob/5bd2a4e62de77d93b9841214ce19525f7fa8b634/internal/controller/appwrapper/appwrapper_controller.go#L343-L349
        says: Reconcile sets PodsReady from that count.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/appwrapper/appwrapper_controller.go#L203-L205
        says: PodsReady in Kueue mirrors the condition.
    related:
      - url: https://github.com/project-codeflare/appwrapper/pull/20
        says: It brought in PodsReady, and based it on counts of the Pods by status.
    proposedFix: Count ready Pods separately, and set PodsReady from them.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, PodsReady=True]
        - [exists, pods, .*, phase=Running, Ready=False]
  D78:
    consequence: A resumed RayCluster holds quota with no workers for 30 seconds or more.
    code:
      - url: https://github.com/ray-project/kuberay/blob/598eb66aa077c55ae04fa87b192238a3ec184e88/ray-operator/controllers/ray/raycluster_controller.go#L647-L660
        says: reconcilePods deletes all Pods on suspension, and keeps its record of the Pods that it expects to see.
      - url: https://github.com/ray-project/kuberay/blob/598eb66aa077c55ae04fa87b192238a3ec184e88/ray-operator/controllers/ray/expectations/scale_expectations.go#L73-L84
        says: isPodScaled goes on waiting for the deleted Pod until a timeout.
      - url: https://github.com/ray-project/kuberay/blob/598eb66aa077c55ae04fa87b192238a3ec184e88/ray-operator/controllers/ray/raycluster_controller.go#L767-L771
        says: reconcilePods skips the worker group meanwhile.
    related:
      - url: https://github.com/ray-project/kuberay/issues/2566
        says: It lists suspension while expectations are unmet as a possible corner case, and is closed.
      - url: https://github.com/ray-project/kuberay/pull/2150
        says: >-
          It brought in the expectations, with the timeout meant for a new Pod that another component deletes at once.
    proposedFix: Clear the cluster's expectations when its Pods are deleted for a suspension.
    noScript: it is a race
  D79:
    consequence: Tools that read the Workload report a failed group of Pods as a success.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/pod/pod_controller.go#L354-L391
        says: Finished starts with success set to true, and for a group never changes it.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/2026
        says: It brought in the reasons Succeeded and Failed.
    proposedFix: For a group, report success only if all its Pods have succeeded.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.conditions[?(@.type=="Finished")].reason}', Succeeded]
  D80:
    consequence: >-
      A user's change of the priority class is accepted, and the job is still queued and preempted at its old priority.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_webhook.go#L155-L163
        says: ValidateUpdate accepts a new class on a StatefulSet.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_reconciler.go#L243-L257
        says: reconcileWorkload brings the queue name of an existing Workload up to date, and never its priority.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/leaderworkerset/leaderworkerset_webhook.go#L174-L179
        says: ValidateUpdate takes a LeaderWorkerSet with no ready replica for suspended, and so lets a class be added.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/leaderworkerset/leaderworkerset_reconciler.go#L428-L432
        says: updateWorkload then tries to give the admitted Workload that class.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/apis/kueue/v1beta2/workload_types.go#L1124-L1124
        says: This rule of the Workload refuses to add a class while it has quota.
    proposedFix: >-
      Update the Workload's priority in the StatefulSet's reconciler. In both webhooks, decide whether a class may be
      added by whether the Workload has quota, and not by the ready replicas.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.spec.priority}', ^1$]
  D82:
    consequence: >-
      Pods of a StatefulSet or LeaderWorkerSet that has no quota lose Kueue's gate, and could be bound before Kueue
      deletes them.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/util/statefulset/statefulset.go#L49-L52
        says: shouldUngatePod is true of every Pod of the old revision during an update, whether or not it is admitted.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/util/statefulset/statefulset.go#L29-L34
        says: UngateAndFinalizePod then lifts the gate.
    proposedFix: Delete such Pods, or only remove their finalizer, and leave the gate on.
    script:
      shows:
        - [lost_its_gate, 'd82-job3-.*']
      lasting: 0
  D83:
    consequence: >-
      When a node fails under a group of Pods of which one has succeeded, the group gets no other node and its
      replacement Pod never starts.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L687-L691
        says: totalRequestsFromAdmission lowers the pod set's count and requests by the Pods whose quota was given back.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L792-L797
        says: admit builds a whole new admission from those lowered figures, though only the nodes were to change.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/webhooks/workload_webhook.go#L335-L350
        says: validateAdmissionUpdate allows only the topology of an admission to change, and refuses the write.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L831-L842
        says: admit then drops the still admitted Workload from the scheduler's cache and tries again.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/15658
        says: >-
          It is about a second pass that works from an outdated Workload and overwrites the assignment, and not about
          reclaimed Pods.
    proposedFix: >-
      In a second pass, keep each pod set's count and resource usage from the present admission, and change only its
      topology.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.unhealthyNodes[*].name}', .]
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
  D84:
    consequence: Pods get the same toleration twice, which is harmless but makes them differ from what was asked for.
    code:
      - url: https://github.com/project-codeflare/appwrapper/blob/5bd2a4e62de77d93b9841214ce19525f7fa8b634/internal/controller/appwrapper/resource_management.go#L266-L276
        says: createComponent appends each of Kueue's tolerations without looking for an equal one.
    proposedFix: Append only the tolerations that the template lacks.
    script:
      shows:
        - [prints, pods, .*, '{.spec.tolerations[*].key}', example.com/shared.*example.com/shared]
  D85:
    rank: 3
    consequence: >-
      Sidecars, runtime overhead and Pod-level requests inside an AppWrapper run with too little quota or none.
    exceedsQuota: true
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/appwrapper/appwrapper_controller.go#L122-L128
        says: PodSets takes the templates from AppWrapper's library.
      - url: https://github.com/project-codeflare/appwrapper/blob/5bd2a4e62de77d93b9841214ce19525f7fa8b634/pkg/utils/utils.go#L96-L138
        says: GetPodTemplateSpec copies a fixed list of fields, without runtimeClassName and the Pod's own resources.
      - url: https://github.com/project-codeflare/appwrapper/blob/5bd2a4e62de77d93b9841214ce19525f7fa8b634/pkg/utils/utils.go#L141-L173
        says: copyContainers leaves out restartPolicy, so a sidecar is counted as an ordinary init container.
    related:
      - url: https://github.com/project-codeflare/appwrapper/pull/151
        says: It brought in the copying of chosen fields only; it does not report the wrong charge.
    proposedFix: >-
      In AppWrapper's library, also copy each container's restartPolicy and the Pod's runtimeClassName and resources.
      Kueue then needs that release of the library.
    fixWasTried: true
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.admission.podSetAssignments[*].resourceUsage.cpu}', ^40m]
  D86:
    consequence: An AppWrapper with contradictory topology annotations is accepted, and its owner gets no error.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/appwrapper/appwrapper_controller.go#L49-L54
        says: The AppWrapper uses the base webhook and adds no validation of its own.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/base_webhook.go#L82-L95
        says: ValidateCreate so runs only the common checks, which leave out topology.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/7061
        says: It added the validation of pod set groups to several other kinds, and not to AppWrapper.
      - url: https://github.com/kubernetes-sigs/kueue/pull/4338
        says: It completed the topology requests that Kueue reads from an AppWrapper, and is not about validating them.
    proposedFix: Give the AppWrapper adapter a validation that checks the topology requests and groups of its templates.
    script:
      shows:
        - [exists, appwrappers, .*]
  D87:
    consequence: A Job that is a gang and is admitted in part holds its quota and never starts.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/job/job_controller.go#L434-L441
        says: minPodsCount reads only Kueue's annotation, and knows nothing of the gang's size.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/job/job_controller.go#L359-L364
        says: RunWithPodSetsInfo lowers the Job's parallelism to the admitted count.
      - url: https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/apis/batch/validation/validation.go#L673-L686
        says: validateGangMinCount refuses a parallelism below the gang's minCount.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L584-L596
        says: ReconcileGenericJob retries the refused start without end, and keeps the quota.
    proposedFix: >-
      Never admit fewer Pods than the gang's minCount, and refuse partial admission for a gang on Kubernetes 1.36, where
      its parallelism cannot change.
    script:
      options: [--gang-scheduler=native]
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
        - [prints, jobs, .*, '{.spec.suspend}', 'true']
  D88:
    consequence: A Job that must start all at once is scheduled Pod by Pod on its worker cluster.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/job/job_multikueue_adapter.go#L85-L102
        says: SyncJob copies the spec through the Go type of Kubernetes 1.35, which has no scheduling field.
    proposedFix: Build Kueue with the API of Kubernetes 1.37, or copy the Job as an unstructured object.
    noScript: its test has not been recorded on Kubernetes 1.37
  D89:
    consequence: A gang Job with fewer completions than its parallelism never starts, and holds its quota.
    code:
      - url: https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/controller/job/job_scheduling_manager.go#L529-L536
        says: buildWorkloadItem passes the parallelism as the gang's default size, without regard to the completions.
      - url: https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/controller/job/job_controller.go#L1784-L1790
        says: manageJob makes no more Pods than there are completions left.
      - url: https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/scheduler/framework/plugins/gangscheduling/gangscheduling.go#L274-L277
        says: >-
          The gang plugin's preEnqueueHierarchiesDisabled keeps the Pods out of the queue until there are minCount of
          them.
    proposedFix: Default the gang's size to the smaller of parallelism and completions.
    script:
      options: [--gang-scheduler=native]
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
        - [exists, pods, .*]
        - [running_pods, '0']
  D90:
    consequence: A gang is given nodes that its own constraint forbids, and holds quota with no Pod bound.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/job/job_controller.go#L337-L345
        says: PodSets makes the topology request from the template's annotations alone, and never reads the PodGroup.
    proposedFix: Turn the PodGroup's topology constraint into a required topology of the pod set.
    script:
      options: [--gang-scheduler=native]
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
        - [exists, pods, .*]
        - [running_pods, '0']
      job: podgroup
  D91:
    consequence: >-
      The admitted Pods of a gang hold quota without running, and two such gangs can block each other for good.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/pod/event_handlers.go#L45-L62
        says: >-
          reconcileRequestForPod groups Pods only by Kueue's own group name, so each Pod of a native PodGroup is a job
          by itself.
    proposedFix: Give the Pods of one native PodGroup a single Workload.
    script:
      job: deployment
      options: [--gang-scheduler=native]
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
        - [exists, pods, .*]
        - [running_pods, '0']
  D94:
    consequence: The manager cluster's operator also acts on a JAXJob that is meant to run only on a worker.
    code:
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/controller.v1/jax/jaxjob_controller.go#L122-L152
        says: Reconcile for a JAXJob never looks at managedBy.
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/controller.v1/pytorch/pytorchjob_controller.go#L135-L138
        says: Reconcile for a PyTorchJob has the check that is missing.
    related:
      - url: https://github.com/kubeflow/trainer/pull/2203
        says: It added the check of managedBy to the controllers of the other kinds.
      - url: https://github.com/kubeflow/trainer/issues/3632
        says: It reports the same omission in the controller for TrainJob; that one is fixed.
    proposedFix: Add the same check of managedBy to the JAXJob's controller.
    script:
      shows:
        - [exists, pod, 'd94-job1-.*']
  D97:
    consequence: >-
      A group whose containers give only limits passes the scheduler's check of resources though the cluster has no room
      for it.
    code:
      - url: https://github.com/kubernetes-sigs/lws/blob/fc19b9ae9b0113d228ba15f4b62b06bea434b510/pkg/utils/utils.go#L84-L103
        says: CalculatePGMinResources sums the templates' requests without filling in missing ones from the limits.
    proposedFix: Use a container's limit wherever it has no request for the resource.
    script:
      options: [--gang-scheduler=volcano]
      shows:
        - [exists, podgroups.scheduling.volcano.sh, .*]
        - [not, prints, podgroups.scheduling.volcano.sh, .*, '{.spec.minResources.cpu}', .]
  D98:
    consequence: A Ray gang with sidecars passes the scheduler's check of resources with less than it needs.
    code:
      - url: https://github.com/ray-project/kuberay/blob/598eb66aa077c55ae04fa87b192238a3ec184e88/ray-operator/controllers/ray/utils/util.go#L523-L545
        says: CalculatePodResource adds up only the ordinary containers.
    proposedFix: Work out each Pod's requests as Kubernetes does, with its sidecars.
    script:
      options: [--gang-scheduler=volcano]
      shows:
        - [prints, podgroups.scheduling.volcano.sh, .*, '{.spec.minResources.cpu}', ^30m$]
  D100:
    rank: 12
    consequence: >-
      After a burst of Pod events and one failed write, an MPIJob's status and Pods are left untouched for minutes.
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L348-L354
        says: >-
          NewMPIJobControllerWithClock gives the work queue a delay that doubles with each rate-limited add of a key.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L1247-L1255
        says: enqueueMPIJob makes a rate-limited add for every watch event, so each event counts as a failure.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L545-L551
        says: >-
          processNextWorkItem resets the count only after a successful sync, so one error is retried with the delay that
          the whole burst has built up.
    related:
      - url: https://github.com/kubeflow/mpi-operator/pull/105
        says: It made this very fix in 2019, and the present controller has lost it.
      - url: https://github.com/kubeflow/mpi-operator/pull/674
        says: >-
          It made the queue's overall rate configurable because of delays with many jobs, and left the delay for each
          job as it is.
    proposedFix: Have enqueueMPIJob add the key with no rate limit, and keep the back-off for failed syncs.
    fixWasTried: true
    noScript: a request of the operator must fail
    testSteps:
      - >-
        Submit an MPIJob, and let its workers run while its launcher Pod stays pending.
      - >-
        Hold back the operator's watch of Pods. Make the launcher Pod ready, and edit its annotations 24 times.
      - >-
        Answer the operator's next four updates of the job's status with 409 Conflict, and let the watch catch up.
      - >-
        Expect the MPIJob to say Running within a few seconds.
  D101:
    rank: 4
    consequence: After a timeout or a broken connection to the API server, a queue can admit more than its quota.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L806-L814
        says: admit writes the admission in the background, and the write can be stored though its reply is lost.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L1217-L1221
        says: >-
          Update, on the watch event for that write, puts the Workload in the cache for the only time until it changes
          again.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L829-L842
        says: admit takes any error for a refusal and deletes the Workload from the cache, even after that event.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L594-L601
        says: RequeueWorkload then sees that the Workload has quota and returns, without putting it back in the cache.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/8474
        says: >-
          It removed the record of assumed Workloads, which until then kept a failed write from dropping a Workload that
          the watch had confirmed.
      - url: https://github.com/kubernetes-sigs/kueue/pull/10821
        says: It changed the same clean-up after a failed admission, but for the sake of the ClusterQueue's finalizer.
    proposedFix: After a failed write, read the Workload again and keep it in the cache if it has quota.
    fixWasTried: true
    noScript: the reply to a request of Kueue must be lost
    replay: lost-reply.yaml
    testSteps:
      - >-
        Make a ClusterQueue with quota for one job, and submit a job whose Pods stay pending.
      - >-
        Let the write of its admission reach the API server, wait until Kueue's cache has it, and only then return a
        timeout to the scheduler.
      - >-
        Submit a second job, and expect it to get no quota.
  D102:
    rank: 8
    consequence: >-
      A job that is evicted just as it starts runs on the nodes of its old flavor while it is charged to the new one.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L1373-L1375
        says: >-
          stopJob writes nothing if the cached job is suspended, so no conflict reveals that it has just been started.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L553-L569
        says: >-
          ReconcileGenericJob frees the quota as soon as the job's status counts no active Pod, without waiting for the
          operator to confirm the suspension.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/mpijob/mpijob_controller.go#L92-L99
        says: >-
          IsActive is false until the operator has written a status with a running Pod, and the adapters for JobSet and
          training-operator read like counts.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/util/equality/podset.go#L41-L53
        says: >-
          comparePodTemplate leaves out the node selector, so the running job passes for a match of its new admission.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L1016-L1023
        says: >-
          getOrCreateWorker keeps any worker that exists, so one made before a suspension that the operator never saw
          stays on the old flavor.
      - url: https://github.com/kubernetes-sigs/jobset/blob/f22e565ac3cc3265c7c45ef67ecffdc689af5d77/pkg/controllers/jobset_controller.go#L613-L621
        says: resumeJobsIfNecessary gives the new template only to Jobs that are suspended.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/3400
        says: An MPIJob's Pods lack the job's node selector there too, but without any eviction.
      - url: https://github.com/kubernetes-sigs/jobset/issues/1021
        says: >-
          A JobSet is misplaced after a quick preemption and new admission, but through a terminating leader Pod under
          exclusive placement.
    proposedFix: >-
      Before Kueue frees an evicted job's quota, have it confirm the suspension with a write that carries the job's
      resourceVersion. That cures the stale cache, and not the forms in which the operator's status is late.
    fixWasTried: true
    noScript: a watch of Kueue must lag
    replay: stale-job.yaml
    testSteps:
      - >-
        Submit a job to a held ClusterQueue, and hold back the job's watch events from Kueue.
      - >-
        Release the queue, so that Kueue starts the job. Then drain the queue, and release it with another flavor.
      - >-
        Let the watch catch up, and expect the job's Pods to have the second flavor's nodeSelector.
    script:
      job: mpijob
  D106:
    rank: 1
    consequence: A user who enlarges a job just as it is admitted runs it at the new size for the old charge.
    exceedsQuota: true
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L807-L814
        says: admit applies the admission in the loose mode, which leaves out the resourceVersion.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L850-L872
        says: >-
          BaseSSAWorkload relies on the generation to cause a conflict after a change of the spec, but the API server
          does not treat it as a precondition.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L1223-L1240
        says: >-
          expectedRunningPodSets takes the counts from the Workload's spec unless it can be admitted in part, so the job
          matches though fewer Pods were admitted.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L324-L330
        says: >-
          Info.Update takes the newest Workload on a requeue and keeps the old total requests, so a conflict alone would
          not help.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/337
        says: It moved admission to server-side apply, expecting the generation to give a conflict on a changed spec.
      - url: https://github.com/kubernetes-sigs/kueue/pull/15761
        says: It is open, and guards the same write against a changed Workload, for the second pass of topology.
      - url: https://github.com/kubernetes-sigs/kueue/issues/164
        says: It is the discussion in which that use of the generation was suggested.
    proposedFix: >-
      Send the resourceVersion with the admission, so that a changed Workload gives a conflict. Also work out its total
      requests again when it is requeued after that conflict.
    fixWasTried: true
    noScript: a request of Kueue must be delayed
    replay: late-admission.yaml
    testSteps:
      - >-
        Make a ClusterQueue with quota for two Pods, and submit a job of two Pods.
      - >-
        Hold back the write of its admission. Meanwhile raise the job to three Pods, and wait until its Workload has
        that count.
      - >-
        Let the write through, and expect the Workload to have no quota.
  D108:
    consequence: A gang Job with more completions than its parallelism can stop partway, and hold its quota.
    code:
      - url: https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/scheduler/scheduler.go#L653-L657
        says: newPodInformer hides the Pods that have ended from the scheduler.
      - url: https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/scheduler/framework/plugins/gangscheduling/gangscheduling.go#L274-L277
        says: The gang plugin's preEnqueueHierarchiesDisabled still wants minCount Pods among those that it sees.
      - url: https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/controller/job/job_scheduling_manager.go#L169-L181
        says: syncGangMinCount takes the gang's size from the spec alone, and not from the completions that are left.
    proposedFix: Lower the PodGroup's minCount to the remaining completions, or count succeeded Pods towards it.
    noScript: 'it is a race: three Pods must succeed at the same moment'
    script:
      options: [--gang-scheduler=native]
  D120:
    consequence: A failed MPIJob causes several writes a second to its launcher Job, for as long as it exists.
    code:
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L1159-L1164
        says: updateMPIJobStatus fails the job and sets no completionTime, so later syncs treat it as running.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L724-L734
        says: shouldSuspendChildJob has Kueue suspend the launcher Job, since its owner has no unfinished Workload.
      - url: https://github.com/kubeflow/mpi-operator/blob/b10758da23ce5d9b9efa6f42f7b050dc8605f5f5/pkg/controller/mpi_job_controller.go#L690-L713
        says: syncHandler resumes it, since the MPIJob is not suspended.
    related:
      - url: https://github.com/kubeflow/mpi-operator/issues/647
        says: >-
          It reports the same failure by a worker's eviction, but for the workers that are left running and not for this
          loop.
    proposedFix: Set the completionTime when an eviction fails the job, so that the operator leaves it alone.
    script:
      shows:
        - [rewritten, jobs]
  D121:
    consequence: A StatefulSet at zero cannot be scaled up once its queue has been stopped.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L661-L690
        says: Reconcile writes the queue's state over the reason of any Workload that has no quota.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L1401-L1404
        says: IsOnHold knows a held Workload only by that reason.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_webhook.go#L205-L211
        says: ValidateUpdate refuses to scale up while a Workload exists that is not on hold.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/12812
        says: It puts the reason OnHold before the others in the design of the new reasons.
    proposedFix: Leave the reason of a Workload that is on hold as it is.
  D122:
    consequence: A LocalQueue's status can show one pending Workload too few for as long as nothing else changes.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L765-L767
        says: heads takes the Workload out of its LocalQueue for the length of the attempt.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L499-L509
        says: PendingWorkloads counts only what is in the LocalQueue at that moment.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L611-L625
        says: RequeueWorkload puts it back and renews the gauges, but not the status.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/1937
        says: It is the same undercount in the ClusterQueue's status, and is closed.
    proposedFix: Count the Workload that is being tried in its LocalQueue too.
    noScript: it is a race
  D123:
    consequence: A ClusterQueue's status shows pending Workloads that it no longer has.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L480-L497
        says: DeleteLocalQueue takes the Workloads out of the ClusterQueue and tells nobody.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/clusterqueue_controller.go#L271-L287
        says: >-
          requestCQForWL cannot find the ClusterQueue when those Workloads are updated, since their LocalQueue is gone.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/15576
        says: >-
          It is an open fix for the gauges of pending Workloads after the same events; its description does not mention
          the status.
    proposedFix: Reconcile a LocalQueue's ClusterQueue when that LocalQueue is deleted or stopped.
    script:
      shows:
        - [prints, clusterqueues, d123-queue1, '{.status.pendingWorkloads}', ^1$]
  D124:
    consequence: A job that needs both preemption and borrowing is never admitted, and blocks the jobs behind it.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L426-L431
        says: >-
          isPreferred, under PreemptionOverBorrowing, ranks a resource that fits by borrowing below one that needs
          preemption.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L868-L871
        says: >-
          findFlavorForPodSets uses that ranking to pick the flavor's worst resource, so the flavor as a whole seems to
          fit.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L915-L917
        says: >-
          findFlavorForPodSets then returns no status, and a pod set with no status counts as fitting, so no victims are
          sought.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L412-L418
        says: >-
          processEntry finds that the Workload does not fit after all and skips it, which puts it straight back at the
          head.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/13607
        says: >-
          The same preference starved a Workload by ranking flavors wrongly against each other, and not the resources
          within one flavor.
    proposedFix: >-
      When the resources of one flavor are combined, always let the one that needs more preemption decide. Use the
      queue's preference only to compare flavors.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
        - [not, exists, workloads.kueue.x-k8s.io, .*, Evicted=True]
  D125:
    consequence: One job that fits nowhere keeps the jobs behind it waiting, and has its status written without end.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L811-L814
        says: findFlavorForPodSets starts each pod set at the flavor after the one that it last tried.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L906-L914
        says: findFlavorForPodSets marks a pod set as through only when that pod set itself reaches the last flavor.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L179-L206
        says: >-
          PendingFlavors is true unless all pod sets are through in the same attempt, and one that is through starts
          again at the first flavor.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/cluster_queue.go#L420-L428
        says: requeueIfNotPresent so puts the Workload back at the head each time.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/3710
        says: >-
          It reports the same endless retry and blocked queue for two pod sets, where the last flavor did not match a
          selector; it is closed.
      - url: https://github.com/kubernetes-sigs/kueue/pull/13800
        says: It discusses the record of tried flavors for several pod sets, for failures of topology.
    proposedFix: >-
      Remember that a pod set has been through all flavors, and set the Workload aside once every pod set has, until the
      queue changes.
    script:
      shows:
        - [rewritten, workloads.kueue.x-k8s.io]
      job: mpijob
  D126:
    consequence: >-
      A job with an absurdly large request is admitted by any queue, and can make room for others beyond the quota.
    exceedsQuota: true
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/resources/requests.go#L128-L133
        says: ResourceValue converts a quantity to 64 bits with no check of its range.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/resources/requests.go#L84-L88
        says: Mul multiplies it by the number of Pods, also unchecked.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/11139
        says: It guards the conversion of CPU against overflow, from v0.18.0.
    proposedFix: Cap the conversion and the arithmetic at the largest value.
  D127:
    consequence: An admin who sets a huge quota to mean no limit gets a queue or a Cohort that admits nothing.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/resource.go#L56-L65
        says: createResourceQuotas converts each quota to 64 bits with no check of its range.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/resource_node.go#L210-L213
        says: accumulateFromChild adds up the quotas of a Cohort, also unchecked.
    proposedFix: Cap quotas and their sums at the largest value.
  D128:
    consequence: One wrong parentName in a Cohort stops all admission in the cluster.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cache.go#L527-L541
        says: AddOrUpdateCohort stores the new parent first and keeps it when a cycle is found.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/clusterqueue.go#L490-L493
        says: >-
          reportActiveWorkloads walks from the queue's Cohort to the root with no check for a cycle, while its caller
          holds the cache's lock.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cohort.go#L90-L100
        says: PathSelfToRoot never ends in a cycle.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/12529
        says: It reports this same defect, and is closed.
      - url: https://github.com/kubernetes-sigs/kueue/pull/13774
        says: It adds the missing check and makes such a queue inactive; it was merged in September 2026.
    proposedFix: Skip the walk in reportActiveWorkloads when the queue's Cohort is in a cycle.
    script:
      breaksKueue: true
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
  D129:
    consequence: A waiting job's status is written again and again, which loads the API server and every watcher.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L646-L663
        says: assignFlavors goes through the resources in the order of a map, and stops at the first that has no flavor.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L837-L875
        says: findFlavorForPodSets does the same within a flavor, so the reasons that it collects vary.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L969-L980
        says: requeueAndUpdate writes the status whenever the message differs.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/13665
        says: >-
          It is a clean-up after which, from v0.19.1, these loops go through a sorted slice by default. That probably
          cures this: on v0.19.2 the test passed six times of six.
      - url: https://github.com/kubernetes-sigs/kueue/pull/907
        says: >-
          It ended endless updates of a queue's status by sorting its resources, and did not touch a Workload's message.
    proposedFix: Go through the resources in sorted order.
    script:
      shows:
        - [rewritten, workloads.kueue.x-k8s.io]
      job: mpijob
  D130:
    rank: 10
    consequence: A queue never gets its own quota back, while another team's job is killed and restarted without end.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/preemption.go#L388-L417
        says: >-
          runFirstFsStrategy lets a queue that is within its nominal quota take any borrower as a victim, without
          comparing the shares of their Cohorts.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L428-L431
        says: processEntry issues the preemption and keeps the freed quota for the preemptor only within that cycle.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/fair_sharing_iterator.go#L174-L196
        says: >-
          less orders the next cycle by the borrowing and shares of the Cohorts, so the victim goes first and takes the
          quota again.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/13797
        says: >-
          It is merged, and puts a preemptor first against loops with several victims, but only behind an alpha gate
          that is off by default.
      - url: https://github.com/kubernetes-sigs/kueue/issues/14543
        says: >-
          It is an open report of an endless loop under fair sharing, but caused by victims that are put back after
          shares were compared.
      - url: https://github.com/kubernetes-sigs/kueue/issues/3779
        says: >-
          The victim was admitted again for its lower share there too, but the preemption came from borrowWithinCohort;
          it is fixed.
    proposedFix: >-
      Make the order of admission agree with the rule for preemption: let a Workload that fits its own queue's nominal
      quota go before one that borrows, at every level of the tree.
    fixWasTried: true
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.schedulingStats.evictions[*].count}', '[3-9]|[0-9]{2}']
      lasting: 0
  D131:
    consequence: One waiting job makes Kueue crash after every restart.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/fairsharing/ordering.go#L92-L105
        says: >-
          Iter does not return after its branch for a queue with no Cohort, and goes on to ask the missing Cohort for
          its root.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/10891
        says: It is the fix, in v0.18.0.
    proposedFix: Return at the end of that branch.
  D132:
    consequence: Jobs are preempted, or the new job waits, though it would have fitted by borrowing.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L973-L990
        says: >-
          shouldTryNextFlavor goes past the flavor that fits by borrowing, and stops at the one that needs preemption.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L886-L895
        says: findFlavorForPodSets then takes the flavor at which it stopped, without comparing it with the best so far.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/6187
        says: >-
          It describes this very setting, and expects the flavor that borrows to be chosen; it asked only for clearer
          names.
    proposedFix: Compare the flavor that stops the search with the best so far, and keep the better.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.schedulingStats.evictions[*].reason}', Preempted]
      lasting: 0
  D133:
    consequence: Jobs go on waiting though the quota that they need has been free since a borrower left their Cohort.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L351-L360
        says: UpdateClusterQueue moves the queue first and then asks for a retry, which so reaches only the new tree.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L271-L288
        says: AddOrUpdateCohort does the same for a Cohort, and DeleteCohort asks for no retry at all.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/3070
        says: It brought in the retry of a whole tree, for the tree that the changed object is in.
    proposedFix: Also ask for a retry of the old tree before a ClusterQueue or a Cohort is moved or deleted.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
  D134:
    consequence: A job that could now preempt goes on waiting after another job's priority is lowered.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L1968-L1972
        says: PriorityChanged reports no change unless the Workload refers to a WorkloadPriorityClass.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L1264-L1279
        says: Update then renews the cache and retries no waiting Workload.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/7289
        says: It brought in the retry of waiting Workloads on a change of priority, for WorkloadPriorityClasses only.
      - url: https://github.com/kubernetes-sigs/kueue/pull/9661
        says: >-
          It fixed a missed retry after a change to the priority of the waiting Workload itself, and not of its victim.
    proposedFix: Retry the waiting Workloads whenever the priority of a Workload with quota changes.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
        - [not, exists, workloads.kueue.x-k8s.io, .*, Evicted=True]
  D135:
    consequence: A job whose check answers while it is being evicted is never admitted again.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L1831-L1834
        says: prepareForEviction resets the checks once, at the start of the eviction.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L769-L772
        says: reconcileCheckBasedEviction ignores an answer that comes after that.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L561-L562
        says: nominate refuses a Workload with such an answer, and nothing clears it.
    proposedFix: Reset a Retry, and act on a rejection, also for a Workload that is evicted or has no quota.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
  D136:
    consequence: More jobs are killed than the preemptor needs.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/common/ordering.go#L41-L48
        says: >-
          CandidatesOrdering puts evicted Workloads first, which decides only within a queue or between queues of equal
          share.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/fairsharing/ordering.go#L167-L203
        says: nextTarget picks the Cohort and the queue by share, and on a tie among Cohorts takes whichever comes last.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/6763
        says: It is the same excess of victims for a tie between ClusterQueues, and is closed.
    proposedFix: Count the Workloads that are already evicted as victims first, before any queue is chosen by share.
    script:
      shows:
        - [exactly, '2', workloads.kueue.x-k8s.io, .*, Evicted=True]
      lasting: 0
  D137:
    consequence: While Cohorts form a cycle, any edit of a namespace can crash Kueue.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cache.go#L184-L191
        says: newClusterQueue adds the queue to the cache first, and leaves it there on an error.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/clusterqueue.go#L143-L159
        says: updateClusterQueue returns the error of the cycle before it sets the namespace selector.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cache.go#L1007-L1008
        says: MatchingClusterQueues calls that missing selector.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/13571
        says: It is the merged fix.
    proposedFix: Set the queue's other fields before the error of the cycle is returned.
    script:
      shows:
        - [kueue_is_down]
      lasting: 0
      breaksKueue: true
  D138:
    consequence: >-
      Jobs go on waiting beside free quota if the job that freed it belonged to a stopped or deleted LocalQueue.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/localqueue_controller.go#L327-L337
        says: Update takes a stopped LocalQueue out of the queue manager, as if it had been deleted.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L691-L704
        says: >-
          QueueAssociatedInadmissibleWorkloadsAfter finds the ClusterQueue through the LocalQueue, and returns without a
          retry if that is gone.
    proposedFix: When a Workload gives up quota, retry the ClusterQueue that its admission names.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Finished=True]
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True', '!Finished=True']
  D139:
    consequence: A job never starts, while another is killed and restarted for it without end.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L428-L431
        says: processEntry issues the preemption and keeps the freed quota for the preemptor only within that cycle.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L921-L934
        says: >-
          makeClassicalIterator orders by how far up the tree a Workload borrows before it looks at priority, so the
          victim goes first.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/13797
        says: >-
          It is merged, and puts a preemptor first against such loops, but only behind an alpha gate that is off by
          default.
      - url: https://github.com/kubernetes-sigs/kueue/issues/2821
        says: >-
          It is the same loop under borrowWithinCohort, but with PrioritySortingWithinCohort switched off; it is closed.
      - url: https://github.com/kubernetes-sigs/kueue/issues/6947
        says: >-
          A victim was preempted without end there too, but because the preemptor lost its place in its own queue; it is
          closed.
    proposedFix: Let a Workload whose victims have just been evicted go first in the following cycles.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.schedulingStats.evictions[*].count}', '[3-9]|[0-9]{2}']
      lasting: 0
  D140:
    consequence: Just after a restart, Kueue can give out quota that is in use, or preempt jobs for no reason.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/clusterqueue_controller.go#L333-L345
        says: Create puts a ClusterQueue into the cache and the queues straight from the watch event.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/cohort_controller.go#L134-L139
        says: Create for a Cohort puts nothing into the cache.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/cohort_controller.go#L200-L209
        says: Reconcile adds each Cohort later, one at a time and each followed by a status write.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L195-L200
        says: Start begins scheduling without waiting for any of that.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/5276
        says: It fixed wrong admissions after a restart for the usage of nodes, and not for Cohorts.
      - url: https://github.com/kubernetes-sigs/kueue/pull/5221
        says: It proposed that the scheduler wait at start, for topology data only.
    proposedFix: >-
      Load all Cohorts into the cache before the first scheduling cycle. To close the gap fully, also wait until every
      listed ClusterQueue has been added.
    noScript: it is a race, and Kueue must be restarted
  D141:
    consequence: A job with no requests skips the checks of its queue, MultiKueue's included.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/util/admissioncheck/admissioncheck.go#L173-L179
        says: NewAdmissionChecks turns a check with no flavors into one for the queue's flavors.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/workload/workload.go#L1538-L1543
        says: admissionChecksForAdmission keeps only the checks that share a flavor with the admission, which has none.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/9359
        says: It is about which checks a Workload has before it gets quota, and not after.
    proposedFix: Have a check that names no flavors apply to every Workload of the queue.
    script:
      options: [--use=kueue=main]
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
  D142:
    consequence: In a queue with a quota of pods, an important job never preempts enough, and never starts.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/scheduler/flavorassigner/flavorassigner.go#L709-L716
        says: assignFlavors works on a copy of the Workload's requests.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/scheduler/flavorassigner/flavorassigner.go#L742-L749
        says: assignFlavors adds the number of Pods to that copy only.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/scheduler/flavorassigner/flavorassigner.go#L261-L287
        says: TotalRequestsFor, which tells preemption how much is needed, reads the original.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/4439
        says: >-
          Preemption left out the number of Pods there too, but against a node's limit in topology-aware scheduling and
          not against quota; it is closed.
    proposedFix: Have TotalRequestsFor add the number of Pods whenever the assignment has a flavor for pods.
    script:
      options: [--use=kueue=main]
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
        - [exactly, '2', workloads.kueue.x-k8s.io, .*, Admitted=True, '!Evicted=True']
  D143:
    consequence: After a job with a huge request has left, its queue's usage is too low and its limits no longer hold.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/resources/amount.go#L114-L119
        says: Add stays at the value for unlimited, so other Workloads' usage is lost in it.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/resources/amount.go#L133-L139
        says: Sub gives zero when unlimited is taken from unlimited.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/cache/scheduler/resource_node.go#L156-L159
        says: removeUsage keeps the queue's usage with that arithmetic.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/14105
        says: It reports this same defect, and is closed.
      - url: https://github.com/kubernetes-sigs/kueue/pull/15026
        says: It is the merged fix, which keeps amounts exact at any size.
    proposedFix: Keep usage exact, apart from the value that stands for unlimited.
    script:
      options: [--use=kueue=main]
      shows:
        - [exactly, '1', workloads.kueue.x-k8s.io, .*]
        - [not, prints, clusterqueues, .*, '{.status.flavorsReservation[*].resources[?(@.name=="memory")].total}', ^32Mi$]
  D144:
    consequence: A ClusterQueue's status shows a share that the scheduler no longer uses.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/fair_sharing.go#L170-L179
        says: dominantResourceShare divides by what the whole tree can lend.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/clusterqueue_controller.go#L596-L611
        says: >-
          SetupWithManager watches nothing that would reconcile a queue for a change to another queue or to a Cohort.
    proposedFix: When a quota or the tree changes, reconcile every ClusterQueue of that tree.
    script:
      shows:
        - [prints, clusterqueues, .*, '{.status.fairSharing.weightedShare}', ^1000$]
  D146:
    consequence: A waiting job's status is written again and again, with two messages in turn.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/scheduler/scheduler.go#L685-L691
        says: nominate checks the Workload as the queue holds it, with the LimitRange's defaults filled in.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/controller/core/workload_controller.go#L1977-L1985
        says: >-
          resolveGranularUnadmittedQuotaReservedCondition checks the stored Workload without them, and writes its own
          result.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/12510
        says: It brought in the Workload controller's own reasons and messages for a Workload that has no quota.
      - url: https://github.com/kubernetes-sigs/kueue/pull/15284
        says: >-
          It was merged after v0.19.2 and has validation use the resources with their defaults filled in, so it may cure
          this; that was not tried.
    proposedFix: Fill in the defaults on a copy before the Workload controller's check.
    script:
      options: [--use=kueue=main]
      shows:
        - [rewritten, workloads.kueue.x-k8s.io]
      job: mpijob
  D148:
    consequence: A job that has become entitled to preempt goes on waiting until something else happens.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L1217-L1224
        says: Update adds a newly admitted Workload to the cache, and retries no waiting Workload.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/preemption.go#L595-L603
        says: >-
          findCandidates takes victims only from queues that borrow, which that admission may just have brought about.
    proposedFix: Retry the tree's waiting Workloads after an admission that borrows.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
        - [not, exists, workloads.kueue.x-k8s.io, .*, Evicted=True]
  D149:
    consequence: An admin who drains a ClusterQueue finds some of its jobs still running.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L1552-L1564
        says: queueReconcileForWorkloadsOfClusterQueue reaches Workloads only through the LocalQueues that still exist.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L533-L542
        says: ClusterQueueForWorkload returns an empty name if the LocalQueue is deleted or stopped.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L888-L902
        says: >-
          reconcileOnClusterQueueActiveState looks up that empty name, finds no stop policy, and leaves the Workload
          admitted.
    proposedFix: >-
      For a Workload that has quota, take the ClusterQueue from its admission. On a change to a ClusterQueue, also
      reconcile the Workloads that are admitted to it.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True, '!Evicted=True']
  D150:
    consequence: Three jobs kill each other in turn, and none of them finishes.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/classical/hierarchical_preemption.go#L86-L102
        says: >-
          classifyPreemptionVariant lets an unimportant Workload reclaim from an important one, and lets a Workload of
          its own queue preempt it even by borrowing.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/classical/hierarchical_preemption.go#L103-L112
        says: classifyPreemptionVariant lets the important one preempt that borrower in turn.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/preemption.go#L303-L310
        says: >-
          classicalPreemptions allows borrowing while it preempts within a queue, which is what exposes the second
          Workload.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/2821
        says: >-
          It is an endless preemption under borrowWithinCohort too, but between two Workloads and only with
          PrioritySortingWithinCohort off; it is fixed.
      - url: https://github.com/kubernetes-sigs/kueue/issues/6947
        says: >-
          There one victim is preempted without end because a Workload that can never fit gets ahead of the preemptor;
          it is closed.
    proposedFix: >-
      There is no small fix, since each step follows its policy. A back-off for Workloads that are preempted repeatedly
      would slow the ring, and the docs should warn of this combination.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.schedulingStats.evictions[*].count}', '[3-9]|[0-9]{2}']
      lasting: 0
  D151:
    consequence: After a restart, Kueue sends jobs to nodes that are full, or crashes.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cache.go#L454-L467
        says: AddClusterQueue adds the listed Workloads as they are stored, without copying limits into requests.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L669-L679
        says: totalRequestsFromAdmission takes a Pod's use of its node from the template's requests.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/resources/factory.go#L47-L50
        says: NewRequestsFromResourceList returns nil when there are none.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/10158
        says: It fixed limits-only Workloads after a restart for the second pass, and not for this path.
    proposedFix: In AddClusterQueue, adjust each Workload's resources before adding it, as AddLocalQueue does.
    noScript: it is a race, and Kueue must be restarted
  D152:
    consequence: A group's leader is sent to a node on which it cannot run, and the job holds its quota.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L950-L955
        says: findTopologyAssignment takes the selector, affinity and tolerations from the workers' pod set alone.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L1849-L1855
        says: fillLeafCounts lets the leader onto any of those nodes that has the resources.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/15373
        says: It reports this same defect, and is closed.
      - url: https://github.com/kubernetes-sigs/kueue/pull/15447
        says: It is the merged fix, behind the gate TASLeaderPodSetFeasibility.
    proposedFix: Check each node against the leader's own template before counting it as a place for the leader.
    script:
      shows:
        - [not, prints, workloads.kueue.x-k8s.io, .*, '{.status.admission.podSetAssignments[0].topologyAssignment}', node-1]
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
      job: mpijob
  D153:
    consequence: A waiting job's status is written again and again, which loads the API server and every watcher.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L696-L700
        says: FindTopologyAssignmentsForFlavor gives the same failure to every pod set of the group.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L439-L446
        says: Failure returns whichever of them a map yields first.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L696-L699
        says: assignFlavors puts the reason on that pod set, whose name goes into the message.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/907
        says: >-
          It ended endless updates that also came from an unstable order, but in a queue's status and not in a
          Workload's message.
    proposedFix: Have Failure go through the pod sets in sorted order.
    script:
      shows:
        - [rewritten, workloads.kueue.x-k8s.io]
      job: mpijob
  D154:
    consequence: After a node fails, a group's leader can run outside the domain that the job requires.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L653-L679
        says: FindTopologyAssignmentsForFlavor replaces the node for each pod set of a group separately.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L801-L815
        says: requiredReplacementDomain requires no domain if the pod set has no Pod left.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/6957
        says: >-
          It is an open report that node replacement probably does not work for pod set groups, with no reproduction.
    proposedFix: Take the required domain from the remaining Pods of the whole group.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.admission.podSetAssignments[0].topologyAssignment}', node-2]
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
      job: mpijob
  D155:
    consequence: Jobs are sent to a node that is completely full, and hold quota with Pods that cannot be scheduled.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/resources/slice_requests.go#L267-L276
        says: appendEntry drops a resource whose amount has fallen to zero.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/resources/lazy_requests.go#L40-L45
        says: Get takes an empty result for one not yet worked out, and returns the capacity that it started from.
    proposedFix: Keep amounts of zero, or note separately whether the result has been worked out.
  D156:
    consequence: A job that would fit is never admitted, and its attempts keep other jobs waiting.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L1904-L1915
        says: >-
          fillInCountsHelper counts a domain's room with the leader on the node where it displaces the fewest workers.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L1080-L1095
        says: findTopologyAssignment then sorts the nodes with no regard to the leader, which goes on the first.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L1589-L1595
        says: >-
          updateCountsToMinimumGeneric only logs that the workers no longer fit, and returns an empty result that passes
          for a success.
    proposedFix: Put the leader where the count assumed it, and treat an empty result as a failure.
  D157:
    consequence: A job waits beside free nodes for as long as another queue has a job that cannot run.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L770-L784
        says: updateAssignmentForTAS places a Workload that has no victims as if the nodes were empty.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L458-L463
        says: reserveCapacityForUnreclaimablePreempt books those places for the rest of the cycle.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L594-L607
        says: updateAssignmentIfNeeded places the later Workload again, and finds no room.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L392-L396
        says: processEntry then returns without marking it as skipped, so it is set aside as inadmissible.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/12419
        says: >-
          It brought in the second placement within a cycle, to help Workloads that kept losing their nodes to the heads
          of other queues.
      - url: https://github.com/kubernetes-sigs/kueue/issues/4809
        says: >-
          There too a Workload that cannot start keeps another queue's Workload out, but from the Cohort's quota and not
          from nodes.
    proposedFix: >-
      Mark a Workload as skipped if it fitted at the start of the cycle and no longer does, so that it is tried in the
      next one.
    script:
      shows:
        - [exactly, '2', workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
  D158:
    consequence: A job with a failed node is neither repaired nor evicted, and holds its quota.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/manager.go#L748-L764
        says: heads returns both the Workload that needs a new node and the head of the same queue.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/fair_sharing_iterator.go#L55-L57
        says: makeFairSharingIterator keeps one entry for each ClusterQueue, so the head overwrites the other.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/14090
        says: It is an open report of this same defect.
      - url: https://github.com/kubernetes-sigs/kueue/pull/13179
        says: It is an open fix, which keeps a list of entries for each queue.
    proposedFix: Keep all entries of a ClusterQueue, and take those that already have quota first.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.unhealthyNodes[*].name}', .]
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
  D159:
    rank: 7
    consequence: >-
      A Cohort admits more than its quota when an elastic job grows in the same cycle as another job is admitted.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L752-L758
        says: append counts only the difference between the new slice and the old one as the usage.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L419-L420
        says: processEntry books that difference, and also lists the old slice among the cycle's preempted Workloads.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/scheduler.go#L611-L620
        says: >-
          fits takes all of those out of the snapshot, so the old slice's quota looks free though the new slice goes on
          using it.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/11195
        says: It changed when the old slice is finished, to stop a leak of quota, and not how a cycle counts it.
    proposedFix: Book the new slice at its full size wherever the old one is taken out of the snapshot.
    fixWasTried: true
    script:
      shows:
        - [prints, clusterqueues, .*, '{.status.flavorsReservation[*].resources[?(@.name=="cpu")].total}', ^30m$]
        - [prints, clusterqueues, .*, '{.status.flavorsReservation[*].resources[?(@.name=="cpu")].total}', ^20m$]
  D160:
    consequence: >-
      Two jobs are sent to the same room on a node, and one of them holds quota with a Pod that cannot be scheduled.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L107-L117
        says: ComputeTASNetUsage makes a separate entry for each pod set on a node.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/tas_flavor_snapshot.go#L456-L470
        says: Fits compares each entry with all that is left on the node, without taking off the entries before it.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/14437
        says: It is an open report of this same defect.
      - url: https://github.com/kubernetes-sigs/kueue/pull/14443
        says: It is the open fix for that report.
    proposedFix: In Fits, add up the entries for each node and compare each with what the earlier ones have left.
    script:
      shows:
        - [exactly, '2', workloads.kueue.x-k8s.io, .*, Admitted=True]
      job: mpijob
  D161:
    consequence: The autoscaler adds nodes for a job that has no quota any more.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L921-L926
        says: >-
          reconcileOnClusterQueueActiveState takes the quota from a Workload that is not yet admitted, without evicting
          it.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/provisioning/controller.go#L131-L135
        says: >-
          Reconcile of the provisioning check returns early for a Workload that has no quota and is neither evicted nor
          finished.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/11677
        says: It is the same leftover request after an eviction, and is fixed.
    proposedFix: Delete the requests of every Workload that has no quota.
    script:
      shows:
        - [exists, provisioningrequests, .*]
        - [exists, workloads.kueue.x-k8s.io, .*, QuotaReserved=False]
  D162:
    consequence: A job is now and then charged less than the configured transformations call for.
    exceedsQuota: true
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L527-L551
        says: >-
          applyResourceTransformations goes through a map, and assigns a kept resource over whatever has been added to
          it so far.
    proposedFix: Add a kept resource to the output, as is done for the generated ones.
  D163:
    rank: 11
    consequence: A finished elastic job holds its quota until somebody deletes it.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workloadslicing/workloadslicing.go#L305-L327
        says: normalizeActiveSlices hands the reconciler the waiting slice, and leaves the admitted one as it is.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L452-L473
        says: ReconcileGenericJob finishes only the Workload that it was handed.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workloadslicing/workloadslicing.go#L201-L210
        says: >-
          In later reconciles EnsureWorkloadSlices returns no Workload, because the job is larger than the admitted
          slice, so that one is never finished.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/12670
        says: An elastic job leaks a slice's quota there too, but through a refused update after it has shrunk.
    proposedFix: When an elastic job has ended, finish all of its unfinished slices.
    fixWasTried: true
    script:
      shows:
        - [exists, jobs, .*, Failed=True]
        - [exists, workloads.kueue.x-k8s.io, .*, QuotaReserved=True, '!Finished=True']
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True', '!Finished=True']
  D164:
    consequence: An important job never starts, while a less important one is killed and restarted for it without end.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/preemption.go#L566-L579
        says: >-
          findCandidatesForPolicy allows a victim by the preemption policy, with no regard to its LocalQueue's usage.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/cluster_queue.go#L806-L826
        says: queueOrderingFunc compares usage first, and only then reaches the rule that keeps a preemptor at the head.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/14027
        says: It is the proposal that describes keeping a preemptor at the head of a BestEffortFIFO queue.
    proposedFix: Keep a Workload that waits for its victims at the head before usage is compared.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.schedulingStats.evictions[*].count}', '[3-9]|[0-9]{2}']
      lasting: 0
  D165:
    consequence: With that gate off, one job that does not fit keeps all behind it waiting.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/flavorassigner/flavorassigner.go#L906-L914
        says: >-
          findFlavorForPodSets marks the flavors as all tried only if the gate is on, and otherwise leaves the index at
          0.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L179-L192
        says: PendingFlavors reads 0 as flavors that are left.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/cluster_queue.go#L420-L428
        says: requeueIfNotPresent so puts the Workload back at the head each time.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/3710
        says: >-
          It has the same endless retry through PendingFlavors, but for a Workload with two pod sets and not because the
          gate is off.
    proposedFix: Have PendingFlavors return false when the gate is off.
    script:
      shows:
        - [exactly, '2', workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
  D166:
    consequence: A job that moves to another worker runs all its Pods while the manager charges only for some.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L611-L621
        says: totalRequestsFromPodSets leaves the reclaimable Pods out of the new admission.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/job/job_multikueue_adapter.go#L85-L102
        says: SyncJob makes the new copy from the spec alone, so it starts from the beginning.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/webhooks/workload_webhook.go#L382-L392
        says: >-
          validateReclaimablePodsUpdate refuses to take the reclaimable Pods back once the new copy's status arrives.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/14609
        says: >-
          It reports the same outdated reclaimable Pods and excess over quota, but for a JobSet that restarts and not
          for a new dispatch.
      - url: https://github.com/kubernetes-sigs/kueue/pull/15256
        says: It proposed to clear the reclaimable Pods whenever a Workload loses its admission; it was closed.
      - url: https://github.com/kubernetes-sigs/kueue/issues/1215
        says: >-
          It shows the same refusal to take reclaimable Pods back, for a job that resets them after a preemption; it is
          closed.
    proposedFix: Clear the reclaimable Pods, and the job's copied progress, when a job of MultiKueue loses its quota.
    script:
      shows:
        - [prints, workload.kueue.x-k8s.io, '.*', '{.status.admission.podSetAssignments[0].count}', ^2$]
        - ['on', worker1, running_pods, '3']
  D167:
    consequence: A job loses the work that it has done on its new worker when the old one comes back.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/multikueue/workload.go#L116-L131
        says: bestMatchByCondition picks the copy that was admitted first.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/multikueue/workload.go#L542-L552
        says: reconcileGroup deletes all other copies, without looking at the cluster that the Workload names.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/multikueue/workload.go#L1087-L1092
        says: syncReservingRemoteState only then notices that the names differ, and fails.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/11515
        says: >-
          It retries the removal of a copy from a worker that was unreachable, and is not about which of two admitted
          copies is kept.
      - url: https://github.com/kubernetes-sigs/kueue/pull/1380
        says: >-
          Its review says that a duplicate on a returning worker is handled like two copies that were admitted at once.
    proposedFix: If the Workload names a cluster whose copy is admitted, keep that copy and delete the others.
    script:
      job: mpijob
      shows:
        - [all_came_about]
        - ['on', worker1, exists, mpijob.kubeflow.org, '.*']
        - [not, 'on', worker2, exists, mpijob.kubeflow.org, '.*']
  D168:
    consequence: Kueue's log and error metrics fill with failed reconciles of healthy Pods.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/pod/event_handlers.go#L45-L55
        says: reconcileRequestForPod queues a Pod by itself while it has no group name.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_pod_reconciler.go#L162-L163
        says: setDefault gives it that name a moment later.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/pod/pod_controller.go#L685-L691
        says: Load returns an error for the earlier request, and does so at every retry.
    proposedFix: Drop such a request without an error, since the group has one of its own.
    noScript: it is a race, and shows only in Kueue's log
  D169:
    consequence: A StatefulSet that is scaled to zero and then to a new size never gets running Pods.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_reconciler.go#L243-L265
        says: reconcileWorkload takes the Workload off hold without changing its count.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L1201-L1208
        says: ensurePrebuiltWorkloadInSync finishes it as out of sync.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_reconciler.go#L196-L204
        says: reconcileWorkload makes a Workload only if there is none, and the finished one still exists.
    proposedFix: Set the Workload's count to the new replicas before it is taken off hold.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Finished=True]
        - [running_pods, '0']
  D170:
    consequence: Dashboards show a queue that may borrow without limit as one that may not borrow.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/clusterqueue_controller.go#L432-L440
        says: recordResourceMetrics reports an unset lending limit as infinite, and an unset borrowing limit as 0.
    proposedFix: Report an unset borrowing limit as infinite too.
  D171:
    consequence: Dashboards show a wrong or negative number of admitted Workloads for a Cohort.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cohort.go#L102-L109
        says: updateAdmittedWorkloadsCount changes the count of the present ancestors by one Workload at a time.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cache.go#L479-L487
        says: UpdateClusterQueue moves a queue without moving its count.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cache.go#L533-L539
        says: AddOrUpdateCohort does the same for a Cohort.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/hierarchy/manager.go#L64-L72
        says: >-
          UpdateClusterQueueEdge detaches a queue even if its Cohort stays the same, so an implicit Cohort with one
          member is made anew.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/10080
        says: It cleared this gauge for an implicit root Cohort after a deletion, and is not about members that move.
      - url: https://github.com/kubernetes-sigs/kueue/pull/14149
        says: It proposes a like gauge of pending Workloads, whose counts do follow a Cohort to a new parent.
    proposedFix: Sum each Cohort's count again from its members whenever the tree changes.
    script:
      shows:
        - [metric, '^kueue_cohort_subtree_admitted_active_workloads\{cohort="d171-cohort1".* 1$']
  D172:
    consequence: Dashboards show quota and reservations that a Cohort no longer has.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cohort_metrics.go#L80-L111
        says: >-
          collectCohortMetricPoints covers only the present ancestors and the flavors that they have now, and nothing in
          a cycle.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/cohort_controller.go#L202-L205
        says: Reconcile of a Cohort writes the gauges after the move, so never for the former parent.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/clusterqueue_controller.go#L185-L198
        says: Reconcile of a ClusterQueue writes them only if the queue is not being deleted.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/10797
        says: It corrected the ancestors' quota after a Cohort is deleted, and not after a move.
    proposedFix: >-
      After any change to a tree, delete the series of its old and new ancestors, and write them again from the cache.
    script:
      shows:
        - [metric, '^kueue_cohort_subtree_quota\{cohort="d172-.*resource="cpu".* 0\.03$']
  D173:
    consequence: A Cohort's quota and reservations vanish from dashboards when one of its queues is deleted.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/clusterqueue_controller.go#L358-L365
        says: Delete clears the gauges of the queue's whole Cohort, and does not write them again.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cohort_metrics.go#L94-L101
        says: collectCohortMetricPoints takes that Cohort's whole subtree off itself and each ancestor.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cache.go#L811-L826
        says: ClusterQueueAncestors leaves the root out of the Cohorts that are reconciled afterwards.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/10797
        says: It fixed the opposite case, in which the ancestors of a deleted Cohort went on reporting its quota.
    proposedFix: Write the Cohort's gauges again after the queue has left the cache, as Update does when a queue moves.
    script:
      shows:
        - [exists, cohorts, .*]
        - [not, metric, '^kueue_cohort_subtree_quota\{cohort="d173-']
  D174:
    consequence: Dashboards show a share for a ClusterQueue that is gone, or two shares for one that has moved.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/metrics/metrics.go#L933-L937
        says: ClearClusterQueueMetricsOnLabelChange is the only function that removes the series.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/clusterqueue_controller.go#L358-L374
        says: Delete does not call it.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/clusterqueue_controller.go#L462-L466
        says: updateResourceMetrics does not call it either when the queue changes its Cohort.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/7338
        says: It gave this metric the label cohort.
    proposedFix: Remove the series along with the queue's other resource metrics.
    script:
      shows:
        - [metric, '^kueue_cluster_queue_weighted_share\{cluster_queue="d174-']
  D175:
    consequence: Dashboards and alerts go on showing a LocalQueue that has been deleted.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/localqueue_controller.go#L667-L672
        says: UpdateStatusIfChanged reports the status of every LocalQueue.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/cache.go#L601-L609
        says: DeleteLocalQueue returns before the series is removed if the ClusterQueue is missing.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/12283
        says: >-
          It fixed series that were left behind when a LocalQueue stopped matching the metrics selector, and not when it
          was deleted.
    proposedFix: Remove the series in the LocalQueue's own handler for deletion.
    script:
      shows:
        - [metric, '^kueue_local_queue_status\{.*name="orphan"']
  D176:
    consequence: A LocalQueue's gauge of pending Workloads is often one too low.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/queue/cluster_queue.go#L527-L529
        says: >-
          pendingActiveInLocalQueue compares the key of the Workload that is being tried with the key of the LocalQueue.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/11628
        says: It is the fix, in v0.18.0.
    proposedFix: Compare the key of that Workload's LocalQueue.
  D177:
    consequence: Dashboards show shares that the scheduler no longer uses.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/cohort_controller.go#L223-L228
        says: updateCohortStatusIfChanged writes a Cohort's gauge only when that Cohort is reconciled.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/cohort_controller.go#L117-L131
        says: SetupWithManager queues only the changed Cohort itself for a change to a Cohort.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/clusterqueue_controller.go#L646-L653
        says: updateCqStatusIfChanged likewise writes a queue's gauge only when that queue is reconciled.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/4963
        says: It fixed a missed reconcile after a change to a Cohort's own weight, and not to another part of its tree.
    proposedFix: When a quota or the tree changes, write the shares of the whole tree again.
    script:
      shows:
        - [metric, '^kueue_cohort_weighted_share\{cohort="d177-.* [1-9]']
  D179:
    consequence: After a restart, dashboards lack the usage of LocalQueues in which nothing changes.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/controller/core/localqueue_controller.go#L256-L258
        says: Create writes the gauges once, when the LocalQueue is listed.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/cache/scheduler/localqueue_metrics.go#L32-L40
        says: RecordLocalQueueResourceMetrics does nothing if the ClusterQueue is not in the cache yet.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/12894
        says: >-
          It fixed gauges that were absent after a LocalQueue began to match the metrics selector, and not after a
          restart.
      - url: https://github.com/kubernetes-sigs/kueue/pull/15576
        says: >-
          It proposes a fix for gauges that also depend on the order in which objects are seen, but those of pending
          Workloads.
    proposedFix: Write the gauges of its LocalQueues when a ClusterQueue enters the cache.
    noScript: it is a race, and Kueue must be restarted
    script:
      options: [--use=kueue=main]
  D180:
    consequence: A LocalQueue that is made again shows too few admitted Workloads.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/cache/scheduler/clusterqueue.go#L535-L543
        says: reportAdmittedActiveWorkloads changes the gauge by one Workload at a time.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/cache/scheduler/clusterqueue.go#L689-L703
        says: addLocalQueue counts the admitted Workloads, but does not put them into that gauge.
      - url: https://github.com/kubernetes-sigs/kueue/blob/ff69552e79ad21652c36caa97038382e55625cf7/pkg/cache/scheduler/localqueue.go#L75-L85
        says: reportActiveWorkloads, which it calls, writes only the gauge of reserving Workloads.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/15576
        says: >-
          It proposes to write the gauges of pending Workloads when a LocalQueue is added, and not that of admitted
          ones.
    proposedFix: In addLocalQueue, add each admitted Workload to the gauge.
    script:
      options: [--use=kueue=main]
      shows:
        - [prints, localqueues, .*, '{.status.admittedWorkloads}', ^1$]
        - [not, metric, '^kueue_local_queue_admitted_active_workloads\{.*namespace="conformance-d180".* 1$']
  D183:
    consequence: Another job is admitted while the Pods of a StatefulSet that was scaled to zero still hold their nodes.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_reconciler.go#L218-L218
        says: reconcileWorkload decides to free the quota from the replicas in the spec alone.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_reconciler.go#L287-L303
        says: releaseScaleDownReservation frees it without looking at the Pods.
    proposedFix: Free the quota only once the StatefulSet's Pods are gone.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, QuotaReserved=False]
        - [exists, pods, .*, phase=Running]
      lasting: 0
  D184:
    consequence: An evicted StatefulSet that has no Pods keeps its quota, and its preemptor waits.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/pod/pod_controller.go#L711-L719
        says: Load reports a group with no Pods as gone.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L303-L308
        says: ReconcileGenericJob then returns before the step that frees an evicted Workload's quota.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_reconciler.go#L214-L267
        says: reconcileWorkload of the StatefulSet has no case for an eviction.
    proposedFix: Have the StatefulSet's reconciler free the quota of an evicted Workload that has no Pods.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Evicted=True, QuotaReserved=True]
  D185:
    consequence: The Pods of an evicted serving group stay Terminating, so Pods of the same names cannot be made.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/pod/pod_controller.go#L349-L352
        says: Finished is never true of a serving group.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/pod/pod_controller.go#L542-L547
        says: Stop removes the finalizers only if the Workload was deleted.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/pod/pod_controller.go#L1266-L1272
        says: FindMatchingWorkloads lets go of a Pod that has ended only when another has replaced it.
    proposedFix: Remove the finalizer from a serving group's Pods once an eviction has ended them.
    script:
      shows:
        - [prints, pods, .*, '{.metadata.deletionTimestamp} {.metadata.finalizers}', Z .*kueue.x-k8s.io/managed]
  D186:
    consequence: The autoscaler makes nodes of the wrong kind for part of a job.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/provisioning/controller.go#L896-L913
        says: mergePodSets adds a pod set to an earlier one, and keeps only the earlier one's flavors.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/provisioning/controller.go#L919-L928
        says: canMergePodSets compares the templates alone.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/14408
        says: It is about the updates that merged pod sets lack, in the same function.
    proposedFix: Merge pod sets only if they were also given the same flavors.
    script:
      shows:
        - [prints, provisioningrequests, .*, '{.spec.podSets[*].count}', ^2$]
  D187:
    consequence: A running elastic job is stopped, and holds its quota with no Pods.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workloadslicing/workloadslicing.go#L305-L313
        says: normalizeActiveSlices hands the reconciler the waiting slice, even one that is being deleted.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L440-L449
        says: ReconcileGenericJob stops the job for that deletion, and leaves the admitted slice as it is.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L580-L608
        says: ReconcileGenericJob then waits for the next slice to be admitted before it starts the job.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/15661
        says: >-
          It also corrects which slice the reconciler gets while a scale-up waits, but for an eviction of the admitted
          slice.
      - url: https://github.com/kubernetes-sigs/kueue/pull/12994
        says: >-
          It fixed an elastic job that could not start again after its active slice, and not its waiting one, was
          deleted.
    proposedFix: If the deleted slice has no quota and an earlier one is admitted, only remove its finalizer.
    script:
      shows:
        - [prints, jobs, .*, '{.spec.suspend}', 'true']
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True, '!Finished=True']
  D188:
    consequence: A job goes on waiting though the node that it needs has become free.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/tas/non_tas_usage_controller.go#L61-L81
        says: Reconcile takes the Pod out of the node's usage, and retries no queue.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/13773
        says: It is the fix, 8709, as merged into the branch of v0.18.
    proposedFix: Retry the queues that use the node when such a Pod has gone.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
  D189:
    consequence: Part of a job's Pods are not sent to the nodes that were provisioned for them.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/provisioning/controller.go#L896-L913
        says: mergePodSets keeps only the name of the first pod set.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/provisioning/controller.go#L649-L675
        says: podSetUpdates makes one update for each template of the request, so only for that name.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/14408
        says: It is an open fix for this same defect.
    proposedFix: Make an update for every pod set that went into a template.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.status.admissionChecks[0].podSetUpdates[*].name}', ^first$]
  D191:
    consequence: A job runs past its deadline, and holds its quota, until something else about it changes.
    code:
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/controller.v1/pytorch/pytorchjob_controller.go#L359-L367
        says: UpdateJobStatus asks the work queue for another look at the deadline.
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/controller.v1/pytorch/pytorchjob_controller.go#L79-L82
        says: NewReconciler has given it a stand-in for that queue, as those of the other kinds do.
      - url: https://github.com/kubeflow/trainer/blob/4445c12aa62e4345b0c2c6ac9b215a70eca46ed7/pkg/common/util/fake_workqueue.go#L46-L47
        says: AddAfter of the stand-in does nothing.
    proposedFix: Have Reconcile ask to be run again after the time that is left until the deadline.
    script:
      shows:
        - [exists, tfjobs, .*, Running=True]
  D192:
    consequence: A queue cannot get its own quota back from a queue that no longer lists that flavor.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/cache/scheduler/fair_sharing.go#L155-L166
        says: >-
          dominantResourceShare goes through the flavors that the queue has quota for, and so misses its use of any
          other.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/scheduler/preemption/fairsharing/ordering.go#L149-L154
        says: nextTarget passes over a queue that does not seem to borrow.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/2678
        says: >-
          It is also about use of a resource that has been taken out of a queue's quota, but its effect is admission
          over quota and not a share that is too low.
    proposedFix: Work the share out over the flavors that the queue uses, taking a missing quota as zero.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, '!QuotaReserved=True']
        - [not, exists, workloads.kueue.x-k8s.io, .*, Evicted=True]
  D194:
    consequence: A label that a user adds to a waiting job's template is gone after the job's first eviction.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/util/equality/podset.go#L41-L64
        says: ComparePodSets ignores labels and annotations, so the Workload keeps the old ones.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/podset/podset.go#L216-L225
        says: RestorePodSpec later overwrites the template's labels and annotations with them.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/1304
        says: It made the Workload follow an edit of the job's tolerations, and not of its labels or annotations.
    proposedFix: Copy the template's labels and annotations to the Workload while it has no quota.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Evicted=True]
        - [not, prints, jobs, .*, '{.spec.template.metadata.labels.mine}', added]
  D195:
    consequence: >-
      After an admin edits the provisioning configuration, a job's new request can point to a template that is gone.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/provisioning/controller.go#L179-L185
        says: Reconcile deletes the outdated request and makes the new one in the same pass, under the same name.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/provisioning/controller.go#L310-L325
        says: syncOwnedProvisionRequest reuses any template of that name, though the deleted request still owns it.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/provisioning/controller.go#L413-L441
        says: syncProvisionRequestsPodTemplates does nothing about a template that has gone.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/13015
        says: >-
          It makes Kueue check the contents of an existing template, and its review touches on templates left by a
          deleted request.
    proposedFix: Make a missing template again for a request that exists, or give the new request a new name.
    noScript: it is a race
  D197:
    rank: 6
    consequence: A job starts without the admission check that its queue requires of every job.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/util/admissioncheck/admissioncheck.go#L172-L178
        says: NewAdmissionChecks turns a check with no flavors into one for the flavors that the queue lists at present.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/workload.go#L1658-L1664
        says: >-
          admissionChecksForAdmission keeps only the checks that share a flavor with the admission, and the removed
          flavor is in none.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/core/workload_controller.go#L985-L988
        says: syncAdmissionCheckConditions then drops the pending check from the Workload.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workload/admissionchecks.go#L153-L160
        says: HasAllChecksReady is true of an empty list, so the Workload is admitted.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/pull/9359
        says: >-
          It is about which checks a Workload has before it gets a flavor, and not after its flavor has been removed.
    proposedFix: >-
      Have a check that names no flavors apply to every Workload of the queue, whatever flavors its admission has.
    fixWasTried: true
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
  D198:
    consequence: >-
      After a queue is drained or a job is preempted, a new queue label is accepted and has no effect, so the job waits
      in its old queue.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L547-L577
        says: >-
          ReconcileGenericJob returns here for as long as the Workload has the condition Evicted, also once it has no
          quota.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L603-L605
        says: The only call of handleQueueNameChange comes after that return.
    proposedFix: Also call handleQueueNameChange for an evicted Workload that no longer has quota.
    script:
      shows:
        - [prints, workloads.kueue.x-k8s.io, .*, '{.spec.queueName}', ^queue1$]
  D199:
    consequence: A job that was preempted or drained keeps its Pods, while its quota goes to other jobs.
    exceedsQuota: true
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/workloadslicing/workloadslicing.go#L315-L325
        says: normalizeActiveSlices finishes the evicted slice, so the reconciler never sees the eviction.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L611-L618
        says: ReconcileGenericJob leaves an elastic job running while its slice is not admitted.
    proposedFix: Hand the reconciler the evicted slice until its quota is released.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Evicted=True, Finished=True]
        - [running_pods, '2']
  D200:
    consequence: A job that waits for an admission check holds its quota for good once a user gives it a priority class.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/validation.go#L188-L194
        says: ValidateUpdateForWorkloadPriorityClassName takes a suspended job for one that has no quota.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L1125-L1136
        says: UpdateWorkloadPriority adds the class whether or not the Workload has quota, and returns the refusal.
    proposedFix: Leave the priority of a Workload alone while it has quota and no class.
    script:
      shows:
        - [exists, workloads.kueue.x-k8s.io, .*, Admitted=True]
        - [prints, job.batch, .*, '{.spec.suspend}', 'true']
  D201:
    consequence: After an outage, a worker cluster stays idle while jobs wait for the other workers.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/multikueue/workload.go#L269-L283
        says: remoteClientsForAC leaves out the workers that are not connected, and only the others are nominated.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/admissionchecks/multikueue/workload.go#L1014-L1023
        says: The controller watches Workloads, their copies and the MultiKueueConfig, but no MultiKueueCluster.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/10428
        says: It asks about missing reconciles when a worker's connection breaks, and not when it comes back.
      - url: https://github.com/kubernetes-sigs/kueue/pull/11668
        says: It retries a Workload whose nominated worker is not connected, and this worker was never nominated.
    proposedFix: Reconcile the waiting Workloads of a MultiKueueConfig when one of its workers becomes Active.
    script:
      shows:
        - [exactly, '2', multikueuecluster.kueue.x-k8s.io, 'd201-.*', Active=True]
        - [exists, workload.kueue.x-k8s.io, '.*', QuotaReserved=True, '!Admitted=True']
      lasting: 15
  D202:
    consequence: A StatefulSet stays gated for good after someone deletes its waiting Workload.
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobframework/reconciler.go#L303-L308
        says: ReconcileGenericJob finalizes the Workload of a Pod group that has no Pod, as a new StatefulSet's has none yet.
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/controller/jobs/statefulset/statefulset_reconciler.go#L369-L379
        says: The StatefulSet's reconciler, which makes the Workload, does not watch Workloads.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/14574
        says: It has the same early finalization of an empty group, but is about an eviction that does not complete.
    proposedFix: Have the StatefulSet's reconciler watch the Workloads that a StatefulSet owns.
    script:
      shows:
        - [not, exists, workloads.kueue.x-k8s.io, .*]
        - [exists, pod, .*]
  D203:
    consequence: A job runs more Pods than its queue is charged for, and Kueue fails without end to reconcile it.
    exceedsQuota: true
    code:
      - url: https://github.com/kubernetes-sigs/kueue/blob/818686e072da52af3564ba21f37f826fe05190af/pkg/webhooks/workload_webhook.go#L354-L393
        says: validateReclaimablePodsUpdate refuses the removal unless the admission has more Pods than the pod set now has.
    related:
      - url: https://github.com/kubernetes-sigs/kueue/issues/14811
        says: The same refusal keeps an eviction from completing there, and a comment meets it with an elastic Job.
      - url: https://github.com/kubernetes-sigs/kueue/pull/12766
        says: It added the exception for a scale-down, which a Workload that was admitted again does not meet.
    proposedFix: Let the reclaimable Pods of an elastic Workload go down whenever its pod set is no larger than its admission.
    script:
      shows:
        - [running_pods, '2']
        - [prints, workloads.kueue.x-k8s.io, .*, '{.spec.podSets[0].count} {.status.reclaimablePods[0].count}', ^2 1$]
