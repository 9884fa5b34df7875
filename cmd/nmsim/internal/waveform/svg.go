package waveform

import (
	"fmt"
	"io"
)

const ink, accent, faint = "#1b1f23", "#0b5cad", "#6a737d"

// An svg is a picture that is being written. All its text is our own, and needs no escaping.
type svg struct{ io.Writer }

func beginSVG(w io.Writer, width, height int) svg {
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d">
<style>
text{font:10px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:%[3]s;text-anchor:middle}
path{fill:none;stroke:%[3]s;stroke-width:1.3;stroke-linejoin:round}
.name{font-size:12px;font-weight:bold;text-anchor:end}.note{fill:%[5]s}.caption{fill:%[5]s;text-anchor:start}
.grid{stroke:#dfe3e8;stroke-width:1}.strobe{stroke:#9cc3e8;stroke-width:1}.word{fill:#f1f5f9}.free{stroke-dasharray:3 2}
.span{stroke:%[4]s;stroke-width:1}.command{fill:%[4]s;font-weight:bold}.latency{fill:%[4]s}
</style>
<rect width="100%%" height="100%%" fill="#fff"/>
`, width, height, ink, accent, faint)
	return svg{w}
}

func (s svg) text(x, y int, class, text string) {
	fmt.Fprintf(s, "<text x=\"%d\" y=\"%d\" class=\"%s\">%s</text>\n", x, y, class, text)
}

func (s svg) path(class, format string, args ...any) {
	fmt.Fprintf(s, "<path class=\"%s\" d=\"%s\"/>\n", class, fmt.Sprintf(format, args...))
}

func (s svg) end(y int, caption string) error {
	s.text(8, y, "caption", caption)
	_, err := fmt.Fprintln(s, "</svg>")
	return err
}
