/* Runs the decoder process and cuts its output into records. */
#pragma once

#include "why-ctf-record.h"

typedef struct WhyCtfChild WhyCtfChild;

typedef struct {
    WhyCtfHeader header;
    /* The unread bytes after the header. They last until the next record is fetched. */
    const uint8_t *next;
    const uint8_t *end;
} WhyCtfRecord;

/* False if the record is too short. */
static inline bool why_ctf_read_body(WhyCtfRecord *record, void *body, size_t size)
{
    if ((size_t)(record->end - record->next) < size)
        return false;
    memcpy(body, record->next, size);
    record->next += size;
    return true;
}

/* The next text, which need not be UTF-8. NULL if the record has no more. */
static inline const char *why_ctf_read_text(WhyCtfRecord *record)
{
    const char *text = (const char *)record->next;
    const uint8_t *nul = memchr(text, '\0', record->end - record->next);
    if (!nul)
        return NULL;
    record->next = nul + 1;
    return text;
}

/* NULL, with the reason, if this build or installation cannot decode CTF. */
char *why_ctf_dup_decoder_path(GError **error);

/* `command` ends in NULL. `scratch` is its $TMPDIR, or NULL for none. A child that writes nothing
 * for `timeout` is given up. */
WhyCtfChild *why_ctf_child_new(const char *const *command, const char *scratch, WhyTime timeout,
                               GCancellable *cancellable, GError **error);
/* Kills and reaps the process. */
void why_ctf_child_free(WhyCtfChild *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCtfChild, why_ctf_child_free)

/* False when cancelled, and when the child has ended, stalled or written what is no record. */
bool why_ctf_child_next(WhyCtfChild *child, WhyCtfRecord *record);
/* Text for an error message, such as "the decoder died (Aborted)", after why_ctf_child_next()
 * failed or returned an invalid record. */
char *why_ctf_child_dup_failure(WhyCtfChild *child);
