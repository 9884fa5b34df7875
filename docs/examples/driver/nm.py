"""A small driver for a NeuroShield on a Raspberry Pi. Its classify has a mistake."""

import spidev  # type: ignore

COMP, LCOMP, DIST, CAT, MINIF = 0x01, 0x02, 0x03, 0x04, 0x06


class NeuroMem:
    def __init__(self) -> None:
        self.spi = spidev.SpiDev(0, 0)
        self.spi.max_speed_hz = 2_000_000
        if self.read_register(MINIF) == 0xFFFF:
            raise OSError("no NeuroMem chip answers")

    def read_register(self, register: int) -> int:
        return int.from_bytes(self.spi.xfer2([1, 0x01, 0, 0, register, 0, 0, 1, 0, 0])[8:], "big")

    def write_register(self, register: int, value: int) -> None:
        self.spi.xfer2([1, 0x81, 0, 0, register, 0, 0, 1, value >> 8, value & 0xFF])

    def broadcast(self, vector: list[int]) -> None:
        for component in vector[:-1]:
            self.write_register(COMP, component)
        self.write_register(LCOMP, vector[-1])

    def learn(self, vector: list[int], category: int) -> None:
        self.broadcast(vector)
        self.write_register(CAT, category)

    def classify(self, vector: list[int]) -> int:
        self.broadcast(vector)
        category = self.read_register(CAT)
        return category & 0x7FFF
