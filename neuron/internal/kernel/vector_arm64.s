//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Go's assembler lacks these. They take register numbers, the destination last.
#define THREE(code, m, n, d) WORD $(code | m<<16 | n<<5 | d)
#define UABD_B(m, n, d)  THREE(0x6E207400, m, n, d)
#define UMAX_B(m, n, d)  THREE(0x6E206400, m, n, d)
#define UMAXP_B(m, n, d) THREE(0x6E20A400, m, n, d)
#define UMAX_H(m, n, d)  THREE(0x6E606400, m, n, d)
#define ADD_H(m, n, d)   THREE(0x4E608400, m, n, d)
#define ADDP_H(m, n, d)  THREE(0x4E60BC00, m, n, d)
#define CMHI_H(m, n, d)  THREE(0x6E603400, m, n, d)
#define CMGT_H(m, n, d)  THREE(0x4E603400, m, n, d)
#define CMHS_H(m, n, d)  THREE(0x6E603C00, m, n, d)
#define MUL_H(m, n, d)   THREE(0x4E609C00, m, n, d)
#define UQSUB_H(m, n, d) THREE(0x6E602C00, m, n, d)
#define AND_B(m, n, d)   THREE(0x4E201C00, m, n, d)
#define BIC_B(m, n, d)   THREE(0x4E601C00, m, n, d)
#define EOR_B(m, n, d)   THREE(0x6E201C00, m, n, d)
#define BIT_B(m, n, d)   THREE(0x6EA01C00, m, n, d)
#define UADALP_B(n, d)   THREE(0x6E206800, 0, n, d)
#define UXTL_B(n, d)     THREE(0x2F08A400, 0, n, d)
#define ADDV_H(n, d)     THREE(0x4E71B800, 0, n, d)
#define UMAXV_H(n, d)    THREE(0x6E70A800, 0, n, d)
#define UMAXV_S(n, d)    THREE(0x6EB0A800, 0, n, d)

// The numbers of 8 word lanes.
DATA lanes<>+0(SB)/8, $0x0003000200010000
DATA lanes<>+8(SB)/8, $0x0007000600050004
GLOBL lanes<>(SB), RODATA|NOPTR, $16

// A bit for each of those lanes.
DATA bits<>+0(SB)/8, $0x0008000400020001
DATA bits<>+8(SB)/8, $0x0080004000200010
GLOBL bits<>(SB), RODATA|NOPTR, $16

// Shuffles that rotate each key by 0 bits, and by 16.
DATA rotate<>+0(SB)/8, $0x0706050403020100
DATA rotate<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA rotate<>+16(SB)/8, $0x0504070601000302
DATA rotate<>+24(SB)/8, $0x0d0c0f0e09080b0a
GLOBL rotate<>(SB), RODATA|NOPTR, $32

// COUNT_DOWN makes V13 positive for the next 8 neurons that are below a count, V14 its step, and V15 zero.
#define COUNT_DOWN(count) \
	MOVD $lanes<>(SB), R11;       \
	VLD1 (R11), [V14.H8];         \
	VDUP count, V13.H8;           \
	VSUB V14.H8, V13.H8, V13.H8;  \
	MOVD $8, R11;                 \
	VDUP R11, V14.H8;             \
	EOR_B(15, 15, 15)

// TAKES_PART turns the NCRs in V0 into a mask, under the context in V10 and V11.
#define TAKES_PART(mask) \
	AND_B(10, 0, 0);             \
	VCMEQ V11.H8, V0.H8, V0.H8;  \
	CMGT_H(15, 13, 1);           \
	AND_B(1, 0, mask);           \
	VSUB  V14.H8, V13.H8, V13.H8

// Measuring. V16-V31 gather two neurons each, V4 is the vector's chunk, V5 the
// tail's mask, and V6-V9 say which of the group's neurons take part.

#define QUARTER(MASK, TAKE, a, b, c, d) \
	VLD1.P 64(R8), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	UABD_B(4, 0, 0); MASK(0); TAKE(0, a);            \
	UABD_B(4, 1, 1); MASK(1); TAKE(1, b);            \
	UABD_B(4, 2, 2); MASK(2); TAKE(2, c);            \
	UABD_B(4, 3, 3); MASK(3); TAKE(3, d)

#define ROW(MASK, TAKE) \
	VLD1R.P 8(R9), [V4.D2];                \
	QUARTER(MASK, TAKE, 16, 17, 18, 19);   \
	QUARTER(MASK, TAKE, 20, 21, 22, 23);   \
	QUARTER(MASK, TAKE, 24, 25, 26, 27);   \
	QUARTER(MASK, TAKE, 28, 29, 30, 31)

#define WHOLE(n)
#define TAIL(n) AND_B(5, n, n)

#define L1_TAKE(n, sum) UADALP_B(n, sum)
#define L1_FOLD(a, b, c, d) ADDP_H(b, a, a); ADDP_H(d, c, c); ADDP_H(c, a, a)

#define LSUP_TAKE(n, sum) UMAX_B(n, sum, sum)
#define LSUP_FOLD(a, b, c, d) UMAXP_B(b, a, a); UMAXP_B(d, c, c); UMAXP_B(c, a, a); UMAXP_B(a, a, a); UXTL_B(a, a)

#define ZERO(a, b, c, d) EOR_B(a, a, a); EOR_B(b, b, b); EOR_B(c, c, c); EOR_B(d, d, d)

#define NEXT_PART(mask) VLD1.P 16(R2), [V0.H8]; TAKES_PART(mask)

#define STORE(FOLD, COMBINE, a, b, c, d, mask) \
	FOLD(a, b, c, d);       \
	VLD1   (R8), [V0.H8];   \
	AND_B(12, 0, 1);        \
	COMBINE(1, a, a);       \
	BIT_B(mask, a, 0);      \
	VST1.P [V0.H8], 16(R8)

#define MEASURE(TAKE, FOLD, COMBINE) \
	MOVD  pass_tailMask(R4), R5;                    \
	VDUP  R5, V5.D2;                                \
	MOVHU (pass_context+Context_Mask)(R4), R6;      \
	VDUP  R6, V10.H8;                               \
	MOVHU (pass_context+Context_Want)(R4), R6;      \
	VDUP  R6, V11.H8;                               \
	MOVHU pass_keep(R4), R6;                        \
	VDUP  R6, V12.H8;                               \
	COUNT_DOWN(R3);                                 \
group:                                              \
	NEXT_PART(6);                                   \
	NEXT_PART(7);                                   \
	NEXT_PART(8);                                   \
	NEXT_PART(9);                                   \
	VORR  V6.B16, V7.B16, V0.B16;                   \
	VORR  V8.B16, V9.B16, V1.B16;                   \
	VORR  V1.B16, V0.B16, V0.B16;                   \
	UMAXV_H(0, 0);                                  \
	VMOV  V0.H[0], R6;                              \
	CBZ   R6, next;                                 \
	ZERO(16, 17, 18, 19);                           \
	ZERO(20, 21, 22, 23);                           \
	ZERO(24, 25, 26, 27);                           \
	ZERO(28, 29, 30, 31);                           \
	MOVD  R0, R8;                                   \
	MOVD  pass_vector(R4), R9;                      \
	MOVD  pass_whole(R4), R10;                      \
	CBZ   R10, tail;                                \
chunk:                                              \
	ROW(WHOLE, TAKE);                               \
	SUB   $1, R10;                                  \
	CBNZ  R10, chunk;                               \
tail:                                               \
	CBZ   R5, store;                                \
	ROW(TAIL, TAKE);                                \
store:                                              \
	MOVD  R1, R8;                                   \
	STORE(FOLD, COMBINE, 16, 17, 18, 19, 6);        \
	STORE(FOLD, COMBINE, 20, 21, 22, 23, 7);        \
	STORE(FOLD, COMBINE, 24, 25, 26, 27, 8);        \
	STORE(FOLD, COMBINE, 28, 29, 30, 31, 9);        \
next:                                               \
	ADD   $const_GroupBytes, R0;                    \
	ADD   $64, R1;                                  \
	SUBS  $const_GroupNeurons, R3;                  \
	BGT   group

// func measureL1(memory *byte, dist, ncr *uint16, count int, p *pass)
TEXT ·measureL1(SB), NOSPLIT, $0-40
	MOVD memory+0(FP), R0
	MOVD dist+8(FP), R1
	MOVD ncr+16(FP), R2
	MOVD count+24(FP), R3
	MOVD p+32(FP), R4
	MEASURE(L1_TAKE, L1_FOLD, ADD_H)
	RET

// func measureLsup(memory *byte, dist, ncr *uint16, count int, p *pass)
TEXT ·measureLsup(SB), NOSPLIT, $0-40
	MOVD memory+0(FP), R0
	MOVD dist+8(FP), R1
	MOVD ncr+16(FP), R2
	MOVD count+24(FP), R3
	MOVD p+32(FP), R4
	MEASURE(LSUP_TAKE, LSUP_FOLD, UMAX_H)
	RET

// OR_LANES leaves the OR of a register's 8 words in the low 16 bits of R6.
#define OR_LANES(v) \
	VMOV v.D[0], R6;  \
	VMOV v.D[1], R7;  \
	ORR  R7, R6;      \
	ORR  R6>>32, R6;  \
	ORR  R6>>16, R6

// STORE_VERDICT stores all but Least at R0, from V17 to V20 as judgeVector keeps them.
#define STORE_VERDICT \
	OR_LANES(V17);                \
	MVN  R6, R6;                  \
	MOVH R6, Verdict_And(R0);     \
	OR_LANES(V18);                \
	MOVH R6, Verdict_Or(R0);      \
	UMAXV_H(19, 19);              \
	VMOV V19.H[0], R6;            \
	MVN  R6, R6;                  \
	MOVH R6, Verdict_Nearest(R0); \
	OR_LANES(V20);                \
	AND  $1, R6;                  \
	MOVB R6, Verdict_InContext(R0)

// Both searches keep the largest negated key, so that 0 can stand for none.

// func judgeVector(cells *Cells, count int, context Context, knn bool, v *Verdict)
TEXT ·judgeVector(SB), NOSPLIT, $0-32
	MOVD  cells+0(FP), R0
	MOVD  count+8(FP), R3
	MOVHU context_Mask+16(FP), R6
	VDUP  R6, V10.H8
	MOVHU context_Want+18(FP), R6
	VDUP  R6, V11.H8
	MOVBU knn+20(FP), R6
	NEG   R6, R6
	VDUP  R6, V12.H8                    // ones where the AIF does not count
	COUNT_DOWN(R3)
	ADD   $Cells_NCR, R0, R1
	ADD   $Cells_AIF, R0, R2
	ADD   $Cells_CAT, R0, R4
	ADD   $Cells_Key, R0, R5
	ADD   $Cells_Dist, R0, R0

	// The largest negated key; the OR of the inverted words, and of the words; the largest inverted distance.
	ZERO(16, 17, 18, 19)
	EOR_B(20, 20, 20)                   // any in context

eight:
	VLD1.P 16(R1), [V0.H8]
	TAKES_PART(6)
	VORR   V6.B16, V20.B16, V20.B16
	VLD1.P 16(R0), [V1.H8]
	BIC_B(1, 6, 0)
	UMAX_H(0, 19, 19)
	VLD1.P 16(R2), [V0.H8]
	CMHI_H(1, 0, 0)
	VORR   V12.B16, V0.B16, V0.B16
	AND_B(0, 6, 6)                      // fires
	VLD1.P 16(R4), [V0.H8]
	BIC_B(0, 6, 2)
	VORR   V2.B16, V17.B16, V17.B16
	AND_B(6, 0, 0)
	VORR   V0.B16, V18.B16, V18.B16
	AND_B(6, 1, 1)
	VZIP1  V1.H8, V0.H8, V2.H8
	VZIP2  V1.H8, V0.H8, V3.H8
	VST1.P [V2.S4, V3.S4], 32(R5)
	VSUB   V2.S4, V15.S4, V2.S4
	VSUB   V3.S4, V15.S4, V3.S4
	VUMAX  V3.S4, V2.S4, V2.S4
	VUMAX  V2.S4, V16.S4, V16.S4
	SUBS   $8, R3
	BGT    eight

	MOVD v+24(FP), R0
	UMAXV_S(16, 16)
	VMOV V16.S[0], R6
	NEG  R6, R6
	MOVW R6, Verdict_Least(R0)
	STORE_VERDICT
	RET

// A key is admitted if raising it to both floors leaves it as it is.
#define LEAST(key, best) \
	VUMAX key.S4, V10.S4, V2.S4;      \
	UMAX_H(11, 2, 2);                 \
	VCMEQ key.S4, V2.S4, V2.S4;       \
	VTBL  V12.B16, [key.B16], V3.B16; \
	VSUB  V3.S4, V15.S4, V3.S4;       \
	AND_B(2, 3, 3);                   \
	VUMAX V3.S4, best.S4, best.S4

// func leastVector(cells *Cells, count int, floor Floor, order Order) uint32
TEXT ·leastVector(SB), NOSPLIT, $0-36
	MOVD  cells+0(FP), R0
	ADD   $Cells_Key, R0
	MOVD  count+8(FP), R3
	MOVWU floor_Key+16(FP), R6
	VDUP  R6, V10.S4
	MOVHU floor_Word+20(FP), R6
	VDUP  R6, V11.S4
	MOVD  order+24(FP), R6
	MOVD  $rotate<>(SB), R7
	ADD   R6, R7
	VLD1  (R7), [V12.B16]
	ZERO(14, 15, 16, 17)

eight:
	VLD1.P 32(R0), [V0.S4, V1.S4]
	LEAST(V0, V16)
	LEAST(V1, V17)
	SUBS   $8, R3
	BGT    eight

	VUMAX V17.S4, V16.S4, V16.S4
	UMAXV_S(16, 16)
	VMOV  V16.S[0], R6
	NEG   R6, R6
	MOVW  R6, ret+32(FP)
	RET

// func touchVector(memory *Memory, size int) uint64
TEXT ·touchVector(SB), NOSPLIT, $0-24
	MOVD memory+0(FP), R0
	MOVD size+8(FP), R3
	ZERO(16, 17, 18, 19)

line:
	VLD1.P 64(R0), [V0.B16, V1.B16, V2.B16, V3.B16]
	VORR   V0.B16, V16.B16, V16.B16
	VORR   V1.B16, V17.B16, V17.B16
	VORR   V2.B16, V18.B16, V18.B16
	VORR   V3.B16, V19.B16, V19.B16
	SUBS   $64, R3
	BGT    line

	VORR V17.B16, V16.B16, V16.B16
	VORR V19.B16, V18.B16, V18.B16
	VORR V18.B16, V16.B16, V16.B16
	VMOV V16.D[0], R6
	VMOV V16.D[1], R7
	ORR  R7, R6
	MOVD R6, ret+16(FP)
	RET

// Measuring rows. V16 and V17 gather one neuron, and V4 and V5 are the last step's mask.

#define STEP \
	VLD1.P 32(R8), [V0.B16, V1.B16]; \
	VLD1.P 32(R9), [V2.B16, V3.B16]; \
	UABD_B(2, 0, 0);                 \
	UABD_B(3, 1, 1)

#define L1_TOTAL   ADD_H(17, 16, 16); ADDV_H(16, 16)
#define LSUP_TOTAL UMAX_B(17, 16, 16); UMAXP_B(16, 16, 16); UXTL_B(16, 16); UMAXV_H(16, 16)

#define ROWS(TAKE, TOTAL) \
	VLD1    (R6), [V4.B16, V5.B16];  \
neuron:                              \
	MOVHU.P 2(R2), R7;               \
	ADD     R7<<8, R0, R8;           \
	MOVD    R4, R9;                  \
	MOVD    R5, R10;                 \
	EOR_B(16, 16, 16);               \
	EOR_B(17, 17, 17);               \
	CBZ     R10, tail;               \
step:                                \
	STEP;                            \
	TAKE(0, 16);                     \
	TAKE(1, 17);                     \
	SUB     $const_stepBytes, R10;   \
	CBNZ    R10, step;               \
tail:                                \
	STEP;                            \
	AND_B(4, 0, 0);                  \
	AND_B(5, 1, 1);                  \
	TAKE(0, 16);                     \
	TAKE(1, 17);                     \
	TOTAL;                           \
	VMOV    V16.H[0], R6;            \
	MOVH    R6, (R1)(R7<<1);         \
	SUB     $1, R3;                  \
	CBNZ    R3, neuron

// func rowsL1(rows *Memory, dist *uint16, neurons []uint16, vector *[NeuronBytes]byte, last int, mask *byte)
TEXT ·rowsL1(SB), NOSPLIT, $0-64
	MOVD rows+0(FP), R0
	MOVD dist+8(FP), R1
	MOVD neurons_base+16(FP), R2
	MOVD neurons_len+24(FP), R3
	MOVD vector+40(FP), R4
	MOVD last+48(FP), R5
	MOVD mask+56(FP), R6
	ROWS(L1_TAKE, L1_TOTAL)
	RET

// func rowsLsup(rows *Memory, dist *uint16, neurons []uint16, vector *[NeuronBytes]byte, last int, mask *byte)
TEXT ·rowsLsup(SB), NOSPLIT, $0-64
	MOVD rows+0(FP), R0
	MOVD dist+8(FP), R1
	MOVD neurons_base+16(FP), R2
	MOVD neurons_len+24(FP), R3
	MOVD vector+40(FP), R4
	MOVD last+48(FP), R5
	MOVD mask+56(FP), R6
	ROWS(LSUP_TAKE, LSUP_TOTAL)
	RET

// Bounding and sieving take 8 neurons at a time. R0 points at their distances, and R1 at their NCRs.
#define BEGIN(context) \
	MOVHU (context+Context_Mask)(R7), R6; \
	VDUP  R6, V10.H8;                     \
	MOVHU (context+Context_Want)(R7), R6; \
	VDUP  R6, V11.H8;                     \
	MOVD  $bits<>(SB), R6;                \
	VLD1  (R6), [V7.H8];                  \
	COUNT_DOWN(R3);                       \
	ADD   $Cells_NCR, R0, R1;             \
	ADD   $Cells_Dist, R0, R0;            \
	ZERO(17, 18, 19, 20)

// ADD_TO_SET stores at R5 a bit for each neuron that has ones in V0.
#define ADD_TO_SET \
	AND_B(7, 0, 0);   \
	ADDV_H(0, 0);     \
	VMOV V0.H[0], R6; \
	MOVB R6, (R5)

// SKETCHES compares eight with the query's at R7, and leaves the distances in V24.
#define SKETCH_CHUNK(TAKE) VLD1R.P 8(R9), [V4.D2]; QUARTER(WHOLE, TAKE, 24, 25, 26, 27)

#define SKETCHES(TAKE, FOLD) \
	ADD $Query_Sketch, R7, R9; \
	MOVD R12, R8;              \
	ZERO(24, 25, 26, 27);      \
	SKETCH_CHUNK(TAKE);        \
	SKETCH_CHUNK(TAKE);        \
	SKETCH_CHUNK(TAKE);        \
	SKETCH_CHUNK(TAKE);        \
	FOLD(24, 25, 26, 27)

// func boundVector(sketches *Sketches, cells *Cells, count int, q *Query, picked *Set, v *Verdict)
TEXT ·boundVector(SB), NOSPLIT, $0-48
	MOVD  sketches+0(FP), R12
	MOVD  cells+8(FP), R0
	MOVD  count+16(FP), R3
	MOVD  q+24(FP), R7
	MOVD  picked+32(FP), R5
	MOVHU Query_Scale(R7), R6
	VDUP  R6, V8.H8
	MOVHU Query_Slack(R7), R6
	VDUP  R6, V9.H8
	MOVBU Query_Lsup(R7), R10
	MOVBU Query_KNN(R7), R13
	ADD   $Cells_AIF, R0, R2
	ADD   $Cells_CAT, R0, R4
	BEGIN(Query_Context)

eight:
	VLD1.P 16(R1), [V0.H8]
	TAKES_PART(6)
	UMAXV_H(6, 0)
	VMOV   V0.H[0], R6
	CBZ    R6, next
	VORR   V6.B16, V20.B16, V20.B16
	CBNZ   R10, lsup
	SKETCHES(L1_TAKE, L1_FOLD)

compared:
	MUL_H(8, 24, 24)
	UQSUB_H(9, 24, 24)
	VLD1 (R0), [V0.H8]
	BIT_B(6, 24, 0)
	VST1 [V0.H8], (R0)
	CBNZ R13, knn
	VLD1 (R2), [V0.H8]
	CMHI_H(24, 0, 0)                    // near enough to fire
	AND_B(6, 0, 0)
	BIC_B(0, 6, 6)
	ADD_TO_SET

judged:
	BIC_B(24, 6, 0)
	UMAX_H(0, 19, 19)

next:
	ADD  $(8*const_SketchBytes), R12
	ADD  $16, R0
	ADD  $16, R2
	ADD  $16, R4
	ADD  $1, R5
	SUBS $8, R3
	BGT  eight

	MOVD v+40(FP), R0
	MOVW ZR, Verdict_Least(R0)
	STORE_VERDICT
	RET

lsup:
	SKETCHES(LSUP_TAKE, LSUP_FOLD)
	B compared

knn:
	VLD1 (R4), [V0.H8]
	BIC_B(0, 6, 1)
	VORR V1.B16, V17.B16, V17.B16
	AND_B(6, 0, 0)
	VORR V0.B16, V18.B16, V18.B16
	B    judged

// func sieveVector(cells *Cells, count int, m *Mesh, picked *Set) uint16
TEXT ·sieveVector(SB), NOSPLIT, $0-34
	MOVD  cells+0(FP), R0
	MOVD  count+8(FP), R3
	MOVD  m+16(FP), R7
	MOVD  picked+24(FP), R5
	MOVHU Mesh_Least(R7), R6
	VDUP  R6, V8.H8
	MOVHU Mesh_Most(R7), R6
	VDUP  R6, V9.H8
	BEGIN(Mesh_Context)

eight:
	VLD1.P 16(R1), [V0.H8]
	TAKES_PART(6)
	VLD1.P 16(R0), [V1.H8]
	CMHI_H(9, 1, 2)                     // too far
	AND_B(6, 2, 3)
	BIC_B(1, 3, 3)
	UMAX_H(3, 19, 19)
	CMHS_H(8, 1, 0)                     // not too near
	BIC_B(2, 0, 0)
	AND_B(6, 0, 0)
	ADD_TO_SET
	ADD    $1, R5
	SUBS   $8, R3
	BGT    eight

	UMAXV_H(19, 19)
	VMOV V19.H[0], R6
	MVN  R6, R6
	MOVH R6, ret+32(FP)
	RET
