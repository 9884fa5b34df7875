package firmware

import "github.com/nmsim/nmsim/registers"

// An Answer is the response of a firing neuron. Neurons with the same distance and CAT word answer as one.
type Answer struct {
	Distance    uint16
	Category    uint16
	Degenerated bool
}

// Exact reports whether the neuron holds exactly the vector that was sent.
func (a Answer) Exact() bool { return a.Category != 0 && a.Distance == 0 }

// Broadcast sends a vector, and returns its status. [Driver.Next] then reads the answers.
func (d *Driver) Broadcast(vector []byte) (registers.Status, error) {
	if err := d.checkVector(vector); err != nil {
		return registers.Unknown, err
	}
	registers.Broadcast(d.port, vector)
	nsr := d.port.Read(registers.NSR)
	if err := d.err(); err != nil {
		return registers.Unknown, err
	}
	return registers.StatusOf(nsr), nil
}

// Next reads the nearest answer not yet read. With none left its category is 0.
func (d *Driver) Next() (Answer, error) {
	// DIST marks the end, as no distance reaches 0xFFFF and a CAT word can.
	distance := d.port.Read(registers.DIST)
	if distance == registers.Undriven {
		return Answer{}, d.err()
	}
	word := d.port.Read(registers.CAT)
	return Answer{distance, word & registers.CategoryMask, word&registers.Degenerated != 0}, d.err()
}

// NID reads the low 16 bits of the identifier of the neuron that answered last.
// For several that answered as one it is the AND of theirs.
func (d *Driver) NID() (uint16, error) { return d.port.Read(registers.NID), d.err() }

// BestMatch returns a vector's status and nearest answer, whose category is 0 if it is unknown.
func (d *Driver) BestMatch(vector []byte) (registers.Status, Answer, error) {
	status, err := d.Broadcast(vector)
	if status == registers.Unknown {
		return status, Answer{}, err
	}
	best, err := d.Next()
	return status, best, err
}

// TopK returns a vector's status, and appends up to k answers to into, nearest first.
func (d *Driver) TopK(vector []byte, k int, into []Answer) (registers.Status, []Answer, error) {
	status, err := d.Broadcast(vector)
	if status == registers.Unknown {
		return status, into, err
	}
	into, err = d.moreAnswers(into, k)
	return status, into, err
}

// moreAnswers appends up to k of the answers that are not yet read.
func (d *Driver) moreAnswers(into []Answer, k int) ([]Answer, error) {
	for range k {
		answer, err := d.Next()
		if answer.Category == 0 || err != nil {
			return into, err
		}
		into = append(into, answer)
	}
	return into, nil
}

// Dominant returns the nearest answer of the category that has the most answers. The nearer
// category wins a tie. With no answers, the result's category is 0.
func Dominant(nearestFirst []Answer) Answer {
	votes := make(map[uint16]int)
	for _, a := range nearestFirst {
		votes[a.Category]++
	}
	var winner Answer
	most := 0
	for _, a := range nearestFirst {
		if votes[a.Category] > most {
			winner, most = a, votes[a.Category]
		}
	}
	return winner
}
