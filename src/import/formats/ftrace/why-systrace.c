/* Reads systrace's HTML, which holds a viewer and the trace. Old versions put the trace in a
 * JavaScript string. New ones have a <script> element for each part, which is kernel text or
 * JSON. */
#include "why-ftrace.h"

#include "why-ftrace-private.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

#define OLD_OPENER "var linuxPerfData = \"\\"
#define NEW_OPENER "<script class=\"trace-data\" type=\"application/text\">"
#define NEW_CLOSER "</script>"
/* Marks the part that holds only clock syncs, on the clock of the machine that ran systrace. */
#define CONTROLLER_CLOCK "\"clock-domain\": \"SYSTRACE\""

typedef struct {
    WhyBuilder *builder;
    const WhyLoadOptions *options;
    const WhyFormat *json;
    WHY_COLUMN(WhyEmbeddedText) parts;
    bool has_json;
} SystracePage;

bool why_systrace_recognize(const uint8_t *head, size_t len)
{
    WhyChars text = {(const char *)head, (const char *)head + len};
    WhyChars line = {text.at, text.at};
    while (line.at == line.end && text.at < text.end)
        line = why_ftrace_take_line(&text);
    const char *const openers[] = {"<!doctype html", "<html", "<!--", "<script"};
    for (size_t i = 0; i < G_N_ELEMENTS(openers); i++)
        if (why_chars_len(line) >= strlen(openers[i]) &&
            g_ascii_strncasecmp(line.at, openers[i], strlen(openers[i])) == 0)
            return true;
    return false;
}

/* Decodes the string in place, up to the line that ends it. Each line ends with "\n\". */
static void decode_old_part(char *out, WhyChars *text, WhyEmbeddedText *part, uint64_t *lines)
{
    part->text = out;
    part->is_cut = true;
    while (part->is_cut && text->at < text->end) {
        WhyChars line = why_ftrace_take_line(text);
        const bool has_break = text->at[-1] == '\n';
        ++*lines;
        if (why_chars_len(line) >= 2 && memcmp(line.end - 2, "\";", 2) == 0) {
            part->is_cut = false;
            line.end -= 2;
        } else if (line.at < line.end && line.end[-1] == '\\') {
            line.end--;
        }
        if (why_chars_len(line) >= 2 && memcmp(line.end - 2, "\\n", 2) == 0)
            line.end -= 2;
        memmove(out, line.at, why_chars_len(line));
        out += why_chars_len(line);
        if (has_break)
            *out++ = '\n';
    }
    part->len = out - part->text;
}

static void find_new_part(WhyChars *text, WhyEmbeddedText *part, uint64_t *lines)
{
    const char *closer = memmem(text->at, why_chars_len(*text), NEW_CLOSER, strlen(NEW_CLOSER));
    part->text = text->at;
    part->is_cut = !closer;
    text->at = closer ? closer : text->end;
    part->len = text->at - part->text;
    for (const char *at = part->text; (at = memchr(at, '\n', text->at - at)); at++)
        ++*lines;
}

/* The viewer's own code has the openers too, but not at the start of a line. */
static bool find_parts(SystracePage *page, WhyBytes *file)
{
    char *const start = (char *)file->at;
    uint64_t lines = 0;
    for (WhyChars text = {start, start + file->len}; text.at < text.end;) {
        WhyChars line = why_ftrace_take_line(&text);
        WhyEmbeddedText part = {.lines_before = ++lines};
        why_chars_take(&line, WHY_LITERAL(NEW_CLOSER));
        if (why_chars_equal(line, WHY_LITERAL(OLD_OPENER))) {
            decode_old_part(start + (text.at - start), &text, &part, &lines);
        } else if (why_chars_take(&line, WHY_LITERAL(NEW_OPENER))) {
            if (line.at < line.end) {
                text.at = line.at;
                part.lines_before = --lines;
            }
            find_new_part(&text, &part, &lines);
        } else {
            continue;
        }
        if (!why_column_push(why_builder_get_memory(page->builder), &page->parts, part))
            return false;
    }
    return true;
}

static void report_part(const SystracePage *page, const WhyEmbeddedText *part, WhyProblem problem)
{
    g_autofree char *place =
        g_strdup_printf(_("line %s"), why_text_count(part->lines_before + 1).text);
    why_report_add(why_builder_get_report(page->builder), problem, 1, place);
}

static bool is_recognized_by(bool (*recognize)(const uint8_t *, size_t),
                             const WhyEmbeddedText *part)
{
    return recognize((const uint8_t *)part->text, MIN(part->len, WHY_STREAM_HEAD_SIZE));
}

static bool read_json(SystracePage *page, const WhyEmbeddedText *part)
{
    if (memmem(part->text, part->len, CONTROLLER_CLOCK, strlen(CONTROLLER_CLOCK))) {
        report_part(page, part, WHY_PROBLEM_UNREAD_EVENT);
        return true;
    }
    g_autoptr(GInputStream) input =
        g_memory_input_stream_new_from_data(part->text, (gssize)part->len, NULL);
    g_autoptr(WhyStream) stream =
        why_stream_new(input, NULL, why_builder_get_cancellable(page->builder));
    g_autoptr(GError) refusal = NULL;
    const bool read = page->json->read(page->builder, stream, page->options, &refusal);
    page->has_json |= read;
    if (refusal)
        report_part(page, part, WHY_PROBLEM_UNREAD_BLOCK);
    return read || refusal;
}

bool why_systrace_read(WhyBuilder *builder, WhyStream *stream, const WhyLoadOptions *options,
                       GError **error)
{
    SystracePage page = {
        .builder = builder, .options = options, .json = options->find_format("chrome-json")};
    WhyMemory *memory = why_builder_get_memory(builder);
    WhyBytes *file = why_stream_look_ahead(stream, memory, SIZE_MAX);
    if (!file)
        return false;
    uint64_t event_count = 0;
    bool ok = find_parts(&page, file);
    /* JSON first, so that the kernel's threads can be matched with its own. */
    for (size_t i = 0; ok && i < page.parts.len; i++)
        ok = !is_recognized_by(page.json->recognize, &page.parts.at[i]) ||
             read_json(&page, &page.parts.at[i]);
    for (size_t i = 0; ok && i < page.parts.len; i++) {
        WhyEmbeddedText *part = &page.parts.at[i];
        part->joins_others = page.has_json;
        if (is_recognized_by(page.json->recognize, part))
            continue;
        if (is_recognized_by(why_ftrace_recognize, part))
            ok = why_ftrace_read_embedded(builder, part, options, &event_count);
        else
            report_part(&page, part, WHY_PROBLEM_UNREAD_BLOCK);
    }
    if (ok && page.parts.len > 0 && page.parts.at[page.parts.len - 1].is_cut)
        report_part(&page, &page.parts.at[page.parts.len - 1], WHY_PROBLEM_UNCLOSED_BLOCK);
    why_column_clear(memory, file);
    why_column_clear(memory, &page.parts);
    if (!ok || page.has_json || event_count > 0)
        return ok;
    why_ftrace_explain_no_events(
        builder, _("The file is HTML, but holds no trace in the form that systrace writes."),
        error);
    return false;
}
