/* What the reader of a format is given, and what it provides. A reader turns a stream's bytes into
 * calls to the builder. It includes neither the loader nor another format. The loader, and any
 * reader whose files embed the format, reach it through its row in why-formats.c.
 * A function here that is false without setting an error was cancelled or refused memory. */
#pragma once

#include "why-builder.h"
#include "why-load-options.h"

/* A trace in text form that lies inside a file of another format. */
typedef struct {
    const char *text;
    size_t len;
    /* Where the report says it is: after this many lines of the file or, if its lines are not the
     * file's, under this name. */
    uint64_t lines_before;
    const char *name;
    /* The source already has threads and times, and the embedded trace is fitted to them. */
    bool joins_others;
    /* The file ends before the embedded trace does. */
    bool is_cut;
} WhyEmbeddedText;

typedef enum {
    /* The member is no part of a trace, and was not consumed. */
    WHY_UNPACKED_NOTHING,
    WHY_UNPACKED_PART,
    WHY_UNPACKED_MAIN_FILE,
    WHY_UNPACKING_FAILED,
} WhyUnpacked;

/* What a format provides when its trace is a folder of files. The user may open the folder, the one
 * file that stands for it, or an archive, whose members are then unpacked to disk. */
typedef struct {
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

/* A row of the format table. */
typedef struct WhyFormat {
    /* The format's name in `whylate-cli info`. */
    const char *id;
    /* Whether a file's first bytes, at most WHY_STREAM_HEAD_SIZE, are of this format. NULL for a
     * format that only another's `find_variant` finds. */
    bool (*recognize)(const uint8_t *head, size_t len);
    /* Reads the stream into the builder's current source. Sets `error` if it holds no event. */
    bool (*read)(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                 GError **error);

    /* The members from here on may be NULL. */

    /* Reads an embedded trace into the current source, and adds its events to `event_count`. */
    bool (*read_embedded)(WhyBuilder *builder, const WhyEmbeddedText *trace,
                          const WhyLoadOptions *options, uint64_t *event_count);
    /* Where other formats begin with the same bytes: looks further into the stream, without
     * consuming it, and sets `variant` to the id of such a format or leaves it alone. */
    bool (*find_variant)(WhyBuilder *builder, WhyStream *stream, const char **variant);
    /* With this, `read` gets only a file that was opened without its folder. */
    const WhyFolderReader *folder_reader;
} WhyFormat;

/* For a reader that found no event: sets `error` from the first of `problems` that was reported.
 * False if none was. */
bool why_format_blame(const WhyReport *report, const WhyProblem *problems, size_t count,
                      GError **error);
