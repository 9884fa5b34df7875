package cases

import (
	"errors"
	"fmt"
	"strconv"
)

// The limits of one case. A short prototype takes many times its text in
// memory, so the limit on a file's size does not bound that.
const (
	maxPrototypes = 1 << 20
	maxLength     = 1 << 16
	maxValues     = 1 << 24
)

func parsePrototypes(array []byte) (prototypes [][]float64, err error) {
	if array == nil {
		return nil, nil
	}
	if array[0] != '[' {
		return nil, errors.New("prototypes must be an array of arrays")
	}
	values := 0
	for item := range items(array) {
		if len(prototypes) == maxPrototypes {
			return nil, fmt.Errorf("it has more than the limit of %d prototypes", maxPrototypes)
		}
		prototype, err := parseVector(item)
		if err != nil {
			return nil, fmt.Errorf("prototype %d %w", len(prototypes), err)
		}
		prototypes = append(prototypes, prototype)
		values += len(prototype)
		if values > maxValues {
			return nil, fmt.Errorf("its prototypes have more than the limit of %d values in all", maxValues)
		}
	}
	return prototypes, nil
}

// parseVector parses an array of numbers. Its error is meant to follow the vector's name.
func parseVector(array []byte) ([]float64, error) {
	if array == nil {
		return nil, nil
	}
	if array[0] != '[' {
		return nil, fmt.Errorf("must be an array of finite numbers, not %.20s", array)
	}
	length := 0
	for range items(array) {
		length++
	}
	if length > maxLength {
		return nil, fmt.Errorf("has more than the limit of %d values", maxLength)
	}
	vector := make([]float64, 0, length)
	for item := range items(array) {
		// Many programs write NaN as null, which must not pass for zero.
		value, err := strconv.ParseFloat(string(item), 64)
		if err != nil {
			return nil, fmt.Errorf("has %.20s at index %d: values must be finite numbers", item, len(vector))
		}
		vector = append(vector, value)
	}
	return vector, nil
}

// parseSetting returns nil for a setting that is missing or null.
func parseSetting(key string, text []byte) (*float64, error) {
	if text == nil || string(text) == "null" {
		return nil, nil
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return nil, fmt.Errorf("%s must be a finite number, not %.20s", key, text)
	}
	return &value, nil
}
