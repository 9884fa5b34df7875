package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
	"github.com/spf13/cobra"
)

// parsed is a flag that is checked as it is read.
type parsed[T any] struct {
	into  *T
	parse func(string) (T, error)
	text  string
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return "string" }

func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	*p.into, err = p.parse(text)
	return err
}

// parsedFlag adds a flag that parse reads, and offers the choices to shell completion.
func parsedFlag[T any](c *cobra.Command, into *T, name, usage string, parse func(string) (T, error), choices ...string) {
	c.Flags().Var(&parsed[T]{into: into, parse: parse}, name, usage)
	complete(c, name, choices)
}

func complete(c *cobra.Command, flag string, choices []string) {
	// This only fails for a flag that does not exist.
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func namesOf[T any](things []T, name func(T) string) []string {
	names := make([]string, len(things))
	for i, thing := range things {
		names[i] = name(thing)
	}
	return names
}

// positive reads a count from 1.
func positive(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%q is not a whole number from 1 to 2147483647", text)
	}
	return int(n), nil
}

// hardwareFlags are --chip, --chips and --clock. Each is zero unless given.
type hardwareFlags struct {
	part      registers.Part
	chips     int
	frequency registers.Frequency
}

func (h *hardwareFlags) add(c *cobra.Command) {
	h.addChainFlags(c)
	parsedFlag(c, &h.frequency, "clock", "the chip's clock `frequency`, such as 16MHz (default: the datasheet's fastest)", registers.ParseFrequency)
}

// addChainFlags leaves --clock out.
func (h *hardwareFlags) addChainFlags(c *cobra.Command) {
	parsedFlag(c, &h.part, "chip", "the `part`: nm500, cm1k or curie", registers.PartNamed,
		namesOf(registers.Parts(), func(p registers.Part) string { return p.Name })...)
	parsedFlag(c, &h.chips, "chips", "the `number` of chips in the chain", positive)
}

// config describes the hardware. It uses part and chips, which may be zero, for flags that were not given.
func (h *hardwareFlags) config(part registers.Part, chips int) rig.Config {
	return rig.Config{Part: cmp.Or(h.part, part), Chips: cmp.Or(h.chips, chips), Frequency: h.frequency}
}

// configOn is config for a --board, which may be zero. One that is given stands for a part and a number of chips.
func (h *hardwareFlags) configOn(board bus.Board, part registers.Part, chips int) rig.Config {
	if board.Name != "" {
		part, chips = registers.Part{}, 0
	}
	config := h.config(part, chips)
	config.Board = board
	return config
}

// addBoardFlag adds --board. The text says what its absence means.
func addBoardFlag(c *cobra.Command, into *bus.Board, absence string) {
	names := namesOf(bus.Boards(), func(b bus.Board) string { return b.Name })
	last := len(names) - 1
	usage := fmt.Sprintf("the `board`: %s or %s (%s)", strings.Join(names[:last], ", "), names[last], absence)
	parsedFlag(c, into, "board", usage, bus.BoardNamed, names...)
}

// linkFlags are --board and --link-speed. Each is zero unless given.
type linkFlags struct {
	board     bus.Board
	linkSpeed registers.Frequency
}

func (l *linkFlags) addLinkFlags(c *cobra.Command, boardAbsence string) {
	addBoardFlag(c, &l.board, boardAbsence)
	parsedFlag(c, &l.linkSpeed, "link-speed", "the link's clock `frequency` (default: the board's fastest on SPI, 100kHz on I2C)", registers.ParseFrequency)
}

func (l *linkFlags) linkGiven() bool { return l.board.Name != "" || l.linkSpeed != 0 }

// link is the interface of the board that was named, or else of the default board.
func (l *linkFlags) link() rig.Interface { return rig.LinkOf(cmp.Or(l.board, bus.NeuroShield)) }

func positiveDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a time above 0 with its unit, such as 2.5s or 300ms", text)
	}
	return d, nil
}
