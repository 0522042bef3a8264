/* What a file is to hold, as a function that writes it. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

/* Writes all of the content, and leaves `out` open. If it returns false, nothing is saved. */
typedef bool (*WhyContent)(GOutputStream *out, void *data, GCancellable *cancellable,
                           GError **error);
