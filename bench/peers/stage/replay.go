package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/websocket"
	apps "k8s.io/api/apps/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// Lets the clients finish with their lists.
	quietBeforeEvents = time.Second
	// As wide as the time in microseconds, which takes its place when the event is sent.
	unsentVersion = "0000000000000000"
	firstVersion  = 10_000_000
)

// A replayer answers lists and watches of Deployments through the same HTTP, TLS and WebSocket
// libraries as the API server, but at once. It also streams lists, which that needs a newer etcd for.
type replayer struct {
	seed  *apps.Deployment
	lock  sync.Mutex
	items map[format][][]byte
}

// A script is given by the path in the server's URL: /OBJECTS/EVENTS/RATE. A rate of 0 is no limit.
type script struct {
	objects, events, rate int
	format                format
}

func (r *replayer) firstItems(f format, count int) [][]byte {
	r.lock.Lock()
	defer r.lock.Unlock()
	for index := len(r.items[f]); index < count; index++ {
		d := deploymentAt(r.seed, index)
		d.ResourceVersion = strconv.Itoa(firstVersion - index)
		r.items[f] = append(r.items[f], f.item(d))
	}
	return r.items[f][:count]
}

// list ignores the limit for version 0, as the API server's cache does.
func (r *replayer) list(w http.ResponseWriter, request *http.Request, s script) {
	first, _ := strconv.Atoi(request.FormValue("continue"))
	limit, _ := strconv.Atoi(request.FormValue("limit"))
	head, end := meta.ListMeta{ResourceVersion: strconv.Itoa(firstVersion)}, s.objects
	if limit > 0 && first+limit < end && request.FormValue("resourceVersion") != "0" {
		end = first + limit
		head.Continue = strconv.Itoa(end)
	}
	w.Header().Set("Content-Type", s.format.contentType())
	w.Write(s.format.list(head, r.firstItems(s.format, end)[first:]))
}

func (r *replayer) streamList(w http.ResponseWriter, s script) {
	for _, item := range r.firstItems(s.format, s.objects) {
		w.Write(s.format.frame(s.format.event("ADDED", item)))
	}
	end := &apps.Deployment{ObjectMeta: meta.ObjectMeta{
		ResourceVersion: strconv.Itoa(firstVersion),
		Annotations:     map[string]string{meta.InitialEventsAnnotationKey: "true"},
	}}
	w.Write(s.format.frame(s.format.event("BOOKMARK", s.format.item(end))))
}

// play sends the same events to every client: each takes a pod from another Deployment.
func (r *replayer) play(ctx context.Context, s script, send func(event []byte)) {
	const stride = 7919 // a prime, so that neighbours in time are not neighbours in memory
	events := make([][]byte, s.events)
	for i := range events {
		d := deploymentAt(r.seed, i*stride%s.objects)
		d.ResourceVersion = unsentVersion
		d.Status.ReadyReplicas--
		d.Status.AvailableReplicas--
		d.Status.UnavailableReplicas++
		events[i] = s.format.event("MODIFIED", s.format.item(d))
	}
	start := time.Now().Add(quietBeforeEvents)
	for i, event := range events {
		if sleepUntil(start); s.rate > 0 {
			sleepUntil(start.Add(time.Duration(i) * time.Second / time.Duration(s.rate)))
		}
		version := event[bytes.Index(event, []byte(unsentVersion)):]
		copy(version, strconv.FormatInt(time.Now().UnixMicro(), 10))
		send(event)
	}
	<-ctx.Done()
}

// Go's own timers are too coarse: they would send events in pairs.
func sleepUntil(due time.Time) {
	for left := time.Until(due); left > 0; left = time.Until(due) {
		span := syscall.NsecToTimespec(left.Nanoseconds())
		syscall.Nanosleep(&span, nil)
	}
}

func (r *replayer) watchOverWebSocket(socket *websocket.Conn, s script) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		socket.Read(make([]byte, 1)) // answers pings until the client leaves
		cancel()
	}()
	if s.format == (protobufFormat{}) {
		socket.PayloadType = websocket.BinaryFrame
	}
	r.play(ctx, s, func(event []byte) { socket.Write(event) })
}

func (r *replayer) watchOverHTTP(w http.ResponseWriter, request *http.Request, s script) {
	w.Header().Set("Content-Type", s.format.contentType()+";stream=watch")
	if request.FormValue("sendInitialEvents") == "true" {
		r.streamList(w, s)
	}
	w.(http.Flusher).Flush()
	r.play(request.Context(), s, func(event []byte) {
		w.Write(s.format.frame(event))
		w.(http.Flusher).Flush()
	})
}

func (r *replayer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	s := script{format: jsonFormat{}}
	if _, err := fmt.Sscanf(request.URL.Path, "/%d/%d/%d/apis/apps/v1/deployments",
		&s.objects, &s.events, &s.rate); err != nil {
		http.NotFound(w, request)
		return
	}
	if strings.HasPrefix(request.Header.Get("Accept"), protobufFormat{}.contentType()) {
		s.format = protobufFormat{}
	}
	switch {
	case request.FormValue("watch") == "":
		r.list(w, request, s)
	case request.Header.Get("Upgrade") != "":
		websocket.Handler(func(socket *websocket.Conn) { r.watchOverWebSocket(socket, s) }).
			ServeHTTP(w, request)
	default:
		r.watchOverHTTP(w, request, s)
	}
}

func replay(cluster string) {
	handler := &replayer{seed: newSeed(cluster), items: map[format][][]byte{}}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Printf("https://%s\n", listener.Addr())
	log.Fatal(http.ServeTLS(listener, handler,
		filepath.Join(cluster, "server.crt"), filepath.Join(cluster, "server.key")))
}
