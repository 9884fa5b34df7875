// Package neuron is a chain of neurons: memory, distances, firing, search and
// learning. It knows nothing of registers or clocks; package chip adds those.
//
// Silicon updates every distance on every component. A [Chain] only buffers
// components, and takes them in all at once when something depends on them.
// Memory is allocated a page of 1024 neurons at a time, as it is used.
//
// A long chain also prunes where that pays: it bounds each distance from a short
// sketch of the neuron, and measures only those that can change what is asked.
// Nothing that a caller can see depends on it.
package neuron
