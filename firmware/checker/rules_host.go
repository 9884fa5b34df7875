package checker

import "github.com/nmsim/nmsim/registers"

// hostRules are found where a program calls its operating system, or a client calls the server.
var hostRules = []Rule{
	{
		Name: "bad-transfer", Level: registers.Error,
		Cause:     "A program's ioctl, read or write, or a client's request, was malformed or too large, and got the error that the kernel or the server gives.",
		Cure:      "Mend the argument that the message names, and check each call's result.",
		Otherwise: "an SPI_IOC_MESSAGE ioctl of 5000 bytes",
	},
}
