package rows

// A Sketch is a point in a few dimensions, on a grid. No coordinate may be larger than SketchRange.
type Sketch [32]int16

// SketchRange keeps the squared distance between two sketches within an int32.
const SketchRange = 4095

// SheetSize is the number of sketches on a Sheet.
const SheetSize = 32

// A Sheet holds sketches side by side, two coordinates at a time, so that a kernel needs no horizontal sums.
type Sheet [len(Sketch{}) / 2][SheetSize][2]int16

// Set stores sketch i.
func (s *Sheet) Set(i int, sketch *Sketch) {
	for j := range s {
		s[j][i] = [2]int16(sketch[2*j:])
	}
}

// At returns sketch i.
func (s *Sheet) At(i int) (sketch Sketch) {
	for j := range s {
		*(*[2]int16)(sketch[2*j:]) = s[j][i]
	}
	return sketch
}

// Within returns a bit for each sketch whose squared distance from x is below the bar.
func (s *Sheet) Within(x *Sketch, bar int32) uint32 { return within(s, x, bar) }

func withinPortable(s *Sheet, x *Sketch, bar int32) (mask uint32) {
	var sums [SheetSize]int32
	for j := range s {
		for i, pair := range &s[j] {
			a, b := int32(pair[0]-x[2*j]), int32(pair[1]-x[2*j+1])
			sums[i] += a*a + b*b
		}
	}
	for i, sum := range sums {
		if sum < bar {
			mask |= 1 << i
		}
	}
	return mask
}
