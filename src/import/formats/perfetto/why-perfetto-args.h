/* Builds the current event's arguments in the reader's `args`, from values, debug annotations and
 * source locations. */
#pragma once

#include "why-perfetto-reader.h"

void why_perfetto_put(WhyPerfettoReader *reader, WhyStr key, WhyArgType type);
void why_perfetto_put_unsigned(WhyPerfettoReader *reader, WhyStr key, uint64_t value);
void why_perfetto_put_signed(WhyPerfettoReader *reader, WhyStr key, int64_t value);
void why_perfetto_put_double(WhyPerfettoReader *reader, WhyStr key, double value);
void why_perfetto_put_string(WhyPerfettoReader *reader, WhyStr key, WhyStr value);
void why_perfetto_put_bytes(WhyPerfettoReader *reader, WhyStr key, WhyWire bytes);
void why_perfetto_put_annotation(WhyPerfettoReader *reader, WhyWire wire);
void why_perfetto_put_location(WhyPerfettoReader *reader, WhyWire wire);
/* Closes the list unless it is empty. */
WhyArgReader why_perfetto_close_args(WhyPerfettoReader *reader);
/* Closes the list, stores it in the capture, and empties it. */
WhyArgsRef why_perfetto_store_args(WhyPerfettoReader *reader);
