package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"

	apps "k8s.io/api/apps/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// A format lays objects, lists and events out as the API server does.
type format interface {
	contentType() string
	item(d *apps.Deployment) []byte
	list(head meta.ListMeta, items [][]byte) []byte
	event(kind string, item []byte) []byte // as a WebSocket message
	frame(event []byte) []byte             // as part of an HTTP stream
}

type protobufFormat struct{}

func (protobufFormat) contentType() string { return runtime.ContentTypeProtobuf }

func (protobufFormat) item(d *apps.Deployment) []byte { return must(d.Marshal()) }

func (protobufFormat) list(head meta.ListMeta, items [][]byte) []byte {
	const itemsTag = 2<<3 | 2
	list := must((&apps.DeploymentList{ListMeta: head}).Marshal())
	for _, item := range items {
		list = append(binary.AppendUvarint(append(list, itemsTag), uint64(len(item))), item...)
	}
	return envelop(meta.TypeMeta{APIVersion: "apps/v1", Kind: "DeploymentList"}, list)
}

func (protobufFormat) event(kind string, item []byte) []byte {
	object := runtime.RawExtension{Raw: envelop(deploymentType, item)}
	return must((&meta.WatchEvent{Type: kind, Object: object}).Marshal())
}

func (protobufFormat) frame(event []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(event))), event...)
}

type jsonFormat struct{}

func (jsonFormat) contentType() string { return runtime.ContentTypeJSON }

func (jsonFormat) item(d *apps.Deployment) []byte { return must(json.Marshal(d)) }

func (jsonFormat) list(head meta.ListMeta, items [][]byte) []byte {
	return fmt.Appendf(nil, `{"kind":"DeploymentList","apiVersion":"apps/v1","metadata":%s,"items":[%s]}`,
		must(json.Marshal(head)), bytes.Join(items, []byte(",")))
}

func (jsonFormat) event(kind string, item []byte) []byte {
	return fmt.Appendf(nil, `{"type":%q,"object":{"kind":"Deployment","apiVersion":"apps/v1",%s}`+"\n",
		kind, item[1:])
}

func (jsonFormat) frame(event []byte) []byte { return event }
