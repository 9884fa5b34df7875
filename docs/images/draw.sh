#!/bin/sh
# Draws every picture in the docs. Run it through make docs.
set -eu
images=docs/images
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
exec >/dev/null

# The pins. Two neurons are learned in cycles 0 to 51.
two='vector 11 12 13 14
write CAT 55
vector 15 16 17 18
write CAT 33'
wave() {
    name=$1 script=$2
    shift 2
    printf '%s\n' "$script" | nmsim run --wave "$images/$name.svg" "$@" -
}
wave bus-spi 'vector 11
read DIST' --via spi
wave bus-registers 'write MINIF 0x10
read MINIF
idle 2
write POWERSAVE
vector 1 2 3 4
idle 1'
wave bus-recognise "$two
vector 10 11 12 13
read DIST
read CAT" --from 52
wave bus-learn "$two
idle 2" --from 25 --neuron 1,2

# Decision spaces and learning.
iris=testdata/data/iris.csv
nmsim learn $iris --features 3,4 --maxif 70 --minif 12 -o "$scratch/l1.nmk"
nmsim plot "$scratch/l1.nmk" --data $iris -o $images/iris-rbf.png
nmsim plot "$scratch/l1.nmk" --knn -o $images/iris-knn.png
nmsim learn $iris --features 3,4 --maxif 45 --minif 12 --norm lsup -o "$scratch/lsup.nmk"
nmsim plot "$scratch/lsup.nmk" --data $iris -o $images/iris-lsup.png
nmsim learn testdata/data/digits-train.csv --curve $images/digits-curve.png -o "$scratch/digits.nmk"
nmsim plot "$scratch/digits.nmk" --tiles --from 143 -o $images/digits-tiles.png

# The co-processor's paper.
nmsim dyn paper -o $images
