/* Writes simulated Unreal traces from a script, for tests and benchmarks. It shares no code with
 * the reader. A line is split into words as a shell would, and is one of:
 *
 *     2 Misc.BeginFrame Cycle=@100    an event in stream 2; fields left out are 0 or empty
 *     2 open Cpu.Load Name=a          the same, without the byte that ends its arrays
 *     2 bytes x06                     those very bytes
 *     type Cpu.Load N u32:Id wide:Name    a type that is not, or not so, in the writer's catalogue:
 *                                     I is important, N has no serial, S has one
 *     serial 7                        the next event's serial
 *     flush                           writes the packets of all streams so far
 *
 * A number with "@" counts from WHY_UTRACE_START. An array is a list of:
 *
 *     12        an element            x0a0b     bytes in hex          v300      a varint
 *     tName     text                  wName     UTF-16 and a NUL
 *     e5 b5 s5 r5    an end, begin, suspend or resume at that time: a varint with two bits of kind
 *     E5 B5          the same with one bit
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#define WHY_UTRACE_START UINT64_C(155000000000)

typedef struct WhyUtraceWriter WhyUtraceWriter;

/* Streams are cut into packets, and arrays into blocks, of at most `chunk_size` bytes. */
WhyUtraceWriter *why_utrace_writer_new(unsigned protocol, size_t chunk_size);
/* Any number of lines. */
void why_utrace_writer_run(WhyUtraceWriter *writer, const char *script);
void why_utrace_writer_printf(WhyUtraceWriter *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Frees the writer. */
GByteArray *why_utrace_writer_finish(WhyUtraceWriter *writer);
