/* A job (why-job.h) whose result is a table's rows, which it also sorts. Each analysis has its own
 * struct of inputs and its own WhyRowsJobType. The inputs hold references, because the session may
 * change while the job runs. */
#pragma once

#include "why-session.h"
#include "why-tables.h"

typedef struct {
    /* The size of the struct of inputs. */
    size_t size;
    /* Runs off the main loop. Returns new rows, or NULL with an error. */
    WhyTableRows *(*find)(void *inputs, const WhyCapture *capture, GCancellable *cancellable,
                          GError **error);
    /* Releases what the inputs hold. NULL if they hold nothing. */
    void (*clear)(void *inputs);
} WhyRowsJobType;

/* Who wants the rows, and in what order. */
typedef struct {
    WhySession *session;
    GCancellable **slot;
    /* Runs on the main loop, and borrows `rows`. They are NULL if there is an error. */
    void (*done)(void *owner, WhyTableRows *rows, const GError *error);
    void *owner;
    WhyTableOrder order;
} WhyRowsReceiver;

/* Starts the job in the receiver's slot. It copies `inputs`, and takes over their references. */
void why_rows_job_start(WhyRowsReceiver receiver, const WhyRowsJobType *type, const void *inputs);
/* Starts a job that only sorts rows that were found before. */
void why_rows_job_sort(WhyRowsReceiver receiver, WhyTableRows *rows);

/* Takes a list of slices, and makes it rows of why_slices_table. NULL if `slices` is NULL. */
WhyTableRows *why_rows_of_slices(const WhyCapture *capture, WhyList *slices);
