/* What the reader of a format is given, and what it provides. A reader turns a stream's bytes into
 * calls to the builder. It includes neither the loader nor another format. The loader, and any
 * reader whose files embed the format, reach it through its row in why-formats.c. */
#pragma once

#include "why-builder.h"
#include "why-load-options.h"
#include "why-stream.h"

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

/* A row of the format table. A function that is false without setting an error was cancelled or
 * refused memory. */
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
    /* For a format whose trace is a folder of files (why-folder-reader.h). Its `read` gets only a
     * file that was opened without its folder. */
    const struct WhyFolderReader *folder_reader;
} WhyFormat;

/* For a reader that found no event: sets `error` from the first of `problems` that was reported.
 * False if none was. */
bool why_format_blame(const WhyReport *report, const WhyProblem *problems, size_t count,
                      GError **error);
