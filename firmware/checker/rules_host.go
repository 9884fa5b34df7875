package checker

import "github.com/nmsim/nmsim/registers"

// hostRules are found where a program calls its operating system, or a client calls the server.
var hostRules = []Rule{
	{
		Name: "bad-transfer", Level: registers.Error,
		Cause:     "A program's ioctl, read or write, a client's request, or a bus call of the C library was malformed or too large, and got the error that the kernel or the server gives.",
		Cure:      "Mend the argument that the message names, and check each call's result.",
		Otherwise: "an SPI_IOC_MESSAGE ioctl of 5000 bytes",
	},
	{
		Name: "i2c-read-not-last", Level: registers.Warning,
		Cause:     "An I2C_RDWR ioctl had a read before its last message. The adapter of a Raspberry Pi up to model 4 refuses that with EOPNOTSUPP.",
		Cure:      "Make one ioctl for each read.",
		Otherwise: "nmsim exec --board cm1k-i2c -- i2ctransfer -y 1 w1@0x4a 0x06 r2 w1@0x4a 0x07 r2",
	},
	{
		Name: "script-failed", Level: registers.Error,
		Cause:     "A script that was given to the C library's nmsim_run had an expectation that failed, or a mistake in its text.",
		Cure:      "Mend the driver, or the statement that the message names.",
		Otherwise: `nmsim_run(chip, "read MINIF == 3")`,
	},
	{
		Name: "tests-unfinished", Level: registers.Error,
		Cause:     "Under exec, --for stopped a test runner, so some tests did not run, and the others' result was lost.",
		Cure:      "Leave --for out, or give a time that the whole suite fits in.",
		Otherwise: "nmsim exec --for 1ms -- python3 -m pytest",
	},
	{
		Name: "not-simulated", Level: registers.Error,
		Cause:     "A program under exec read a device in a way that nmsim cannot intercept, so the data was not the chip's, or it made itself not dumpable; or the pins were used under a fault that only the links have. It is only a note if an AVR sleeps more deeply than idle, or if a debugger keeps nmsim from restarting the calls that a signal interrupts.",
		Cure:      "Read with read(2) or an ioctl, on the descriptor that open or dup gave, and leave the process dumpable. Put a fault on the pins in the testbench.",
		Otherwise: "a read of /dev/spidev0.0 through io_uring",
	},
}
