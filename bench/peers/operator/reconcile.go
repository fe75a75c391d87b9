package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	appsapply "k8s.io/client-go/applyconfigurations/apps/v1"
	coreapply "k8s.io/client-go/applyconfigurations/core/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const finalizer = "example.com/take-down"

var siteReady = prometheus.NewGaugeVec(
	prometheus.GaugeOpts{Name: "site_ready", Help: "1 while the Site's Deployment is ready."},
	[]string{"site_namespace", "site"})

type reconciler struct {
	client.Client
	events *recorder
}

func (r *reconciler) Reconcile(ctx context.Context, key ctrl.Request) (ctrl.Result, error) {
	site, web := &Site{}, &appsv1.Deployment{}
	if err := r.Get(ctx, key.NamespacedName, site); err != nil {
		siteReady.DeleteLabelValues(key.Namespace, key.Name)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := r.Get(ctx, key.NamespacedName, web); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	if !site.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, r.takeDown(ctx, site, web)
	}
	before := site.deepCopy()
	if controllerutil.AddFinalizer(site, finalizer) {
		if err := r.Patch(ctx, site, changesSince(before)); err != nil {
			return ctrl.Result{}, err
		}
	}
	if !upToDate(site, web) {
		if err := r.apply(ctx, site, web); err != nil {
			return ctrl.Result{}, err
		}
		r.events.record(site, "Applied", "Applied Deployment "+site.Name)
	}
	return ctrl.Result{}, r.report(ctx, site, web)
}

func changesSince(before *Site) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}

// upToDate compares the few fields by hand, which is cheaper than any general comparison.
func upToDate(site *Site, web *appsv1.Deployment) bool {
	containers := web.Spec.Template.Spec.Containers
	return metav1.IsControlledBy(web, site) && *web.Spec.Replicas == site.Spec.Replicas &&
		len(containers) == 1 && containers[0].Image == site.Spec.Image
}

// apply leaves the server's answer in web.
func (r *reconciler) apply(ctx context.Context, site *Site, web *appsv1.Deployment) error {
	labels := map[string]string{"example.com/site": site.Name}
	body, err := json.Marshal(appsapply.Deployment(site.Name, site.Namespace).
		WithOwnerReferences(metaapply.OwnerReference().
			WithAPIVersion(siteVersion.String()).WithKind("Site").WithName(site.Name).
			WithUID(site.UID).WithController(true).WithBlockOwnerDeletion(true)).
		WithSpec(appsapply.DeploymentSpec().
			WithReplicas(site.Spec.Replicas).
			WithSelector(metaapply.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(coreapply.PodTemplateSpec().WithLabels(labels).
				WithSpec(coreapply.PodSpec().WithContainers(
					coreapply.Container().WithName("web").WithImage(site.Spec.Image))))))
	if err != nil {
		return err
	}
	web.Name, web.Namespace = site.Name, site.Namespace
	return r.Patch(ctx, web, client.RawPatch(types.ApplyPatchType, body),
		client.FieldOwner(operatorName), client.ForceOwnership)
}

func (r *reconciler) report(ctx context.Context, site *Site, web *appsv1.Deployment) error {
	before, seen, desired := site.deepCopy(), web.Status, site.Spec.Replicas
	site.Status = SiteStatus{
		ObservedGeneration: site.Generation,
		Replicas:           seen.Replicas,
		UpdatedReplicas:    seen.UpdatedReplicas,
		ReadyReplicas:      seen.ReadyReplicas,
		AvailableReplicas:  seen.AvailableReplicas,
		Conditions:         site.Status.Conditions,
	}
	ready := metav1.Condition{
		Type: "Ready", Status: metav1.ConditionFalse, Reason: "RollingOut",
		Message: fmt.Sprintf("%d of %d replicas are updated, and %d available",
			seen.UpdatedReplicas, desired, seen.AvailableReplicas),
		ObservedGeneration: site.Generation,
	}
	gauge := 0.0
	if seen.ObservedGeneration >= web.Generation && seen.Replicas == desired &&
		seen.UpdatedReplicas == desired && seen.AvailableReplicas == desired {
		ready.Status, ready.Reason, gauge = metav1.ConditionTrue, "Available", 1
	}
	siteReady.WithLabelValues(site.Namespace, site.Name).Set(gauge)
	old := meta.FindStatusCondition(before.Status.Conditions, "Ready")
	meta.SetStatusCondition(&site.Status.Conditions, ready)
	if equality.Semantic.DeepEqual(before.Status, site.Status) {
		return nil
	}
	if err := r.Status().Patch(ctx, site, changesSince(before)); err != nil {
		return err
	}
	if old == nil || old.Reason != ready.Reason {
		r.events.record(site, ready.Reason, ready.Message)
	}
	return nil
}

func (r *reconciler) takeDown(ctx context.Context, site *Site, web *appsv1.Deployment) error {
	if metav1.IsControlledBy(web, site) && !controllerutil.ContainsFinalizer(site, "orphan") {
		return client.IgnoreNotFound(r.Delete(ctx, web))
	}
	before := site.deepCopy()
	if !controllerutil.RemoveFinalizer(site, finalizer) {
		return nil
	}
	r.events.record(site, "Finalized", "The Site may now be removed")
	return r.Patch(ctx, site, changesSince(before))
}
