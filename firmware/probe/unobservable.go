package probe

import "github.com/nmsim/nmsim/registers"

// An Unobservable is an assumed or inferred rule that no serial link shows.
type Unobservable struct {
	Name, Why string
	// Assumption is 0 if the rule is inferred.
	Assumption registers.Assumptions
}

// Unobservables lists the rules that have no experiment.
func Unobservables() []Unobservable {
	const (
		clocks = "A link does not count the chip's clocks, and one word on it outlasts any command."
		pins   = "It shows only on the pins of the parallel bus."
		strobe = "The bridge times the strobes, not the host."
		curie  = "A Curie has no serial link to its neurons, and no register gives this."
	)
	assumed := func(a registers.Assumptions, why string) Unobservable { return Unobservable{a.String(), why, a} }
	return []Unobservable{
		assumed(registers.LcompLatency, clocks),
		assumed(registers.EmptyDistLatency, clocks),
		{Name: "unlisted-latency", Why: clocks},
		assumed(registers.ResetLength, "The reset is over before the next frame's header has arrived."),
		assumed(registers.RDYLowInReset, pins),
		assumed(registers.UNCLowUntilRDY, pins),
		assumed(registers.SearchOnData, pins),
		{Name: "categories-on-data", Why: pins},
		assumed(registers.BusyStrobeIgnored, strobe),
		assumed(registers.StrobeFreesData, strobe),
		assumed(registers.CurieClock, curie),
		assumed(registers.CurieREGLines, curie),
	}
}
