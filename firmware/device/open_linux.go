package device

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/nmsim/nmsim/bus/i2c"
	"github.com/nmsim/nmsim/firmware/rig"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
	"periph.io/x/host/v3/sysfs"
)

var nodeName = regexp.MustCompile(`^/dev/(?:spidev(\d+)\.(\d+)|i2c-(\d+))$`)

// Open opens and locks a device file. It sends nothing.
func Open(config Config) (*Device, error) {
	node, err := filepath.Abs(config.Path)
	if err == nil {
		node, err = filepath.EvalSymlinks(node)
	}
	if err != nil {
		return nil, explainOpen(config.Path, err)
	}
	numbers := nodeName.FindStringSubmatch(node)
	if numbers == nil {
		return nil, fmt.Errorf("%s is not an SPI or I2C device, such as /dev/spidev0.0 or /dev/i2c-1", config.Path)
	}
	config.Via = rig.SPI
	if numbers[3] != "" {
		config.Via = rig.I2C
	}
	d, err := New(config, nil)
	if err != nil {
		return nil, err
	}
	claimed, err := claim(node, config.Via)
	if err != nil {
		return nil, explainOpen(config.Path, err)
	}
	// The pattern admits only digits, and periph.io refuses a number that is too large.
	busNumber, _ := strconv.Atoi(numbers[1] + numbers[3])
	chipSelect, _ := strconv.Atoi(numbers[2])
	port, err := d.connect(busNumber, chipSelect)
	if err != nil {
		return nil, errors.Join(explainOpen(config.Path, err), claimed.Close())
	}
	d.release = func() { _, _ = port.Close(), claimed.Close() }
	return d, nil
}

func (d *Device) connect(busNumber, chipSelect int) (io.Closer, error) {
	if d.Config.Via == rig.I2C {
		adapter, err := sysfs.NewI2C(busNumber)
		d.link = func(w, r []byte) error { return adapter.Tx(i2c.Address, w, r) }
		return adapter, err
	}
	port, err := sysfs.NewSPI(busNumber, chipSelect)
	if err != nil {
		return nil, err
	}
	conn, err := port.Connect(physic.Frequency(d.Config.LinkSpeed)*physic.Hertz, spi.Mode0, 8)
	if err != nil {
		return nil, errors.Join(err, port.Close())
	}
	d.link = conn.Tx
	return port, nil
}

func explainOpen(path string, err error) error {
	switch {
	case errors.Is(err, errBusy):
		return fmt.Errorf("%s is %w", path, err)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no device %s; check its name, and that SPI or I2C is turned on", path)
	case errors.Is(err, os.ErrPermission):
		return fmt.Errorf("you may not use %s; join the group that owns it", path)
	}
	return fmt.Errorf("cannot open %s: %w", path, err)
}
