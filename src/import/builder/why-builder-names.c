/* Names that Whylate gives: translated where they are shown, and English in keys. */
#include "why-staging.h"

#include <glib/gi18n-lib.h>

void why_builder_set_english_names(WhyBuilder *builder, bool english)
{
    builder->english_names = english;
}

const char *why_builder_translate(const WhyBuilder *builder, const char *english)
{
    return builder->english_names ? english : g_dgettext(GETTEXT_PACKAGE, english);
}

WhyOwnName why_builder_own_name(WhyBuilder *builder, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *english = g_strdup_vprintf(format, values);
    va_end(values);
    va_start(values, format);
    g_autofree char *shown = g_strdup_vprintf(why_builder_translate(builder, format), values);
    va_end(values);

    const WhyOwnName name = {why_builder_intern(builder, english),
                             why_builder_intern(builder, shown)};
    return name.english == WHY_NONE || name.shown == WHY_NONE ? (WhyOwnName){WHY_NONE, WHY_NONE}
                                                              : name;
}

WhyStr why_builder_own_text(WhyBuilder *builder, const char *english)
{
    return why_builder_printf(builder, "%s", why_builder_translate(builder, english));
}

WhyLabelId why_builder_own_label(WhyBuilder *builder, const char *english, WhyTint tint)
{
    return why_builder_new_label(builder, why_builder_own_text(builder, english), WHY_STR_EMPTY,
                                 tint);
}

WhyGroupId why_builder_own_part(WhyBuilder *builder, WhyGroupId process, const char *english)
{
    const WhyGroupId part =
        why_builder_part(builder, process, why_builder_intern(builder, english));
    if (part != WHY_NONE)
        builder->groups.at[part].title = why_builder_own_text(builder, english);
    return part;
}

WhyGroupId why_builder_derived_part(WhyBuilder *builder, WhyGroupId process, const char *english)
{
    const WhyGroupId part = why_builder_own_part(builder, process, english);
    if (part != WHY_NONE) {
        builder->groups.at[part].derived = true;
        why_builder_set_group_order(builder, part, INT64_MAX);
    }
    return part;
}

WhyTrackId why_builder_show_as(WhyBuilder *builder, WhyTrackId track, WhyOwnName name)
{
    if (track == WHY_NONE || name.shown == WHY_NONE)
        return WHY_NONE;
    why_builder_name_track(builder, track, name.shown);
    return track;
}
