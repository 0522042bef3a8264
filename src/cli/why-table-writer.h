/* Streams rows to standard output as aligned text, JSON or CSV. */
#pragma once

#include "why-time.h"

typedef enum { WHY_OUTPUT_TEXT, WHY_OUTPUT_JSON, WHY_OUTPUT_CSV } WhyOutputFormat;

typedef struct WhyTableWriter WhyTableWriter;

/* `keys` ends with NULL. In text, "_ns" is left off the headings and times get units. */
WhyTableWriter *why_table_writer_new(WhyOutputFormat format, const char *const *keys);
/* Ends the table. */
void why_table_writer_free(WhyTableWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyTableWriter, why_table_writer_free)

/* Each writes the next cell, and a row ends with its last. NULL, WHY_NONE and WHY_TIME_NONE stand
 * for an absent value. */
void why_write_text(WhyTableWriter *writer, const char *text);
void why_write_index(WhyTableWriter *writer, uint32_t index);
void why_write_count(WhyTableWriter *writer, uint64_t count);
void why_write_time(WhyTableWriter *writer, WhyTime time);
/* In text, rounded for reading. */
void why_write_duration(WhyTableWriter *writer, WhyTime duration);
void why_write_number(WhyTableWriter *writer, double value);
void why_write_flag(WhyTableWriter *writer, bool flag);
/* A list of strings: an array in JSON, and else joined by spaces. Empties `texts`. */
void why_write_texts(WhyTableWriter *writer, GPtrArray *texts);
/* The same for strings that may hold spaces. */
void why_write_joined(WhyTableWriter *writer, GPtrArray *texts, const char *joint);

/* These print a JSON object's members one by one. `before` is "{" for the first, and else ", ". */
void why_print_json_key(const char *before, const char *key);
void why_print_json_time(const char *before, const char *key, WhyTime time);
void why_print_json_text(const char *before, const char *key, const char *text);
