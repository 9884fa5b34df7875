package fit

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	folds       = 5
	trialBudget = 2e11 // the work that choosing a size may take; see samples.cost
)

// bestPrototypes trains the number of prototypes that does best on examples held out, up to room.
// On few or noisy examples that is often far fewer than there is room for.
func bestPrototypes(s samples, room int, seed uint64, progress *meter) []point {
	sizes := s.sizesUpTo(room)
	var foldCost float64
	for _, size := range sizes {
		foldCost += s.trainingCost(size) * (folds - 1) / folds
	}
	trials := int(min(folds, trialBudget/foldCost))
	// The trials judge KNN mode, in which counter-examples are never right.
	if len(sizes) == 1 || len(s.counterExamples()) > 0 || s.categories() == 1 {
		trials = 0
	}
	progress.planned = float64(trials)*foldCost + s.trainingCost(sizes[0]) + fieldSweeps*s.sweepCost(sizes[0])

	wrong := make([]int, len(sizes))
	foldOf := s.deal(newRandom(seed, 1))
	for fold := range trials {
		taught, heldOut := s.split(foldOf, fold)
		for i, size := range sizes {
			prototypes := train(taught, size, newRandom(seed, 2+fold), progress)
			wrong[i] += countWrong(newNetwork(s, prototypes).matchAll(heldOut))
		}
	}
	// A smaller size must win by more than half a standard error.
	fewest := float64(slices.Min(wrong))
	best := slices.IndexFunc(wrong, func(count int) bool { return float64(count) <= fewest+math.Sqrt(fewest)/2 })
	return train(s, sizes[best], newRandom(seed, 0), progress)
}

// sizesUpTo lists the numbers of prototypes to try, from the largest down to one for each category.
func (s samples) sizesUpTo(room int) (sizes []int) {
	const ratio = 3
	least := s.categories()
	for size := min(room, len(distinct(s.positives()))); size > least; size /= ratio {
		sizes = append(sizes, size)
	}
	return append(sizes, least)
}

// deal gives each example a fold, so that every category is spread evenly over them.
// A category's only example gets none, and is never held out.
func (s samples) deal(random *rand.Rand) (foldOf []int8) {
	for _, members := range runs(s.points, sameCategory) {
		if len(members) == 1 {
			foldOf = append(foldOf, -1)
			continue
		}
		first := len(foldOf)
		for _, place := range random.Perm(len(members)) {
			foldOf = append(foldOf, int8((first+place)%folds))
		}
	}
	return foldOf
}

func (s samples) split(foldOf []int8, fold int) (taught samples, heldOut []point) {
	taught = samples{length: s.length, lsup: s.lsup}
	for i, p := range s.points {
		if int(foldOf[i]) == fold {
			heldOut = append(heldOut, p)
		} else {
			taught.points = append(taught.points, p)
		}
	}
	return taught, heldOut
}
