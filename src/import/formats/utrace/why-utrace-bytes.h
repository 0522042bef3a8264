/* Takes numbers from the front of untrusted bytes. Each call is false if too few are left. */
#pragma once

#include "why-memory.h"

typedef struct {
    const uint8_t *at;
    size_t len;
} WhySpan;

/* Little-endian, of up to eight bytes. */
static inline uint64_t why_load_le(const uint8_t *at, size_t size)
{
    uint64_t value = 0;
    if (__builtin_constant_p(size)) {
        memcpy(&value, at, size);
        return GUINT64_FROM_LE(value);
    }
    /* Cheaper than a call to memcpy, and the stall of reading back what that wrote. */
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)at[i] << 8 * i;
    return value;
}

static inline int64_t why_sign_extend(uint64_t bits, size_t size)
{
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (int64_t)((bits ^ sign) - sign);
}

/* The number that four or eight bytes stand for. */
static inline double why_float_from_bits(uint64_t bits, size_t size)
{
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return size == sizeof narrow ? narrow.value : wide.value;
}

static inline bool why_span_take(WhySpan *span, uint64_t len, WhySpan *taken)
{
    if (span->len < len)
        return false;
    *taken = (WhySpan){span->at, len};
    if (len > 0)
        *span = (WhySpan){span->at + len, span->len - len};
    return true;
}

/* `size` is from 1 to 8. */
static inline bool why_span_take_le(WhySpan *span, size_t size, uint64_t *value)
{
    if (span->len < size)
        return false;
    *value = why_load_le(span->at, size);
    *span = (WhySpan){span->at + size, span->len - size};
    return true;
}

static inline bool why_span_take_varint(WhySpan *span, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && span->len > 0; shift += 7) {
        const uint8_t byte = *span->at++;
        span->len--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}
