package sdcard

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nmsim/nmsim/firmware/board"
)

var _ board.SPIDevice = (*Card)(nil)

// A host is the least of drivers.
type host struct {
	*testing.T
	*Card
	directory string
}

func (h host) exchange(mosi ...byte) []byte {
	miso := slices.Clone(mosi)
	h.Transfer(miso, miso)
	return miso
}

func (h host) receive(count int) []byte { return h.exchange(bytes.Repeat([]byte{0xFF}, count)...) }

func (h host) send(index byte, argument uint32) (r1 byte) {
	frame := binary.BigEndian.AppendUint32([]byte{0x40 | index}, argument)
	h.exchange(append(frame, crc7(frame))...)
	return h.receive(2)[1]
}

func (h host) expect(what string, got []byte, want ...byte) {
	h.Helper()
	if !bytes.Equal(got, want) {
		h.Fatalf("%s: got % X, want % X", what, got, want)
	}
}

func (h host) initialise() {
	h.Helper()
	h.expect("initialisation", []byte{h.send(0, 0), h.send(55, 0), h.send(41, 1<<30), h.send(55, 0), h.send(41, 1<<30)}, 1, 1, 1, 1, 0)
}

func (h host) read(number uint32) []byte {
	h.Helper()
	h.expect("CMD17", append([]byte{h.send(17, number)}, h.receive(2)...), 0, 0xFF, 0xFE)
	return h.receive(514)[:512]
}

func (h host) write(number uint32, data []byte) {
	h.Helper()
	h.send(24, number)
	h.exchange(slices.Concat([]byte{0xFE}, data, []byte{0, 0})...)
	h.expect("CMD24", h.receive(3), 0xE5, 0, 0xFF)
}

func (h host) patch(number, offset uint32, data ...byte) {
	whole := h.read(number)
	copy(whole[offset:], data)
	h.write(number, whole)
}

func (h host) original(name string) *original { return h.volume.originals[key(name)] }

func (h host) setFAT(cluster, value uint32) {
	h.patch(h.volume.layout.fat+cluster/128, cluster%128*4, binary.LittleEndian.AppendUint32(nil, value)...)
}

type files map[string]string // a directory's name ends in a slash

func insert(t *testing.T, contents files) host {
	t.Helper()
	directory := filepath.Join(t.TempDir(), "card")
	for name, text := range contents {
		path := filepath.Join(directory, name)
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(directory, name+"x")), 0o700))
		if !strings.HasSuffix(name, "/") {
			must(t, os.WriteFile(path, []byte(text), 0o600))
		}
	}
	return insertDirectory(t, directory)
}

func insertDirectory(t *testing.T, directory string) host {
	t.Helper()
	card, err := Open(directory)
	must(t, err)
	h := host{t, card, directory}
	h.initialise()
	return h
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesIn(t *testing.T, directory string) files {
	found := files{}
	must(t, fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, _ := os.ReadFile(filepath.Join(directory, name))
			found[name] = string(text)
		} else if name != "." {
			found[name+"/"] = ""
		}
		return err
	}))
	return found
}

// close checks the error's text, which is empty for none, and what the directory then holds.
func (h host) close(wantError string, want files) {
	h.Helper()
	if err := h.Close(); (err == nil) != (wantError == "") || !strings.Contains(fmt.Sprint(err), wantError) {
		h.Errorf("Close returned %v, want %q", err, wantError)
	}
	if got := filesIn(h.T, h.directory); !maps.Equal(got, want) {
		h.Errorf("the directory holds %.40q, want %.40q", got, want)
	}
}

// tool runs a program on the card's volume, whose path replaces IMAGE, and sends the card the blocks that it changed.
func (h host) tool(args ...string) {
	h.Helper()
	if _, err := exec.LookPath(args[0]); err != nil && os.Getenv("CI") == "" {
		h.Skip(err)
	}
	const used = 4096 // more blocks than these tests fill
	path, before := filepath.Join(h.TempDir(), "image"), make([]byte, used*blockSize)
	_, _ = h.volume.image.ReadAt(before, partitionStart*blockSize)
	must(h.T, os.WriteFile(path, before, 0o600))
	must(h.T, os.Truncate(path, (cardBlocks-partitionStart)*blockSize))
	args[slices.Index(args, "IMAGE")] = path
	command := exec.Command(args[0], args[1:]...)
	command.Env = append(os.Environ(), "MTOOLS_SKIP_CHECK=1")
	output, err := command.CombinedOutput()
	if err != nil {
		h.Fatalf("%v: %v\n%s", args, err, output)
	}
	file, err := os.Open(path)
	must(h.T, err)
	defer file.Close() //nolint:errcheck // only read
	after := make([]byte, len(before))
	_, err = file.ReadAt(after, 0)
	must(h.T, err)
	for i := range used {
		if data := after[i*blockSize:][:blockSize]; !bytes.Equal(data, before[i*blockSize:][:blockSize]) {
			h.write(uint32(partitionStart+i), data)
		}
	}
}

func sample() files {
	return files{
		"lower.txt": "lower", "UPPER.TXT": "upper", "A long name.knowledge": strings.Repeat("0123456789", 1000), "empty": "",
		"logs/": "", "logs/day one.csv": "1,2", "logs/deep/": "", "logs/deep/x": "x", "vacant/": "", ".hidden": "h",
	}
}

func TestProtocol(t *testing.T) {
	card, err := Open(t.TempDir())
	must(t, err)
	h := host{T: t, Card: card}
	h.expect("before CMD0", []byte{h.send(8, 0x1AA)}, 0xFF)
	// These two frames and the CRC of a block of ones are the specification's own examples.
	h.expect("CMD0", h.exchange(0x40, 0, 0, 0, 0, 0x95, 0xFF, 0xFF)[6:], 0xFF, 1)
	h.expect("CMD8", h.exchange(0x48, 0, 0, 1, 0xAA, 0x87, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF)[7:], 1, 0, 0, 1, 0xAA)
	h.expect("CMD8 with a bad CRC", h.exchange(0x48, 0, 0, 1, 0xAA, 0xFF, 0xFF, 0xFF)[7:], 9)
	h.expect("a read while idle", []byte{h.send(17, 0)}, 5)
	h.expect("no HCS", []byte{h.send(55, 0), h.send(41, 0), h.send(55, 0), h.send(41, 0)}, 1, 1, 1, 1)
	h.initialise()
	h.expect("OCR", append([]byte{h.send(58, 0)}, h.receive(4)...), 0, 0xC0, 0xFF, 0x80, 0)
	h.send(9, 0)
	h.expect("the size in the CSD", h.receive(20)[9:12], 0, 2, 0x7F)
	h.expect("errors", []byte{h.send(17, cardBlocks), h.send(2, 0)}, 0x40, 4)

	ones := bytes.Repeat([]byte{0xFF}, 512)
	h.send(59, 1)
	h.send(25, cardBlocks-2)
	for _, c := range [][2]byte{{0xA1, 0xE5}, {0xA0, 0xEB}, {0xA1, 0xE5}, {0xA1, 0xED}} {
		h.Deselect()
		h.exchange(slices.Concat([]byte{0xFC}, ones, []byte{0x7F, c[0]})...)
		h.expect("one of many writes", h.receive(3), c[1], 0, 0xFF)
	}
	h.expect("the stop token", h.exchange(0xFD, 0xFF, 0xFF, 0xFF), 0xFF, 0xFF, 0, 0xFF)
	h.send(18, cardBlocks-2)
	for range 2 {
		h.expect("one of many reads", h.receive(516), slices.Concat([]byte{0xFF, 0xFE}, ones, []byte{0x7F, 0xA1})...)
	}
	h.expect("past the end", h.receive(2), 0xFF, 8)
	h.send(18, 0)
	h.expect("CMD12", append([]byte{h.send(12, 0)}, h.receive(2)...), 0, 0xFF, 0xFF)
	h.expect("erase", []byte{h.send(32, cardBlocks-1), h.send(33, cardBlocks-1), h.send(38, 0)}, 0, 0, 0)
	h.expect("after it", []byte{h.read(cardBlocks - 2)[0], h.read(cardBlocks - 1)[0]}, 0xFF, 0)
}

func TestOtherToolsReadTheImage(t *testing.T) {
	want := sample()
	maps.Copy(want, files{"a b.c": "1", "ab.c": "2", "model.json": "3", "model.jsonl": "4"})
	h := insert(t, want)
	delete(want, ".hidden")
	copied := t.TempDir()
	h.tool("mcopy", "-s", "-i", "IMAGE", "::*", copied)
	if got := filesIn(t, copied); !maps.Equal(got, want) {
		t.Errorf("mcopy found %.40q", got)
	}
	insert(t, sample()).tool("fsck.fat", "-n", "IMAGE")
}

func TestWritesBackOnlyTheChanges(t *testing.T) {
	want := sample()
	h := insert(t, want)
	untouched, err := os.Stat(filepath.Join(h.directory, "UPPER.TXT"))
	must(t, err)
	source := filepath.Join(t.TempDir(), "source")
	must(t, os.WriteFile(source, []byte("new"), 0o600))
	for _, args := range [][]string{
		{"mcopy", "-o", source, "::LOWER.TXT"}, {"mmd", "::New place"}, {"mcopy", source, "::New place/log.txt"},
		{"mmove", "::logs", "::Older"}, {"mrd", "::vacant"}, {"mcopy", source, "::vacant"},
		{"mdel", "::empty"}, {"mmd", "::empty"}, {"mmove", "::A long name.knowledge", "::empty/Kept"},
	} {
		h.tool(slices.Insert(args, 1, "-i", "IMAGE")...)
	}
	h.close("", files{
		"lower.txt": "new", "UPPER.TXT": "upper", "New place/": "", "New place/log.txt": "new", "vacant": "new", ".hidden": "h",
		"Older/": "", "Older/day one.csv": "1,2", "Older/deep/": "", "Older/deep/x": "x", "empty/": "", "empty/Kept": want["A long name.knowledge"],
	})
	if now, _ := os.Stat(filepath.Join(h.directory, "UPPER.TXT")); !os.SameFile(now, untouched) {
		t.Error("a file that did not change was replaced")
	}
}

func TestRemovalThatLeavesTheLongName(t *testing.T) {
	h := insert(t, files{"A.TXT": "a", "b.txt": "b", "C.TXT": "c"})
	b := h.original("b.txt")
	h.patch(b.block, b.offset, freeEntry)
	h.patch(b.block, b.offset, append([]byte("NEW     TXT"), make([]byte, 21)...)...)
	h.close("", files{"A.TXT": "a", "NEW.TXT": "", "C.TXT": "c"})
}

func TestDamageLosesNothing(t *testing.T) {
	const long = "A long name.knowledge"
	for _, c := range []struct {
		name, err string
		damage    func(h host)
	}{
		{"half a block", "", func(h host) { h.send(24, h.original(long).blocks[0]); h.exchange(0xFE, 1, 2, 3) }},
		{"a looped chain", "", func(h host) { h.setFAT(h.original(long).first+1, h.original(long).first) }},
		{"a chain led astray", "", func(h host) { h.setFAT(h.original(long).first, 5000); h.setFAT(5000, 5001); h.setFAT(5001, 0xFFFFFFF) }},
		{"no FAT", "damaged", func(h host) { h.write(h.volume.layout.fat, make([]byte, 512)) }},
		{"no root", "vanished", func(h host) { h.write(h.volume.layout.data, make([]byte, 512)) }},
		{"erased", "formatted", func(h host) { h.send(32, 0); h.send(33, 9999); h.send(38, 0) }},
		{"longer than its chain", "damaged", func(h host) { o := h.original(long); h.patch(o.block, o.offset+30, 1) }},
		{"shared clusters", "damaged", func(h host) {
			o := h.original("empty")
			h.patch(o.block, o.offset+26, byte(h.original("lower.txt").first), 0, 5)
		}},
		{"a directory in itself", "damaged", func(h host) {
			o := h.original("logs/deep")
			h.patch(o.block, o.offset+26, byte(h.original("logs").first))
		}},
		{"a name that escapes", "damaged", func(h host) { o := h.original("UPPER.TXT"); h.patch(o.block, o.offset, []byte("A/../../B  ")...) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := insert(t, sample())
			c.damage(h)
			h.close(c.err, sample())
			if beside, _ := os.ReadDir(filepath.Dir(h.directory)); len(beside) != 1 {
				t.Error("something was written outside the directory")
			}
		})
	}
}

func TestRandomDamageToTheFATChangesNoFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	directory := insert(t, sample()).directory
	for range 50 {
		h := insertDirectory(t, directory)
		for range 1 + random.IntN(4) {
			h.setFAT(random.Uint32N(16), []uint32{random.Uint32N(16), random.Uint32()}[random.IntN(2)])
		}
		_ = h.Close()
		got := filesIn(t, directory)
		for name, text := range sample() {
			if kept, found := got[name]; !found || kept != text {
				t.Fatalf("%s is lost", name)
			}
		}
	}
}

func TestWhatIsNotOnTheCardIsSafe(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	must(t, os.WriteFile(outside, []byte("mine"), 0o600))
	directory := insert(t, files{"what?": "1", "한글": "2", "X": "3", "Y": "4"}).directory
	must(t, os.Symlink(outside, filepath.Join(directory, "LINK")))
	must(t, os.Symlink(filepath.Dir(outside), filepath.Join(directory, "OUT")))
	want := filesIn(t, directory)
	h := insertDirectory(t, directory)
	if !slices.Equal(h.LeftOff(), []string{"OUT", "what?", "한글"}) {
		t.Errorf("left off: %q", h.LeftOff())
	}
	h.expect("a linked file", h.read(h.original("LINK").blocks[0])[:4], []byte("mine")...)
	h.patch(h.original("LINK").blocks[0], 0, 'w')
	h.close("LINK is a link", want)

	h = insertDirectory(t, directory)
	x := h.original("X")
	h.patch(x.block, x.offset, freeEntry)
	h.patch(x.block, x.offset, 'O', 'U', 'T')
	h.close("OUT was not on the card", want)
}

func TestLimits(t *testing.T) {
	directory := t.TempDir()
	must(t, os.WriteFile(filepath.Join(directory, "big"), nil, 0o600))
	must(t, os.Truncate(filepath.Join(directory, "big"), MaxBytes+1))
	many := t.TempDir()
	for i := range MaxFiles {
		must(t, os.MkdirAll(filepath.Join(many, fmt.Sprint(i/30, "/", i)), 0o700))
	}
	for path, want := range map[string]string{directory: "limit of 128 MiB", many: "limit of 1000 files", filepath.Join(directory, "absent"): "absent"} {
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFileLeftEmptyKeepsItsContents(t *testing.T) {
	h := insert(t, files{"KNOW.DAT": "precious"})
	empty := filepath.Join(t.TempDir(), "empty")
	must(t, os.WriteFile(empty, nil, 0o600))
	h.tool("mcopy", "-i", "IMAGE", "-o", empty, "::KNOW.DAT")
	h.close("", files{"KNOW.DAT": "precious"})
	if got := h.Emptied(); len(got) != 1 {
		t.Errorf("emptied: %q", got)
	}
}
