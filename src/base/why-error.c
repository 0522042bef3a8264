#include "why-error.h"

G_DEFINE_QUARK(whylate_error, why_error)
