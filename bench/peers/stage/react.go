package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	client "k8s.io/client-go/kubernetes/typed/apps/v1"
)

// react starts the clock before the deciding write is sent, so the server's share is counted too.
func react(cluster string, words []string) {
	const name = "service-000000"
	ctx := context.Background()
	deployments := must(client.NewForConfig(connect(cluster))).Deployments(namespaceOf(0))
	desired := *must(deployments.Get(ctx, name, meta.GetOptions{})).Spec.Replicas
	setAvailable := func(count int32) {
		patch := fmt.Appendf(nil, `{"status":{"availableReplicas":%d}}`, count)
		must(deployments.Patch(ctx, name, types.MergePatchType, patch,
			meta.PatchOptions{FieldManager: "kube-controller-manager"}, "status"))
	}

	setAvailable(desired - 1)
	command := exec.Command(words[0], words[1:]...)
	command.Stderr = os.Stderr
	check(command.Start())
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	select {
	case err := <-ended:
		log.Fatalf("%s ended before the rollout did: %v", words[0], err)
	case <-time.After(time.Second):
	}
	started := time.Now()
	setAvailable(desired)
	check(<-ended)
	fmt.Printf("wall_ms %.3f\n", time.Since(started).Seconds()*1e3)
}
