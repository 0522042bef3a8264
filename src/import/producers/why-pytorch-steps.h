/* The steps of a machine learning program, as frames. */
#pragma once

#include "why-frame-search.h"

/* Adds two series for each rank: its steps on the CPU, and up to the end of their GPU work. */
bool why_pytorch_add_steps(const WhyFrameSearch *search);
