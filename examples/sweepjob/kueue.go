package main

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/kueue/pkg/podset"
)

// broken names the one method below that misbehaves, so that you can see what the suite makes of that.
var broken string

var breakable = []string{
	"IsSuspended", "Suspend", "RunWithPodSetsInfo", "RestorePodSetsInfo", "PodSets", "Finished", "IsActive", "PodsReady",
}

// queued is a SweepJob as Kueue's jobframework sees it.
type queued struct{ job *SweepJob }

func (q queued) Object() client.Object        { return q.job }
func (q queued) GVK() schema.GroupVersionKind { return sweepJobKind }

func (q queued) IsSuspended() bool {
	if broken == "IsSuspended" { // asks whether it was ever suspended
		return q.job.Spec.Suspend || meta.FindStatusCondition(q.job.Status.Conditions, "Suspended") != nil
	}
	return q.job.Spec.Suspend
}

func (q queued) Suspend() {
	q.job.Spec.Suspend = broken != "Suspend"
}

func (q queued) PodSets(context.Context) ([]kueue.PodSet, error) {
	var sets []kueue.PodSet
	for _, role := range q.job.roles() {
		set := kueue.PodSet{Name: kueue.NewPodSetReference(role.name), Count: role.Replicas, Template: *role.Template.DeepCopy()}
		if broken == "PodSets" { // forgets the replicas
			set.Count = 1
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func (q queued) RunWithPodSetsInfo(ctx context.Context, infos []podset.PodSetInfo) error {
	roles := q.job.roles()
	if len(infos) != len(roles) {
		return podset.BadPodSetsInfoLenError(len(roles), len(infos))
	}
	q.job.Spec.Suspend = false
	for i, role := range roles {
		if broken == "RunWithPodSetsInfo" && role.name == "coordinator" { // minds only the trials
			continue
		}
		if err := podset.Merge(ctrl.LoggerFrom(ctx), &role.Template.ObjectMeta, &role.Template.Spec, infos[i]); err != nil {
			return err
		}
	}
	return nil
}

func (q queued) RestorePodSetsInfo(infos []podset.PodSetInfo) bool {
	roles := q.job.roles()
	if broken == "RestorePodSetsInfo" || len(infos) != len(roles) {
		return false
	}
	changed := false
	for i, role := range roles {
		changed = podset.RestorePodSpec(&role.Template.ObjectMeta, &role.Template.Spec, infos[i]) || changed
	}
	return changed
}

func (q queued) Finished(context.Context) (message string, success, finished bool) {
	succeeded, failed := q.job.has("Succeeded"), q.job.has("Failed")
	if broken == "Finished" { // takes any end for a success
		return "", true, succeeded || failed
	}
	return "", succeeded, succeeded || failed
}

func (q queued) IsActive() bool {
	return broken != "IsActive" && q.job.Status.Active > 0
}

func (q queued) PodsReady(context.Context) bool {
	return broken == "PodsReady" || q.job.has("Running")
}
