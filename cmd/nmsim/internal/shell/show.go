package shell

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/bus"
	"github.com/nmsim/nmsim/chip"
	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
	"github.com/nmsim/nmsim/registers/phrase"
)

// mostLines is one screen. It limits both the commands shown for a statement and the table of neurons.
const mostLines = 24

// An Echo shows each command as it comes, with its clocks.
type Echo struct {
	Printer                      *console.Printer
	lines                        int
	hiddenCommands, hiddenClocks uint64
}

// Observe shows an event.
func (echo *Echo) Observe(e *registers.Event) {
	echo.lines++
	if echo.lines > mostLines {
		echo.hiddenCommands += uint64(e.Commands())
		echo.hiddenClocks += e.Clocks
		return
	}
	name, value, meaning := bus.Name(e.Address, e.Op), bus.Format(e.Address, e.Value), bus.Decode(e.Op, e.Address, e.Value)
	switch {
	case e.Op == registers.Reset:
		name, value, meaning = "", "", ""
	case len(e.Burst) > 1:
		value = fmt.Sprintf("×%d", len(e.Burst))
	case e.Facts.Has(registers.Ignored):
		meaning = "ignored"
	case e.Is(registers.Write, registers.LCOMP):
		meaning = e.Status.String()
	case e.Facts.Has(registers.Learned):
		meaning = "a new neuron"
	}
	p := echo.Printer
	line := fmt.Sprintf("  %-5v %-10s %s  %s", e.Op, name, p.Paint(console.Bold, fmt.Sprintf("%6s", value)), phrase.Plural(e.Clocks, "clock"))
	if meaning != "" {
		line += p.Paint(console.Faint, ", "+meaning)
	}
	p.Printf("%s\n", line)
}

// End closes a statement.
func (echo *Echo) End() {
	if echo.hiddenCommands > 0 {
		echo.Printer.Printf("  and %s more, in %s\n", phrase.Plural(echo.hiddenCommands, "command"), phrase.Plural(echo.hiddenClocks, "clock"))
	}
	*echo = Echo{Printer: echo.Printer}
}

// Neurons prints a table of the neurons FIRST..LAST, or of the first that are in use.
func Neurons(p *console.Printer, c *chip.Chip, which string) error {
	const longestTable = 4096
	first, last := 1, min(c.Size(), c.Committed()+1, mostLines)
	if which != "" {
		from, to, ranged := strings.Cut(which, "..")
		if !ranged {
			to = from
		}
		first, _ = strconv.Atoi(from)
		last, _ = strconv.Atoi(to)
		if first < 1 || last < first || last > c.Size() || last-first >= longestTable {
			return fmt.Errorf("give a neuron from 1 to %d, or a range of at most %d, such as 1..10", c.Size(), longestTable)
		}
	}
	rows := [][]string{{"neuron", "state", "NCR", "CAT", "AIF", "MINIF", "distance", "fires", "ID", "UNC", "memory"}}
	flag := map[bool]string{false: "0", true: p.Paint(console.Green, "1")}
	for id := first; id <= last; id++ {
		n, _ := c.Neuron(id)
		memory := knowledgefile.Used(&n.Record)
		shown := strings.Trim(fmt.Sprintf("%d", memory[:min(8, len(memory))]), "[]")
		if len(memory) > 8 {
			shown += " ..."
		}
		rows = append(rows, []string{
			strconv.Itoa(id), n.State.String(), fmt.Sprint(n.NCR), bus.Format(registers.CAT, n.CAT), fmt.Sprint(n.AIF), fmt.Sprint(n.MINIF),
			fmt.Sprint(n.Distance), flag[n.Fires], flag[n.ID], flag[n.UNC], shown,
		})
	}
	p.Table("rlrrrrrrrrl", rows)
	p.Printf("%d of %d committed; status %v; clock %d\n", c.Committed(), c.Size(), c.Status(), c.Clock())
	return nil
}
