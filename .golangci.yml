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
        data:
          list-mode: lax
          files: ["**/registers/phrase/*.go", "**/registers/cores/*.go", "**/knowledgefile/atomicfile/*.go", "**/knowledgefile/textfile/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
        registers:
          list-mode: lax
          files: ["**/registers/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers/phrase
        neuron:
          list-mode: lax
          files: ["**/neuron/**", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers$
            - github.com/nmsim/nmsim/registers/cores
            - github.com/nmsim/nmsim/neuron/internal
        dynclass:
          list-mode: lax
          files: ["**/dynclass/**", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/dynclass
            - github.com/nmsim/nmsim/registers/cores
            - github.com/nmsim/nmsim/registers/phrase
            - github.com/nmsim/nmsim/knowledgefile/textfile
        over-registers:
          list-mode: lax
          files: ["**/chip/coprocessor/dyn/*.go", "**/knowledgefile/restore/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers$
        chip:
          list-mode: lax
          files: ["**/chip/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers$
            - github.com/nmsim/nmsim/neuron$
        bus:
          list-mode: lax
          files: ["**/bus/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/chip/coprocessor/dyn
        knowledgefile:
          list-mode: lax
          files: ["**/knowledgefile/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/knowledgefile/atomicfile
            - github.com/nmsim/nmsim/knowledgefile/restore
            - github.com/nmsim/nmsim/knowledgefile/textfile
        coprocessor:
          list-mode: lax
          files: ["**/chip/coprocessor/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers$
            - github.com/nmsim/nmsim/dynclass$
            - github.com/nmsim/nmsim/chip$
            - github.com/nmsim/nmsim/chip/coprocessor/dyn
        buses:
          list-mode: lax
          files: ["**/bus/parallel/*.go", "**/bus/spi/*.go", "**/bus/i2c/*.go", "**/bus/vcd/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/chip$
            - github.com/nmsim/nmsim/bus$
            - github.com/nmsim/nmsim/knowledgefile/textfile
        samples:
          list-mode: lax
          files: ["**/bus/capture/samples/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/bus/vcd
            - github.com/nmsim/nmsim/knowledgefile/textfile
        capture:
          list-mode: lax
          files: ["**/bus/capture/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/chip$
            - github.com/nmsim/nmsim/bus$
            - github.com/nmsim/nmsim/bus/
            - github.com/nmsim/nmsim/chip/coprocessor/dyn
        driver:
          list-mode: lax
          files: ["**/firmware/*.go", "**/firmware/checker/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/chip$
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/bus$
            - github.com/nmsim/nmsim/chip/coprocessor/dyn
            - github.com/nmsim/nmsim/knowledgefile
        dataset:
          list-mode: lax
          files: ["**/knowledgefile/dataset/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/knowledgefile
        board:
          list-mode: lax
          files: ["**/firmware/board/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/bus
            - github.com/nmsim/nmsim/knowledgefile/dataset
        script:
          list-mode: lax
          files: ["**/firmware/script/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/bus$
            - github.com/nmsim/nmsim/firmware/checker
            - github.com/nmsim/nmsim/knowledgefile/textfile
        fit:
          list-mode: lax
          files: ["**/firmware/fit/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/neuron$
            - github.com/nmsim/nmsim/knowledgefile
            - github.com/nmsim/nmsim/firmware$
        rig:
          list-mode: lax
          files: ["**/firmware/rig/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/neuron$
            - github.com/nmsim/nmsim/chip
            - github.com/nmsim/nmsim/bus
            - github.com/nmsim/nmsim/knowledgefile$
            - github.com/nmsim/nmsim/firmware$
            - github.com/nmsim/nmsim/firmware/board$
            - github.com/nmsim/nmsim/firmware/script
            - github.com/nmsim/nmsim/firmware/checker
        device:
          list-mode: lax
          files: ["**/firmware/device/*.go", "**/firmware/probe/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/bus
            - github.com/nmsim/nmsim/knowledgefile$
            - github.com/nmsim/nmsim/firmware$
            - github.com/nmsim/nmsim/firmware/device
            - github.com/nmsim/nmsim/firmware/rig
            - github.com/nmsim/nmsim/firmware/script
        hosts:
          list-mode: lax
          files: ["**/firmware/host/**", "**/firmware/nmtest/*.go", "**/firmware/libnmsim/*.go", "!$test"]
          deny: [{ pkg: github.com/nmsim/nmsim, desc: it is not on a lower floor }]
          allow:
            - github.com/nmsim/nmsim/registers
            - github.com/nmsim/nmsim/bus
            - github.com/nmsim/nmsim/knowledgefile$
            - github.com/nmsim/nmsim/firmware/checker
            - github.com/nmsim/nmsim/firmware/rig
            - github.com/nmsim/nmsim/firmware/board
            - github.com/nmsim/nmsim/firmware/host
            - github.com/nmsim/nmsim/firmware/script
            - github.com/nmsim/nmsim/knowledgefile/atomicfile
            - github.com/nmsim/nmsim/knowledgefile/textfile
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
