import nm


def main() -> None:
    chip = nm.NeuroMem()
    chip.learn([11, 11], 55)
    chip.learn([15, 15], 33)
    print(chip.classify([12, 12]))


main()
