/* Tells CTF's files apart by their first bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define WHY_CTF_METADATA_NAME "metadata"
#define WHY_CTF_INDEX_FOLDER "index"
#define WHY_CTF_INDEX_MAGIC 0xc1f1dcc1
/* How many first bytes the functions below need. */
#define WHY_CTF_HEAD_SIZE 4096

typedef enum {
    WHY_CTF_FILE_OTHER,
    WHY_CTF_FILE_METADATA,
    WHY_CTF_FILE_STREAM,
    /* LTTng's list of a stream's packets. */
    WHY_CTF_FILE_INDEX,
} WhyCtfFile;

WhyCtfFile why_ctf_classify(const uint8_t *head, size_t len);
/* 1 or 2, or 0 if the bytes are no metadata. */
unsigned why_ctf_get_major_version(const uint8_t *head, size_t len);
