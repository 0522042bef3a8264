/* How far a load has come. The loading thread writes it, and another polls it. */
#pragma once

#include <stdint.h>

typedef struct {
    _Atomic uint64_t bytes_read;
    /* 0 if unknown. */
    _Atomic uint64_t bytes_total;
} WhyProgress;
