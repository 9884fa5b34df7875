//go:build !linux

package device

import "errors"

// Open needs Linux.
func Open(Config) (*Device, error) {
	return nil, errors.New("a real board is reached through spidev or i2c-dev, which only Linux has")
}
