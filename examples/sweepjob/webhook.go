package main

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/kueue/pkg/controller/jobframework"
)

// admitter suspends a queued job as it is created, and refuses the edits that Kueue forbids.
type admitter struct {
	cached    client.Client
	live      client.Reader
	manageAll bool
}

func (a admitter) hasDefaultQueue(ctx context.Context) func(string) bool {
	return func(namespace string) bool {
		return a.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "default"}, &kueue.LocalQueue{}) == nil
	}
}

func (a admitter) Default(ctx context.Context, job *SweepJob) error {
	jobframework.ApplyDefaultLocalQueue(job, a.hasDefaultQueue(ctx))
	return jobframework.ApplyDefaultForSuspend(ctx, queued{job}, a.cached, a.manageAll, nil)
}

func (a admitter) ValidateCreate(_ context.Context, job *SweepJob) (admission.Warnings, error) {
	return nil, jobframework.ValidateJobOnCreate(queued{job}).ToAggregate()
}

func (a admitter) ValidateUpdate(ctx context.Context, old, job *SweepJob) (admission.Warnings, error) {
	errs := jobframework.ValidateJobOnUpdate(queued{old}, queued{job}, a.hasDefaultQueue(ctx))
	running := !old.Spec.Suspend && !job.Spec.Suspend && jobframework.QueueNameForObject(job) != ""
	for i, role := range job.roles() {
		if running && !equality.Semantic.DeepEqual(restored(role.Role), restored(old.roles()[i].Role)) {
			errs = append(errs, field.Forbidden(field.NewPath("spec", role.name, "template"), "a stop would undo this edit"))
		}
	}
	return nil, errs.ToAggregate()
}

// restored lists the fields that Kueue overwrites when it stops a job.
func restored(role *Role) []any {
	t := role.Template
	return []any{t.Labels, t.Annotations, t.Spec.NodeSelector, t.Spec.Tolerations, t.Spec.SchedulingGates}
}

func (a admitter) ValidateDelete(context.Context, *SweepJob) (admission.Warnings, error) {
	return nil, nil
}
