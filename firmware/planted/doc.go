// Package planted measures the checker against realistic mistakes. Its tests hold
// a driver over SPI, I2C and the parallel bus, an application, and 30 bugs behind
// switches. A model wrote the bugs from the chip's documentation, without sight of
// the checker's rules, and labelled which of them show on the bus.
package planted
