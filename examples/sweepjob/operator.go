package main

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const jobLabel = "example.com/sweep"

// operator makes and removes a SweepJob's Pods. It knows nothing of Kueue.
type operator struct{ client.Client }

func (o operator) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	job, pods := &SweepJob{}, &corev1.PodList{}
	if err := o.Get(ctx, request.NamespacedName, job); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := o.List(ctx, pods, client.InNamespace(job.Namespace), client.MatchingLabels{jobLabel: job.Name}); err != nil {
		return ctrl.Result{}, err
	}
	missing := job.wantedPods()
	job.observe(pods.Items)
	for _, pod := range pods.Items {
		if _, wanted := missing[pod.Name]; !wanted && pod.DeletionTimestamp == nil {
			if err := o.Delete(ctx, &pod); client.IgnoreNotFound(err) != nil {
				return ctrl.Result{}, err
			}
		}
		delete(missing, pod.Name)
	}
	for _, pod := range missing {
		if err := o.Create(ctx, pod); client.IgnoreAlreadyExists(err) != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, o.Status().Update(ctx, job)
}

func (j *SweepJob) wantedPods() map[string]*corev1.Pod {
	pods := map[string]*corev1.Pod{}
	if j.Spec.Suspend || j.has("Succeeded") || j.has("Failed") {
		return pods
	}
	for _, role := range j.roles() {
		for i := range role.Replicas {
			template := role.Template.DeepCopy()
			pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
			pod.Name, pod.Namespace = fmt.Sprintf("%s-%s-%d", j.Name, role.name, i), j.Namespace
			pod.Labels = map[string]string{jobLabel: j.Name}
			maps.Copy(pod.Labels, template.Labels)
			pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(j, sweepJobKind)}
			pods[pod.Name] = pod
		}
	}
	return pods
}

func (j *SweepJob) observe(pods []corev1.Pod) {
	var active, ready, succeeded, failed int32
	for _, pod := range pods {
		switch {
		case pod.Status.Phase == corev1.PodSucceeded:
			succeeded++
		case pod.DeletionTimestamp != nil: // it holds its resources until it is gone, and its end is no failure
			active++
		case pod.Status.Phase == corev1.PodFailed:
			failed++
		default:
			active++
			for _, condition := range pod.Status.Conditions {
				if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
					ready++
				}
			}
		}
	}
	size := j.Spec.Coordinator.Replicas + j.Spec.Trials.Replicas
	j.Status.Active = active
	j.set("Suspended", j.Spec.Suspend)
	j.set("Running", !j.Spec.Suspend && ready > 0 && ready+succeeded >= size)
	j.set("Succeeded", j.has("Succeeded") || succeeded >= size)
	j.set("Failed", j.has("Failed") || failed > 0)
}

func (j *SweepJob) has(condition string) bool {
	return meta.IsStatusConditionTrue(j.Status.Conditions, condition)
}

func (j *SweepJob) set(condition string, holds bool) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&j.Status.Conditions, metav1.Condition{Type: condition, Status: status, Reason: "Observed"})
}
