// Package dataset reads examples and queries for the neurons: rows of CSV files, windows of
// signals, and pictures from directories and IDX files.
//
// [LoadExamples] reads them for learning, and records their recipe, scaling and category names
// in a knowledge. [LoadQueries] reads later files in the same way, for classifying. Both return
// a [Set] of byte vectors, which package firmware teaches or classifies. [Set.Split] holds some out.
//
// The separator, the header, the decimal mark and the column of labels are found from the first
// rows. Where a file could be read in two ways, the result is an error rather than a guess. The
// error names a flag of nmsim, such as --no-header, and [Options] has a field of the same name.
// Errors count rows and columns from 1, as a spreadsheet does. docs/knowledge.md lists the rules.
package dataset
