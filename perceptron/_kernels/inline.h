/* The loop is written as small named steps, and is fast only if they are all inlined. Left to
 * itself, a compiler stops inlining when a file grows large. */
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))
#endif
