/* One vector register's worth of arithmetic. Compilers find the vectors in most of the kernels'
 * loops by themselves, but not where the sums of several classes must stay in registers. */
#ifndef PERCEPTRON_VECTOR_H
#define PERCEPTRON_VECTOR_H

#include <string.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

/* sums += w * x, lane by lane */
#if defined(__GNUC__) || defined(__clang__)
#define ADD_VECTOR(real)                                      \
    real __attribute__((vector_size(VECTOR_BYTES))) a, b;     \
    memcpy(&a, sums, VECTOR_BYTES);                           \
    memcpy(&b, w, VECTOR_BYTES);                              \
    a += b * x;                                               \
    memcpy(sums, &a, VECTOR_BYTES);
#else
#define ADD_VECTOR(real) \
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(real); lane++) sums[lane] += w[lane] * x;
#endif

static inline void add_floats(float *sums, const float *w, float x) { ADD_VECTOR(float) }
static inline void add_doubles(double *sums, const double *w, double x) { ADD_VECTOR(double) }

#endif
