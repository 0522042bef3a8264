/* Reads numbers off the front of untrusted bytes. A read is false if too few bytes are left. */
#pragma once

#include "why-memory.h"

typedef struct {
    const uint8_t *at;
    size_t len;
} WhyUtraceBytes;

/* A little-endian number of up to eight bytes. */
static inline uint64_t why_load_le(const uint8_t *at, size_t size)
{
    uint64_t value = 0;
    if (__builtin_constant_p(size)) {
        memcpy(&value, at, size);
        return GUINT64_FROM_LE(value);
    }
    /* The loop is cheaper than calling memcpy() and then stalling on the bytes that it wrote. */
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)at[i] << 8 * i;
    return value;
}

static inline int64_t why_sign_extend(uint64_t bits, size_t size)
{
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (int64_t)((bits ^ sign) - sign);
}

/* The float or double, by `size`, that has these bits. */
static inline double why_float_from_bits(uint64_t bits, size_t size)
{
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    return size == sizeof narrow ? narrow.value : wide;
}

static inline bool why_utrace_read_bytes(WhyUtraceBytes *bytes, uint64_t len, WhyUtraceBytes *taken)
{
    if (bytes->len < len)
        return false;
    *taken = (WhyUtraceBytes){bytes->at, len};
    if (len > 0)
        *bytes = (WhyUtraceBytes){bytes->at + len, bytes->len - len};
    return true;
}

/* `size` is from 1 to 8. */
static inline bool why_utrace_read_le(WhyUtraceBytes *bytes, size_t size, uint64_t *value)
{
    if (bytes->len < size)
        return false;
    *value = why_load_le(bytes->at, size);
    *bytes = (WhyUtraceBytes){bytes->at + size, bytes->len - size};
    return true;
}

static inline bool why_utrace_read_varint(WhyUtraceBytes *bytes, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && bytes->len > 0; shift += 7) {
        const uint8_t byte = *bytes->at++;
        bytes->len--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}
