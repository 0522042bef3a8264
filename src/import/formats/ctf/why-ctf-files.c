/* Implements why-ctf-files.h by checking magic numbers. */
#include "why-ctf-files.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define METADATA_MAGIC 0x75d11d57
#define STREAM_MAGIC 0xc1fc1fc1
/* The offset of the version in the header of a metadata packet. */
#define MAJOR_VERSION_OFFSET 35
#define VERSION_1_MARK "/* CTF 1"
/* CTF 2's metadata is a sequence of JSON texts (RFC 7464), the first of this type. */
#define RECORD_SEPARATOR 0x1e
#define VERSION_2_MARK "\"preamble\""

static bool has_magic(const uint8_t *head, size_t len, uint32_t magic)
{
    const uint32_t swapped = GUINT32_SWAP_LE_BE(magic);
    return len >= sizeof magic &&
           (memcmp(head, &magic, sizeof magic) == 0 || memcmp(head, &swapped, sizeof magic) == 0);
}

unsigned why_ctf_get_major_version(const uint8_t *head, size_t len)
{
    if (has_magic(head, len, METADATA_MAGIC))
        return len > MAJOR_VERSION_OFFSET && head[MAJOR_VERSION_OFFSET] == 2 ? 2 : 1;
    if (len > 0 && head[0] == RECORD_SEPARATOR &&
        memmem(head, len, VERSION_2_MARK, strlen(VERSION_2_MARK)))
        return 2;
    return len >= strlen(VERSION_1_MARK) &&
                   memcmp(head, VERSION_1_MARK, strlen(VERSION_1_MARK)) == 0
               ? 1
               : 0;
}

WhyCtfFile why_ctf_classify(const uint8_t *head, size_t len)
{
    if (why_ctf_get_major_version(head, len) > 0)
        return WHY_CTF_FILE_METADATA;
    if (has_magic(head, len, STREAM_MAGIC))
        return WHY_CTF_FILE_STREAM;
    return has_magic(head, len, WHY_CTF_INDEX_MAGIC) ? WHY_CTF_FILE_INDEX : WHY_CTF_FILE_OTHER;
}
