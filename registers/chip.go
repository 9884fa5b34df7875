package registers

const readWrite = Read | Write

var (
	contextFields = []Field{{"6:0", "context"}, {"7", "norm: 0 for L1, the sum of absolute differences; 1 for Lsup, the largest"}}
	byteFields    = []Field{{"7:0", "component"}}
)

var chipTable = Table{
	{
		Name: "NCR", Address: NCR, Normal: Read, SR: readWrite, AfterReset: "1", KeepsLastWrite: true,
		Summary: "A neuron's context and norm",
		Fields:  contextFields,
		Rules: []Rule{
			{"In SR mode it belongs to the neuron at the pointer. A write keeps 8 bits; a read has bits 23:16 of the identifier in its high byte.", "D N8"},
			{"In normal mode its low byte holds bits 23:16 of the ready-to-learn neuron's identifier.", "D N8"},
			{"In normal mode on a full chain it reads 0xFFFF.", "A `full-chain-ncr`"},
			{"In normal mode on `curie` it always reads 0xFFFF.", "S for the low 7 bits"},
		},
	},
	{
		Name: "COMP", Address: COMP, Normal: Write, SR: readWrite,
		Summary: "One component of a vector",
		Fields:  byteFields,
		Rules: []Rule{
			{"Each neuron in context compares the byte with its memory at the index, and updates its distance under GCR's norm. At index 0 the distance starts from zero.", "D C12"},
			{"A vector that starts at another index adds to the distances of the one before.", "A `distance-carries-over`"},
			{"An L1 distance wraps at 65536.", "A `distance-wraps`"},
			{"The ready-to-learn neuron stores the byte.", "D C12"},
			{"Bytes that a short vector does not reach keep what they held.", "D API11"},
			{"The status is cleared.", "D C41 for UNC; I for ID"},
			{"The broadcast is dropped. The index advances, and wraps at the neuron's length.", "A `comp-drops-answers`, `index-wraps`"},
			{"In SR mode it reads or writes the indexed byte of the neuron at the pointer. The index advances and wraps.", "D N8"},
		},
	},
	{
		Name: "LCOMP", Address: LCOMP, Normal: Write,
		Summary: "The last component of a vector; the neurons fire",
		Clocks:  "3; 1 if no neuron is committed",
		Fields:  byteFields,
		Rules: []Rule{
			{"It acts as Write COMP, and then the index is 0.", "D C12"},
			{"A neuron in context fires if its distance is below its AIF, or always in KNN mode. All that fire are pending.", "S"},
			{"ID is set if some fire and they share a category; UNC if their categories differ.", "D C11"},
			{"The degenerated flag plays no part in that comparison.", "A `flag-ignored-in-status`"},
			{"The bus carries the AND of the firing categories. A firing neuron whose own differs from it pulls UNC_; if none does, they all pull ID_.", "I from N11"},
			{"The manual's 1-clock case, \"no neurons\", means none committed.", "A `lcomp-latency`"},
		},
	},
	{
		Name: "INDEXCOMP", Address: INDEXCOMP, Normal: Write, SR: Write, AfterReset: "0", KeepsLastWrite: true,
		Summary: "The index of the next component",
		Rules: []Rule{
			{"It sets the index, modulo the neuron's length, and leaves the distances unchanged, so a vector may skip components.", "D C13"},
		},
	},
	{
		Name: "DIST", Address: DIST, Normal: Read,
		Summary: "The distance of the nearest pending neuron",
		Clocks:  "18",
		Rules: []Rule{
			{"It selects the pending neurons with the smallest distance and gives that distance, or 0xFFFF if none is pending.", "S"},
			{"If no Read CAT followed the previous Read DIST, the neurons that it selected first stop being pending.", "D N9; A `skipped-ties` for ties"},
			{"It takes its 18 clocks even when none is pending.", "A `empty-dist-latency`"},
		},
	},
	{
		Name: "CAT", Address: CAT, Normal: readWrite, SR: readWrite, AfterReset: "0",
		Summary: "Read: an answer's category. Write: learn the last vector",
		Clocks:  "Read: 19; 3 if ID is set outside KNN mode. Write: 19; 1 if the vector is known. SR mode: 1",
		Fields:  []Field{{"14:0", "category"}, {"15", "degenerated"}},
		Rules: []Rule{
			{"A read gives the smallest CAT word among the neurons that Read DIST selected, and clears the selection.", "D C21; A `flag-orders-answers` for the flag's part in the order"},
			{"With no selection, it gives the smallest CAT word of all pending neurons, however far they are.", "S"},
			{"The candidates with that word answer as one and stop being pending. NID becomes the AND of their identifiers.", "D N10; A `cat-retires-without-dist` with no selection"},
			{"With no candidate it gives 0xFFFF, and NID becomes 0. Category 0x7FFF, once degenerated, looks the same.", "D API9"},
			{"Reading leaves the status as it is.", "I"},
			{"A written vector is known if a neuron of that category fired, pending or not.", "D N11; I for what ID means there"},
			{"A write on a full chain changes no neuron.", "D C20; I that none shrinks"},
			{"Each neuron that fired with another category lowers its AIF to its distance, but not below its own MINIF.", "S for the distance; D C20 for the floor; I that it is its own"},
			{"Such a neuron becomes degenerated if its distance is at most its MINIF.", "D C20; A `degenerate-at-minif` for equality"},
			{"Unless the vector is known or the category is 0, the ready-to-learn neuron commits, with GCR as its NCR, MINIF as its own, and distance 0.", "D N5"},
			{"Its AIF is the smallest distance of any neuron in context, firing or not, at most MAXIF and at least MINIF; with none in context, MAXIF.", "S; I for the cap; A `aif-floor`, `own-category-limits-aif`"},
			{"It is degenerated from the start if that distance is at most MINIF.", "A `born-degenerated`"},
			{"GCR, MINIF and MAXIF are taken at the time of the write. The broadcast is then dropped; the status and the index stay. So a write with no vector before it commits whatever the ready-to-learn neuron holds.", "A `settings-at-cat`, `cat-drops-answers`, `cat-keeps-status`, `learns-what-it-holds`"},
			{"In KNN mode the same rules commit one neuron per category.", "D RBF 5.2"},
			{"In SR mode a read or a write moves the pointer on, at most to just past the end.", "D N9"},
			{"It also zeroes the index. A write stores the whole word, or 0 if the category is 0, and the count becomes the number of committed neurons.", "I"},
			{"In SR mode the ready-to-learn neuron reads 0, and an idle one what it holds.", "D C24; A `idle-cat` for an idle one"},
		},
	},
	{
		Name: "AIF", Address: AIF, SR: readWrite, AfterReset: "0x4000", KeepsLastWrite: true,
		Summary: "A neuron's active influence field",
		Rules:   []Rule{{"It belongs to the neuron at the pointer, and holds 16 bits.", "D N6"}},
	},
	{
		Name: "MINIF", Address: MINIF, Normal: readWrite, SR: readWrite, AfterReset: "2", KeepsLastWrite: true,
		Summary: "The smallest influence field",
		Rules: []Rule{
			{"In normal mode it is the global value, which a neuron copies as it commits. In SR mode it belongs to the neuron at the pointer. It holds 16 bits.", "D N6"},
			{"A write in normal mode leaves the broadcast and the status unchanged.", "I"},
		},
	},
	{
		Name: "MAXIF", Address: MAXIF, Normal: readWrite, AfterReset: "0x4000", KeepsLastWrite: true,
		Summary: "The largest influence field of a new neuron",
		Rules: []Rule{
			{"It is global, and holds 16 bits.", "D N6"},
			{"A write leaves the broadcast and the status unchanged.", "I"},
		},
	},
	{
		Name: "TESTCOMP", Address: TESTCOMP, Normal: Write, SR: Write,
		Summary: "One byte into many neurons at once",
		Fields:  byteFields,
		Rules: []Rule{
			{"In normal mode every committed neuron stores the byte at the index, which stays.", "D N10 for `nm500`, with I for the index; A `testcomp-in-normal-mode` for the others"},
			{"In SR mode every neuron stores it, and the index advances.", "D C17 for `cm1k`; I for `curie`; A `testcomp-in-sr-mode` for `nm500`"},
		},
	},
	{
		Name: "TESTCAT", Address: TESTCAT, SR: Write, KeepsLastWrite: true,
		Summary: "One category into every neuron at once",
		Rules: []Rule{
			{"Every neuron's CAT word becomes bits 14:0. The count and the pointer stay.", "D C17 for the count after writing 0; I that every neuron takes it; A `testcat-drops-flag`, `testcat-keeps-pointer`"},
		},
	},
	{
		Name: "NID", Address: NID, Normal: Read, SR: Read, AfterReset: "0",
		Summary: "The identifier of the neuron that last answered",
		Rules: []Rule{
			{"It gives the low 16 bits of what the last Read CAT latched.", "D N10"},
			{"In SR mode it gives the low 16 bits of the identifier of the neuron at the pointer.", "D N6"},
		},
	},
	{
		Name: "GCR", Address: GCR, Normal: readWrite, AfterReset: "1", KeepsLastWrite: true,
		Summary: "The context and norm of the next vector",
		Fields:  contextFields,
		Rules: []Rule{
			{"A committed neuron is in context when its NCR equals GCR in all 8 bits.", "D C12; I for the norm bit"},
			{"Context 0 includes every committed neuron.", "D API14"},
			{"A write keeps 8 bits, and leaves the broadcast and the status unchanged.", "I"},
		},
	},
	{
		Name: "RESETCHAIN", Address: RESETCHAIN, SR: Write,
		Summary: "Points at the first neuron",
		Rules:   []Rule{{"The pointer goes to neuron 1.", "D N10"}, {"The index becomes 0.", "A `resetchain-zeroes-index`"}},
	},
	{
		Name: "NSR", Address: NSR, Normal: readWrite, SR: readWrite, AfterReset: "0",
		Summary: "Status and mode",
		Fields:  []Field{{"2", "UNC, read-only"}, {"3", "ID, read-only"}, {"4", "Save/Restore mode"}, {"5", "KNN mode"}},
		Rules: []Rule{
			{"A write stores bits 4 and 5. Bits other than 5:2 read 0.", "D N6"},
			{"Entering SR mode points at the ready-to-learn neuron, or past the end of a full chain.", "D C27"},
			{"Every write zeroes the index. Entering SR mode clears the status and drops the broadcast.", "A `nsr-zeroes-index`, `sr-clears-status`"},
			{"It can be read in SR mode.", "A `nsr-readable-in-sr-mode`"},
		},
	},
	{
		Name: "POWERSAVE", Address: POWERSAVE, Normal: Write, SR: Write,
		Summary: "Frees the DATA lines",
		Rules:   []Rule{{"It changes nothing else.", "D N10; I for SR mode"}},
	},
	{
		Name: "FORGET", Address: FORGET, Normal: Write,
		Summary: "Uncommits every neuron",
		Rules: []Rule{
			{"Every CAT word, the index and the count become 0, and GCR, MINIF and MAXIF are as after reset. Memory stays.", "D N10"},
			{"Distances and the status become 0, and the broadcast is dropped.", "A `forget-clears-status`"},
			{"The mode bits and each neuron's NCR, AIF and MINIF stay.", "I"},
		},
	},
	{
		Name: "NCOUNT", Address: NCOUNT, Normal: Read, SR: Read, AfterReset: "0",
		Summary: "The number of committed neurons",
		Rules: []Rule{
			{"It gives the count's low 16 bits, or 0xFFFF on a full chain.", "D N10"},
			{"In SR mode it gives the low 16 bits of the identifier of the neuron at the pointer, less 1 if its category is 0.", "D N10 for neuron 1; I beyond"},
		},
	},
}
