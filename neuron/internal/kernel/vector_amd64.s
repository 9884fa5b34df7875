//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The numbers of 16 word lanes, and of the 16 after them.
DATA lanes<>+0(SB)/8, $0x0003000200010000
DATA lanes<>+8(SB)/8, $0x0007000600050004
DATA lanes<>+16(SB)/8, $0x000b000a00090008
DATA lanes<>+24(SB)/8, $0x000f000e000d000c
DATA lanes<>+32(SB)/8, $0x0013001200110010
DATA lanes<>+40(SB)/8, $0x0017001600150014
DATA lanes<>+48(SB)/8, $0x001b001a00190018
DATA lanes<>+56(SB)/8, $0x001f001e001d001c
GLOBL lanes<>(SB), RODATA|NOPTR, $64

// Packing works within each half of a register; this restores the neurons' order.
DATA unpack<>+0(SB)/8, $0x0000000400000000
DATA unpack<>+8(SB)/8, $0x0000000500000001
DATA unpack<>+16(SB)/8, $0x0000000600000002
DATA unpack<>+24(SB)/8, $0x0000000700000003
GLOBL unpack<>(SB), RODATA|NOPTR, $32

// Shuffles that rotate each key by 0 bits, and by 16.
DATA rotate<>+0(SB)/8, $0x0706050403020100
DATA rotate<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA rotate<>+16(SB)/8, $0x0504070601000302
DATA rotate<>+24(SB)/8, $0x0d0c0f0e09080b0a
GLOBL rotate<>(SB), RODATA|NOPTR, $32

// Measuring. Y0-Y7 gather four neurons each, Y8 is the vector's chunk, Y11 the
// tail's mask, and Y12 and Y13 say which of the group's neurons take part.

#define EACH(STEP) \
	STEP(0, Y0);   \
	STEP(32, Y1);  \
	STEP(64, Y2);  \
	STEP(96, Y3);  \
	STEP(128, Y4); \
	STEP(160, Y5); \
	STEP(192, Y6); \
	STEP(224, Y7)

#define ZERO(at, sum) VPXOR sum, sum, sum

#define L1_WHOLE(at, sum) \
	VPSADBW at(R8), Y8, Y9; \
	VPADDW  Y9, sum, sum

#define L1_TAIL(at, sum) \
	VPAND   at(R8), Y11, Y9; \
	VPSADBW Y9, Y8, Y9;      \
	VPADDW  Y9, sum, sum

#define L1_FOLD(at, sum)

#define LSUP_TAKE(sum) \
	VPMINUB Y9, Y8, Y10; \
	VPMAXUB Y9, Y8, Y9;  \
	VPSUBB  Y10, Y9, Y9; \
	VPMAXUB Y9, sum, sum

#define LSUP_WHOLE(at, sum) \
	VMOVDQU at(R8), Y9; \
	LSUP_TAKE(sum)

#define LSUP_TAIL(at, sum) \
	VPAND at(R8), Y11, Y9; \
	LSUP_TAKE(sum)

// Leaves the largest of each neuron's 8 bytes, as a 64-bit number.
#define LSUP_FOLD(at, sum) \
	VPSLLQ  $32, sum, Y9; \
	VPMAXUB Y9, sum, sum; \
	VPSLLQ  $16, sum, Y9; \
	VPMAXUB Y9, sum, sum; \
	VPSLLQ  $8, sum, Y9;  \
	VPMAXUB Y9, sum, sum; \
	VPSRLQ  $56, sum, sum

#define TAKES_PART(at, mask) \
	VPAND    at(BX), Y9, mask;         \
	VPCMPEQW Y10, mask, mask;          \
	VPCMPGTW lanes<>+at(SB), Y8, Y14;  \
	VPAND    Y14, mask, mask

#define STORE(at, a, b, c, d, mask, COMBINE) \
	VPACKUSDW b, a, a;          \
	VPACKUSDW d, c, c;          \
	VPACKUSDW c, a, a;          \
	VPERMD    a, Y10, a;        \
	VMOVDQU   at(DI), b;        \
	VPAND     b, Y8, c;         \
	COMBINE   c, a, a;          \
	VPBLENDVB mask, a, b, a;    \
	VMOVDQU   a, at(DI)

#define MEASURE(WHOLE, TAIL, FOLD, COMBINE) \
	VPBROADCASTQ pass_tailMask(DX), Y11;                \
group:                                                  \
	VMOVD        CX, X8;                                \
	VPBROADCASTW X8, Y8;                                \
	VPBROADCASTW (pass_context+Context_Mask)(DX), Y9;   \
	VPBROADCASTW (pass_context+Context_Want)(DX), Y10;  \
	TAKES_PART(0, Y12);                                 \
	TAKES_PART(32, Y13);                                \
	VPOR         Y12, Y13, Y14;                         \
	VPTEST       Y14, Y14;                              \
	JZ           next;                                  \
	EACH(ZERO);                                         \
	MOVQ         SI, R8;                                \
	MOVQ         pass_vector(DX), R9;                   \
	MOVQ         pass_whole(DX), R10;                   \
	TESTQ        R10, R10;                              \
	JZ           tail;                                  \
	PCALIGN      $64;                                   \
chunk:                                                  \
	VPBROADCASTQ (R9), Y8;                              \
	EACH(WHOLE);                                        \
	ADDQ         $const_RowBytes, R8;                   \
	ADDQ         $const_ChunkBytes, R9;                 \
	DECQ         R10;                                   \
	JNZ          chunk;                                 \
tail:                                                   \
	CMPQ         pass_tailMask(DX), $0;                 \
	JE           store;                                 \
	VPBROADCASTQ (R9), Y8;                              \
	VPAND        Y11, Y8, Y8;                           \
	EACH(TAIL);                                         \
store:                                                  \
	EACH(FOLD);                                         \
	VPBROADCASTW pass_keep(DX), Y8;                     \
	VMOVDQU      unpack<>(SB), Y10;                     \
	STORE(0, Y0, Y1, Y2, Y3, Y12, COMBINE);             \
	STORE(32, Y4, Y5, Y6, Y7, Y13, COMBINE);            \
next:                                                   \
	ADDQ         $const_GroupBytes, SI;                 \
	ADDQ         $64, DI;                               \
	ADDQ         $64, BX;                               \
	SUBQ         $const_GroupNeurons, CX;               \
	JG           group;                                 \
	VZEROUPPER

// func measureL1(memory *byte, dist, ncr *uint16, count int, p *pass)
TEXT ·measureL1(SB), NOSPLIT, $0-40
	MOVQ memory+0(FP), SI
	MOVQ dist+8(FP), DI
	MOVQ ncr+16(FP), BX
	MOVQ count+24(FP), CX
	MOVQ p+32(FP), DX
	MEASURE(L1_WHOLE, L1_TAIL, L1_FOLD, VPADDW)
	RET

// func measureLsup(memory *byte, dist, ncr *uint16, count int, p *pass)
TEXT ·measureLsup(SB), NOSPLIT, $0-40
	MOVQ memory+0(FP), SI
	MOVQ dist+8(FP), DI
	MOVQ ncr+16(FP), BX
	MOVQ count+24(FP), CX
	MOVQ p+32(FP), DX
	MEASURE(LSUP_WHOLE, LSUP_TAIL, LSUP_FOLD, VPMAXUW)
	RET

// FOLD32 combines the eight 32-bit lanes of y into the lowest, through X0.
#define FOLD32(OP, y, x) \
	VEXTRACTI128 $1, y, X0; \
	OP           X0, x, x;  \
	VPSRLDQ      $8, x, X0; \
	OP           X0, x, x;  \
	VPSRLDQ      $4, x, X0; \
	OP           X0, x, x

#define FOLD16(OP, y, x) \
	FOLD32(OP, y, x);  \
	VPSRLDQ $2, x, X0; \
	OP      X0, x, x;  \
	VMOVD   x, AX

// STORE_VERDICT stores all but Least at DI, from Y5 to Y8 as judgeVector keeps them.
#define STORE_VERDICT \
	FOLD16(VPOR, Y8, X8);           \
	NOTL   AX;                      \
	MOVW   AX, Verdict_And(DI);     \
	FOLD16(VPOR, Y7, X7);           \
	MOVW   AX, Verdict_Or(DI);      \
	FOLD16(VPMAXUW, Y6, X6);        \
	NOTL   AX;                      \
	MOVW   AX, Verdict_Nearest(DI); \
	VPTEST Y5, Y5;                  \
	SETNE  Verdict_InContext(DI)

// Both searches keep the largest negated key, so that 0 can stand for none.

// func judgeVector(cells *Cells, count int, context Context, knn bool, v *Verdict)
TEXT ·judgeVector(SB), NOSPLIT, $0-32
	MOVQ         cells+0(FP), SI
	MOVQ         count+8(FP), CX
	MOVWLZX      context_Mask+16(FP), AX
	VMOVD        AX, X15
	VPBROADCASTW X15, Y15
	MOVWLZX      context_Want+18(FP), AX
	VMOVD        AX, X14
	VPBROADCASTW X14, Y14
	MOVBLZX      knn+20(FP), AX
	DECL         AX
	VMOVD        AX, X13
	VPBROADCASTW X13, Y13          // ones where the AIF counts
	VMOVD        CX, X12
	VPBROADCASTW X12, Y12
	VPSUBW       lanes<>(SB), Y12, Y12 // positive for the neurons below count
	MOVL         $16, AX
	VMOVD        AX, X11
	VPBROADCASTW X11, Y11
	VPXOR        Y10, Y10, Y10     // zero
	VPXOR        Y9, Y9, Y9        // the largest negated key
	VPXOR        Y8, Y8, Y8        // OR of the inverted words
	VPXOR        Y7, Y7, Y7        // OR of the words
	VPXOR        Y6, Y6, Y6        // the largest inverted distance
	VPXOR        Y5, Y5, Y5        // any in context
	LEAQ         Cells_Key(SI), DI

sixteen:
	VPAND        Cells_NCR(SI), Y15, Y0
	VPCMPEQW     Y14, Y0, Y0
	VPCMPGTW     Y10, Y12, Y1
	VPAND        Y1, Y0, Y0        // in context
	VPOR         Y0, Y5, Y5
	VMOVDQU      Cells_Dist(SI), Y1
	VPANDN       Y0, Y1, Y2
	VPMAXUW      Y2, Y6, Y6
	VPMAXUW      Cells_AIF(SI), Y1, Y2
	VPCMPEQW     Y1, Y2, Y2
	VPAND        Y13, Y2, Y2
	VPANDN       Y0, Y2, Y0        // fires
	VPAND        Cells_CAT(SI), Y0, Y2
	VPOR         Y2, Y7, Y7
	VPXOR        Y0, Y2, Y3
	VPOR         Y3, Y8, Y8
	VPAND        Y0, Y1, Y1
	VPUNPCKLWD   Y1, Y2, Y3
	VPUNPCKHWD   Y1, Y2, Y4
	VPERM2I128   $0x20, Y4, Y3, Y1
	VPERM2I128   $0x31, Y4, Y3, Y2
	VMOVDQU      Y1, (DI)
	VMOVDQU      Y2, 32(DI)
	VPSUBD       Y3, Y10, Y3
	VPSUBD       Y4, Y10, Y4
	VPMAXUD      Y4, Y3, Y3
	VPMAXUD      Y3, Y9, Y9
	VPSUBW       Y11, Y12, Y12
	ADDQ         $32, SI
	ADDQ         $64, DI
	SUBQ         $16, CX
	JG           sixteen

	MOVQ   v+24(FP), DI
	FOLD32(VPMAXUD, Y9, X9)
	VMOVD  X9, AX
	NEGL   AX
	MOVL   AX, Verdict_Least(DI)
	STORE_VERDICT
	VZEROUPPER
	RET

// A key is admitted if raising it to both floors leaves it as it is.
#define LEAST(at, best) \
	VMOVDQU  at(SI), Y0;  \
	VPMAXUD  Y0, Y8, Y1;  \
	VPMAXUW  Y1, Y7, Y1;  \
	VPCMPEQD Y0, Y1, Y1;  \
	VPSHUFB  Y6, Y0, Y0;  \
	VPSIGND  Y1, Y0, Y0;  \
	VPMAXUD  Y0, best, best

// func leastVector(cells *Cells, count int, floor Floor, order Order) uint32
TEXT ·leastVector(SB), NOSPLIT, $0-36
	MOVQ           cells+0(FP), SI
	ADDQ           $Cells_Key, SI
	MOVQ           count+8(FP), CX
	MOVL           floor_Key+16(FP), AX
	VMOVD          AX, X8
	VPBROADCASTD   X8, Y8
	MOVWLZX        floor_Word+20(FP), AX
	VMOVD          AX, X7
	VPBROADCASTD   X7, Y7
	MOVQ           order+24(FP), AX
	LEAQ           rotate<>(SB), BX
	VBROADCASTI128 (BX)(AX*1), Y6
	VPXOR          Y4, Y4, Y4
	VPXOR          Y5, Y5, Y5

sixteen:
	LEAST(0, Y4)
	LEAST(32, Y5)
	ADDQ $64, SI
	SUBQ $16, CX
	JG   sixteen

	VPMAXUD Y5, Y4, Y4
	FOLD32(VPMAXUD, Y4, X4)
	VMOVD   X4, AX
	NEGL    AX
	MOVL    AX, ret+32(FP)
	VZEROUPPER
	RET

#define TOUCH(at, or) VPOR at(SI), or, or
#define GATHER(at, or) VPOR or, Y8, Y8

// func touchVector(memory *Memory, size int) uint64
TEXT ·touchVector(SB), NOSPLIT, $0-24
	MOVQ memory+0(FP), SI
	MOVQ size+8(FP), CX
	EACH(ZERO)
	PCALIGN $64

row:
	EACH(TOUCH)
	ADDQ $const_RowBytes, SI
	SUBQ $const_RowBytes, CX
	JG   row

	VPXOR        Y8, Y8, Y8
	EACH(GATHER)
	VEXTRACTI128 $1, Y8, X0
	VPOR         X0, X8, X8
	VPSRLDQ      $8, X8, X0
	VPOR         X0, X8, X8
	VMOVQ        X8, ret+16(FP)
	VZEROUPPER
	RET

// Measuring rows. Y0 gathers one neuron, and Y12 is the vector's last step under the mask in Y11.
// The rows are scattered, so all are prefetched before the first is needed.
#define ROWS(WHOLE, TAIL, FOLD, COMBINE) \
	VMOVDQU      (AX), Y11;                 \
	VPAND        (R9)(R10*1), Y11, Y12;     \
	XORL         DX, DX;                    \
fetch:                                      \
	MOVWLZX      (BX)(DX*2), R8;            \
	SHLL         $8, R8;                    \
	PREFETCHT0   (SI)(R8*1);                \
	PREFETCHT0   64(SI)(R8*1);              \
	PREFETCHT0   128(SI)(R8*1);             \
	PREFETCHT0   192(SI)(R8*1);             \
	INCL         DX;                        \
	CMPL         DX, CX;                    \
	JLT          fetch;                     \
neuron:                                     \
	MOVWLZX      (BX), DX;                  \
	MOVL         DX, R8;                    \
	SHLL         $8, R8;                    \
	ADDQ         SI, R8;                    \
	VPXOR        Y0, Y0, Y0;                \
	XORL         AX, AX;                    \
	TESTQ        R10, R10;                  \
	JZ           tail;                      \
step:                                       \
	VMOVDQU      (R9)(AX*1), Y8;            \
	WHOLE(0, Y0);                           \
	ADDQ         $const_stepBytes, R8;      \
	ADDQ         $const_stepBytes, AX;      \
	CMPQ         AX, R10;                   \
	JLT          step;                      \
tail:                                       \
	VMOVDQA      Y12, Y8;                   \
	TAIL(0, Y0);                            \
	FOLD(0, Y0);                            \
	VEXTRACTI128 $1, Y0, X1;                \
	COMBINE      X1, X0, X0;                \
	VPSRLDQ      $8, X0, X1;                \
	COMBINE      X1, X0, X0;                \
	VPEXTRW      $0, X0, (DI)(DX*2);        \
	ADDQ         $2, BX;                    \
	DECQ         CX;                        \
	JNZ          neuron;                    \
	VZEROUPPER

// func rowsL1(rows *Memory, dist *uint16, neurons []uint16, vector *[NeuronBytes]byte, last int, mask *byte)
TEXT ·rowsL1(SB), NOSPLIT, $0-64
	MOVQ rows+0(FP), SI
	MOVQ dist+8(FP), DI
	MOVQ neurons_base+16(FP), BX
	MOVQ neurons_len+24(FP), CX
	MOVQ vector+40(FP), R9
	MOVQ last+48(FP), R10
	MOVQ mask+56(FP), AX
	ROWS(L1_WHOLE, L1_TAIL, L1_FOLD, VPADDW)
	RET

// func rowsLsup(rows *Memory, dist *uint16, neurons []uint16, vector *[NeuronBytes]byte, last int, mask *byte)
TEXT ·rowsLsup(SB), NOSPLIT, $0-64
	MOVQ rows+0(FP), SI
	MOVQ dist+8(FP), DI
	MOVQ neurons_base+16(FP), BX
	MOVQ neurons_len+24(FP), CX
	MOVQ vector+40(FP), R9
	MOVQ last+48(FP), R10
	MOVQ mask+56(FP), AX
	ROWS(LSUP_WHOLE, LSUP_TAIL, LSUP_FOLD, VPMAXUW)
	RET

// Bounding and sieving take 16 neurons at a time, with CX of them left. Y10 and Y11 hold the context.

// IN_CONTEXT leaves ones in Y4 for those that take part.
#define IN_CONTEXT \
	VPAND        Cells_NCR(SI), Y10, Y4; \
	VPCMPEQW     Y11, Y4, Y4;            \
	CMPQ         CX, $16;                \
	JGE          whole;                  \
	VMOVD        CX, X0;                 \
	VPBROADCASTW X0, Y0;                 \
	VPCMPGTW     lanes<>(SB), Y0, Y0;    \
	VPAND        Y0, Y4, Y4;             \
whole:

// ADD_TO_SET stores at BX a bit for each neuron that has ones in Y2. Packing gives each half's bits twice.
#define ADD_TO_SET \
	VPACKSSWB Y2, Y2, Y2; \
	VPMOVMSKB Y2, AX;     \
	SHRL      $8, AX;     \
	MOVW      AX, (BX)

#define L1_FIRST(at, sent, sum) VPSADBW at(R8), sent, sum
#define L1_NEXT(at, sent, sum)  VPSADBW at(R8), sent, Y9; VPADDW Y9, sum, sum

#define LSUP_FIRST(at, sent, sum) VPMAXUB at(R8), sent, sum; VPMINUB at(R8), sent, Y5; VPSUBB Y5, sum, sum
#define LSUP_NEXT(at, sent, sum)  LSUP_FIRST(at, sent, Y9); VPMAXUB Y9, sum, sum

// SKETCHES compares four with the query's, whose chunks are in Y12-Y15.
#define SKETCHES(FIRST, NEXT, FOLD, at, sum) \
	FIRST(at, Y12, sum);       \
	NEXT((at+64), Y13, sum);   \
	NEXT((at+128), Y14, sum);  \
	NEXT((at+192), Y15, sum);  \
	FOLD(0, sum)

#define SIXTEEN_SKETCHES(FIRST, NEXT, FOLD) \
	SKETCHES(FIRST, NEXT, FOLD, 0, Y0);   \
	SKETCHES(FIRST, NEXT, FOLD, 32, Y1);  \
	SKETCHES(FIRST, NEXT, FOLD, 256, Y2); \
	SKETCHES(FIRST, NEXT, FOLD, 288, Y3)

// func boundVector(sketches *Sketches, cells *Cells, count int, q *Query, picked *Set, v *Verdict)
TEXT ·boundVector(SB), NOSPLIT, $64-48
	MOVQ         sketches+0(FP), R8
	MOVQ         cells+8(FP), SI
	MOVQ         count+16(FP), CX
	MOVQ         q+24(FP), DX
	MOVQ         picked+32(FP), BX
	VPBROADCASTQ (Query_Sketch+0)(DX), Y12
	VPBROADCASTQ (Query_Sketch+8)(DX), Y13
	VPBROADCASTQ (Query_Sketch+16)(DX), Y14
	VPBROADCASTQ (Query_Sketch+24)(DX), Y15
	VPBROADCASTW (Query_Context+Context_Mask)(DX), Y10
	VPBROADCASTW (Query_Context+Context_Want)(DX), Y11
	VPBROADCASTW Query_Scale(DX), Y0
	VMOVDQU      Y0, scale-64(SP)
	VPBROADCASTW Query_Slack(DX), Y0
	VMOVDQU      Y0, slack-32(SP)
	MOVBLZX      Query_Lsup(DX), R9
	MOVBLZX      Query_KNN(DX), R10
	XORL         R11, R11          // any in context
	VPXOR        Y8, Y8, Y8
	VPXOR        Y7, Y7, Y7
	VPXOR        Y6, Y6, Y6
	PCALIGN      $64

sixteen:
	IN_CONTEXT
	VPMOVMSKB Y4, AX
	TESTL     AX, AX
	JZ        next
	ORL       AX, R11
	TESTL     R9, R9
	JNZ       lsup
	SIXTEEN_SKETCHES(L1_FIRST, L1_NEXT, L1_FOLD)

compared:
	VPACKUSDW Y1, Y0, Y0
	VPACKUSDW Y3, Y2, Y2
	VPACKUSDW Y2, Y0, Y0
	VMOVDQU   unpack<>(SB), Y1
	VPERMD    Y0, Y1, Y0
	VPMULLW   scale-64(SP), Y0, Y0
	VPSUBUSW  slack-32(SP), Y0, Y0
	VMOVDQU   Cells_Dist(SI), Y1
	VPBLENDVB Y4, Y0, Y1, Y1
	VMOVDQU   Y1, Cells_Dist(SI)
	TESTL     R10, R10
	JNZ       knn
	VPMAXUW   Cells_AIF(SI), Y0, Y1
	VPCMPEQW  Y0, Y1, Y1           // too far to fire
	VPANDN    Y4, Y1, Y2
	VPAND     Y1, Y4, Y4
	ADD_TO_SET

judged:
	VPANDN  Y4, Y0, Y0
	VPMAXUW Y0, Y6, Y6

next:
	ADDQ $(16*const_SketchBytes), R8
	ADDQ $32, SI
	ADDQ $2, BX
	SUBQ $16, CX
	JG   sixteen

	MOVQ  v+40(FP), DI
	MOVL  $0, Verdict_Least(DI)
	VMOVD R11, X5
	STORE_VERDICT
	VZEROUPPER
	RET

lsup:
	SIXTEEN_SKETCHES(LSUP_FIRST, LSUP_NEXT, LSUP_FOLD)
	JMP compared

knn:
	VPAND Cells_CAT(SI), Y4, Y1
	VPOR  Y1, Y7, Y7
	VPXOR Y4, Y1, Y1
	VPOR  Y1, Y8, Y8
	JMP   judged

// func sieveVector(cells *Cells, count int, m *Mesh, picked *Set) uint16
TEXT ·sieveVector(SB), NOSPLIT, $0-34
	MOVQ         cells+0(FP), SI
	MOVQ         count+8(FP), CX
	MOVQ         m+16(FP), DX
	MOVQ         picked+24(FP), BX
	VPBROADCASTW (Mesh_Context+Context_Mask)(DX), Y10
	VPBROADCASTW (Mesh_Context+Context_Want)(DX), Y11
	VPBROADCASTW Mesh_Least(DX), Y8
	VPBROADCASTW Mesh_Most(DX), Y9
	VPXOR        Y6, Y6, Y6        // the largest inverted distance that is too far

sixteen:
	IN_CONTEXT
	VMOVDQU   Cells_Dist(SI), Y0
	VPMAXUW   Y8, Y0, Y2
	VPMINUW   Y9, Y0, Y1
	VPCMPEQW  Y1, Y2, Y2           // within the mesh
	VPCMPEQW  Y0, Y1, Y1           // not too far
	VPANDN    Y4, Y1, Y1
	VPANDN    Y1, Y0, Y0
	VPMAXUW   Y0, Y6, Y6
	VPAND     Y4, Y2, Y2
	ADD_TO_SET
	ADDQ      $32, SI
	ADDQ      $2, BX
	SUBQ      $16, CX
	JG        sixteen

	FOLD16(VPMAXUW, Y6, X6)
	NOTL AX
	MOVW AX, ret+32(FP)
	VZEROUPPER
	RET
