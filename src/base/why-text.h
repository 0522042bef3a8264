/* Turns a capture's text and numbers into text for people, spreadsheets and JSON. */
#pragma once

#include "why-time.h"

/* As N_(), for a singular and a plural: marks them for xgettext. */
#define NN_(one, many) one, many

/* How many characters of a name a message or a list shows. */
#define WHY_TEXT_NAME_CHARS 120

/* One line of at most `max_chars` characters and an ellipsis. Control and direction characters
 * become visible escapes, so that they cannot steer a terminal or reorder what is around them. */
char *why_text_dup_printable(const char *text, size_t max_chars);
/* Appends one CSV cell, escaped so that a spreadsheet never takes it for a formula. */
void why_csv_append_text(GString *out, const char *text);
/* A count with the locale's digit grouping. */
WhyShortText why_text_count(uint64_t count);
/* A counter's value in a few characters: "12.5", "3.2M". */
WhyShortText why_text_brief_number(double value);
/* The shortest text that reads back as the same value. */
WhyShortText why_text_exact_number(double value);
/* Whether `text` contains `folded`, ignoring case. `folded` comes from g_utf8_casefold(). */
bool why_text_contains(const char *text, const char *folded);
/* Appends UTF-8 text as a JSON string, with its quotes. */
void why_json_append_string(GString *out, const char *text);

/* Code that may meet one name millions of times examines only this many of its bytes. */
#define WHY_TEXT_EXAMINED_LEN 4096
/* A hash of the first WHY_TEXT_EXAMINED_LEN bytes. It is the same at every run. */
uint32_t why_text_hash(const char *text);
/* Appends `text` with each `mark` doubled. */
void why_text_append_doubling(GString *out, const char *text, char mark);

/* A word of up to this many bytes fits a narrow pane, and stays on one line. */
#define WHY_TEXT_UNBROKEN_LEN 24
/* Where a line may first break in a longer name: after a separator, as in "org." or "std::", or
 * between two words in camel case if the part would else be too long. `len` if nowhere. */
size_t why_name_part_length(const char *name, size_t len);
/* A command line without its folders and options: "python3 train.py", "chromium (renderer)". Any
 * other name is copied as it is. */
char *why_command_dup_short(const char *line);

#define WHY_BYTE_ORDER_MARK "\xef\xbb\xbf"
