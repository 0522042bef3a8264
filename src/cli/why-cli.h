/* What the commands of whylate-cli share. */
#pragma once

#include "why-load.h"
#include "why-series.h"
#include "why-table-writer.h"
#include "why-tables.h"

/* The sets of options that a command can take. */
typedef enum {
    WHY_OPTIONS_FORMAT = 1 << 0,
    WHY_OPTIONS_SCOPE = 1 << 1,
    WHY_OPTIONS_FRAMES = 1 << 2,
    WHY_OPTIONS_PICTURE = 1 << 3,
    WHY_OPTIONS_STATE = 1 << 4,
    WHY_OPTIONS_RULES = 1 << 5,
    WHY_OPTIONS_FRAME = 1 << 6,
    WHY_OPTIONS_SUBJECT = 1 << 7,
    WHY_OPTIONS_SCALE = 1 << 8,
    WHY_OPTIONS_CHECK = 1 << 9,
    WHY_OPTIONS_TRACE = 1 << 10,
    WHY_OPTIONS_CALLS = 1 << 11,
} WhyOptionSets;

typedef struct {
    WhyOutputFormat format;
    /* WHY_TIME_NONE for an end that was not given. */
    WhyRange range;
    char *track;
    char *event;
    char *series;
    char *frames;
    char *output;
    char *task;
    char *tid;
    char *baseline;
    char *tolerance;
    /* Options that may be repeated. Each list ends with NULL, or is NULL. */
    char **scales;
    char **budgets;
    char **offsets;
    /* -1 if not given. */
    int64_t frame;
    /* WHY_TASK_FILTERS if not given. */
    WhyTaskFilter state;
    WhySchedRules rules;
    int width;
    int height;
    gboolean dark;
    gboolean flows;
    gboolean inverted;
    gboolean slices;
    gboolean on_path;
    gboolean path;
    /* The arguments that are no options: file names, and before them a table's name. */
    char **operands;
    /* For a command that compares: the older capture, once it is loaded. */
    const WhyCapture *old_capture;
} WhyCliOptions;

typedef struct {
    const char *name;
    /* For --help, and translatable. */
    const char *operands;
    const char *summary;
    /* The last operand is the capture. More files may follow it, except for `diff`. */
    unsigned operand_count;
    unsigned option_sets;
    /* Refuses wrong usage before the capture is loaded. May be NULL. */
    bool (*check)(const WhyCliOptions *options, GError **error);
    bool (*run)(const WhyCapture *capture, const WhyCliOptions *options, GError **error);
} WhyCommand;

extern const WhyCommand why_info_command;
extern const WhyCommand why_table_command;
extern const WhyCommand why_path_command;
extern const WhyCommand why_folded_command;
extern const WhyCommand why_why_command;
extern const WhyCommand why_what_if_command;
extern const WhyCommand why_diff_command;
extern const WhyCommand why_check_command;
extern const WhyCommand why_render_command;
extern const WhyCommand why_export_command;

/* why-cli-options.c */

/* `arguments` begins with the command's name. */
bool why_cli_options_parse(WhyCliOptions *options, const WhyCommand *command, char **arguments,
                           GError **error);
void why_cli_options_clear(WhyCliOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WhyCliOptions, why_cli_options_clear)
/* Refuses --frame together with --from or --to. */
bool why_cli_check_view(const WhyCliOptions *options, GError **error);
/* Refuses more than one of --frame, --task, --track and --tid. */
bool why_cli_check_subject(const WhyCliOptions *options, GError **error);
/* Sets a WHY_ERROR_USAGE and returns false. */
bool why_cli_misuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* why-cli-files.c */

/* A WhyInput for each file of the command's capture, with --offset applied. */
GArray *why_cli_list_inputs(const WhyCommand *command, const WhyCliOptions *options,
                            GError **error);
/* An array of one WhyInput, without an offset. */
GArray *why_cli_list_one_input(const char *path);
/* Refuses an --output that would change one of the operands, or that cannot be written. */
bool why_cli_check_output(const WhyCliOptions *options, GError **error);
/* Puts the output's name before the error that is set, and returns false. */
bool why_cli_prefix_output_error(const char *path, GError **error);

/* why-cli-lookup.c */

/* The scope that --from, --to and --track give. */
bool why_cli_get_scope(const WhyCapture *capture, const WhyCliOptions *options, WhyScope *scope,
                       GError **error);
/* The series that fit --frames and --series, the default first. The list may be empty. */
bool why_cli_list_series(WhyMemory *memory, const WhyCapture *capture, const WhyCliOptions *options,
                         WhySeriesList *list, GError **error);
/* The first series that fits --frames and --series, or one of length 0. */
bool why_cli_get_frames(WhyMemory *memory, const WhyCapture *capture, const WhyCliOptions *options,
                        WhyFrameSeries *series, GError **error);
/* The frame that --frame names, or else the longest. */
bool why_cli_get_frame(const WhyFrameSeries *series, const WhyCliOptions *options, uint32_t *frame,
                       GError **error);
/* The critical path of what --frame, --task, --track or --tid names, or else of the longest frame,
 * within --from and --to. */
WhyPath *why_cli_find_path(const WhyCapture *capture, const WhyFrameSeries *series,
                           const WhyCliOptions *options, GError **error);

/* why-cli-print.c */

/* Prints the columns of `table`, which must read the same records as the rows' own table. */
void why_cli_print_rows(const WhyTable *table, const WhyTableRows *rows, WhyOutputFormat format,
                        size_t max_text_rows);
/* These print the members of a JSON object one by one. `before` is "{" for the first, and else
 * ", ". WHY_TIME_NONE and NULL give null. */
void why_print_json_key(const char *before, const char *key);
void why_print_json_integer(const char *before, const char *key, int64_t value);
void why_print_json_text(const char *before, const char *key, const char *text);
void why_print_json_texts(const char *before, const char *key, const char *const *texts,
                          size_t len);

/* why-cli-why.c */

/* Prints why a frame took as long as it did. */
bool why_cli_explain(const WhyCapture *capture, const WhyFrameSeries *series, uint32_t frame,
                     WhyOutputFormat format, GError **error);
