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

#if defined(__GNUC__) || defined(__clang__)
#define VECTOR_STEP(real, out, a, b, expression)                         \
    do {                                                                 \
        real __attribute__((vector_size(VECTOR_BYTES))) first, second;   \
        memcpy(&first, a, VECTOR_BYTES);                                 \
        memcpy(&second, b, VECTOR_BYTES);                                \
        first = expression;                                              \
        memcpy(out, &first, VECTOR_BYTES);                               \
    } while (0)
#else
#define VECTOR_STEP(real, out, a, b, expression)                         \
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(real); lane++) {  \
        real first = (a)[lane], second = (b)[lane];                      \
        (out)[lane] = expression;                                        \
    }
#endif

/* out = a + b * x, lane by lane */
static inline void add_floats(float *out, const float *a, const float *b, float x) {
    VECTOR_STEP(float, out, a, b, first + second * x);
}

static inline void add_doubles(double *out, const double *a, const double *b, double x) {
    VECTOR_STEP(double, out, a, b, first + second * x);
}

#endif
