/* Loading captures. This is all that the layers above see of importing. */
#pragma once

#include "why-capture.h"
#include "why-load-options.h"

/* Builds one capture from a list of inputs. `options` may be NULL. Errors name the input. */
WhyCapture *why_load(const WhyInput *inputs, size_t count, const WhyLoadOptions *options,
                     GCancellable *cancellable, GError **error);
