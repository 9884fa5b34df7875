package checker

import "github.com/nmsim/nmsim/registers"

const (
	restoreStart = "write NSR 0x10\nwrite RESETCHAIN\n"
	oneRecord    = "write COMP 10\nwrite AIF 16\nwrite CAT 1\n"
)

// saveRestoreRules are about saving, forgetting and restoring neurons.
var saveRestoreRules = []Rule{
	{
		Name: "cat-not-last", Level: registers.Error,
		Cause:  "In Save/Restore mode, a record's NCR, COMP, AIF or MINIF was written or read after its CAT. CAT moves the pointer on, so they reach the next neuron.",
		Cure:   "Write or read CAT last in each record.",
		Trips:  restoreStart + "write COMP 10\nwrite CAT 1\nwrite AIF 16\nwrite NSR 0\n",
		Avoids: restoreStart + oneRecord + "write NSR 0\n",
	},
	{
		Name: "no-resetchain", Level: registers.Error,
		Cause:  "Records were read with no RESETCHAIN before them. Save/Restore mode starts at the ready-to-learn neuron, so the committed ones are not saved. It is a warning if only CAT was read, or only that neuron's components.",
		Cure:   "Write RESETCHAIN after entering Save/Restore mode.",
		Trips:  twoCategories + "write NSR 0x10\nread AIF\nread CAT == 0\n",
		Avoids: twoCategories + restoreStart + "read AIF\nread CAT == 1\n",
	},
	{
		Name: "count-in-sr-mode", Level: registers.Warning,
		Cause:  "A save took its count from NCOUNT in Save/Restore mode, where that gives the pointer's place, and so read only the first neuron.",
		Cure:   "Read NCOUNT before entering Save/Restore mode.",
		Trips:  twoCategories + restoreStart + "read NCOUNT == 1\nread AIF\nread CAT\nwrite NSR 0\n",
		Avoids: twoCategories + "read NCOUNT == 2\n" + restoreStart + "repeat 2\n  read AIF\n  read CAT\nend\nwrite NSR 0\n",
	},
	{
		Name: "not-committed", Level: registers.Error,
		Cause:  "A restored neuron takes no part: its record had no Write CAT, or it lies behind a neuron of category 0.",
		Cure:   "End each record with Write CAT, and restore no record of category 0.",
		Trips:  restoreStart + "write COMP 10\nwrite AIF 16\nwrite NSR 0\n",
		Avoids: restoreStart + oneRecord + "write CAT 0\nwrite NSR 0\n",
	},
	{
		Name: "past-end", Level: registers.Error,
		Cause:  "In Save/Restore mode, past the last neuron, there came a write to a neuron, or a read after a Read CAT had given 0xFFFF. Reading up to that point is how drivers find the end.",
		Cure:   "Count the chain first, and stop at its last neuron.",
		Trips:  "chip curie\nwrite NSR 0x10\nwrite CAT 1*129\n",
		Avoids: "chip curie\nwrite NSR 0x10\nwrite CAT 1*128\nread CAT == 0xFFFF\n",
	},
	{
		Name: "pointer-astray", Level: registers.Warning,
		Cause:  "A loop over the neurons does not move the pointer on by one for each record: it has no CAT, or two reads of it, or a RESETCHAIN inside it.",
		Cure:   "Write RESETCHAIN once, and read or write CAT once at the end of each record.",
		Trips:  twoCategories + restoreStart + "repeat 2\n  read NCR\n  read COMP\nend\n",
		Avoids: twoCategories + restoreStart + "repeat 2\n  read NCR\n  read COMP\n  read CAT\nend\n",
	},
	{
		Name: "restore-without-forget", Level: registers.Warning,
		Cause:  "Several records were written from the first neuron on, over a larger knowledge. The rest of the old neurons stay committed, and go on answering.",
		Cure:   "Write FORGET before a restore.",
		Trips:  twoCategories + "vector 40\nwrite CAT 3\n" + restoreStart + oneRecord + oneRecord + "write NSR 0\n",
		Avoids: twoCategories + "vector 40\nwrite CAT 3\nwrite FORGET\n" + restoreStart + oneRecord + oneRecord + "write NSR 0\n",
	},
	{
		Name: "setting-lost", Level: registers.Warning,
		Cause:  "FORGET put GCR, MINIF or MAXIF back to its default, and the driver went on as if it had not: after a restore, or having set the register just before the FORGET. A lone Write MINIF in Save/Restore mode is lost too.",
		Cure:   "Write GCR, MINIF and MAXIF after the FORGET.",
		Trips:  "write MAXIF 30\nwrite FORGET\nvector 10\nwrite CAT 1\n",
		Avoids: "write FORGET\nwrite MAXIF 30\nvector 10\nwrite CAT 1\n",
	},
	{
		Name: "stale-byte", Level: registers.Warning,
		Cause:  "A distance or a save rests on bytes that a neuron has kept from before a FORGET, which leaves the memory as it is. It is only a note for a save by a driver that never cleared the memory, since short vectors are often saved whole, and for a clearing loop that stops one byte short.",
		Cure:   "Clear every index with TESTCOMP, the last one too, or restore each neuron's whole length.",
		Trips:  "vector 9 9\nwrite FORGET\n" + restoreStart + oneRecord + "write NSR 0\nvector 10 0\nread DIST == 9\n",
		Avoids: "vector 9 9\nwrite FORGET\n" + restoreStart + oneRecord + "write NSR 0\nvector 10\nread DIST == 0\n",
	},
	{
		Name: "record-without-aif", Level: registers.Warning,
		Cause:  "A record was restored with its NCR or MINIF but no AIF, and a vector then came in RBF mode. The neuron keeps the field that it had before, which on a fresh chip is 0x4000.",
		Cure:   "Save and restore each neuron's AIF.",
		Trips:  restoreStart + "write NCR 1\nwrite COMP 10\nwrite CAT 1\nwrite NSR 0\nvector 10\n",
		Avoids: restoreStart + "write NCR 1\nwrite COMP 10\nwrite CAT 1\nwrite NSR 0x20\nvector 10\n",
	},
	{
		Name: "aif-below-minif", Level: registers.Warning,
		Cause:  "A restored neuron's AIF is below its MINIF, which learning never gives. The two were probably swapped.",
		Cure:   "Restore a record's fields in the order in which they were saved.",
		Trips:  restoreStart + "write AIF 2\nwrite MINIF 16\nwrite CAT 1\n",
		Avoids: restoreStart + "write AIF 2\nwrite MINIF 2\nwrite CAT 1\n",
	},
}
