version: "2"
run:
  tests: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    # A package imports only from the floors below its own; docs/architecture.md draws them.
    depguard:
      rules:
        floor-0:
          list-mode: lax
          files: ["**/registers/*.go", "**/knowledgefile/atomicfile/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
        floor-1-neuron:
          list-mode: lax
          files: ["**/neuron/**", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/neuron/internal
        floor-1-dynclass:
          list-mode: lax
          files: ["**/dynclass/**", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/dynclass
        floor-2:
          list-mode: lax
          files: ["**/chip/*.go", "**/bus/*.go", "**/knowledgefile/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/knowledgefile/atomicfile
            - github.com/nmsim/nmsim/neuron
        floor-3:
          list-mode: lax
          files: ["**/bus/*/*.go", "**/chip/coprocessor/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/dynclass
            - github.com/nmsim/nmsim/chip$
            - github.com/nmsim/nmsim/bus$
        floor-4:
          list-mode: lax
          files: ["**/firmware/*.go", "**/firmware/script/*.go", "**/firmware/checker/*.go", "**/firmware/capture/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/chip$
            - github.com/nmsim/nmsim/bus
            - github.com/nmsim/nmsim/knowledgefile
        floor-5:
          list-mode: lax
          files: ["**/firmware/rig/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/neuron
            - github.com/nmsim/nmsim/chip
            - github.com/nmsim/nmsim/bus
            - github.com/nmsim/nmsim/knowledgefile
            - github.com/nmsim/nmsim/firmware$
            - github.com/nmsim/nmsim/firmware/script
            - github.com/nmsim/nmsim/firmware/capture
            - github.com/nmsim/nmsim/firmware/checker
        floor-6:
          list-mode: lax
          files: ["**/firmware/remote/*.go", "**/firmware/linux/*.go", "**/firmware/nmtest/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/bus
            - github.com/nmsim/nmsim/firmware/checker
            - github.com/nmsim/nmsim/firmware/rig
        floor-7:
          list-mode: lax
          files: ["**/firmware/arduino/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/bus
            - github.com/nmsim/nmsim/firmware/rig
            - github.com/nmsim/nmsim/firmware/remote
    errcheck:
      # Printing goes through buffered writers, whose error is taken at the flush.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
    nolintlint:
      require-explanation: true
      require-specific: true
formatters:
  enable:
    - gofmt
