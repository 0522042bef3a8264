/* What a format provides when its trace is a folder of files. The user may open the folder, the one
 * file that stands for it, or an archive, whose members are then unpacked to disk. As in
 * why-reader.h, a read that is false without an error was cancelled or refused memory. */
#pragma once

#include "why-reader.h"

typedef enum {
    /* The member is no part of a trace, and was not consumed. */
    WHY_UNPACKED_NOTHING,
    WHY_UNPACKED_PART,
    WHY_UNPACKED_MAIN_FILE,
    WHY_UNPACKING_FAILED,
} WhyUnpacked;

typedef struct WhyFolderReader {
    /* The name of the file that makes a folder a trace, and a check of its first bytes. */
    const char *main_file;
    bool (*is_main_file)(const uint8_t *head, size_t len);
    /* Reads the traces in or below a folder. It begins its own sources, and counts its own bytes in
     * the progress. */
    bool (*read_folder)(WhyBuilder *builder, const WhyInput *input, GFile *folder,
                        const WhyLoadOptions *options, GError **error);

    /* Unpacks an archive's current member. `*unpacker` is NULL until the first one is unpacked. */
    WhyUnpacked (*unpack)(void **unpacker, WhyBuilder *builder, WhyStream *stream,
                          const WhyLoadOptions *options, GError **error);
    /* Reads the unpacked traces, and reports the parts that have no main file. */
    bool (*read_unpacked)(void *unpacker, WhyBuilder *builder, const WhyInput *input,
                          const WhyLoadOptions *options, GError **error);
    /* Removes what was unpacked. */
    void (*free_unpacker)(void *unpacker);
    /* Not yet translated: what to say first when a damaged archive had parts but no main file. */
    const char *cut_archive_message;
} WhyFolderReader;
