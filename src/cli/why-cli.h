/* What the commands of whylate-cli share. */
#pragma once

#include "why-load.h"
#include "why-save.h"
#include "why-sched.h"
#include "why-series.h"
#include "why-table-writer.h"
#include "why-tables.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* The sets of options that a command can take, besides those that all take. */
typedef enum {
    WHY_OPTIONS_FORMAT = 1 << 0,
    WHY_OPTIONS_SCOPE = 1 << 1,
    WHY_OPTIONS_PICTURE = 1 << 2,
    WHY_OPTIONS_STATE = 1 << 3,
    WHY_OPTIONS_FRAME = 1 << 4,
    WHY_OPTIONS_SUBJECT = 1 << 5,
    WHY_OPTIONS_SCALE = 1 << 6,
    WHY_OPTIONS_CHECK = 1 << 7,
    WHY_OPTIONS_TRACE = 1 << 8,
    WHY_OPTIONS_CALLS = 1 << 9,
    WHY_OPTIONS_SLICE = 1 << 10,
    WHY_OPTIONS_STATS = 1 << 11,
} WhyOptionSets;

/* The state of the program: its options, and what was loaded and looked up for them. It lasts as
 * long as the process. When a function that takes a WhyCli fails, it has either set `error` or been
 * refused an allocation from `memory`. */
typedef struct {
    WhyOutputFormat format;
    /* WHY_TIME_NONE for an end that was not given. */
    WhyRange range;
    char *track;
    char *event;
    char *filter;
    char *group_by;
    char *series;
    char *frame_name;
    /* Of --output or --markdown. */
    char *output;
    char *task;
    char *tid;
    char *slice;
    char *baseline;
    char *tolerance;
    /* Options that may be repeated. Each list ends with NULL, or is NULL. */
    char **scales;
    char **workers;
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
    gboolean hide_idle;
    gboolean own_code;
    gboolean fold_recursion;
    gboolean path;
    /* The arguments that are not options: file names, which for `table` follow the table's name. */
    char **operands;

    /* Parsed by the commands' validate functions from `scales` (as WhyScale), `workers` (as
     * WhyStaffing), `budgets` (as WhyBudget) and `tolerance` (as a share of the baseline's frame
     * times). */
    GArray *parsed_scales;
    GArray *parsed_workers;
    GArray *parsed_budgets;
    double parsed_tolerance;

    const WhyCapture *capture;
    /* The older capture of a command that compares, or NULL. */
    const WhyCapture *old_capture;
    /* Set by why_cli_find_scope() and why_cli_find_frames(). */
    WhyScope scope;
    WhyFrameSeries frames;
    WhyMemory *memory;
    GError *error;
} WhyCli;

typedef struct {
    const char *name;
    /* For --help, and translatable. */
    const char *operands;
    const char *summary;
    /* The number of operands needed. The last is the capture, and more files may follow it, except
     * for `diff`. */
    unsigned operand_count;
    unsigned option_sets;
    /* Refuses wrong usage before the capture is loaded. May be NULL. */
    bool (*validate)(WhyCli *cli);
    bool (*run)(WhyCli *cli);
} WhyCommand;

/* The commands. Each is in the file of its name, `folded` is with `table`, and `findings` with
 * `why`. */

bool why_cli_run_info(WhyCli *cli);
bool why_cli_validate_table(WhyCli *cli);
bool why_cli_run_table(WhyCli *cli);
bool why_cli_validate_calls(WhyCli *cli);
bool why_cli_run_folded(WhyCli *cli);
bool why_cli_run_path(WhyCli *cli);
bool why_cli_run_why(WhyCli *cli);
bool why_cli_run_findings(WhyCli *cli);
/* Prints the member "cause", after a comma. */
void why_cli_print_json_cause(const WhyCapture *capture, const WhyCauseSummary *cause);
/* Prints the findings of a series that failed a check, and why its worst frame took as long as it
 * did. In JSON those are the members "findings" and "why". */
bool why_cli_explain_failure(WhyCli *cli, const WhyFrameSeries *series);
bool why_cli_validate_what_if(WhyCli *cli);
bool why_cli_run_what_if(WhyCli *cli);
bool why_cli_run_diff(WhyCli *cli);
/* Prints the members "verdict", "figure", "sentence" and "cause". */
void why_cli_print_json_verdict(const WhyCli *cli, const char *before, const WhyDiff *diff);
bool why_cli_validate_check(WhyCli *cli);
bool why_cli_run_check(WhyCli *cli);
bool why_cli_validate_render(WhyCli *cli);
bool why_cli_run_render(WhyCli *cli);
bool why_cli_validate_export(WhyCli *cli);
bool why_cli_run_export(WhyCli *cli);

/* why-cli-options.c */

/* `arguments` begins with the command's name. */
bool why_cli_parse(WhyCli *cli, const WhyCommand *command, char **arguments);
/* Whether --from or --to is given. */
bool why_cli_has_range(const WhyCli *cli);
/* Refuses more than one of --frame, --task, --slice, --track and --tid. */
bool why_cli_validate_subject(WhyCli *cli);
/* Both set a WHY_ERROR_USAGE and return false. */
bool why_cli_misuse(WhyCli *cli, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define why_cli_refuse(cli, sentence) why_cli_misuse(cli, "%s", sentence)

/* why-cli-files.c */

/* A WhyInput for each path. */
GArray *why_cli_list_inputs(char *const *paths, unsigned count);
bool why_cli_apply_offsets(WhyCli *cli, GArray *inputs, char **paths);
/* Refuses --frame with --from or --to, and an output that would change one of the captures or
 * cannot be written. */
bool why_cli_validate_output(WhyCli *cli);
/* Writes to `output`. */
bool why_cli_save(WhyCli *cli, WhyContent content, void *data);

/* why-cli-lookup.c */

/* Sets `scope` from --from, --to and --track. */
bool why_cli_find_scope(WhyCli *cli);
/* Refuses a range that starts after the capture's end. */
bool why_cli_validate_start(WhyCli *cli);
/* The series that fit --frames and --series, the default first. The list may be empty. */
bool why_cli_list_series(WhyCli *cli, const WhyCapture *capture, WhySeriesList *list);
/* Sets `frames` to the first of those series, or leaves it of length 0. */
bool why_cli_find_frames(WhyCli *cli);
/* Says on standard error how frames were inferred, if they were. */
void why_cli_note_origin(const WhyFrameSeries *frames);
/* Finds the number of the frame that --frame names, or else of the longest in `frames`. */
bool why_cli_find_frame(WhyCli *cli, uint32_t *frame);
/* The critical path of what --frame, --task, --track or --tid names, or else of the longest frame,
 * within --from and --to. It needs `scope` and `frames`. */
WhyPath *why_cli_find_path(WhyCli *cli);
/* What the options of `why` ask about, or else what the recording was made for. It needs `scope`
 * and `frames`. */
bool why_cli_find_question(WhyCli *cli, WhyQuestion *question);
/* What is said where frames are needed and there are none. */
#define WHY_NO_FRAMES                                                                              \
    _("This capture marks no frames. Name the slices that are frames with --frames.")

/* why-cli-print.c */

/* Text from a capture, made safe for a terminal. It lasts as long as the process. */
const char *why_cli_printable(const char *text, size_t max_chars);
/* Prints `rows` with the columns of `table`, which must read the same type of record as the rows'
 * own table. Only text output stops after `max_text_rows`. */
void why_cli_print_rows(const WhyCli *cli, const WhyTable *table, const WhyTableRows *rows,
                        size_t max_text_rows);
/* Prints a command's last table. In JSON that is the member `key`, which ends the object. */
void why_cli_print_last(const WhyCli *cli, const char *key, const WhyTableRows *rows,
                        size_t max_text_rows);
/* These print the members of a JSON object one by one. `before` is "{" for the first, and else
 * ", ". WHY_TIME_NONE and NULL give null. */
void why_print_json_cell(const char *before, const char *key, WhyCell cell);
void why_print_json_integer(const char *before, const char *key, int64_t value);
void why_print_json_text(const char *before, const char *key, const char *text);
/* `texts` is an array of strings. */
void why_print_json_texts(const char *before, const char *key, const void *texts, size_t len);
