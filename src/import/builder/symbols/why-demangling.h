/* Gives the labels of slices and functions with C++ or Rust symbols their demangled names. */
#pragma once

#include "why-builder.h"

/* A step of why_builder_finish(). A symbol that cannot be demangled stays as it is. */
void why_labels_demangle(WhyBuilder *builder);
