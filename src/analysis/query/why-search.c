/* Parses the queries that why-search.h describes, and matches slices against them on all cores. */
#include "why-search.h"

#include "why-parallel.h"
#include "why-slices.h"
#include "why-text.h"

#include <stdatomic.h>

#define WORD_BITS 64
/* The slices in one thread's batch. As a multiple of WORD_BITS, no two batches share a word. */
#define PART_LEN (WORD_BITS << 10)

/* In the order of the prefixes in add_term(). */
typedef enum {
    TERM_ANYWHERE,
    TERM_NAME,
    TERM_WHOLE_NAME,
    TERM_CATEGORY,
    TERM_TRACK,
    TERM_ARGUMENT
} TermKind;

typedef enum { VERDICT_UNKNOWN, VERDICT_NO, VERDICT_YES } Verdict;

/* Case-folded text to look for. `verdicts` caches, for each WhyStr, whether it has the text. */
typedef struct {
    char *folded;
    _Atomic uint8_t *verdicts;
    /* Whether the text could be part of an integer, so that integers must be formatted. */
    bool numeric;
} Needle;

typedef struct {
    TermKind kind;
    Needle text;
    /* The key of a term "arg:key=value". */
    Needle key;
    WhyStr whole_name;
} Term;

typedef struct {
    const WhyCapture *capture;
    WhyMemory *scratch;
    /* What a term without a prefix is. */
    TermKind plain;
    WHY_COLUMN(Term) terms;
    /* Owns the needles' texts. */
    GPtrArray *texts;
    bool limits_duration;
    WhyTime shortest;
    WhyTime longest;
    /* A bit for each slice. */
    uint64_t *matches;
} Search;

static bool init_needle(const Search *search, Needle *needle, const char *text, gssize len)
{
    needle->folded = g_utf8_casefold(text, len);
    g_ptr_array_add(search->texts, needle->folded);
    needle->numeric = needle->folded[strspn(needle->folded, "-0123456789")] == '\0';
    needle->verdicts = why_memory_array(search->scratch, _Atomic uint8_t,
                                        why_strings_count(search->capture->strings));
    return needle->verdicts != NULL;
}

static bool add_duration_limit(Search *search, const char *comparison, GError **error)
{
    const bool inclusive = comparison[1] == '=';
    WhyTime limit;
    if (!why_time_parse(comparison + (inclusive ? 2 : 1), &limit, error))
        return false;
    search->limits_duration = true;
    if (*comparison == '>')
        search->shortest = MAX(search->shortest, inclusive ? limit : limit + 1);
    else
        search->longest = MIN(search->longest, inclusive ? limit : limit - 1);
    return true;
}

static bool add_term(Search *search, const char *word, bool literal, GError **error)
{
    static const char *const prefixes[] = {"", "name:", "name=", "cat:", "track:", "arg:"};
    if (!literal && (g_str_has_prefix(word, "dur>") || g_str_has_prefix(word, "dur<")))
        return add_duration_limit(search, word + strlen("dur"), error);

    Term term = {.kind = TERM_ANYWHERE};
    for (TermKind kind = TERM_NAME; kind <= TERM_ARGUMENT && !literal; kind++)
        if (g_str_has_prefix(word, prefixes[kind]))
            term.kind = kind;
    word += strlen(prefixes[term.kind]);
    term.kind = term.kind == TERM_ANYWHERE ? search->plain : term.kind;
    term.whole_name = why_capture_find_name(search->capture, word);
    const char *equals = term.kind == TERM_ARGUMENT ? strchr(word, '=') : NULL;
    return init_needle(search, &term.text, equals ? equals + 1 : word, -1) &&
           (!equals || init_needle(search, &term.key, word, equals - word)) &&
           why_column_push(search->scratch, &search->terms, term);
}

static bool parse_query(Search *search, const char *query, GError **error)
{
    /* People write "dur > 2 ms" too. */
    g_autoptr(GRegex) spaced = g_regex_new(
        "(?<!\\S)dur\\s*([<>]=?)\\s*([0-9.]*)(?:\\s*(ns|us|µs|ms|s)(?!\\S))?", 0, 0, NULL);
    g_autofree char *normalized = g_regex_replace(spaced, query, -1, 0, "dur\\1\\2\\3", 0, NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    for (const char *at = normalized ? normalized : query; *(at += strspn(at, " \t"));) {
        const bool literal = *at == '"';
        g_string_truncate(word, 0);
        for (bool quoted = false; *at && (quoted || !strchr(" \t", *at)); at++) {
            if (quoted && at[0] == '"' && at[1] == '"')
                g_string_append_c(word, *at++);
            else if (*at == '"')
                quoted = !quoted;
            else
                g_string_append_c(word, *at);
        }
        if (!add_term(search, word->str, literal, error))
            return false;
    }
    return true;
}

static inline bool in_string(const Search *search, const Needle *needle, WhyStr string)
{
    Verdict verdict = atomic_load_explicit(&needle->verdicts[string], memory_order_relaxed);
    if (G_UNLIKELY(verdict == VERDICT_UNKNOWN)) {
        const char *text = why_capture_text(search->capture, string);
        verdict = why_text_contains(text, needle->folded) ? VERDICT_YES : VERDICT_NO;
        atomic_store_explicit(&needle->verdicts[string], (uint8_t)verdict, memory_order_relaxed);
    }
    return verdict == VERDICT_YES;
}

static bool in_value(const Search *search, const Needle *needle, const WhyArg *arg)
{
    if (arg->interned != WHY_NONE)
        return in_string(search, needle, arg->interned);
    if ((arg->type == WHY_ARG_INTEGER || arg->type == WHY_ARG_NEGATIVE_INTEGER) && !needle->numeric)
        return false;
    char buffer[WHY_ARG_TEXT_SIZE];
    return why_text_contains(why_arg_format(arg, buffer), needle->folded);
}

typedef struct {
    const Search *search;
    const Term *term;
} PathQuestion;

static bool leaf_differs(const char *path, const WhyArg *arg, void *data)
{
    const PathQuestion *question = data;
    return !in_value(question->search, &question->term->text, arg) ||
           !why_text_contains(path, question->term->key.folded);
}

static bool in_arguments(const Search *search, const Term *term, WhySliceId slice)
{
    WhyArgReader args = why_slice_args(search->capture, slice);
    bool found = false;
    for (WhyArg arg; !found && args.next && why_args_next(&args, &arg);)
        found = in_value(search, &term->text, &arg) ||
                (term->kind == TERM_ARGUMENT && in_string(search, &term->text, arg.key));
    if (!found || !term->key.folded)
        return found;
    /* Spelling out key paths is slow, so it is done only once the value has been found. */
    return !why_args_foreach_leaf(why_slice_args(search->capture, slice), leaf_differs,
                                  &(PathQuestion){search, term});
}

static bool matches_term(const Search *search, const Term *term, WhySliceId slice)
{
    const WhyLabel *label = why_slice_label(search->capture, slice);
    switch (term->kind) {
    case TERM_ANYWHERE:
        return in_string(search, &term->text, label->name) || in_arguments(search, term, slice);
    case TERM_NAME:
        return in_string(search, &term->text, label->name) ||
               in_string(search, &term->text, label->detail);
    case TERM_WHOLE_NAME:
        return label->name == term->whole_name;
    case TERM_CATEGORY:
        return in_string(search, &term->text, label->category);
    case TERM_ARGUMENT:
        return in_arguments(search, term, slice);
    case TERM_TRACK:
        break;
    }
    return true;
}

static void search_run(const Search *search, WhyTrackId track, WhySliceRun run)
{
    const WhyCapture *capture = search->capture;
    const Term *terms = search->terms.at;
    for (unsigned i = 0; i < search->terms.len; i++)
        if (terms[i].kind == TERM_TRACK && !why_track_matches(capture, track, terms[i].text.folded))
            return;

    for (WhySliceId slice = run.first; slice < run.end; slice++) {
        const WhyTime duration = why_slice_duration(capture, slice);
        /* Samples never match. A search finds the slices of their stack frames instead. */
        bool matches = why_slice_kind(capture, slice) != WHY_SLICE_SAMPLE &&
                       (!search->limits_duration ||
                        (duration >= search->shortest && duration <= search->longest &&
                         !why_slice_is_unfinished(capture, slice)));
        for (unsigned i = 0; matches && i < search->terms.len; i++)
            matches = matches_term(search, &terms[i], slice);
        search->matches[slice / WORD_BITS] |= (uint64_t)matches << slice % WORD_BITS;
    }
}

static bool search_part(size_t part, void *data)
{
    const Search *search = data;
    const WhyCapture *capture = search->capture;
    const WhySliceId end = (WhySliceId)MIN((part + 1) * PART_LEN, capture->slices.len);
    for (WhySliceRun run = {(WhySliceId)(part * PART_LEN), 0}; run.first < end;
         run.first = run.end) {
        const WhyTrackId track = why_slice_track(capture, run.first);
        run.end = MIN(why_track_slices(&capture->tracks.at[track]).end, end);
        search_run(search, track, run);
    }
    return true;
}

static const uint64_t *find_matches(Search search, const char *query, GCancellable *cancellable,
                                    GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    const size_t len = search.capture->slices.len;
    search.texts = texts;
    search.longest = INT64_MAX;
    if (!parse_query(&search, query, error))
        return NULL;
    search.matches = why_memory_array(search.scratch, uint64_t, len / WORD_BITS + 1);
    return search.matches && why_parallel_run(why_parallel_width(), len / PART_LEN + 1, search_part,
                                              &search, cancellable)
               ? search.matches
               : NULL;
}

const uint64_t *why_search_as_filter(WhyMemory *memory, const WhyCapture *capture,
                                     const char *query, GCancellable *cancellable, GError **error)
{
    return find_matches((Search){capture, memory, .plain = TERM_NAME}, query, cancellable, error);
}

void why_search_explain_failure(GError *of_query, WhyMemory *memory, GCancellable *cancellable,
                                GError **error)
{
    if (of_query)
        g_propagate_error(error, of_query);
    else
        why_memory_explain_failure(memory, cancellable, error);
}

static bool list_matches(const uint64_t *matches, size_t len, WhyList *found)
{
    for (size_t word = 0; word <= len / WORD_BITS; word++)
        for (uint64_t bits = matches[word]; bits; bits &= bits - 1)
            if (!why_column_push(found->memory, &found->items,
                                 (WhySliceId)(word * WORD_BITS + __builtin_ctzll(bits))))
                return false;
    return true;
}

WhyList *why_search(const WhyCapture *capture, const char *query, GCancellable *cancellable,
                    GError **error)
{
    g_autoptr(WhyMemory) scratch = why_memory_new_scratch(cancellable);
    g_autoptr(WhyList) found = why_list_new();
    g_autoptr(GError) cause = NULL;
    const uint64_t *matches = find_matches((Search){capture, scratch, .plain = TERM_ANYWHERE},
                                           query, cancellable, &cause);
    if (matches && list_matches(matches, capture->slices.len, found))
        return g_steal_pointer(&found);
    why_search_explain_failure(g_steal_pointer(&cause), found->memory, cancellable, error);
    return NULL;
}
