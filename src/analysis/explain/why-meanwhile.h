/* What another thread did during a stall that the capture does not explain. Python's lock, a child
 * process and a job system without flows leave no record of who waited for whom. But work that
 * fills the stall and stops with it is what an engineer would look at next:
 *
 *     Main      [ sleep .......................... ][ draw ]
 *     Stats        [ sorted ..................... ]
 *
 * It is told as a coincidence, and is never the cause. */
#pragma once

#include "why-diagnosis.h"

/* Sets `found` to the diagnosis of that work, or to NULL if there is none. */
bool why_meanwhile_find(const WhyDiagnosis *stall, WhyDiagnosis **found, GCancellable *cancellable,
                        GError **error);
