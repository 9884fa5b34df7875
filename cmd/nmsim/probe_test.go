package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/cmd/nmsim/internal/console"
	"github.com/nmsim/nmsim/firmware/device"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/registers"
)

// The board behind exec always follows our rules, so this one is put together by hand.
func TestProbeOfABoardThatDiffers(t *testing.T) {
	board, err := rig.New(rig.Config{Unchecked: true})
	if err != nil {
		t.Fatal(err)
	}
	board.Chip.Deny(registers.AIFFloor)
	d, err := device.New(device.Config{Path: "rig"}, board.SPI.Tx)
	if err == nil {
		err = d.Identify(registers.NM500, 1)
	}
	if err == nil {
		_, err = d.Borrow(filepath.Join(t.TempDir(), "backup.nmk"))
	}
	if err != nil {
		t.Fatal(err)
	}

	var printed strings.Builder
	o := probeOptions{app: &app{out: console.New(&printed), stderr: &printed}, reportPath: filepath.Join(t.TempDir(), "report.nms")}
	o.device = d
	if err := o.probe(); err != nil || o.out.Flush() != nil || o.status != statusFailed {
		t.Errorf("got status %d, %v", o.status, err)
	}
	for _, want := range []string{`aif-floor +A +differs +AIF +20 +5$`, `aif-floor: .* is at least MINIF`, `FAIL neuroshield .* 1 differs$`} {
		if !regexp.MustCompile(`(?m)^` + want).MatchString(printed.String()) {
			t.Errorf("no %q in\n%s", want, &printed)
		}
	}
	if report, err := os.ReadFile(o.reportPath); err != nil || !strings.Contains(string(report), "\nread AIF == 5\n") {
		t.Errorf("the report lacks the board's value: %v", err)
	}
}
