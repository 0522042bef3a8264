/* The table of formats, which are told apart by their content alone. */
#pragma once

#include "why-reader.h"

/* The row with that id, or NULL. */
const WhyFormat *why_format_find(const char *id);
/* The row for a file's first bytes, or NULL and an error that says what they are instead. */
const WhyFormat *why_format_detect(const uint8_t *head, size_t len, GError **error);
/* The reader that folders are given to. The table must have exactly one. */
const WhyFolderReader *why_format_get_folder_reader(void);
