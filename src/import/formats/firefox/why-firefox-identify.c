/* Tells Firefox's two layouts from each other and from other JSON, whatever the order of keys. */
#include "why-firefox-private.h"

const WhyOutlineNode *why_firefox_find_profile(const WhyOutline *outline)
{
    const WhyOutlineNode *document = outline->nodes.len > 0 ? outline->nodes.at : NULL;
    const WhyOutlineNode *wrapped = why_outline_get(document, "profile");
    return why_outline_is(wrapped, '{') ? wrapped : document;
}

static const char *layout_of_thread(const WhyOutlineNode *thread)
{
    static const char *const tables[] = {"samples", "markers", "stackTable", "frameTable"};
    if (why_outline_get(thread, "stringArray") || why_outline_get(thread, "funcTable"))
        return WHY_FIREFOX_PROCESSED;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const WhyOutlineNode *table = why_outline_get(thread, tables[i]);
        if (why_outline_is(why_outline_get(table, "schema"), '{'))
            return WHY_FIREFOX_GECKO;
        if (why_outline_get(table, "length"))
            return WHY_FIREFOX_PROCESSED;
    }
    return NULL;
}

/* The layout's id, or NULL if the keys so far do not tell. `is_complete` says that no more will
 * come. */
static const char *find_layout(const WhyOutlineNode *profile, bool is_complete)
{
    const WhyOutlineNode *meta = why_outline_get(profile, "meta");
    const WhyOutlineNode *threads = why_outline_get(profile, "threads");
    if (why_outline_get(meta, "preprocessedProfileVersion"))
        return WHY_FIREFOX_PROCESSED;
    WHY_EACH_CHILD (thread, threads)
        if (layout_of_thread(thread))
            return layout_of_thread(thread);
    const bool has_start = why_outline_get(meta, "startTime") && why_outline_get(meta, "interval");
    return is_complete && why_outline_get(meta, "version") && (threads || has_start)
               ? WHY_FIREFOX_GECKO
               : NULL;
}

bool why_firefox_find_variant(WhyBuilder *builder, WhyStream *stream, const char **variant)
{
    WhyMemory *memory = why_builder_get_memory(builder);
    /* Outlining interns nothing, so it needs no string cache. */
    WhyJson json = {.kernels = why_json_kernels()[0], .memory = memory};
    WhyOutline outline = {0};
    bool ok = true;
    const char *layout = NULL;
    /* Each round starts over with four times the text, which keeps the total cost linear. */
    for (size_t size = WHY_STREAM_HEAD_SIZE; !layout; size *= 4) {
        WhyBytes *text = why_stream_look_ahead(stream, memory, size);
        ok = text && why_outline_scan(&outline, &json, text, WHY_OUTLINE_TO_IDENTIFY);
        if (!ok || outline.ending == WHY_OUTLINE_FOREIGN)
            break;
        const bool is_complete = outline.ending != WHY_OUTLINE_CUT || text->len < size;
        layout = find_layout(why_firefox_find_profile(&outline), is_complete);
        if (is_complete)
            break;
    }
    if (layout)
        *variant = layout;
    why_column_clear(memory, &outline.nodes);
    why_json_clear(&json);
    return ok;
}
