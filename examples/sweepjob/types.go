package main

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var sweepJobKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "SweepJob"}

// SweepJob runs a coordinator and some trials. It succeeds when all its Pods have, and fails when one does.
type SweepJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status,omitzero"`
}

type Spec struct {
	Suspend     bool `json:"suspend"`
	Coordinator Role `json:"coordinator"`
	Trials      Role `json:"trials"`
}

type Role struct {
	Replicas int32                  `json:"replicas"`
	Template corev1.PodTemplateSpec `json:"template"`
}

type Status struct {
	Active     int32              `json:"active,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type SweepJobList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SweepJob `json:"items"`
}

type namedRole struct {
	name string
	*Role
}

func (j *SweepJob) roles() []namedRole {
	return []namedRole{{"coordinator", &j.Spec.Coordinator}, {"trials", &j.Spec.Trials}}
}

func (j *SweepJob) DeepCopyObject() runtime.Object {
	copied := *j
	j.ObjectMeta.DeepCopyInto(&copied.ObjectMeta)
	for _, role := range copied.roles() {
		role.Template = *role.Template.DeepCopy()
	}
	copied.Status.Conditions = append([]metav1.Condition(nil), j.Status.Conditions...)
	return &copied
}

func (l *SweepJobList) DeepCopyObject() runtime.Object {
	copied := &SweepJobList{TypeMeta: l.TypeMeta, ListMeta: *l.ListMeta.DeepCopy()}
	for i := range l.Items {
		copied.Items = append(copied.Items, *l.Items[i].DeepCopyObject().(*SweepJob))
	}
	return copied
}
