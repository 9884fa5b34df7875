package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/report"
	"github.com/nmsim/nmsim/firmware/host/socket"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
)

type serveOptions struct {
	boardSession
	address      string
	shared, once bool

	mu      sync.Mutex // guards the fields below
	clients int
	run     *boardRun // the first client's chip, or the shared one
	link    *socket.Link
	stop    context.CancelFunc
	// refusals holds the reason for each client that was turned away.
	refusals []error
}

func (a *app) serveCommand() *cobra.Command {
	o := &serveOptions{boardSession: boardSession{session: session{app: a}}}
	c := &cobra.Command{
		Use:   "serve [flags]",
		Short: "Offer the board's SPI and I2C links on a socket",
		Long: `Serve SPI and I2C transfers over TCP or a Unix socket, for emulators and for systems
without exec. Each client gets a fresh chip, unless you give --shared. Ctrl-C ends the
server after it has checked everything that was sent. A connection that sends nothing
does not count as a client. --for disconnects a client at that simulated time.

A request is a letter, a 16-bit length (high byte first) and that many bytes. A reply
is a status (0 for success), a length and bytes. S sends an SPI frame and gets MISO;
I takes an I2C address, a 16-bit count to read, and the bytes to write. The rest are
in docs/socket.md. There is no authentication, so it listens on loopback by default.`,
		Example: `  nmsim serve
  nmsim serve --listen ./chip.sock --shared --save neurons.nmk
  nmsim serve --listen 127.0.0.1:0 --once --strict --junit report.xml`,
		Args: needs(0, 0, "no arguments; give the address with --listen"),
		RunE: func(*cobra.Command, []string) error { return o.end(o.serve()) },
	}
	c.Flags().StringVar(&o.address, "listen", "127.0.0.1:7500", "a TCP `address` or port, or the path of a Unix socket")
	c.Flags().BoolVar(&o.shared, "shared", false, "use one chip for all clients, and keep its state between them")
	c.Flags().BoolVar(&o.once, "once", false, "end when the first client disconnects")
	o.addBoardFlags(c)
	return c
}

func listen(address string) (socket.Listener, error) {
	network, address, err := parseListenAddress(address)
	if err != nil {
		return nil, err
	}
	if network == "unix" {
		removeDeadSocket(address)
	}
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	return listener.(socket.Listener), nil
}

// parseListenAddress keeps a port without a host on loopback.
func parseListenAddress(address string) (network, where string, err error) {
	if _, err := strconv.Atoi(strings.TrimPrefix(address, ":")); err == nil {
		return "tcp", "127.0.0.1:" + strings.TrimPrefix(address, ":"), nil
	}
	if path, named := strings.CutPrefix(address, "unix:"); named || strings.ContainsAny(path, `/\`) || !strings.Contains(path, ":") {
		if net.ParseIP(path) != nil || path == "localhost" || path == "" {
			return "", "", fmt.Errorf("--listen %s needs a port, as in 127.0.0.1:7500", address)
		}
		return "unix", path, nil
	}
	return "tcp", address, nil
}

// removeDeadSocket clears what a server that was killed left behind.
func removeDeadSocket(path string) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != os.ModeSocket {
		return
	}
	// A datagram connection to a live server fails because of its type, and one to a dead server is refused.
	if conn, err := net.Dial("unixgram", path); err == nil {
		_ = conn.Close()
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(path)
	}
}

func (o *serveOptions) serve() error {
	if !o.shared && !o.once && (o.save != "" || o.recordPath != "" || o.vcdPath != "") {
		return errors.New("--save, --record and --vcd are for one chip, and each client has its own: add --shared or --once")
	}
	err := o.beginBoard()
	if err != nil {
		return err
	}
	for i, format := range o.formats {
		o.formats[i] = report.Locked(format)
	}
	// The first chip is made now, so that a bad flag is refused before any client comes.
	o.run, err = o.powerOn()
	if err != nil {
		return err
	}
	o.probeWires(o.run)
	o.link = &socket.Link{Rig: o.run.Rig}
	if o.shared {
		o.link.FramePatience = 2 * time.Second
	}

	o.files.leaveSignals()
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	defer stop()
	o.stop = stop
	listener, err := listen(o.address)
	if err != nil {
		return err
	}
	o.remark("listening on %v", listener.Addr())
	err = (&socket.Server{Open: o.open, TurnedAway: o.turnedAway}).Serve(ctx, listener)
	return errors.Join(err, o.reportAtEnd())
}

// reportAtEnd reports the one chip of --shared and --once. Otherwise each client has had
// its report, and the server needs its own only if it had none, or turned one away.
func (o *serveOptions) reportAtEnd() (err error) {
	name, run := "serve", o.run
	switch {
	case o.shared || o.clients == 0:
	case o.once:
		name = "client 1"
	case len(o.refusals) == 0:
		return nil
	default:
		run, err = o.powerOn()
		if err != nil {
			return err
		}
	}
	for _, reason := range o.refusals {
		run.SPI.Report.Missed("a client was turned away")
		run.SPI.Report.About(reason.Error()).Reportf("requests-lost", "a client was turned away, since %v", reason)
	}
	return o.endBoard(run, o.judgeRun(name, run, nil))
}

func (o *serveOptions) turnedAway(reason error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.refusals = append(o.refusals, reason)
}

func (o *serveOptions) open() (*socket.Link, func(), error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.clients++
	name, first, run, link := fmt.Sprintf("client %d", o.clients), o.clients == 1, o.run, o.link
	switch {
	case o.shared || first:
	case o.once:
		return nil, nil, errors.New("the server takes one client")
	default:
		var err error
		run, err = o.powerOn()
		if err != nil {
			return nil, nil, err
		}
		link = &socket.Link{Rig: run.Rig}
	}
	o.log.Info("connected", zap.String("client", name))
	return link, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		switch {
		case o.once && first:
			o.stop()
		case !o.shared:
			o.announce(o.judgeRun(name, run, nil))
		}
	}, nil
}
