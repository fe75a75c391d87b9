package main

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
)

// recorder feeds client-go's recorder no faster than that writes. By itself it holds 1,000 Events
// and drops the rest, so the two operators would not do the same work.
type recorder struct {
	typedcore.EventSinkImpl
	waiting chan func(record.EventRecorder)
	room    chan struct{}
}

func newRecorder(manager ctrl.Manager, scheme *runtime.Scheme) *recorder {
	clients, err := kubernetes.NewForConfigAndClient(manager.GetConfig(), manager.GetHTTPClient())
	must(err)
	r := &recorder{
		EventSinkImpl: typedcore.EventSinkImpl{Interface: clients.CoreV1().Events("")},
		waiting:       make(chan func(record.EventRecorder), 1<<15),
		room:          make(chan struct{}, 900),
	}
	broadcaster := record.NewBroadcaster()
	broadcaster.StartRecordingToSink(r)
	events := broadcaster.NewRecorder(scheme, corev1.EventSource{Component: operatorName})
	go func() {
		for send := range r.waiting {
			r.room <- struct{}{}
			send(events)
		}
	}()
	return r
}

func (r *recorder) record(site *Site, reason, message string) {
	about := &corev1.ObjectReference{APIVersion: siteVersion.String(), Kind: "Site",
		Namespace: site.Namespace, Name: site.Name, UID: site.UID}
	r.waiting <- func(events record.EventRecorder) {
		events.Event(about, corev1.EventTypeNormal, reason, message)
	}
}

// makeRoom does not wait, as a write that is tried again has made its room already.
func (r *recorder) makeRoom() {
	select {
	case <-r.room:
	default:
	}
}

func (r *recorder) Create(event *corev1.Event) (*corev1.Event, error) {
	r.makeRoom()
	return r.EventSinkImpl.Create(event)
}

func (r *recorder) Patch(event *corev1.Event, patch []byte) (*corev1.Event, error) {
	r.makeRoom()
	return r.EventSinkImpl.Patch(event, patch)
}
