package checker

import "github.com/nmsim/nmsim/registers"

const (
	// Both neurons fire for 14, and the nearer has the higher category.
	twoCategories = "vector 10\nwrite CAT 1\nvector 15\nwrite CAT 2\n"
	fullCurie     = "chip curie\nwrite NSR 0x10\nwrite TESTCAT 1\nwrite NSR 0\n"
)

// commandRules are about learning and recognising.
var commandRules = []Rule{
	{
		Name: "cat-before-dist", Level: registers.Error,
		Cause:  "Read CAT came with no Read DIST before it, while the pending neurons differ in category. The chip then gives the lowest category that fired, not the nearest. It is no mistake if the next command is a Write CAT. A Read DIST that follows its answer's Read CAT is a warning.",
		Cure:   "Read DIST before each Read CAT.",
		Trips:  twoCategories + "vector 14\nread CAT == 1\n",
		Avoids: twoCategories + "vector 14\nread DIST == 1\nread CAT == 2\n",
	},
	{
		Name: "nid-before-cat", Level: registers.Error,
		Cause:  "Read NID came while an answer awaited its Read CAT. It is Read CAT that latches the identifier, so NID gives 0, or that of the answer before.",
		Cure:   "Read DIST, then CAT, then NID.",
		Trips:  twoCategories + "vector 14\nread DIST == 1\nread NID == 0\n",
		Avoids: twoCategories + "vector 14\nread DIST == 1\nread CAT == 2\nread NID == 2\n",
	},
	{
		Name: "answer-without-vector", Level: registers.Error,
		Cause:  "Read DIST or Read CAT came inside a vector, before its Write LCOMP, and gave 0xFFFF. It is a warning after a Write CAT or Save/Restore mode, which drop the answers, and for a Read NSR inside a vector that never ends.",
		Cure:   "Send the last component to LCOMP, and read the answers before any Write CAT.",
		Trips:  twoCategories + "write COMP 14\nread DIST == 0xFFFF\n",
		Avoids: twoCategories + "write LCOMP 14\nread DIST == 1\n",
	},
	{
		Name: "learn-in-knn", Level: registers.Error,
		Cause:  "Write CAT came with the KNN bit set. Every neuron fires in KNN mode, so each category's first neuron makes all its later examples look known.",
		Cure:   "Clear NSR bit 5 to learn, and set it only to recognise.",
		Trips:  "write NSR 0x20\nvector 10\nwrite CAT 1\n",
		Avoids: "vector 10\nwrite CAT 1\nwrite NSR 0x20\nvector 10\nread DIST == 0\n",
	},
	{
		Name: "learn-without-vector", Level: registers.Error,
		Cause:  "Write CAT in normal mode had no Write LCOMP since the last Write COMP, Write CAT, FORGET or change of mode. No neuron has fired, so none shrinks, and a new one commits with whatever it held.",
		Cure:   "Send the last component to LCOMP, and send the vector again for each Write CAT.",
		Trips:  "write COMP 10 20 30\nwrite CAT 1\n",
		Avoids: "write COMP 10 20\nwrite LCOMP 30\nwrite CAT 1\n",
	},
	{
		Name: "wrong-mode", Level: registers.Error,
		Cause:  "The register has no such access in the chip's present mode. A write is lost, and a read gives 0xFFFF. The CM1K's recognition stage, which is not modelled, is reported here too.",
		Cure:   "Set or clear NSR bit 4 first; a context goes to GCR in normal mode, and to NCR in Save/Restore mode.",
		Trips:  "write NSR 0x10\nwrite GCR 2\n",
		Avoids: "write NSR 0x10\nwrite NCR 2\n",
	},
	{
		Name: "bytes-swapped", Level: registers.Error,
		Cause:  "A write to a register of one byte had its value in the high byte and 0 in the low one, so the driver sends the bytes of a word in the wrong order. SMBus word calls do that. Categories 256 and 512 in turn are a warning.",
		Cure:   "Send and receive each word high byte first.",
		Trips:  "write NSR 0x1000\n",
		Avoids: "write NSR 0x0010\n",
	},
	{
		Name: "vector-too-long", Level: registers.Error,
		Cause:  "A vector, or a neuron in Save/Restore mode, had a component beyond the last that a neuron holds. The index wraps, and the excess overwrites the start.",
		Cure:   "Send at most 256 components (128 on curie), the one to LCOMP included.",
		Trips:  "write COMP 7*256\nwrite LCOMP 7\n",
		Avoids: "write COMP 7*255\nwrite LCOMP 7\n",
	},
	{
		Name: "settings-mid-vector", Level: registers.Error,
		Cause:  "GCR or NSR was written between a vector's components; or GCR, NSR, MINIF or MAXIF changed between a Write LCOMP and its Write CAT. Part of the work was done under the old setting. It is a warning if GCR or the KNN bit changed between a vector and its first answer.",
		Cure:   "Write the settings before the vector's first component.",
		Trips:  "vector 10 20\nwrite GCR 2\nwrite CAT 1\n",
		Avoids: "write GCR 2\nvector 10 20\nwrite GCR 2\nwrite CAT 1\n",
	},
	{
		Name: "chain-full", Level: registers.Warning,
		Cause:  "An example that would have committed a neuron was lost, because none is left.",
		Cure:   "Watch for NCOUNT reading 0xFFFF; chain more chips, or learn fewer examples.",
		Trips:  fullCurie + "vector 10\nwrite CAT 2\n",
		Avoids: fullCurie + "vector 10\nwrite CAT 1\n",
	},
	{
		Name: "lcomp-repeated", Level: registers.Warning,
		Cause:  "Three or more components in a row went to LCOMP. Each is then a vector of its own, and replaces the one before.",
		Cure:   "Send only a vector's last component to LCOMP, and the others to COMP.",
		Trips:  "write LCOMP 10 20 30\nwrite CAT 1\n",
		Avoids: "write COMP 10 20\nwrite LCOMP 30\nwrite CAT 1\n",
	},
	{
		Name: "length-mismatch", Level: registers.Warning,
		Cause:  "A vector's length differs from that of the vectors learned, or the short records restored, in its context. A shorter one ignores what they learned; a longer one is compared with stale memory. A save that is one component short is reported too.",
		Cure:   "Keep one length in a context, and give other lengths contexts of their own.",
		Trips:  "vector 1 2 3\nwrite CAT 1\nvector 1 2\n",
		Avoids: "vector 1 2 3\nwrite CAT 1\nwrite GCR 2\nvector 1 2\n",
	},
	{
		Name: "empty-context", Level: registers.Warning,
		Cause:  "An answer or the status was read while neurons are committed but none is in context. The usual cause is a changed norm bit, or GCR left unset after a restore. It is no mistake if a Write CAT follows before the next vector.",
		Cure:   "Write GCR with the context and norm that the neurons learned under.",
		Trips:  "vector 10\nwrite CAT 1\nwrite GCR 0x81\nvector 10\nread DIST == 0xFFFF\n",
		Avoids: "vector 10\nwrite CAT 1\nwrite GCR 0x81\nvector 10\nread DIST == 0xFFFF\nwrite CAT 1\n",
	},
	{
		Name: "answer-skipped", Level: registers.Warning,
		Cause:  "A second Read DIST dropped a selection that no Read CAT had used. The next category belongs to the second distance.",
		Cure:   "Read DIST and CAT in pairs, and keep the distance in a variable if it is needed twice.",
		Trips:  twoCategories + "vector 14\nread DIST == 1 4\n",
		Avoids: twoCategories + "vector 14\nread DIST == 1\nread CAT == 2\nread DIST == 4\n",
	},
	{
		Name: "reserved-bits", Level: registers.Warning,
		Cause:  "A write had a high byte in COMP, LCOMP or GCR, or NSR bits outside 0x3C, which are dropped; or it used category 0x7FFF, which reads as 0xFFFF once degenerated.",
		Cure:   "Scale components to 0-255, send one a word, and keep categories from 1 to 32766.",
		Trips:  "write LCOMP 300\n",
		Avoids: "write LCOMP 255\n",
	},
	{
		Name: "minif-above-maxif", Level: registers.Warning,
		Cause:  "At a Write CAT, MINIF was above MAXIF. No manual says which wins; here it is MINIF.",
		Cure:   "Keep MINIF at or below MAXIF.",
		Trips:  "write MAXIF 10\nwrite MINIF 11\nvector 1\nwrite CAT 1\n",
		Avoids: "write MAXIF 10\nwrite MINIF 10\nvector 1\nwrite CAT 1\n",
	},
	{
		Name: "left-in-sr-mode", Level: registers.Warning,
		Cause:     "A program ended with the chip in Save/Restore mode, where the next program's FORGET is lost. It also applies when a test loads a knowledge or cycles the power. Scripts are exempt, as each gets a fresh chip.",
		Cure:      "Write NSR 0 after saving or restoring.",
		Otherwise: "nmsim exec --board cm1k-i2c -- i2ctransfer -y 1 w3@0x4a 0x0d 0x00 0x10",
	},
	{
		Name: "left-mid-vector", Level: registers.Warning,
		Cause:     "A program ended with components sent and no Write LCOMP, so no neuron fired, and the next program's first vector continues them. It also applies when a test loads a knowledge or cycles the power.",
		Cure:      "Send the last component to LCOMP.",
		Otherwise: "nmsim exec --board cm1k-i2c -- i2ctransfer -y 1 w3@0x4a 0x01 0x00 0x10",
	},
	{
		Name: "dyn-not-polled", Level: registers.Warning,
		Cause:  "The co-processor's answer was read before DYN.STATUS had shown the run as done. That works only while the link or the host is slower than the run. It is an error if the run had not ended. An answer that is read after a new vector, with no DYN.START, is reported too.",
		Cure:   "Write DYN.START for each vector, and read DYN.STATUS until bit 0 is clear.",
		Trips:  twoCategories + "vector 14\nwrite DYN.START\nidle 1000\nread DYN.CAT == 2\n",
		Avoids: twoCategories + "vector 14\nwrite DYN.START\npoll DYN.STATUS == 2 mask 3 within 1000\nread DYN.CAT == 2\n",
	},
	{
		Name: "degenerated-answer", Level: registers.Note,
		Cause:  "Read CAT in normal mode gave a word with bit 15 set: the neuron lies within its MINIF of another category.",
		Cure:   "Test for 0xFFFF first, then mask the category with 0x7FFF.",
		Trips:  "vector 10\nwrite CAT 1\nvector 12\nwrite CAT 0\nvector 10\nread CAT == 0x8001\n",
		Avoids: "vector 10\nwrite CAT 1\nvector 13\nwrite CAT 0\nvector 10\nread CAT == 1 0xFFFF\n",
	},
	{
		Name: "full-count", Level: registers.Note,
		Cause:  "NCOUNT read 0xFFFF, which says that the chain is full and is not a count.",
		Cure:   "Take 0xFFFF to mean the size of the chain.",
		Trips:  fullCurie + "read NCOUNT == 0xFFFF\n",
		Avoids: fullCurie + "write FORGET\nread NCOUNT == 0\n",
	},
	{
		Name: "category-zero", Level: registers.Note,
		Cause:  "Write CAT 0 changed nothing. Category 0 is a counter-example and never commits, so a label numbered from 0 learns nothing.",
		Cure:   "Number categories from 1.",
		Trips:  "vector 10\nwrite CAT 0\n",
		Avoids: "vector 50\nwrite CAT 1\nvector 10\nwrite CAT 0\n",
	},
	{
		Name: "category-bit-15", Level: registers.Note,
		Cause:  "Write CAT in normal mode had bit 15 set, which is dropped. It is not noted on a Curie, whose own library does that.",
		Cure:   "Mask a category that was read back with 0x7FFF before teaching it.",
		Trips:  "vector 10\nwrite CAT 0x8001\n",
		Avoids: "write NSR 0x10\nwrite CAT 0x8001\n",
	},
	{
		Name: "settings-changed", Level: registers.Note,
		Cause:  "Learning went on in a context under another MAXIF or MINIF than it began with.",
		Cure:   "Keep one MINIF and MAXIF in a context, or learn it again from the start.",
		Trips:  "vector 10\nwrite CAT 1\nwrite MAXIF 50\nvector 200\nwrite CAT 2\n",
		Avoids: "vector 10\nwrite CAT 1\nwrite FORGET\nwrite MAXIF 50\nvector 200\nwrite CAT 2\n",
	},
	{
		Name: "shared-nid", Level: registers.Note,
		Cause:  "NID was read for several neurons that answered as one, being alike in distance and category. It is the AND of their identifiers, which may be none of them.",
		Cure:   "Do not use NID as a key unless each neuron has a category of its own.",
		Trips:  "write NSR 0x10\nwrite CAT 1 1\nwrite NSR 0\nvector 0\nread DIST == 0\nread CAT == 1\nread NID == 0\n",
		Avoids: "write NSR 0x10\nwrite CAT 1 2\nwrite NSR 0\nvector 0\nread DIST == 0\nread CAT == 1\nread NID == 1\n",
	},
	{
		Name: "unpromised", Level: registers.Note,
		Cause:  "The driver leans on behaviour that this simulator assumes and no manual promises: Read NSR in Save/Restore mode, TESTCOMP in the mode that the part's manual does not list, or a vector that does not start at index 0. In a capture, the chip differs from such an [assumption](assumptions.md).",
		Cure:   "Try it on a real chip, or keep to what the manual lists.",
		Trips:  "write INDEXCOMP 4\nvector 10\n",
		Avoids: "write COMP 10\nwrite INDEXCOMP 4\nwrite LCOMP 10\n",
	},
}
