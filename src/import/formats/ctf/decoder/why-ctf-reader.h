/* Pulls messages out of libbabeltrace2, from each stream by itself. The library's own muxer would
 * end all streams at an error in one, and drop the messages that it has gathered. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>
#include <stdbool.h>

/* One stream's iterator and its last batch: `len` messages, of which `used` were returned. */
typedef struct {
    bt_message_iterator *iterator;
    bt_message_array_const batch;
    uint64_t len;
    uint64_t used;
    char *error_text;
} WhyCtfPort;

typedef struct {
    bt_graph *graph;
    WhyCtfPort *ports;
    size_t count;
    /* The port that the graph's next run fetches messages for. */
    WhyCtfPort *wanted;
} WhyCtfReader;

/* The version of the library's message protocol. CTF 2 needs 1, which came with Babeltrace 2.1. */
uint64_t why_ctf_get_protocol_version(void);

/* `folders` hold the parts of one trace, and end in NULL. NULL, with the thread's error set, if the
 * metadata or a packet's header is bad, or a file is cut off. */
WhyCtfReader *why_ctf_reader_new(const bt_component_class_source *class, char *const *folders,
                                 bt_logging_level level);
void why_ctf_reader_free(WhyCtfReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyCtfReader, why_ctf_reader_free)

/* A stream's next message, valid until the next call for that stream. NULL at the stream's end,
 * with `error_text` set if an error ended it. */
const bt_message *why_ctf_reader_next(WhyCtfReader *reader, size_t stream, char **error_text);

/* Clears the library's error for this thread and returns its innermost message, or "". */
char *why_ctf_take_error(void);
