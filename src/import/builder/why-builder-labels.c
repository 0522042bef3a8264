/* Interns labels: the name, category and detail that many slices have in common. */
#include "why-staging.h"

#include "why-text.h"

static WhyStr add_key(WhyCapture *capture, WhyStr name)
{
    const char *text = why_capture_text(capture, name);
    const size_t len = strnlen(text, WHY_TEXT_EXAMINED_LEN);
    const size_t key_len = len < WHY_TEXT_EXAMINED_LEN ? why_name_key_length(text) : len;
    if (key_len == len)
        return name;
    /* An address is cut from inside its brackets. */
    return text[len - 1] == '>'
               ? why_strings_add_printf(capture->strings, "%.*s>", (int)key_len, text)
               : why_strings_add(capture->strings, text, key_len);
}

/* False when memory is refused. */
static bool set_name(WhyCapture *capture, WhyLabel *label, WhyStr name)
{
    const WhyStr key = add_key(capture, name);
    if (key == WHY_NONE)
        return false;
    label->name = name;
    label->key = key;
    label->hash = why_text_hash(why_capture_text(capture, key));
    return true;
}

static WhyLabelId add_label(WhyBuilder *builder, WhyStr name, WhyStr category, WhyStr detail)
{
    WhyCapture *capture = builder->capture;
    const WhyLabelId id = (WhyLabelId)capture->labels.len;
    if (id > WHY_LABEL_MASK) {
        why_strings_refuse_count(builder->memory, id);
        return WHY_NONE;
    }
    WhyLabel label = {.category = category,
                      .detail = detail,
                      .category_hash = why_text_hash(why_capture_text(capture, category))};
    return set_name(capture, &label, name) &&
                   why_column_push(builder->memory, &capture->labels, label)
               ? id
               : WHY_NONE;
}

/* Out of line, so that a hit in the cache of recent labels costs little. */
static __attribute__((noinline)) WhyLabelId find_label(WhyBuilder *builder, WhyStr name,
                                                       WhyStr category, WhyStr detail)
{
    if (name == WHY_NONE || category == WHY_NONE || detail == WHY_NONE)
        return WHY_NONE;
    uint32_t *slot =
        why_map_slot(builder->staging, &builder->label_of_name, why_pair(name, category));
    if (slot && *slot == WHY_NONE)
        *slot = add_label(builder, name, category, WHY_STR_EMPTY);
    if (slot && *slot != WHY_NONE && detail != WHY_STR_EMPTY) {
        slot = why_map_slot(builder->staging, &builder->label_of_detail, why_pair(*slot, detail));
        if (slot && *slot == WHY_NONE)
            *slot = add_label(builder, name, category, detail);
    }
    return slot ? *slot : WHY_NONE;
}

WhyLabelId why_builder_label(WhyBuilder *builder, WhyStr name, WhyStr category, WhyStr detail)
{
    if (name == WHY_STR_EMPTY || detail != WHY_STR_EMPTY)
        return find_label(builder, name, category, detail);
    WhyRecentLabel *recent = &builder->recent_labels[(name + category * 97) % WHY_RECENT_LABELS];
    if (G_UNLIKELY(recent->name != name || recent->category != category))
        *recent = (WhyRecentLabel){name, category, find_label(builder, name, category, detail)};
    return recent->label;
}

WhyLabelId why_builder_new_label(WhyBuilder *builder, WhyStr name, WhyStr detail, WhyTint tint)
{
    const WhyLabelId label = add_label(builder, name, WHY_STR_EMPTY, detail);
    if (label != WHY_NONE)
        builder->capture->labels.at[label].tint = tint;
    return why_builder_checked(builder, label);
}

void why_builder_rename_label(WhyBuilder *builder, WhyLabelId label, WhyStr name)
{
    why_builder_check(builder,
                      set_name(builder->capture, &builder->capture->labels.at[label], name));
}

WhyStr why_builder_get_key(const WhyBuilder *builder, WhyLabelId label)
{
    return builder->capture->labels.at[label].key;
}

void why_builder_mark_bookkeeping(WhyBuilder *builder, WhyLabelId label)
{
    builder->capture->labels.at[label].bookkeeping = true;
}
