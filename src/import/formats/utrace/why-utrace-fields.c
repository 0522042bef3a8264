/* Turns fields into what the builder takes: times, strings, labels and arguments. */
#include "why-utrace-private.h"

#include <inttypes.h>

bool why_utrace_report(WhyUtrace *reader, const WhyUtraceEvent *event, WhyProblem problem)
{
    WhyUtraceTally *tally = &reader->threads[event->stream].problems[problem];
    if (tally->count++ == 0)
        *tally = (WhyUtraceTally){1, event->packet, event->type};
    return true;
}

bool why_utrace_cover(WhyUtrace *reader, const WhyUtraceEvent *event, WhyTime time)
{
    if (time == WHY_TIME_NONE || !why_builder_cover(reader->builder, time, 0)) {
        why_utrace_report(reader, event, WHY_PROBLEM_BAD_TIME);
        return false;
    }
    reader->has_events = true;
    return true;
}

static WhyStr intern_value(WhyUtrace *reader, const WhyUtraceValue *value)
{
    why_utrace_append_value(g_string_truncate(reader->text, 0), value);
    return why_strings_add(reader->strings, reader->text->str, reader->text->len);
}

/* Older engines declare some strings as plain arrays. */
WhyStr why_utrace_string(WhyUtrace *reader, const WhyUtraceEvent *event, const char *field)
{
    const WhyUtraceField *found = why_utrace_field(event->type, field);
    const WhyUtraceBytes bytes = why_utrace_field_bytes(event, found);
    if (!found || bytes.len == 0)
        return WHY_STR_EMPTY;
    return intern_value(reader, &(WhyUtraceValue){WHY_VALUE_TEXT, found->size, .bytes = bytes});
}

WhyStr why_utrace_origin(WhyUtrace *reader, const WhyUtraceEvent *event, const char *file_field)
{
    const WhyStr file = why_utrace_string(reader, event, file_field);
    if (file == WHY_NONE || file == WHY_STR_EMPTY)
        return file;
    return why_strings_add_printf(reader->strings, "%s:%" PRId64,
                                  why_strings_get(reader->strings, file),
                                  why_utrace_signed(event, "Line"));
}

WhyArgsRef why_utrace_store_args(WhyUtrace *reader)
{
    WhyBytes *list = &reader->args;
    if (list->len > 0 && !why_args_put(reader->memory, list, WHY_STR_EMPTY, WHY_ARG_END))
        return WHY_NONE;
    const size_t len = list->len;
    list->len = 0;
    return why_builder_args(reader->builder, list->at, len);
}

WhyArgsRef why_utrace_origin_args(WhyUtrace *reader, WhyStr origin)
{
    if (origin == WHY_STR_EMPTY)
        return WHY_ARGS_NONE;
    return origin != WHY_NONE && why_args_put_number(reader->memory, &reader->args,
                                                     why_builder_intern(reader->builder, "source"),
                                                     WHY_ARG_INTERNED, origin)
               ? why_utrace_store_args(reader)
               : WHY_NONE;
}

WhyLabelId why_utrace_own_label(WhyUtrace *reader, const char *english)
{
    WhyBuilder *builder = reader->builder;
    const WhyStr name = why_builder_intern(builder, why_builder_translate(builder, english));
    return why_builder_label(builder, name, WHY_STR_EMPTY, WHY_STR_EMPTY);
}

static WhyLabelId make_label(WhyUtrace *reader, WhyStr name, WhyStr detail)
{
    return name == WHY_STR_EMPTY ? reader->nameless
                                 : why_builder_label(reader->builder, name, WHY_STR_EMPTY, detail);
}

static bool define_keys(WhyUtrace *reader, WhyUtraceTemplates *templates,
                        WhyUtraceTemplate *template, const WhyUtraceEvent *event)
{
    const WhyUtraceBytes names = why_utrace_bytes(event, "FieldNames");
    if (names.len == 0)
        return true;
    if (!why_utrace_unpack_cbor(names, &reader->values))
        why_utrace_report(reader, event, WHY_PROBLEM_BAD_VALUES);
    template->first_key = (uint32_t)templates->keys.len;
    template->key_count = (uint32_t)reader->values.len;
    for (size_t i = 0; i < reader->values.len; i++) {
        const WhyStr key = intern_value(reader, &reader->values.at[i]);
        if (key == WHY_NONE || !why_column_push(reader->memory, &templates->keys, key))
            return false;
    }
    return true;
}

bool why_utrace_define_template(WhyUtrace *reader, WhyUtraceTemplates *templates,
                                const WhyUtraceEvent *event, const char *id_field,
                                const char *name_field)
{
    WhyUtraceTemplate *template =
        why_utrace_ensure(reader->memory, &templates->table, why_utrace_number(event, id_field));
    const WhyStr name = why_utrace_string(reader, event, name_field);
    const WhyStr format = why_utrace_string(reader, event, "NameFormat");
    const WhyArgsRef args =
        why_utrace_origin_args(reader, why_utrace_origin(reader, event, "File"));
    if (!template || name == WHY_NONE || format == WHY_NONE || args == WHY_NONE)
        return false;
    if (name != WHY_STR_EMPTY)
        template->name = name;
    if (format != WHY_STR_EMPTY)
        template->format = format;
    if (args != WHY_ARGS_NONE)
        template->bare.args = args;
    if (template->name == WHY_STR_EMPTY) {
        const char *text = why_strings_get(reader->strings, template->format);
        template->name = why_strings_add(reader->strings, text, strcspn(text, "% (="));
    }
    template->bare.label = make_label(reader, template->name, WHY_STR_EMPTY);
    return template->bare.label != WHY_NONE && define_keys(reader, templates, template, event);
}

/* Formats the draft's values into its detail. The name stays the template's, so that statistics
 * count all instances of the template together. */
static bool name_draft(WhyUtrace *reader, const WhyUtraceTemplate *template,
                       const WhyUtraceValues *values, WhyUtraceDraft *draft)
{
    const char *name = why_strings_get(reader->strings, template->name);
    g_autoptr(GString) text = g_string_new(NULL);
    why_utrace_append_formatted(text, why_strings_get(reader->strings, template->format), values);
    const char *rest = text->str + (g_str_has_prefix(text->str, name) ? strlen(name) : 0);
    const WhyStr detail = why_strings_add_text(reader->strings, rest + strspn(rest, " "));
    draft->name = *name ? template->name : detail;
    draft->detail = *name ? detail : WHY_STR_EMPTY;
    if (detail != WHY_STR_EMPTY)
        draft->instance.label = WHY_NONE;
    return detail != WHY_NONE;
}

bool why_utrace_draft(WhyUtrace *reader, const WhyUtraceTemplates *templates, uint64_t id,
                      const WhyUtraceEvent *event, WhyBytes *lists, WhyUtraceDraft *draft)
{
    const WhyUtraceTemplate *template = why_utrace_find(&templates->table, id);
    *draft = (WhyUtraceDraft){.instance.label = reader->nameless};
    /* 0 is how the engine says that there is no name. */
    if (!template)
        return id == 0 || why_utrace_report(reader, event, WHY_PROBLEM_UNDEFINED_ID);
    draft->instance = template->bare;
    WhyUtraceValues values;
    if (!why_utrace_unpack_cbor(why_utrace_bytes(event, "Metadata"), &values))
        return why_utrace_report(reader, event, WHY_PROBLEM_BAD_VALUES);
    if (values.len == 0)
        return true;

    draft->has_values = true;
    draft->instance.args = (WhyArgsRef)(lists->len / WHY_ARGS_ALIGNMENT);
    bool ok = lists->len / WHY_ARGS_ALIGNMENT < WHY_NONE;
    for (size_t i = 0; ok && i < values.len; i++) {
        const WhyStr key = i < template->key_count
                               ? templates->keys.at[template->first_key + i]
                               : why_strings_add_printf(reader->strings, "%zu", i);
        ok = why_utrace_put_arg(reader->memory, lists, key, &values.at[i]);
    }
    do
        ok = ok && why_args_put(reader->memory, lists, WHY_STR_EMPTY, WHY_ARG_END);
    while (ok && lists->len % WHY_ARGS_ALIGNMENT != 0);
    return ok &&
           (template->format == WHY_STR_EMPTY || name_draft(reader, template, &values, draft));
}

bool why_utrace_resolve_draft(WhyUtrace *reader, WhyUtraceDraft *draft, WhyArgsRef lists)
{
    WhyUtraceInstance *instance = &draft->instance;
    const uint64_t args = (uint64_t)instance->args + (draft->has_values ? lists : 0);
    instance->args = (WhyArgsRef)args;
    if (instance->label == WHY_NONE)
        instance->label = make_label(reader, draft->name, draft->detail);
    return instance->label != WHY_NONE && args < WHY_NONE;
}
