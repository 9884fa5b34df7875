//go:build !purego

#include "textflag.h"

// ROW points R10 at row pick[CX] of the table at BX, whose rows are DX bytes long.
#define ROW \
	MOVLQSX (R8)(CX*4), R10 \
	IMULQ   DX, R10         \
	ADDQ    BX, R10

// SQUARE adds the squares of four differences, off bytes past column AX, to sum.
#define SQUARE(off, tmp, sum) \
	VMOVUPD     off(SI)(AX*1), tmp       \
	VSUBPD      off(R10)(AX*1), tmp, tmp \
	VFMADD231PD tmp, tmp, sum

// func distancesAVX2(dst, x, table []float64, pick []int32)
TEXT ·distancesAVX2(SB), NOSPLIT, $0-96
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), DX
	MOVQ table_base+48(FP), BX
	MOVQ pick_base+72(FP), R8
	MOVQ pick_len+80(FP), R9
	SHLQ $3, DX
	MOVQ DX, R11
	ANDQ $-128, R11 // the bytes that whole groups of 16 columns cover
	XORQ CX, CX

row:
	ROW
	XORQ   AX, AX
	VXORPD Y0, Y0, Y0
	TESTQ  R11, R11
	JZ     narrow
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3

wide:
	SQUARE(0, Y4, Y0)
	SQUARE(32, Y5, Y1)
	SQUARE(64, Y6, Y2)
	SQUARE(96, Y7, Y3)
	ADDQ   $128, AX
	CMPQ   AX, R11
	JB     wide
	VADDPD Y1, Y0, Y0
	VADDPD Y3, Y2, Y2
	VADDPD Y2, Y0, Y0

narrow:
	CMPQ AX, DX
	JAE  sum
	SQUARE(0, Y4, Y0)
	ADDQ $32, AX
	JMP  narrow

sum:
	VEXTRACTF128 $1, Y0, X1
	VADDPD       X1, X0, X0
	VUNPCKHPD    X0, X0, X1
	VADDSD       X1, X0, X0
	VMOVSD       X0, (DI)(CX*8)
	INCQ         CX
	CMPQ         CX, R9
	JB           row
	VZEROUPPER
	RET

// func blendAVX2(dst, weights, table []float64, pick []int32)
// The sums stay in registers: 16 columns at a time while that many remain, then 4.
TEXT ·blendAVX2(SB), NOSPLIT, $0-96
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), DX
	MOVQ weights_base+24(FP), SI
	MOVQ table_base+48(FP), BX
	MOVQ pick_base+72(FP), R8
	MOVQ pick_len+80(FP), R9
	SHLQ $3, DX
	MOVQ DX, R11 // the bytes of dst still to fill

columns:
	XORQ   CX, CX
	VXORPD Y0, Y0, Y0
	CMPQ   R11, $128
	JB     narrow
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3

wide:
	ROW
	VBROADCASTSD (SI)(CX*8), Y4
	VFMADD231PD  (R10), Y4, Y0
	VFMADD231PD  32(R10), Y4, Y1
	VFMADD231PD  64(R10), Y4, Y2
	VFMADD231PD  96(R10), Y4, Y3
	INCQ         CX
	CMPQ         CX, R9
	JB           wide
	VMOVUPD      Y1, 32(DI)
	VMOVUPD      Y2, 64(DI)
	VMOVUPD      Y3, 96(DI)
	MOVQ         $128, AX
	JMP          next

narrow:
	ROW
	VBROADCASTSD (SI)(CX*8), Y4
	VFMADD231PD  (R10), Y4, Y0
	INCQ         CX
	CMPQ         CX, R9
	JB           narrow
	MOVQ         $32, AX

next:
	VMOVUPD Y0, (DI)
	ADDQ    AX, DI
	ADDQ    AX, BX
	SUBQ    AX, R11
	JNZ     columns
	VZEROUPPER
	RET

// LEVELS sets y to the values of four bytes at an address. Y14 and Y15 hold per255.
#define LEVELS(address, x, y) \
	VPMOVZXBD   address, x  \
	VCVTDQ2PD   x, Y13      \
	VMULPD      Y15, Y13, y \
	VFMADD231PD Y14, Y13, y

// LEVELSQUARE is SQUARE for a row of bytes, off columns past column AX.
#define LEVELSQUARE(off, sum) \
	LEVELS(off(R10)(AX*1), X4, Y4)       \
	VSUBPD      (8*off)(SI)(AX*8), Y4, Y4 \
	VFMADD231PD Y4, Y4, sum

// func levelDistancesAVX2(dst, x []float64, levels []byte, pick []int32, per255 *[2]float64)
// It adds in the order of distancesAVX2, so the two give the same bits.
TEXT ·levelDistancesAVX2(SB), NOSPLIT, $0-104
	MOVQ         dst_base+0(FP), DI
	MOVQ         x_base+24(FP), SI
	MOVQ         x_len+32(FP), DX
	MOVQ         levels_base+48(FP), BX
	MOVQ         pick_base+72(FP), R8
	MOVQ         pick_len+80(FP), R9
	MOVQ         per255+96(FP), AX
	VBROADCASTSD (AX), Y14
	VBROADCASTSD 8(AX), Y15
	MOVQ         DX, R11
	ANDQ         $-16, R11
	XORQ         CX, CX

fetch: // An index picks a few rows from all over memory.
	ROW
	PREFETCHT0 (R10)
	PREFETCHT0 64(R10)
	PREFETCHT0 128(R10)
	PREFETCHT0 192(R10)
	INCQ       CX
	CMPQ       CX, $32
	JAE        fetched
	CMPQ       CX, R9
	JB         fetch

fetched:
	XORQ CX, CX

row:
	ROW
	XORQ   AX, AX
	VXORPD Y0, Y0, Y0
	TESTQ  R11, R11
	JZ     narrow
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3

wide:
	LEVELSQUARE(0, Y0)
	LEVELSQUARE(4, Y1)
	LEVELSQUARE(8, Y2)
	LEVELSQUARE(12, Y3)
	ADDQ   $16, AX
	CMPQ   AX, R11
	JB     wide
	VADDPD Y1, Y0, Y0
	VADDPD Y3, Y2, Y2
	VADDPD Y2, Y0, Y0

narrow:
	CMPQ AX, DX
	JAE  sum
	LEVELSQUARE(0, Y0)
	ADDQ $4, AX
	JMP  narrow

sum:
	VEXTRACTF128 $1, Y0, X1
	VADDPD       X1, X0, X0
	VUNPCKHPD    X0, X0, X1
	VADDSD       X1, X0, X0
	VMOVSD       X0, (DI)(CX*8)
	INCQ         CX
	CMPQ         CX, R9
	JB           row
	VZEROUPPER
	RET

// func levelBlendAVX2(dst, weights []float64, levels []byte, pick []int32, per255 *[2]float64)
// It takes a row at a time, and keeps the sums in dst.
TEXT ·levelBlendAVX2(SB), NOSPLIT, $0-104
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), DX
	MOVQ         weights_base+24(FP), SI
	MOVQ         levels_base+48(FP), BX
	MOVQ         pick_base+72(FP), R8
	MOVQ         pick_len+80(FP), R9
	MOVQ         per255+96(FP), AX
	VBROADCASTSD (AX), Y14
	VBROADCASTSD 8(AX), Y15
	VXORPD       Y2, Y2, Y2 // the mask that keeps no sum for the first row
	XORQ         CX, CX

row:
	ROW
	VBROADCASTSD (SI)(CX*8), Y1
	XORQ         AX, AX

four:
	LEVELS((R10)(AX*1), X4, Y4)
	VANDPD      (DI)(AX*8), Y2, Y0
	VFMADD231PD Y4, Y1, Y0
	VMOVUPD     Y0, (DI)(AX*8)
	ADDQ        $4, AX
	CMPQ        AX, DX
	JB          four
	VPCMPEQD    Y2, Y2, Y2
	INCQ        CX
	CMPQ        CX, R9
	JB          row
	VZEROUPPER
	RET

// func byteDistanceAVX2(a, b []byte) int32
// It takes 32 bytes at a time, and squares the even and the odd differences apart.
TEXT ·byteDistanceAVX2(SB), NOSPLIT, $0-52
	MOVQ     a_base+0(FP), SI
	MOVQ     a_len+8(FP), CX
	MOVQ     b_base+24(FP), DI
	VPXOR    Y0, Y0, Y0
	VPCMPEQW Y5, Y5, Y5
	VPSRLW   $8, Y5, Y5
	XORQ     AX, AX

bytes:
	VMOVDQU  (SI)(AX*1), Y1
	VPMAXUB  (DI)(AX*1), Y1, Y2
	VPMINUB  (DI)(AX*1), Y1, Y1
	VPSUBB   Y1, Y2, Y2
	VPAND    Y5, Y2, Y1
	VPSRLW   $8, Y2, Y2
	VPMADDWD Y1, Y1, Y1
	VPMADDWD Y2, Y2, Y2
	VPADDD   Y1, Y2, Y2
	VPADDD   Y2, Y0, Y0
	ADDQ     $32, AX
	CMPQ     AX, CX
	JB       bytes
	VEXTRACTI128 $1, Y0, X1
	VPADDD   X1, X0, X0
	VPSHUFD  $0x4E, X0, X1
	VPADDD   X1, X0, X0
	VPSHUFD  $0xB1, X0, X1
	VPADDD   X1, X0, X0
	VMOVD    X0, AX
	MOVL     AX, ret+48(FP)
	VZEROUPPER
	RET

// PAIR adds the squared differences of two coordinates of eight sketches to sum.
#define PAIR(off, sum) \
	VPSUBW   off(SI), Y4, Y5 \
	VPMADDWD Y5, Y5, Y5      \
	VPADDD   Y5, sum, sum

// BELOW shifts a bit for each of eight sums into AX.
#define BELOW(sum) \
	VPCMPGTD  sum, Y4, sum \
	VMOVMSKPS sum, BX      \
	SHLL      $8, AX       \
	ORL       BX, AX

// func withinAVX2(s *Sheet, x *Sketch, bar int32) uint32
TEXT ·withinAVX2(SB), NOSPLIT, $0-28
	MOVQ  s+0(FP), SI
	MOVQ  x+8(FP), DI
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3
	XORQ  CX, CX

pair:
	VPBROADCASTD (DI)(CX*4), Y4
	PAIR(0, Y0)
	PAIR(32, Y1)
	PAIR(64, Y2)
	PAIR(96, Y3)
	ADDQ         $128, SI
	INCQ         CX
	CMPQ         CX, $16
	JB           pair
	MOVL         bar+16(FP), AX
	VMOVD        AX, X4
	VPBROADCASTD X4, Y4
	BELOW(Y3)
	BELOW(Y2)
	BELOW(Y1)
	BELOW(Y0)
	MOVL         AX, ret+24(FP)
	VZEROUPPER
	RET

// TERM takes one step of Horner's rule: Y2 = Y2*Y0 + the constant at off.
#define TERM(off) \
	VBROADCASTSD off(SI), Y3 \
	VFMADD213PD  Y3, Y0, Y2

// func expAVX2(v []float64, constants *[14]float64)
// exp(x) = 2^k exp(r), where k is the integer nearest x/ln 2 and r = x - k ln 2.
TEXT ·expAVX2(SB), NOSPLIT, $0-32
	MOVQ         v_base+0(FP), DI
	MOVQ         v_len+8(FP), CX
	MOVQ         constants+24(FP), SI
	VBROADCASTSD (SI), Y8
	VBROADCASTSD 8(SI), Y9
	VBROADCASTSD 16(SI), Y10

four:
	VMOVUPD      (DI), Y0
	VMOVAPD      Y10, Y1
	VFMADD231PD  Y8, Y0, Y1 // k, in the low bits
	VSUBPD       Y10, Y1, Y2
	VFMADD231PD  Y9, Y2, Y0 // r
	VBROADCASTSD 24(SI), Y2
	TERM(32)
	TERM(40)
	TERM(48)
	TERM(56)
	TERM(64)
	TERM(72)
	TERM(80)
	TERM(88)
	TERM(96)
	TERM(104)
	VFMADD213PD  Y3, Y0, Y2
	VPSLLQ       $52, Y1, Y1
	VPADDQ       Y1, Y2, Y2
	VMOVUPD      Y2, (DI)
	ADDQ         $32, DI
	SUBQ         $4, CX
	JG           four
	VZEROUPPER
	RET

// The kernels below round wherever their portable twins do, so the two give the same bits.

// STAGE adds a row's four values at column AX, times a weight, to Y0.
#define STAGE(row, weight) \
	VMULPD (row)(AX*8), weight, Y1 \
	VADDPD Y1, Y0, Y0

// func stepAVX2(dst, x []float64, h float64, w *[6]float64, k *[6][]float64)
TEXT ·stepAVX2(SB), NOSPLIT, $0-72
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         x_base+24(FP), SI
	VBROADCASTSD h+48(FP), Y7
	MOVQ         w+56(FP), AX
	VBROADCASTSD (AX), Y8
	VBROADCASTSD 8(AX), Y9
	VBROADCASTSD 16(AX), Y10
	VBROADCASTSD 24(AX), Y11
	VBROADCASTSD 32(AX), Y12
	VBROADCASTSD 40(AX), Y13
	MOVQ         k+64(FP), AX
	MOVQ         (AX), R8
	MOVQ         24(AX), R9
	MOVQ         48(AX), R10
	MOVQ         72(AX), R11
	MOVQ         96(AX), R12
	MOVQ         120(AX), R13
	XORQ         AX, AX

four:
	VMULPD  (R8)(AX*8), Y8, Y0
	STAGE(R9, Y9)
	STAGE(R10, Y10)
	STAGE(R11, Y11)
	STAGE(R12, Y12)
	STAGE(R13, Y13)
	VMULPD  Y7, Y0, Y0
	VADDPD  (SI)(AX*8), Y0, Y0
	VMOVUPD Y0, (DI)(AX*8)
	ADDQ    $4, AX
	CMPQ    AX, CX
	JB      four
	VZEROUPPER
	RET

#define HIGHEST 0(DX)
#define LOWEST 32(DX)
#define LOG2E 64(DX)
#define ROUNDER 96(DX)
#define LN2HIGH 128(DX)
#define LN2LOW 160(DX)
#define SIXTEENTH 192(DX)
#define TAYLOR(n) (480-32*n)(DX)
#define ONE 448(DX)
#define TWO 480(DX)

// EACH does a phase of four exponentials, whose long chains of operations can then overlap.
// A phase gets three registers of its own.
#define EACH(phase) \
	phase(Y0, Y4, Y8)  \
	phase(Y1, Y5, Y9)  \
	phase(Y2, Y6, Y10) \
	phase(Y3, Y7, Y11)

// ARGUMENT sets v to a unit's 2(Slope×x + Bias), within the bounds, for the four values off bytes past column AX.
#define ARGUMENT(unit, off, v) \
	VMOVUPD off(SI)(AX*8), v       \
	VMULPD  (32*unit)(BX), v, v     \
	VADDPD  (128+32*unit)(BX), v, v \
	VMINPD  HIGHEST, v, v           \
	VMAXPD  LOWEST, v, v            \
	VADDPD  v, v, v

// REDUCE splits v into k ln 2 + 16r. It leaves r in v, and k in the exponent's bits.
#define REDUCE(v, k, t) \
	VMULPD       LOG2E, v, k     \
	VADDPD       ROUNDER, k, k   \
	VSUBPD       ROUNDER, k, t   \
	VFNMADD231PD LN2HIGH, t, v   \
	VFNMADD231PD LN2LOW, t, v    \
	VMULPD       SIXTEENTH, v, v \
	VPSLLQ       $52, k, k       \
	VMOVUPD      TAYLOR(8), t

// HORNER takes one step of Horner's rule, with the coefficient in Y13.
#define HORNER(v, k, t) VFMADD213PD Y13, v, t
#define COEFFICIENT(n) \
	VMOVUPD TAYLOR(n), Y13 \
	EACH(HORNER)

// DOUBLE makes v exp(r) - 1 from its two factors, and sets t to the other factor of exp(2r) - 1.
#define DOUBLE(v, k, t) \
	VMULPD t, v, v \
	VADDPD TWO, v, t

// FINISH sets v to p = exp(16r) 2^k, and k to p + 1.
#define FINISH(v, k, t) \
	VFMADD213PD ONE, t, v \
	VPADDQ      k, v, v   \
	VADDPD      ONE, v, k

// EXPONENTIALS is Shibata's method (ISC 2010), which math.Exp also uses on this processor.
#define EXPONENTIALS \
	EACH(REDUCE)   \
	COEFFICIENT(7) \
	COEFFICIENT(6) \
	COEFFICIENT(5) \
	COEFFICIENT(4) \
	COEFFICIENT(3) \
	COEFFICIENT(2) \
	COEFFICIENT(1) \
	EACH(DOUBLE)   \
	EACH(DOUBLE)   \
	EACH(DOUBLE)   \
	EACH(DOUBLE)   \
	EACH(FINISH)

// RISE adds a unit's term to Y13, given its p and p + 1.
#define RISE(unit, p, p1) \
	VMULPD (256+32*unit)(BX), p, Y8 \
	VADDPD ONE, Y8, Y8              \
	VMULPD p1, Y8, Y8               \
	VMULPD (384+32*unit)(BX), p, Y9 \
	VDIVPD Y8, Y9, Y9               \
	VADDPD Y9, Y13, Y13

// SUM stores the sum of the four units' terms, off bytes past column AX.
#define SUM(off, a, a1, b, b1, c, c1, d, d1) \
	VXORPD  Y13, Y13, Y13 \
	RISE(0, a, a1)        \
	RISE(1, b, b1)        \
	RISE(2, c, c1)        \
	RISE(3, d, d1)        \
	VMOVUPD Y13, off(DI)(AX*8)

// func risesAVX2(dst, x []float64, units *[4][4]lanes, constants *[16]lanes, paired int)
// In the first paired columns, units 2 and 3 use the exponentials of units 0 and 1.
TEXT ·risesAVX2(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	MOVQ units+48(FP), BX
	MOVQ constants+56(FP), DX
	MOVQ paired+64(FP), R8
	XORQ AX, AX

eight:
	CMPQ AX, R8
	JAE  four
	ARGUMENT(0, 0, Y0)
	ARGUMENT(1, 0, Y1)
	ARGUMENT(0, 32, Y2)
	ARGUMENT(1, 32, Y3)
	EXPONENTIALS
	SUM(0, Y0, Y4, Y1, Y5, Y0, Y4, Y1, Y5)
	SUM(32, Y2, Y6, Y3, Y7, Y2, Y6, Y3, Y7)
	ADDQ $8, AX
	JMP  eight

four:
	CMPQ AX, CX
	JAE  done
	ARGUMENT(0, 0, Y0)
	ARGUMENT(1, 0, Y1)
	ARGUMENT(2, 0, Y2)
	ARGUMENT(3, 0, Y3)
	EXPONENTIALS
	SUM(0, Y0, Y4, Y1, Y5, Y2, Y6, Y3, Y7)
	ADDQ $4, AX
	JMP  four

done:
	VZEROUPPER
	RET
