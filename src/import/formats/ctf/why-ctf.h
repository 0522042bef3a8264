/* The Common Trace Format, as LTTng and perf write it. A trace is a folder: a "metadata" file that
 * declares its events, and a file for each stream.
 *
 * libbabeltrace2 decodes it. That library hangs or aborts on some damage, so it runs in a child
 * process, whose output is as untrusted as the trace. When a trace kills the child, a new child
 * gets the traces that are left.
 *
 *     folder or archive    decoder/ (the child)     pipe                 builder calls
 *     why-ctf-traces.c --> opens and merges the --> why-ctf-record.h --> why-ctf-commit.c
 *     why-ctf.c            streams by time          why-ctf-child.c      why-ctf-read.c
 */
#pragma once

#include "why-reader.h"

/* Whether the bytes begin any of a trace's files. */
bool why_ctf_recognize(const uint8_t *head, size_t len);
/* Always fails, and tells the user to open the folder. */
bool why_ctf_refuse_lone_file(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                              GError **error);
extern const WhyFolderReader why_ctf_folder_reader;
