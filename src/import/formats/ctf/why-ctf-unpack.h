/* Copies the CTF files of an archive into a private temporary folder, as the library reads only
 * folders. Of a member's path, only the last part ever names anything on disk. */
#pragma once

#include "why-ctf-traces.h"
#include "why-stream.h"

typedef struct WhyCtfUnpacker WhyCtfUnpacker;

/* A `limit` of 0 bytes means half the free space. Nothing is written yet. */
WhyCtfUnpacker *why_ctf_unpacker_new(uint64_t limit, WhyReport *report, GCancellable *cancellable);
/* Removes all that was written, as does the end of the process. */
void why_ctf_unpacker_free(WhyCtfUnpacker *unpacker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCtfUnpacker, why_ctf_unpacker_free)

/* Whether the stream is at an archive member that belongs to a CTF trace. */
bool why_ctf_is_member(WhyStream *stream);
bool why_ctf_unpacker_add(WhyCtfUnpacker *unpacker, WhyStream *stream, GError **error);
bool why_ctf_unpacker_has_trace(const WhyCtfUnpacker *unpacker);
/* The traces. Files with no metadata beside them are reported as unread. */
GPtrArray *why_ctf_unpacker_finish(WhyCtfUnpacker *unpacker);
