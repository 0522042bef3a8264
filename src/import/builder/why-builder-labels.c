/* Interns labels: the name, category and detail that many slices have in common. */
#include "why-staging.h"

#include "why-text.h"

static WhyLabelId add_label(WhyBuilder *builder, WhyStr name, WhyStr category, WhyStr detail)
{
    WhyCapture *capture = builder->capture;
    const char *text = why_capture_text(capture, name);
    const WhyStr key = strnlen(text, WHY_TEXT_EXAMINED_LEN) == WHY_TEXT_EXAMINED_LEN
                           ? name
                           : why_strings_add(capture->strings, text, why_name_key_length(text));
    const WhyLabelId id = (WhyLabelId)capture->labels.len;
    if (id > WHY_LABEL_MASK)
        why_strings_refuse_count(builder->memory, id);
    if (key == WHY_NONE || id > WHY_LABEL_MASK)
        return WHY_NONE;
    const WhyLabel label = {.name = name,
                            .key = key,
                            .category = category,
                            .detail = detail,
                            .hash = why_text_hash(why_capture_text(capture, key)),
                            .category_hash = why_text_hash(why_capture_text(capture, category))};
    return why_column_push(builder->memory, &capture->labels, label) ? id : WHY_NONE;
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

WhyStr why_builder_get_key(const WhyBuilder *builder, WhyLabelId label)
{
    return builder->capture->labels.at[label].key;
}

void why_builder_mark_bookkeeping(WhyBuilder *builder, WhyLabelId label)
{
    builder->capture->labels.at[label].bookkeeping = true;
}
