// Package firmware is the host's side of the bus: the reference driver, with
// learning and classifying.
//
// [New] makes a driver for a port, and [Simulate] makes one for a new simulated chain.
// [Driver.Learn] and [Driver.BestMatch] handle one vector. [Driver.Teach] and
// [Driver.Classify] handle a whole data set, which package dataset reads from a file.
//
// A [Driver] uses nothing but register commands, so it runs on any
// [registers.Port]: the chip, its pins, or an SPI or I2C link. It avoids these
// common mistakes:
//
//   - NCOUNT reads 0xFFFF on a full chain and has only 16 bits, so neurons are
//     counted by their identifiers, and counting the chain erases nothing.
//   - A degenerated neuron's CAT word has bit 15 set, which is not part of its category.
//   - A restore begins with FORGET, so it ends by writing GCR, MINIF and MAXIF.
//   - Learning in KNN mode gives one neuron a category, so it is always done in RBF mode.
package firmware
