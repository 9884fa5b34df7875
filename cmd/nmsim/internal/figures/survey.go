package figures

import (
	"math"
	"slices"

	"github.com/nmsim/nmsim/firmware"
	"github.com/nmsim/nmsim/knowledgefile"
	"github.com/nmsim/nmsim/registers"
)

// A zone holds the category of a point's best answer and, if the point is uncertain, the next different category.
type zone struct{ best, rival uint16 }

// Survey classifies every point of the plane. It calls progress with the share that is done.
//
// A long chain would take too long for so many points. So the plane is divided until few neurons can
// give a zone in each part, and a chip that holds just those is asked about that part's points.
func (s *Space) Survey(progress func(share float64)) error {
	part, chips := s.Knowledge.Chain()
	if err := s.Knowledge.CheckChain(part, chips); err != nil {
		return err
	}
	v := &surveyor{Space: s, few: knowledgefile.New(), progress: progress}
	v.few.GCR = s.Context.NCR
	var err error
	v.driver, err = firmware.Simulate(v.few, part, 1)
	if err != nil {
		return err
	}
	if err := v.driver.SetKNN(s.KNN); err != nil {
		return err
	}
	s.side = s.extent()
	s.zones = make([]zone, s.side*s.side)
	return v.survey(area{0, 0, int32(s.side) - 1, int32(s.side) - 1}, s.footprints())
}

// A footprint is all that decides a neuron's answers within the plane.
type footprint struct {
	record        int32 // its index in the knowledge
	x, y          uint8
	offPlane, cat uint16
	aif           uint16 // under KNN, beyond every distance
}

func (s *Space) footprints() []footprint {
	all := make([]footprint, 0, s.Knowledge.Len())
	for id, r := range s.Knowledge.All() {
		if registers.InContext(r.NCR, s.Context.NCR) {
			f := footprint{int32(id - 1), r.Memory[s.X], r.Memory[s.Y], uint16(s.offPlane(r)), r.CAT, r.AIF}
			if s.KNN {
				f.aif = math.MaxUint16
			}
			all = append(all, f)
		}
	}
	return all
}

func (s *Space) lsup() bool { return s.Context.NCR&registers.NormLsup != 0 }

// offPlane returns the distance from a neuron to the nearest point of the plane.
func (s *Space) offPlane(r *registers.Record) int {
	memory := r.Memory
	memory[s.X], memory[s.Y] = s.Through[s.X], s.Through[s.Y]
	var sum, largest int
	for i, component := range memory[:len(s.Through)] {
		difference := max(int(component)-int(s.Through[i]), int(s.Through[i])-int(component))
		sum, largest = sum+difference, max(largest, difference)
	}
	if s.lsup() {
		return largest
	}
	return sum
}

// An area is a rectangle of points, with its edges.
type area struct{ left, bottom, right, top int32 }

// halves divides the longer side.
func (a area) halves() [2]area {
	first, second := a, a
	if a.right-a.left > a.top-a.bottom {
		first.right = (a.left + a.right) / 2
		second.left = first.right + 1
	} else {
		first.top = (a.bottom + a.top) / 2
		second.bottom = first.top + 1
	}
	return [2]area{first, second}
}

// nearest returns the least distance from the neuron to a point of an area.
func (f *footprint) nearest(a area, lsup bool) int32 {
	x, y := int32(f.x), int32(f.y)
	return f.distance(max(a.left-x, x-a.right, 0), max(a.bottom-y, y-a.top, 0), lsup)
}

// farthest returns the greatest.
func (f *footprint) farthest(a area, lsup bool) int32 {
	x, y := int32(f.x), int32(f.y)
	return f.distance(max(x-a.left, a.right-x), max(y-a.bottom, a.top-y), lsup)
}

func (f *footprint) distance(across, up int32, lsup bool) int32 {
	if lsup {
		return max(int32(f.offPlane), across, up)
	}
	return int32(f.offPlane) + across + up
}

// rank returns a number that rises in the order in which neurons answer: by distance, and then by CAT word.
// Neurons that answer as one are ranked too, by their place.
func (f *footprint) rank(distance int32) uint64 {
	return uint64(distance)<<48 | uint64(f.cat)<<32 | uint64(f.record)
}

func categoryOf(rank uint64) uint16 { return uint16(rank>>32) & registers.CategoryMask }

// fewNeurons are restored into a chip in about the time that it takes to divide their area. Any chip holds that many.
const fewNeurons = 64

type surveyor struct {
	*Space
	driver   *firmware.Driver
	few      *knowledgefile.Knowledge
	done     int // points
	progress func(share float64)
}

// survey finds the zones of an area, given all the neurons that may decide one of them.
func (v *surveyor) survey(a area, neurons []footprint) error {
	if len(neurons) <= fewNeurons {
		return v.askAbout(a, neurons)
	}
	for _, half := range a.halves() {
		if err := v.survey(half, v.deciding(half, neurons)); err != nil {
			return err
		}
	}
	return nil
}

// deciding moves the neurons that may decide a zone in an area to the front, and returns them. For a single point there are two at most.
func (v *surveyor) deciding(a area, neurons []footprint) []footprint {
	// Everywhere in the area, one neuron answers by the first rank, and one of another category by the second.
	// So no later one is the best, or the rival; nor is one of the first's category that comes after it.
	first, second, lsup := uint64(math.MaxUint64), uint64(math.MaxUint64), v.lsup()
	for i := range neurons {
		f := &neurons[i]
		farthest := f.farthest(a, lsup)
		switch rank := f.rank(farthest); {
		case rank >= second, farthest >= int32(f.aif):
		case categoryOf(rank) == categoryOf(first):
			first = min(first, rank)
		default:
			first, second = min(first, rank), max(first, rank)
		}
	}
	if v.KNN {
		second = first
	}
	kept := 0
	for i := range neurons {
		f := &neurons[i]
		nearest := f.nearest(a, lsup)
		if rank := f.rank(nearest); rank <= second && nearest < int32(f.aif) && (rank <= first || categoryOf(rank) != categoryOf(first)) {
			neurons[kept], *f = *f, neurons[kept]
			kept++
		}
	}
	return neurons[:kept]
}

// askAbout asks a chip that holds those neurons about each point of an area.
func (v *surveyor) askAbout(a area, neurons []footprint) error {
	v.few.Records = v.few.Records[:0]
	for _, f := range neurons {
		v.few.Records = append(v.few.Records, v.Knowledge.Records[f.record])
	}
	err, vector := v.driver.Restore(v.few), slices.Clone(v.Through)
	for y := int(a.bottom); y <= int(a.top); y++ {
		for x := int(a.left); x <= int(a.right) && err == nil; x++ {
			vector[v.X], vector[v.Y] = byte(x), byte(y)
			v.zones[y*v.side+x], err = v.ask(v.driver, vector)
			v.done++
			if v.done%v.side == 0 {
				v.progress(float64(v.done) / float64(len(v.zones)))
			}
		}
	}
	return err
}

func (s *Space) ask(d *firmware.Driver, vector []byte) (zone, error) {
	status, best, err := d.BestMatch(vector)
	z := zone{best.Category, best.Category}
	for err == nil && status == registers.Uncertain && !s.KNN && z.rival == z.best {
		var next firmware.Answer
		next, err = d.Next()
		z.rival = next.Category
	}
	return z, err
}
