package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var siteVersion = schema.GroupVersion{Group: "example.com", Version: "v1"}

// Site is the resource of examples/site-operator/crd.yaml.
type Site struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              SiteSpec   `json:"spec"`
	Status            SiteStatus `json:"status"`
}

type SiteSpec struct {
	Image    string `json:"image"`
	Replicas int32  `json:"replicas"`
}

type SiteStatus struct {
	ObservedGeneration int64              `json:"observedGeneration"`
	Replicas           int32              `json:"replicas"`
	UpdatedReplicas    int32              `json:"updatedReplicas"`
	ReadyReplicas      int32              `json:"readyReplicas"`
	AvailableReplicas  int32              `json:"availableReplicas"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
}

type SiteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Site `json:"items"`
}

func (site *Site) deepCopy() *Site {
	result := *site
	site.ObjectMeta.DeepCopyInto(&result.ObjectMeta)
	result.Status.Conditions = slices.Clone(site.Status.Conditions)
	return &result
}

func (site *Site) DeepCopyObject() runtime.Object {
	return site.deepCopy()
}

func (list *SiteList) DeepCopyObject() runtime.Object {
	result := *list
	list.ListMeta.DeepCopyInto(&result.ListMeta)
	result.Items = make([]Site, len(list.Items))
	for i := range list.Items {
		result.Items[i] = *list.Items[i].deepCopy()
	}
	return &result
}
