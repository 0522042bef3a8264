/* Copies the CTF files of an archive into a private temporary folder, as the library reads only
 * folders. Of a member's path, only the last part ever names anything on disk. */
#pragma once

#include "why-ctf-traces.h"
#include "why-reader.h"

/* These two are WhyFolderReader's `unpack` and `free_unpacker`. The end of the process also removes
 * what was unpacked. */
WhyUnpacked why_ctf_unpack(void **unpacker, WhyBuilder *builder, WhyStream *stream,
                           const WhyLoadOptions *options, GError **error);
void why_ctf_unpacker_free(void *unpacker);
/* A list of the WhyCtfTrace unpacked. Files with no metadata beside them are reported as unread. */
GPtrArray *why_ctf_unpacker_finish(void *unpacker);
