package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/errors"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// load writes straight to etcd, a namespace at a time. Through the API server it would take minutes.
func load(cluster string, count int) {
	etcd := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(cluster, "etcd-url")))))
	namespaces := must(client.NewForConfig(connect(cluster))).Namespaces()
	seed := newSeed(cluster)
	for first := 0; first < count; first += perNamespace {
		namespace := &core.Namespace{ObjectMeta: meta.ObjectMeta{Name: namespaceOf(first)}}
		_, err := namespaces.Create(context.Background(), namespace, meta.CreateOptions{})
		if errors.IsAlreadyExists(err) {
			continue
		}
		check(err)
		var puts []any
		for index := first; index < first+perNamespace; index++ {
			d := deploymentAt(seed, index)
			puts = append(puts, map[string]any{"requestPut": map[string][]byte{
				"key":   []byte("/registry/deployments/" + d.Namespace + "/" + d.Name),
				"value": envelop(deploymentType, must(d.Marshal())),
			}})
		}
		post(etcd+"/v3/kv/txn", map[string]any{"success": puts})
	}
}

func post(url string, body any) {
	reply := must(http.Post(url, "application/json", bytes.NewReader(must(json.Marshal(body)))))
	defer reply.Body.Close()
	if text := must(io.ReadAll(reply.Body)); reply.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", url, text)
	}
}
