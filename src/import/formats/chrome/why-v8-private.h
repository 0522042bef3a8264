/* What is gathered of V8's profiles until the file ends. */
#pragma once

#include "why-chrome-nodes.h"
#include "why-v8-profiles.h"

typedef enum {
    WORD_DATA,
    WORD_CPU_PROFILE,
    WORD_NODES,
    WORD_SAMPLES,
    WORD_TIME_DELTAS,
    WORD_LINES,
    WORD_START_TIME,
    WORD_END_TIME,
    WORD_SOURCE,
    WORD_ID,
    WORD_PARENT,
    WORD_CHILDREN,
    WORD_CALL_FRAME,
    WORD_FUNCTION_NAME,
    WORD_URL,
    WORD_LINE_NUMBER,
    WORD_COLUMN_NUMBER,
    WORD_CODE_TYPE,
    WORD_ROOT,
    WORD_IDLE,
    WORD_COLLECTOR,
    WORD_IDLE_CATEGORY,
    WORD_GC_CATEGORY,
    WORD_SCRIPT_CATEGORY,
    WORD_WASM_CATEGORY,
    WORD_NATIVE_CATEGORY,
    WORDS
} Word;

/* Who asked for a profile. Where several run on a thread at once, the first of these is shown. */
typedef enum { ASKED_BY_TRACING, ASKED_BY_INSPECTOR, ASKED_BY_OTHER } Asker;

typedef struct {
    /* WHY_NONE for that of a .cpuprofile. */
    WhyTrackId thread;
    /* WHY_TIME_NONE if not given. */
    WhyTime start;
    WhyTime end;
    /* The start is that of its event, on the trace's clock. */
    bool is_dated;
    Asker asker;
    /* Set while finishing: from its first sample to its last. */
    WhyRange span;
} Profile;

typedef struct {
    size_t first;
    size_t len;
} Run;

/* Its runs are parts of the columns below. */
typedef struct {
    uint32_t profile;
    WhyTime written;
    Run leaves;
    Run deltas;
    Run lines;
} Chunk;

struct WhyV8Profiles {
    WhyBuilder *builder;
    WhyMemory *memory;
    WhyStr words[WORDS];
    WhyStr anonymous;
    WhyNodes nodes;
    WHY_COLUMN(Profile) profiles;
    WhyMap id_numbers;
    WhyMap profile_of_id;
    WHY_COLUMN(Chunk) chunks;
    /* The only one of profile 0, which stands for the file itself. */
    Chunk file_chunk;
    /* Node ids, with WHY_NONE for what is no id. */
    WhyIndexes leaves;
    WHY_COLUMN(WhyTime) deltas;
    WhyIndexes lines;
};
