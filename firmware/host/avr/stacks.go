package avr

import (
	"slices"

	"github.com/nmsim/nmsim/firmware/host/callstack"
	"github.com/nmsim/nmsim/registers"
)

// stacks gives findings their call stacks. A mistake on SPI shows at a later byte or pin change, and is placed
// at the first byte that followed the last change of a pin, which begins a frame.
type stacks struct {
	transfer stack
	// isLive is set while the glue waits on the present event, and that is not part of a frame.
	isLive, switched bool
}

func (m *machine) connectStacks() {
	checker := m.Rig.Checker
	if m.Debugging.Lines != callstack.Off {
		checker.Capture, m.followsCalls = m.capture, 1
	}
	if m.Debugging.BreakOn != nil {
		m.inLockstep = 1
	}
	m.Debugging.BreakWith(checker, func(registers.Finding) bool {
		// The shared memory is gone once the run has ended.
		if m.isRunning {
			m.send(command{kind: pause})
		}
		return m.isRunning
	})
}

func (m *machine) capture(registers.Suspicion) registers.Trace {
	kept, switched := m.stacks.transfer, m.stacks.switched
	if m.stacks.isLive {
		kept = m.liveStack
	}
	if kept.depth == 0 {
		return nil
	}
	return func(into *registers.Stack) {
		// A call that has just been made is both the last instruction and the last call.
		addresses := slices.Compact(slices.Clone(kept.sites[:kept.depth]))
		if switched {
			addresses = addresses[:1]
		}
		m.Image.describe(into, addresses)
		if switched {
			into.Hint = "the firmware switches stacks, so its callers are not known"
		}
	}
}

func (m *Image) describe(into *registers.Stack, addresses []uint32) {
	var sites []callstack.Site
	allExact := true
	for _, address := range addresses {
		if callee, calls := m.flash.callAt(int(address)); calls && callee == m.startup.main {
			break
		}
		site, exact := m.siteAt(int(address))
		sites, allExact = append(sites, site), allExact && exact
	}
	cure := "build it with -gdwarf-2, and do not strip it"
	if !m.isELF {
		cure = "run the ELF file that it was made from"
	}
	callstack.Describe(into, sites, cure)
	if _, hasLines := into.Blamed(); hasLines && !allExact {
		into.Hint = misplacedLines
	}
}
