// A NeuroMem chip, or a chain of them, at its pins. It is glue: libnmsim does the work.
// When the simulation ends it prints the checker's findings, and fails on an error.
//
// It sets no time scale, so that it builds in any order with files that have one or none.
/* verilator lint_off TIMESCALEMOD */

// Icarus has no DPI, so it calls the system functions of nmsim.vpi. Its version 11 has no parameters
// of type string, and its version 12 dumps an empty one as a value that is not valid in a VCD.
`ifdef __ICARUS__
`define NMSIM_CALL(name) $nmsim_``name
`define NMSIM_TEXT
`define NMSIM_EMPTY 0
`else
`define NMSIM_CALL(name) nmsim_``name
`define NMSIM_TEXT string
`define NMSIM_EMPTY ""
`endif
`define NMSIM_MUST(result) if ($signed(result) < 0) $fatal(1, "neuromem: %s", `NMSIM_CALL(last_error)())

module neuromem #(
    parameter `NMSIM_TEXT PART   = "nm500",       // nm500, cm1k or curie
    parameter int         CHIPS  = 1,
    parameter `NMSIM_TEXT LOAD   = `NMSIM_EMPTY,  // a knowledge file, restored after each reset pulse too
    parameter bit         STRICT = 1              // fail on a warning too
) (
    input  wire        G_CLK,
    input  wire        G_RESET_,
`ifdef VERILATOR
    // With only two states z would read as 0, which passes for a selected chip at rest.
    input  tri1        CS_,
    input  tri1        DS,
`else
    input  wire        CS_,
    input  wire        DS,
`endif
    input  wire        RW_,
    input  wire [ 4:0] REG,   // tie bit 4 low on an nm500
    inout  wire [15:0] DATA,  // open collector: give it pull-ups, as with tri1
    output wire        RDY,
    output wire        ID_,
    output wire        UNC_,
    output wire        DCO    // of the last chip; the first one's DCI is tied high
);
`ifndef __ICARUS__
  import "DPI-C" function int nmsim_open(string hardware, int chips);
  import "DPI-C" function int nmsim_load(int chip, string path);
  import "DPI-C" function int nmsim_pins(int chip, int levels);
  import "DPI-C" function int nmsim_pins_unknown(int chip, int levels, int unknown);
  import "DPI-C" function int nmsim_pins_period(int chip, int picoseconds);
  import "DPI-C" function int nmsim_finish(int chip, int show);
  import "DPI-C" function int nmsim_error_count(int chip);
  import "DPI-C" function string nmsim_last_error();
`endif

  // A testbench may pass this to the rest of nmsim.h, such as nmsim_allow, or $nmsim_allow under Icarus.
  int handle = `NMSIM_CALL(open)(PART, CHIPS);

  /* verilator lint_off UNUSEDSIGNAL */
  int own = 32'h1C00_FFFF;  // the chip's levels, laid out as in nmsim.h
  /* verilator lint_on UNUSEDSIGNAL */
  bit loaded = 0;

  // Where the chip pulls DATA low itself, the host cannot be seen, and counts as released.
  wire [15:0] host_data = DATA | ~own[15:0];

  // Two things do not wait for the clock: a strobe frees DATA, and a reset drops RDY.
  wire urgent = DS || !G_RESET_;

  always @(posedge G_CLK or negedge G_CLK or posedge urgent) begin : step
    logic [31:0] lines, unknown;
    lines = {6'b0, RW_, DS, CS_, G_RESET_, G_CLK, REG, host_data};
    unknown = 0;
    if ($isunknown(lines)) for (int i = 0; i < 32; i++) unknown[i] = $isunknown(lines[i]);
    `NMSIM_MUST(handle);
    if (G_RESET_ && !loaded && LOAD != "") `NMSIM_MUST(`NMSIM_CALL(load)(handle, LOAD));
    loaded <= G_RESET_;
    if (unknown != 0) `NMSIM_MUST(`NMSIM_CALL(pins_unknown)(handle, lines, unknown));
    own <= `NMSIM_CALL(pins)(handle, lines | unknown & 32'hFFFF);  // A floating DATA line is not one that is pulled low.
  end

  // A line that the chip pulls low, and that is not low, is being driven high.
  always @(posedge G_CLK) begin : contention
    logic [15:0] fought;
    fought = DATA & ~own[15:0];
    if (fought !== 0 && G_RESET_ && !DS) begin
      for (int i = 0; i < 16; i++) fought[i] = fought[i] !== 1'b0;
      `NMSIM_MUST(`NMSIM_CALL(pins_unknown)(handle, 0, {16'b0, fought}));
    end
  end

  // A clock may start with a stray edge, so only periods that begin out of reset count.
  real last_rise = -1, shortest_gap = 1s;
  int  shortest = 32'h7FFF_FFFF;  // in picoseconds
  always @(posedge G_CLK) begin : time_clock
    real now, gap, seconds;
    int  period;
    now = $realtime;  // Inside an expression, some versions of Verilator drop its fraction.
    gap = now - last_rise;
    // Nearly every gap is like an earlier one, and converting it is slow.
    if (last_rise >= 0 && (gap < shortest_gap || gap >= 1s)) begin
      seconds = gap / 1s;
      // With no time scale, Icarus counts in seconds. The library takes a period of 0 to mean that.
      period = seconds >= 1 ? 0 : seconds > 2e-3 ? 2_000_000_000 : int'(seconds * 1e12);
      shortest_gap <= gap;
      if (period < shortest) begin
        shortest <= period;
        `NMSIM_MUST(`NMSIM_CALL(pins_period)(handle, period));
      end
    end
    last_rise <= G_RESET_ ? now : -1;
  end

  bufif0 open_collector[15:0] (DATA, 16'b0, own[15:0]);
  assign {DCO, UNC_, ID_, RDY} = {own[30], own[28:26]};

  final begin
    `NMSIM_MUST(handle);
    if (`NMSIM_CALL(finish)(handle, 1) != 0) begin
      if (STRICT || `NMSIM_CALL(error_count)(handle) != 0) $fatal(1, "neuromem: the checker found mistakes");
    end
  end
endmodule
/* verilator lint_on TIMESCALEMOD */
