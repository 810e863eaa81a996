/* Viterbi's inner step on one vector register: best = max(best, moves + score), lane by lane. */
#ifndef PERCEPTRON_MAXPLUS_H
#define PERCEPTRON_MAXPLUS_H

#include "vector.h"

#if defined(__SSE2__) || defined(_M_X64)
#include <immintrin.h>
#if VECTOR_BYTES == 64
#define X86(name) _mm512_##name##_ps
#elif VECTOR_BYTES == 32
#define X86(name) _mm256_##name##_ps
#else
#define X86(name) _mm_##name##_ps
#endif
#endif

static inline void raise_floats(float *best, const float *moves, float score) {
#ifdef X86
    X86(storeu)(best, X86(max)(X86(add)(X86(loadu)(moves), X86(set1)(score)), X86(loadu)(best)));
#else
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(float); lane++) {
        float sum = moves[lane] + score;
        best[lane] = sum > best[lane] ? sum : best[lane];
    }
#endif
}

#undef X86
#endif
