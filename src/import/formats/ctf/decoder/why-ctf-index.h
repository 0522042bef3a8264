/* LTTng's index of a stream file's packets, which lies in a folder beside the file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Only the index reveals that a stream file was cut between two packets. */
bool why_ctf_is_shorter_than_index(const char *path);
/* Finds the packets of `stream` by their first bytes, and indexes them for a `link` to it. Gives
 * their number, or 0 if there is no index. */
uint64_t why_ctf_write_index(const char *stream, const char *link);
