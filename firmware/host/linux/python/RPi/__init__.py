"""Stand-ins for the Raspberry Pi's modules, for programs under nmsim exec."""
