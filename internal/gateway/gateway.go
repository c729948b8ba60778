// Package gateway joins the parts: it owns the conversations and voices, and serves them to clients.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/internal/logging"
	"qwenaudio/internal/queue"
	"qwenaudio/internal/socket"
	"qwenaudio/session/local"
	"qwenaudio/session/news"
	"qwenaudio/session/tools/external"
)

// Options say how a gateway runs.
type Options struct {
	Config *config.Config
	Log    *slog.Logger
	// OnDemand gateways open no TCP port, and leave when nobody needs them.
	OnDemand bool
	// TrustLoopback admits programs on this machine that send no token.
	TrustLoopback bool
	// Ready, if set, is called once clients can connect. origin is empty with no TCP port.
	Ready func(origin string)
}

type gateway struct {
	Options
	build      api.Build
	instanceID string
	startedAt  time.Time
	origin     string

	life          *lifetime
	engines       *local.Engines
	conversations *conversations
	floor         floor
	door          *door
	input         *inputGate
	desk          *approval.Desk
	events        *queue.Queue[api.Event]
	hub           hub
	announcer     *news.Announcer

	tasks       *taskFeature
	schedules   *scheduleFeature
	channels    *channelFeature
	memory      *memoryFeature
	recall      *recallFeature
	toolServers *external.Pool

	// gone closes when everything has been let go of.
	gone chan struct{}
}

// Run serves until ctx is done, a client stops it or, on demand, it is no longer needed.
func Run(ctx context.Context, options Options) error {
	dirs := options.Config.Dirs
	socketAddress, err := dirs.Socket()
	if err != nil {
		return err
	}
	g := &gateway{
		Options: options, build: api.ThisBuild(), startedAt: time.Now().UTC().Truncate(time.Millisecond), gone: make(chan struct{}),
		engines: local.NewEngines(logging.Lines(options.Log, "engine.output")),
		events:  queue.New[api.Event](),
	}
	g.desk = approval.NewDesk(func(request api.Authorization) { g.publish(permissionEvent(request)) })
	g.door = g.newDoor()
	g.input = newInputGate(g.inputChanged)
	g.conversations = newConversations(dirs.Conversations(), g.desk, options.Log)
	lease, err := acquireLease(ctx, options.Config, g.startedAt)
	if err != nil {
		return err
	}
	g.instanceID = lease.record.InstanceID
	release := sync.OnceFunc(lease.release)
	defer release()

	listeners, err := g.listen(socketAddress)
	for _, listener := range listeners {
		defer listener.Close()
	}
	if err != nil {
		return err
	}
	if err := lease.ready(g.origin); err != nil {
		return err
	}
	g.life = newLifetime(ctx, options.OnDemand, g.warm, g.rest)
	g.openFeatures()
	g.announcer = g.newAnnouncer()
	g.channels.start()
	go func() {
		for event := range g.events.All(g.life.over) {
			g.relay(event)
		}
	}()
	servers := []*http.Server{g.serve(listeners[0], g.privateRoutes())}
	if !options.OnDemand {
		servers = append(servers, g.serve(listeners[1], g.publicRoutes()))
	}
	g.Log.Info("gateway.started", "origin", g.origin, "onDemand", options.OnDemand, "version", api.Version)
	if options.Ready != nil {
		options.Ready(g.origin)
	}

	<-g.life.over.Done()
	for _, listener := range listeners {
		listener.Close()
	}
	g.life.clients.Wait()
	g.closeFeatures()
	g.engines.Close()
	g.Log.Info("gateway.stopped")
	release()
	close(g.gone)
	grace, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	for _, server := range servers {
		_ = server.Shutdown(grace) // lets the answer to a stop request out
	}
	return nil
}

// listen opens the private socket and then, unless on demand, the TCP port.
func (g *gateway) listen(socketAddress string) ([]net.Listener, error) {
	private, err := socket.Listen(socketAddress) // we hold the lease, so any that is there is a dead gateway's
	if err != nil {
		return nil, err
	}
	listeners := []net.Listener{private}
	if g.OnDemand {
		return listeners, nil
	}
	host, port := g.Config.Values.Get(config.Host), g.Config.Values.Get(config.Port)
	public, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		if failed, ok := errors.AsType[*net.OpError](err); ok {
			err = failed.Err
		}
		return listeners, fmt.Errorf("cannot listen on HOST=%s PORT=%s: %w", host, port, err)
	}
	address := *public.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	g.origin = "http://" + address.String()
	return append(listeners, netutil.LimitListener(public, maxConnections)), nil
}

func (g *gateway) serve(listener net.Listener, routes http.Handler) *http.Server {
	server := &http.Server{
		Handler: routes, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: transferLimit, IdleTimeout: time.Minute,
		ConnContext: withCaller, ErrorLog: slog.NewLogLogger(g.Log.Handler(), slog.LevelWarn),
		DisableGeneralOptionsHandler: true, // which would answer, and keep the connection, with no token
	}
	if listener.Addr().Network() == "tcp" { // the private socket's headers carry a client's environment
		server.MaxHeaderBytes = maxHeaderBytes
	}
	go func() {
		_ = server.Serve(listener) // ends only when the listener does
		g.life.end()
	}()
	return server
}
