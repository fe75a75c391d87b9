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
// libraries as the API server, but at once.
type replayer struct {
	seed  *apps.Deployment
	lock  sync.Mutex
	items map[format][][]byte
	sent  sync.Map // the position after each version of the newest playback
}

// A script is given by the path in the server's URL: /OBJECTS/EVENTS/RATE. A rate of 0 is no limit.
type script struct {
	objects, events, rate int
	format                format
	version               string // that the request asks for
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

// A playback is one client's events, which go on across its watches.
type playback struct {
	events [][]byte
	start  time.Time
}

// A position is where a watch from some version takes a playback up.
type position struct {
	playback *playback
	next     int
}

// positionAfter gives the same events to every client: each takes a pod from another Deployment.
func (r *replayer) positionAfter(version string, s script) position {
	if at, found := r.sent.Load(version); found {
		return at.(position)
	}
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
	r.sent.Clear()
	return position{&playback{events, time.Now().Add(quietBeforeEvents)}, 0}
}

// play sends the events after s.version. One that fell due between two watches is stamped with the
// time it was due, so that the gap counts towards its delay.
func (r *replayer) play(ctx context.Context, s script, send func(event []byte)) {
	opened := time.Now()
	at := r.positionAfter(s.version, s)
	var event []byte
	for i := at.next; i < len(at.playback.events) && ctx.Err() == nil; i++ {
		due := at.playback.start
		if s.rate > 0 {
			due = due.Add(time.Duration(i) * time.Second / time.Duration(s.rate))
		}
		event = append(event[:0], at.playback.events[i]...)
		field := event[bytes.Index(event, []byte(unsentVersion)):]
		sleepUntil(due)
		stamp := time.Now()
		if s.rate > 0 && due.Before(opened) {
			stamp = due
		}
		// Each version is used once, though a burst may send two events in a microsecond.
		for micros := stamp.UnixMicro(); ; micros++ {
			version := strconv.FormatInt(micros, 10)
			if _, taken := r.sent.LoadOrStore(version, position{at.playback, i + 1}); !taken {
				copy(field, version)
				break
			}
		}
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
	s := script{format: jsonFormat{}, version: request.FormValue("resourceVersion")}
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
