package main

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"strconv"
	"time"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	client "k8s.io/client-go/kubernetes/typed/apps/v1"
)

const (
	perNamespace = 100
	revision     = "deployment.kubernetes.io/revision"
)

//go:embed deployment.yaml
var manifest []byte

var deploymentType = meta.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}

func finishedStatus(d *apps.Deployment, replicaSet string) apps.DeploymentStatus {
	created, updated := d.CreationTimestamp, meta.NewTime(d.CreationTimestamp.Add(time.Hour))
	count := *d.Spec.Replicas
	return apps.DeploymentStatus{
		ObservedGeneration: d.Generation,
		Replicas:           count,
		UpdatedReplicas:    count,
		ReadyReplicas:      count,
		AvailableReplicas:  count,
		Conditions: []apps.DeploymentCondition{{
			Type:               apps.DeploymentAvailable,
			Status:             core.ConditionTrue,
			Reason:             "MinimumReplicasAvailable",
			Message:            "Deployment has minimum availability.",
			LastUpdateTime:     updated,
			LastTransitionTime: updated,
		}, {
			Type:               apps.DeploymentProgressing,
			Status:             core.ConditionTrue,
			Reason:             "NewReplicaSetAvailable",
			Message:            fmt.Sprintf("ReplicaSet %q has successfully progressed.", replicaSet),
			LastUpdateTime:     updated,
			LastTransitionTime: created,
		}},
	}
}

// newSeed has the real server add its defaults, and the managedFields of Helm and the controller.
func newSeed(cluster string) *apps.Deployment {
	ctx := context.Background()
	seed := &apps.Deployment{}
	check(yaml.UnmarshalStrict(manifest, seed))
	deployments := must(client.NewForConfig(connect(cluster))).Deployments(seed.Namespace)
	seed = must(deployments.Create(ctx, seed, meta.CreateOptions{FieldManager: "helm"}))
	seed.Annotations[revision] = "1"
	seed.Status = finishedStatus(seed, seed.Name)
	seed = must(deployments.UpdateStatus(ctx, seed,
		meta.UpdateOptions{FieldManager: "kube-controller-manager"}))
	check(deployments.Delete(ctx, seed.Name, meta.DeleteOptions{}))
	return seed
}

func namespaceOf(index int) string {
	return fmt.Sprintf("team-%03d", index/perNamespace)
}

// deploymentAt shares no more between objects than a real cluster does, since ksettle interns strings.
func deploymentAt(seed *apps.Deployment, index int) *apps.Deployment {
	noise := sha256.Sum256([]byte(strconv.Itoa(index)))
	name := fmt.Sprintf("service-%06d", index)
	version := fmt.Sprintf("%d.%d.%d", noise[21]%3, noise[22]%30, noise[23]%10)

	d := seed.DeepCopy()
	d.Name, d.Namespace, d.ResourceVersion = name, namespaceOf(index), ""
	d.UID = types.UID(fmt.Sprintf("%x-%x-%x-%x-%x",
		noise[:4], noise[4:6], noise[6:8], noise[8:10], noise[10:16]))
	d.CreationTimestamp = meta.NewTime(d.CreationTimestamp.Add(-time.Duration(index+60) * time.Minute))
	d.Generation = 1 + int64(noise[24]%40)
	d.Labels["app.kubernetes.io/name"] = name
	d.Labels["app.kubernetes.io/version"] = version
	d.Annotations["meta.helm.sh/release-name"] = name
	d.Annotations["meta.helm.sh/release-namespace"] = d.Namespace
	d.Annotations[revision] = strconv.FormatInt(d.Generation, 10)
	*d.Spec.Replicas = 1 + int32(noise[25]%8)
	d.Spec.Selector.MatchLabels["app.kubernetes.io/name"] = name
	d.Spec.Template.Labels["app.kubernetes.io/name"] = name
	d.Spec.Template.Spec.Containers[0].Image = "registry.example.com/shop/" + name + ":" + version
	d.Status = finishedStatus(d, fmt.Sprintf("%s-%x", name, noise[16:21]))
	return d
}

// envelop gives the protobuf form in which objects are both stored and sent.
func envelop(kind meta.TypeMeta, message []byte) []byte {
	envelope := runtime.Unknown{
		TypeMeta: runtime.TypeMeta{APIVersion: kind.APIVersion, Kind: kind.Kind},
		Raw:      message,
	}
	return append([]byte("k8s\x00"), must(envelope.Marshal())...)
}
