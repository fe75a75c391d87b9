// Sets the stage for the benchmarks, on a control plane that scripts/cluster started in CLUSTER.
//
//	stage load CLUSTER COUNT        fills it with finished Deployments, up to COUNT
//	stage replay CLUSTER            serves the same Deployments itself, and prints its URL
//	stage react CLUSTER COMMAND...  times the command's exit after team-000/service-000000 finishes
package main

import (
	"log"
	"os"
	"path/filepath"
	"strconv"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func connect(cluster string) *rest.Config {
	config := must(clientcmd.BuildConfigFromFlags("", filepath.Join(cluster, "kubeconfig")))
	config.QPS = -1
	return config
}

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "load":
		load(args[1], must(strconv.Atoi(args[2])))
	case len(args) == 2 && args[0] == "replay":
		replay(args[1])
	case len(args) >= 3 && args[0] == "react":
		react(args[1], args[2:])
	default:
		log.Fatal("usage: stage load CLUSTER COUNT | replay CLUSTER | react CLUSTER COMMAND...")
	}
}
