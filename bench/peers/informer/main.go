// The client-go side of the informer benchmarks. It does and prints what ../../informer.c does.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	api "k8s.io/apimachinery/pkg/runtime"
	client "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

// After the sync, long enough for the watch to open.
const settle = 200 * time.Millisecond

var (
	tuned   = flag.Bool("tuned", false, "protobuf, no rate limit, and a transform")
	objects = flag.Int("objects", 0, "how many Deployments the server has")
	events  = flag.Int("events", 0, "measure this many events, and not the sync")
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func cpuMs() float64 {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
}

func peakMiB() float64 {
	match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(os.ReadFile("/proc/self/status")))
	return must(strconv.ParseFloat(string(match[1]), 64)) / 1024
}

// The second collection empties the sync.Pools.
func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func dropBulk(object any) (any, error) {
	if deployment, ok := object.(*apps.Deployment); ok {
		deployment.ManagedFields = nil
		deployment.Spec.Template = core.PodTemplateSpec{}
	}
	return object, nil
}

// As a generated informer is made, without linking those of every other kind.
func newInformer() cache.SharedIndexInformer {
	config := must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
	if *tuned {
		config.ContentType = api.ContentTypeProtobuf
		config.QPS = -1
	}
	deployments := must(client.NewForConfig(config)).Deployments(meta.NamespaceAll)
	informer := cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options meta.ListOptions) (api.Object, error) {
			return deployments.List(ctx, options)
		},
		WatchFuncWithContext: deployments.Watch,
	}, &apps.Deployment{}, 0, cache.Indexers{})
	if *tuned {
		must(0, informer.SetTransform(dropBulk))
	}
	return informer
}

func reportSync(informer cache.SharedIndexInformer, wall time.Duration) {
	time.Sleep(settle)
	cpu := cpuMs()
	fmt.Printf("cpu_ms %.3f\npeak_mib %.3f\nwall_ms %.3f\n", cpu, peakMiB(), wall.Seconds()*1e3)
	full := liveHeap()
	must(0, informer.GetStore().Replace(nil, ""))
	fmt.Printf("object_bytes %.1f\n", (full-liveHeap())/float64(*objects))
}

func reportEvents(cpu float64, delays []int64) {
	slices.Sort(delays)
	fmt.Printf("event_cpu_us %.3f\np50_us %d\np99_us %d\n", cpu*1e3/float64(len(delays)-1),
		delays[len(delays)/2], delays[len(delays)*99/100])
}

func main() {
	flag.Parse()
	started := time.Now()
	synced, done := make(chan struct{}), make(chan struct{})
	delays := make([]int64, 0, *events)
	added, available, firstEventCPU := 0, 0, 0.0
	inspect := func(deployment *apps.Deployment) {
		if deployment.Status.AvailableReplicas == *deployment.Spec.Replicas {
			available++
		}
	}
	informer := newInformer()
	must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) {
			inspect(object.(*apps.Deployment))
			if added++; added == *objects {
				if available != added {
					log.Fatalf("%d of %d are available", available, added)
				}
				close(synced)
			}
		},
		UpdateFunc: func(_, object any) {
			deployment := object.(*apps.Deployment)
			inspect(deployment)
			sent := must(strconv.ParseInt(deployment.ResourceVersion, 10, 64))
			delays = append(delays, time.Now().UnixMicro()-sent)
			if len(delays) == 1 {
				firstEventCPU = cpuMs()
			} else if len(delays) == *events {
				reportEvents(cpuMs()-firstEventCPU, delays)
				close(done)
			}
		},
	}))
	go informer.RunWithContext(context.Background())
	<-synced
	if *events == 0 {
		reportSync(informer, time.Since(started))
	} else {
		<-done
	}
}
