/* The two things that C has no portable words for: prefetching, and asking what the CPU can run. */
#ifndef PERCEPTRON_CPU_H
#define PERCEPTRON_CPU_H

#if defined(_MSC_VER)
#include <intrin.h>
#if defined(_M_X64)
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
/* An instruction set counts only if the system also saves its registers. */
static __inline int cpu_has(int leaf7_bit, unsigned saved_registers) {
    int info[4];
    __cpuid(info, 0);
    if (info[0] < 7) return 0;
    __cpuid(info, 1);
    if (!(info[2] & (1 << 27)) || (_xgetbv(0) & saved_registers) != saved_registers) return 0;
    __cpuidex(info, 7, 0);
    return (info[1] >> leaf7_bit) & 1;
}
#define cpu_has_avx2() cpu_has(5, 0x06)
#define cpu_has_avx512() (cpu_has(16, 0xE6) && cpu_has(31, 0xE6))
#else
#define prefetch(address) __prefetch(address)
#endif

#else
/* The empty statement is a side effect: GCC drops calls to a function that only prefetches. */
#define prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
#if defined(__x86_64__)
#define cpu_has_avx2() __builtin_cpu_supports("avx2")
#define cpu_has_avx512() (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl"))
#endif
#endif

#ifndef cpu_has_avx2
#define cpu_has_avx2() 0
#define cpu_has_avx512() 0
#endif

#endif
