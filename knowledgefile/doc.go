// Package knowledgefile reads and writes what a chain of neurons has learned.
//
// A [Knowledge] is the neurons' records, the chain's settings, and what the
// numbers mean: the names of the categories, and each context's features with
// their scaling and [Recipe]. Our own .nmk and .json keep all of it. The makers' .knf, .csp
// and .dat keep less, and .h and .nms are only written. Writing reports what a
// format drops, and refuses what would change the neurons' answers.
//
// [Load] and [Save] choose the format by a file's extension, and [Diff] compares two knowledges.
//
// docs/knowledge.md gives each layout.
package knowledgefile
