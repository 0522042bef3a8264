/* JAX's profiler, and others that are built on XLA's, as they write Trace Event JSON. */
#pragma once

#include "why-frame-search.h"

/* Adds the steps that the program annotated on the host, and those of its first device. */
bool why_jax_add_steps(const WhyFrameSearch *search);
