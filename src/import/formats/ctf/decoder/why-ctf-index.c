#include "why-ctf-index.h"

#include "why-ctf-files.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

#define MAGIC_SIZE 4
/* The magic number and the trace's UUID. */
#define LONG_MARK_SIZE 20

/* LTTng's index files, version 1.0. All numbers are big-endian. */
typedef struct {
    uint32_t magic;
    uint32_t major;
    uint32_t minor;
    uint32_t entry_size;
} IndexHeader;

typedef struct {
    uint64_t offset;
    uint64_t packet_bits;
    uint64_t content_bits;
    uint64_t begin;
    uint64_t end;
    uint64_t discarded;
    uint64_t stream_class;
} IndexEntry;

static char *dup_index_path(const char *stream)
{
    g_autofree char *folder = g_path_get_dirname(stream);
    g_autofree char *name = g_path_get_basename(stream);
    return g_strdup_printf("%s/" WHY_CTF_INDEX_FOLDER "/%s.idx", folder, name);
}

bool why_ctf_is_shorter_than_index(const char *path)
{
    g_autofree char *index_path = dup_index_path(path);
    g_autoptr(GMappedFile) index = g_mapped_file_new(index_path, FALSE, NULL);
    const size_t len = index ? g_mapped_file_get_length(index) : 0;
    IndexHeader header;
    GStatBuf status;
    if (len < sizeof header || g_stat(path, &status) != 0)
        return false;
    const char *bytes = g_mapped_file_get_contents(index);
    memcpy(&header, bytes, sizeof header);
    const size_t step = GUINT32_FROM_BE(header.entry_size);
    IndexEntry last;
    if (GUINT32_FROM_BE(header.magic) != WHY_CTF_INDEX_MAGIC || step < sizeof last ||
        step > len - sizeof header)
        return false;
    memcpy(&last, bytes + sizeof header + ((len - sizeof header) / step - 1) * step, sizeof last);
    return GUINT64_FROM_BE(last.offset) + GUINT64_FROM_BE(last.packet_bits) / 8 >
           (uint64_t)status.st_size;
}

/* The length of the mark that all packets begin with, or 0 if they cannot be found. It includes the
 * trace's UUID if there is one, since the magic number alone can also occur in data. */
static size_t measure_mark(const char *bytes, size_t len)
{
    if (why_ctf_classify((const uint8_t *)bytes, len) != WHY_CTF_FILE_STREAM)
        return 0;
    return len > LONG_MARK_SIZE && memmem(bytes + 1, len - 1, bytes, LONG_MARK_SIZE)
               ? LONG_MARK_SIZE
               : MAGIC_SIZE;
}

/* The offset of the next packet, or `len`. A packet that is cut inside its mark counts too. */
static size_t find_next_packet(const char *bytes, size_t len, size_t mark_len, size_t packet)
{
    const size_t from = MIN(packet + MAX(mark_len, 1), len);
    const char *next = mark_len ? memmem(bytes + from, len - from, bytes, mark_len) : NULL;
    for (size_t tail = MIN(mark_len, len - from); !next && tail > 0; tail--)
        if (memcmp(bytes + len - tail, bytes, tail) == 0)
            next = bytes + len - tail;
    return next ? (size_t)(next - bytes) : len;
}

/* The library uses an entry's times only to put a stream's packets in order, so they just count
 * up. */
uint64_t why_ctf_write_index(const char *stream, const char *link)
{
    static uint64_t rank;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(stream, FALSE, NULL);
    g_autofree char *path = dup_index_path(link);
    FILE *index = mapped ? fopen(path, "wxe") : NULL;
    if (!index)
        return 0;
    const IndexHeader header = {GUINT32_TO_BE(WHY_CTF_INDEX_MAGIC), GUINT32_TO_BE(1), 0,
                                GUINT32_TO_BE(sizeof(IndexEntry))};
    bool ok = fwrite(&header, sizeof header, 1, index) == 1;
    const char *bytes = g_mapped_file_get_contents(mapped);
    const size_t len = g_mapped_file_get_length(mapped);
    const size_t mark_len = measure_mark(bytes, len);
    uint64_t packets = 0;
    for (size_t start = 0, end; ok && start < len; start = end, packets++) {
        end = find_next_packet(bytes, len, mark_len, start);
        const uint64_t bits = GUINT64_TO_BE((end - start) * 8);
        rank++;
        const IndexEntry entry = {GUINT64_TO_BE(start), bits, bits, .begin = GUINT64_TO_BE(rank),
                                  .end = GUINT64_TO_BE(rank)};
        ok = fwrite(&entry, sizeof entry, 1, index) == 1;
    }
    return fclose(index) == 0 && ok ? packets : 0;
}
