package samples

import (
	"archive/zip"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"strconv"
	"strings"

	"github.com/nmsim/nmsim/bus/vcd"
	"github.com/nmsim/nmsim/registers"
)

// Limits on a sigrok session.
const (
	MaxSessionChannels = 64
	MaxMetadata        = 1 << 20 // bytes
	// MaxPipedSession is in bytes. A ZIP archive is read from its end, so one that is piped or gzipped is first copied to a file.
	MaxPipedSession = 4 << 30
)

// A session reads sigrok's .sr: a ZIP archive of an INI file, "metadata", and of raw samples in numbered chunks.
type session struct {
	channels
	unit   int // bytes in a sample
	chunks []*zip.File
	chunk  io.ReadCloser

	buffer   [bufferSize + 8]byte // the spare bytes let the last sample be loaded as a whole word
	at, end  int
	count    uint64 // samples before at
	last     uint64 // the bound channels of the last sample
	lastTime uint64 // of the last sample that Next gave
	// mask has the bound channels. spreader repeats a sample throughout a word, in which stride bytes are whole samples.
	mask, spreader uint64
	stride         int
}

func openSession(original io.Reader, stream io.Reader) (*File, error) {
	f := new(File)
	file, isFile := original.(*os.File)
	if !isFile || !isRegular(file) {
		var err error
		f.spool, err = newSpool(stream)
		if err != nil {
			return nil, err
		}
		file = f.spool.File
	}
	s := new(session)
	if err := s.open(file); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	f.Source = s
	return f, nil
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

type spool struct{ *os.File }

func newSpool(stream io.Reader) (*spool, error) {
	file, err := os.CreateTemp("", "nmsim-*.sr")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, this leaves nothing behind even if the process is killed.
	_ = os.Remove(file.Name())
	s := &spool{file}
	size, err := io.Copy(file, io.LimitReader(stream, MaxPipedSession+1))
	if size > MaxPipedSession {
		err = fmt.Errorf("a session that is piped or gzipped may have at most %d GiB; give the .sr file itself", MaxPipedSession>>30)
	}
	if err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func (s *spool) remove() error {
	err := s.Close()
	_ = os.Remove(s.Name()) // It is usually gone already.
	return err
}

func (s *session) open(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return fmt.Errorf("this ZIP archive is cut off or damaged: %w", err)
	}
	members := map[string]*zip.File{}
	for _, member := range archive.File {
		members[member.Name] = member
	}
	if members["metadata"] == nil {
		return errors.New("this is a ZIP archive, but not a sigrok session; from Saleae Logic, export the raw data as CSV")
	}
	device, err := readMetadata(members["metadata"])
	if err == nil {
		err = s.describe(device)
	}
	if err != nil {
		return fmt.Errorf("the session's metadata: %w", err)
	}
	return s.findChunks(members, device["capturefile"])
}

// readMetadata gives the keys of the first device.
func readMetadata(member *zip.File) (map[string]string, error) {
	if member.UncompressedSize64 > MaxMetadata {
		return nil, fmt.Errorf("it is longer than the limit of %d bytes", MaxMetadata)
	}
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r)
	device, inDevice := map[string]string{}, false
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inDevice = line == "[device 1]"
		} else if key, value, ok := strings.Cut(line, "="); ok && inDevice {
			device[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return device, errors.Join(err, r.Close())
}

func (s *session) describe(device map[string]string) (err error) {
	if device["capturefile"] == "" {
		return errors.New("it has no logic channels")
	}
	s.unit, err = strconv.Atoi(device["unitsize"])
	if err != nil || s.unit < 1 || s.unit > MaxSessionChannels/8 {
		return fmt.Errorf("unitsize is %.30q; the limit is %d bytes a sample, for %d channels", device["unitsize"], MaxSessionChannels/8, MaxSessionChannels)
	}
	s.Sampled = true
	if text := device["samplerate"]; text != "" && text != "0 Hz" {
		rate, err := registers.ParseFrequency(text)
		if err != nil {
			return fmt.Errorf("%.30q is not a sample rate", text)
		}
		s.Tick, s.SamplePeriod = rate.Seconds(1), rate.Seconds(1)
	}
	for channel := range 8 * s.unit {
		if name := device[fmt.Sprint("probe", channel+1)]; name != "" {
			s.declare(name, channel)
		}
	}
	for s.stride = 0; s.stride+s.unit <= 8; s.stride += s.unit {
		s.spreader |= 1 << (8 * s.stride)
	}
	return nil
}

// findChunks takes NAME-1, NAME-2 and so on, or the single NAME of an old session.
func (s *session) findChunks(members map[string]*zip.File, name string) error {
	if whole := members[name]; whole != nil {
		s.chunks = append(s.chunks, whole)
		return nil
	}
	count := 0
	for member := range members {
		if strings.HasPrefix(member, name+"-") {
			count++
		}
	}
	for number := 1; number <= max(count, 1); number++ {
		chunk := members[fmt.Sprintf("%s-%d", name, number)]
		if chunk == nil {
			return fmt.Errorf("the session lacks part %d of its samples", number)
		}
		s.chunks = append(s.chunks, chunk)
	}
	return nil
}

func (s *session) Bind(v *vcd.Variable, shift int, mask uint32) {
	s.channels.Bind(v, shift, mask)
	s.mask |= 1 << s.numbers[v.Code]
}

func (s *session) Off() bool { return false }

// Next gives the first sample, each in which a bound channel changes, and the last.
func (s *session) Next() (vcd.Sample, bool) {
	for s.at+s.unit <= s.end || s.refill() {
		if s.count > 0 && !s.skipRepeats() {
			continue
		}
		s.last, s.lastTime = binary.LittleEndian.Uint64(s.buffer[s.at:])&s.mask, s.count
		s.at, s.count = s.at+s.unit, s.count+1
		return vcd.Sample{Time: s.lastTime, High: s.spread(s.last)}, true
	}
	if s.err != nil || s.lastTime+1 >= s.count {
		return vcd.Sample{}, false
	}
	s.lastTime = s.count - 1
	return vcd.Sample{Time: s.lastTime, High: s.spread(s.last)}, true
}

// skipRepeats compares a word of samples at a time, and reports whether the buffer holds one that differs from the last.
func (s *session) skipRepeats() bool {
	same, mask, at := s.last*s.spreader, s.mask*s.spreader, s.at
	for ; at < s.end; at += s.stride {
		if differ := (binary.LittleEndian.Uint64(s.buffer[at:]) ^ same) & mask; differ != 0 {
			at += bits.TrailingZeros64(differ) / 8
			break
		}
	}
	skipped := min(at, s.end) - s.at
	if s.unit > 1 {
		skipped /= s.unit
	}
	s.at, s.count = s.at+skipped*s.unit, s.count+uint64(skipped)
	return s.at+s.unit <= s.end
}

func (s *session) refill() bool {
	s.at, s.end = 0, copy(s.buffer[:], s.buffer[s.at:s.end])
	for s.end < s.unit && s.err == nil && len(s.chunks) > 0 {
		if err := s.read(); err != nil {
			s.err = fmt.Errorf("the session is damaged after sample %d: %w", s.count, err)
		}
	}
	if s.end > 0 && s.end < s.unit {
		s.err = cmp.Or(s.err, errors.New("the session is cut off inside its last sample"))
	}
	return s.end >= s.unit && s.err == nil
}

func (s *session) read() (err error) {
	if s.chunk == nil {
		s.chunk, err = s.chunks[0].Open()
		if err != nil {
			return err
		}
	}
	n, err := s.chunk.Read(s.buffer[s.end:bufferSize])
	s.end += n
	if errors.Is(err, io.EOF) {
		err = s.chunk.Close()
		s.chunk, s.chunks = nil, s.chunks[1:]
	}
	return err
}
