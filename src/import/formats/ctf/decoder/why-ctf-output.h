/* Writes the decoder's records to standard output. They are buffered, and yet the finished ones get
 * out when the library hangs or crashes. */
#pragma once

#include "why-ctf-record.h"

/* Takes over SIGALRM and the signals of a crash. */
void why_ctf_output_start(void);
/* Ends the process if nobody reads any more. */
void why_ctf_output_flush(void);

void why_ctf_record_begin(WhyCtfType type, uint32_t number, WhyTime time);
void why_ctf_record_add(const void *body, size_t size);
/* Adds at most 4,096 bytes of the text. NULL counts as empty. */
void why_ctf_record_add_text(const char *text);
/* False if the record has no room for all of it. */
bool why_ctf_record_add_field(const char *key, WhyCtfValueMark mark, const char *value);
void why_ctf_record_end(void);

/* A whole record with no body, and with no text for NULL. */
void why_ctf_record_write(WhyCtfType type, uint32_t number, WhyTime time, const char *text);
