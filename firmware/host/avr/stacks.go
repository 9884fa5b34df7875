package avr

import (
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
	checker.OnFinding = m.Debugging.Breaking(checker.OnFinding, func(registers.Finding) {
		// The shared memory is gone once the run has ended.
		if m.isRunning {
			m.send(command{kind: pause})
		}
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
		addresses := kept.sites[:kept.depth]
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
