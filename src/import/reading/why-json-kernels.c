/* Implements why-json-kernels.h in portable C, SSE2 and AVX2. */
#include "why-json-kernels.h"

#include <stdint.h>
#include <string.h>

static const char *find_string_stop_portable(const char *at)
{
    while (*at != '"' && *at != '\\' && (signed char)*at >= ' ')
        at++;
    return at;
}

static const char *find_structure_portable(const char *at)
{
    return at + strcspn(at, "\"[]{}");
}

static const char *skip_space_portable(const char *at)
{
    return at + strspn(at, " \n\r\t");
}

static size_t count_lines_portable(const char *at, size_t len)
{
    size_t lines = 0;
    for (size_t i = 0; i < len; i++)
        lines += at[i] == '\n' ? 1 : 0;
    return lines;
}

static const WhyJsonKernels portable = {
    "portable",          find_string_stop_portable, find_structure_portable,
    skip_space_portable, count_lines_portable,
};

#ifdef __x86_64__
#include <immintrin.h>

/* These macros define the kernels for 16-byte and 32-byte vectors. `found` is a test of `v`, the
 * next `width` bytes, and sse2_mask() or avx2_mask() turns its result into one bit for each
 * byte. */
#define DEFINE_SEARCH(name, isa, width, found)                                                     \
    __attribute__((target(#isa))) static const char *name##_##isa(const char *at)                  \
    {                                                                                              \
        for (;; at += (width)) {                                                                   \
            isa##_bytes v;                                                                         \
            memcpy(&v, at, width);                                                                 \
            const uint32_t bits = isa##_mask(found);                                               \
            if (bits)                                                                              \
                return at + __builtin_ctz(bits);                                                   \
        }                                                                                          \
    }

#define DEFINE_KERNELS(isa, width)                                                                 \
    typedef signed char isa##_bytes __attribute__((vector_size(width)));                           \
    DEFINE_SEARCH(find_string_stop, isa, width, (v == '"') | (v == '\\') | (v < ' '))              \
    DEFINE_SEARCH(find_structure, isa, width,                                                      \
                  (v == '"') | ((v | 0x20) == '{') | ((v | 0x20) == '}') | (v == 0))               \
    DEFINE_SEARCH(skip_space, isa, width, ~((v == ' ') | (v == '\n') | (v == '\r') | (v == '\t'))) \
    __attribute__((target(#isa))) static size_t count_lines_##isa(const char *at, size_t len)      \
    {                                                                                              \
        size_t lines = 0;                                                                          \
        for (; len >= (width); at += (width), len -= (width)) {                                    \
            isa##_bytes v;                                                                         \
            memcpy(&v, at, width);                                                                 \
            lines += __builtin_popcount(isa##_mask(v == '\n'));                                    \
        }                                                                                          \
        return lines + count_lines_portable(at, len);                                              \
    }                                                                                              \
    static const WhyJsonKernels isa = {#isa, find_string_stop_##isa, find_structure_##isa,         \
                                       skip_space_##isa, count_lines_##isa}

#define sse2_mask(bytes) ((uint32_t)_mm_movemask_epi8((__m128i)(bytes)))
#define avx2_mask(bytes) ((uint32_t)_mm256_movemask_epi8((__m256i)(bytes)))
DEFINE_KERNELS(sse2, 16);
DEFINE_KERNELS(avx2, 32);

const WhyJsonKernels *const *why_json_kernels(void)
{
    static const WhyJsonKernels *const all[] = {&avx2, &sse2, &portable, NULL};
    return __builtin_cpu_supports("avx2") ? all : all + 1;
}
#else
const WhyJsonKernels *const *why_json_kernels(void)
{
    static const WhyJsonKernels *const all[] = {&portable, NULL};
    return all;
}
#endif
