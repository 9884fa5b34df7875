package paper

import (
	"image"
	"math"
	"math/cmplx"
)

// The size and depth of the paper's images, and the share of their pixels that it damages.
const (
	SceneSide  = 512
	SceneBits  = 6
	SceneNoise = 0.4
)

// Scenes draws four images to stand in for the paper's photographs.
func Scenes() (names []string, images []*image.Gray) {
	const top = 1<<SceneBits - 1
	for _, shade := range []func(x, y float64) float64{hills, spheres, mandelbrot, ripples} {
		img := image.NewGray(image.Rect(0, 0, SceneSide, SceneSide))
		for i := range img.Pix {
			v := shade(float64(i%SceneSide)/SceneSide, float64(i/SceneSide)/SceneSide)
			img.Pix[i] = uint8(math.Round(math.Round(top*min(max(v, 0), 1)) * 255 / top))
		}
		images = append(images, img)
	}
	return []string{"hills", "spheres", "mandelbrot", "ripples"}, images
}

// Each scene gives the brightness at a point of the unit square, with y downwards.

func hills(x, y float64) float64 {
	for ridge := 3.0; ridge >= 0; ridge-- {
		crest := 0.45 + 0.13*ridge
		for wave := 1.0; wave < 30; wave *= 2.3 {
			crest += 0.06 / wave * math.Sin(5*wave*x+2.1*ridge*wave+ridge)
		}
		if y > crest {
			return 0.55 - 0.14*ridge + 0.4*(y-crest)
		}
	}
	if math.Hypot(x-0.7, y-0.22) < 0.09 {
		return 1
	}
	return 0.6 + 0.6*y
}

func spheres(x, y float64) float64 {
	for _, ball := range [][3]float64{{0.68, 0.7, 0.17}, {0.32, 0.48, 0.25}, {0.78, 0.36, 0.1}} {
		u, v := (x-ball[0])/ball[2], (y-ball[1])/ball[2]
		if depth := 1 - u*u - v*v; depth > 0 {
			lit := max(0, -0.5*u-0.55*v+0.67*math.Sqrt(depth))
			return 0.12 + 0.65*lit + 0.25*math.Pow(lit, 30)
		}
	}
	if y < 0.45 {
		return 0.15 + 0.5*y
	}
	far := 1 / (y - 0.3)
	return 0.4 + 0.35*float64(int(math.Floor(1.5*far)+math.Floor(3*(x-0.5)*far))&1)
}

func mandelbrot(x, y float64) float64 {
	c, z := complex(2.7*x-2.1, 2.7*y-1.35), 0i
	for n := range 60 {
		z = z*z + c
		if real(z)*real(z)+imag(z)*imag(z) > 64 {
			return 0.1 + 0.3*math.Log(float64(n)+2-math.Log2(math.Log(cmplx.Abs(z))))
		}
	}
	return 0.1
}

func ripples(x, y float64) float64 {
	return 0.5 + 0.19*math.Cos(50*math.Hypot(x-0.3, y-0.35)) + 0.19*math.Cos(50*math.Hypot(x-0.75, y-0.7))
}
