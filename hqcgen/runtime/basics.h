/* Freestanding helpers that need no vector unit. */
#ifndef BASICS_H
#define BASICS_H

#include <stddef.h>
#include <stdint.h>

#include "names.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "only little-endian platforms are supported"
#endif

#define INLINE static inline __attribute__((always_inline, unused))
#define NOT_INLINE static __attribute__((noinline))
#define UNROLLED _Pragma("clang loop unroll(full)")
#define PRAGMA(text) _Pragma(#text)
#define UNROLLED_BY(count) PRAGMA(unroll count)
#ifdef __OPTIMIZE_SIZE__
#define STREAMING ROLLED
#else
#define STREAMING UNROLLED_BY(4) /* for a loop whose body is little more than a load and a store */
#endif
#define ROLLED _Pragma("clang loop unroll(disable)")

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) + ((b) > (a)) * ((b) - (a)))
#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))

/* Hides a value from the optimiser, which could otherwise turn a mask back into a branch. */
INLINE uint32_t opaque(uint32_t value) {
    __asm__("" : "+r"(value));
    return value;
}

/* Makes the optimiser assume that this memory is read and changed. */
INLINE void keep(const void *memory) { __asm__ volatile("" : : "r"(memory) : "memory"); }

/* Both operands are below 2^31. */
INLINE uint32_t mask_if_less(uint32_t a, uint32_t b) {
    return opaque((uint32_t)((int32_t)opaque(a - b) >> 31));
}

INLINE uint32_t mask_of_bit(uint32_t value, int bit) { return opaque(0 - opaque(value >> bit & 1)); }

typedef uint32_t unaligned32 __attribute__((aligned(1), may_alias));
typedef uint64_t unaligned64 __attribute__((aligned(1), may_alias));

INLINE uint32_t load32(const void *from) { return *(const unaligned32 *)from; }
INLINE uint64_t load64(const void *from) { return *(const unaligned64 *)from; }
INLINE void store64(void *to, uint64_t value) { *(unaligned64 *)to = value; }

#endif
