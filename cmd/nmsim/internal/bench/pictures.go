package bench

import "github.com/nmsim/nmsim/registers"

// picture is 16 x 16 pixels of three soft spots, under noise. Like a real picture's,
// and unlike random bytes, its neighbouring components are alike.
func (j *Job) picture() []byte {
	const side, spots, noise = 16, 3, 16
	pixels, draws := j.bytes(), j.bytes()
	for i := range pixels {
		level := int(pixels[i]) % noise
		for spot := range spots {
			dx, dy, radius := i%side-int(draws[3*spot])%side, i/side-int(draws[3*spot+1])%side, 3+int(draws[3*spot+2])%6
			level += max(0, 160-160*(dx*dx+dy*dy)/(radius*radius))
		}
		pixels[i] = byte(min(level, 255))
	}
	return pixels
}

// nearestPicture asks under KNN, and first gives the chain the queries that it takes to begin pruning.
func nearestPicture(j *Job) {
	j.Chip.Write(registers.NSR, registers.ModeKNN)
	bestMatch(registers.MaxLength, 1)(j)
	for range j.vectors {
		j.Run()
	}
}
