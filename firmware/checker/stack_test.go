package checker_test

import (
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware/checker"
	"github.com/nmsim/nmsim/firmware/rig"
	"github.com/nmsim/nmsim/firmware/script"
	"github.com/nmsim/nmsim/registers"
)

// runWithStacks gives each finding a stack that holds the script's line, and counts the captures that were certain.
func runWithStacks(t *testing.T, text string) (findings []registers.Finding, certain int) {
	t.Helper()
	r, err := rig.New(rig.Config{})
	if err != nil {
		t.Fatal(err)
	}
	runner := &script.Runner{Open: func(registers.Part, int) (script.Target, error) { return r.Target(), nil }}
	r.Checker.Capture = func(why registers.Suspicion) registers.Trace {
		if why == registers.Certain {
			certain++
		}
		line := runner.Place().Line
		return func(into *registers.Stack) { into.Calls = []registers.Call{{Line: line}} }
	}
	if err := runner.Run(strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	r.FinishProgram()
	return r.Checker.Findings(), certain
}

func TestLateMistakeIsPlacedAtItsOwnCommand(t *testing.T) {
	const two = "vector 10; write CAT 55; vector 20; write CAT 33; "
	// The exclamation mark is on the mistake.
	for _, c := range []struct{ rule, register, statements string }{
		{"cat-before-dist", "CAT", two + "vector 12; !read CAT; vector 13"},
		{"empty-context", "DIST", two + "write GCR 2; vector 12; !read DIST; read CAT; vector 13"},
		{"answer-without-vector", "NSR", "allow left-mid-vector; write COMP 1; !read NSR; read MINIF"},
		{"left-mid-vector", "COMP", "vector 1 1 1; !write COMP 1; write COMP 1; read MINIF"},
		{"left-in-sr-mode", "NSR", "write NSR 0x10; write NSR 0; !write NSR 0x10; write NSR 0x10; write RESETCHAIN"},
		{"setting-lost", "FORGET", "write GCR 2; !write FORGET; read MINIF; vector 1"},
		{"settings-mid-vector", "MAXIF", "vector 1; !write MAXIF 100; write MINIF 2; write CAT 1"},
		{"settings-mid-vector", "GCR", two + "vector 10; !write GCR 2; read MINIF; read DIST"},
		{"stale-byte", "TESTCOMP", "allow unpromised; write NSR 0x10; !write TESTCOMP 0; write TESTCOMP 0*254; write NSR 0; write FORGET"},
		{"not-committed", "NCR", "write NSR 0x10; write RESETCHAIN; !write NCR 1; write COMP 1; write AIF 9; write NSR 0"},
		{"no-resetchain", "CAT", "allow past-end; " + two + "write NSR 0x10; !read CAT; read CAT; write NSR 0"},
		{"restore-without-forget", "COMP", two + "vector 90; write CAT 7; write NSR 0x10; write RESETCHAIN; !write COMP 1; write CAT 1; write COMP 2; write CAT 2; write NSR 0"},
	} {
		before, _, _ := strings.Cut(c.statements, "!")
		want := strings.Count(before, ";") + 1
		findings, _ := runWithStacks(t, strings.NewReplacer("!", "", ";", "\n").Replace(c.statements))
		if len(findings) != 1 || findings[0].Rule != c.rule {
			t.Errorf("%s: got %v", c.rule, findings)
		} else if stack := findings[0].Stack; stack == nil || stack.Calls[0].Line != want || stack.Register != c.register {
			t.Errorf("%s: got %+v, want line %d and %s", c.rule, stack, want, c.register)
		}
	}
}

func TestOnlyTheFirstOfRepeatsCapturesAStack(t *testing.T) {
	findings, certain := runWithStacks(t, "repeat 1000\nread COMP\nend")
	if findings[0].Count != 1000 || certain != 1 {
		t.Errorf("%d repeats took %d stacks", findings[0].Count, certain)
	}
}

func TestAnnotationMarksTheRepositorysOwnLine(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", "..")
	got := checker.Annotation(registers.Finding{Rule: "wrong-mode", Level: registers.Note, Message: "100%", Cure: "Mend it.", Stack: &registers.Stack{
		Register: "CAT",
		Calls: []registers.Call{
			{File: "/installed/nm.py", Line: 1, Source: "read(CAT)"}, {File: "a,b.py", Line: 2, Source: "allocate(CATEGORY, bobcat)"}, {File: "a,b.py", Line: 3, Source: "getCat()"},
		},
	}})
	want := "::notice file=checker/a%2Cb.py,line=3,title=wrong-mode::100%25%0AMend it.%0A/installed/nm.py:1   read(CAT)%0Aa,b.py:2%0Aa,b.py:3"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
