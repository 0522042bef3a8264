/* Tells Firefox's two layouts from each other and from other JSON, whatever the order of keys. */
#include "why-firefox-private.h"

const WhyNode *why_firefox_find_profile(const WhyOutline *outline)
{
    const WhyNode *document = outline->nodes.len > 0 ? outline->nodes.at : NULL;
    const WhyNode *wrapped = why_node_get(document, "profile");
    return why_node_is(wrapped, '{') ? wrapped : document;
}

static WhyFirefoxLayout layout_of_thread(const WhyNode *thread)
{
    static const char *const tables[] = {"samples", "markers", "stackTable", "frameTable"};
    if (why_node_get(thread, "stringArray") || why_node_get(thread, "funcTable"))
        return WHY_FIREFOX_PROCESSED;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const WhyNode *table = why_node_get(thread, tables[i]);
        if (why_node_is(why_node_get(table, "schema"), '{'))
            return WHY_FIREFOX_GECKO;
        if (why_node_get(table, "length"))
            return WHY_FIREFOX_PROCESSED;
    }
    return WHY_FIREFOX_NONE;
}

/* `is_all` says that no more keys will come. */
static WhyFirefoxLayout find_layout(const WhyNode *profile, bool is_all)
{
    const WhyNode *meta = why_node_get(profile, "meta");
    const WhyNode *threads = why_node_get(profile, "threads");
    if (why_node_get(meta, "preprocessedProfileVersion"))
        return WHY_FIREFOX_PROCESSED;
    WHY_EACH_CHILD (thread, threads)
        if (layout_of_thread(thread) != WHY_FIREFOX_NONE)
            return layout_of_thread(thread);
    const bool has_start = why_node_get(meta, "startTime") && why_node_get(meta, "interval");
    return is_all && why_node_get(meta, "version") && (threads || has_start) ? WHY_FIREFOX_GECKO
                                                                             : WHY_FIREFOX_NONE;
}

bool why_firefox_identify(WhyBuilder *builder, WhyStream *stream, WhyFirefoxLayout *layout)
{
    WhyMemory *memory = why_builder_get_memory(builder);
    /* Outlining interns nothing, so it needs no string cache. */
    WhyJson json = {.kernels = why_json_kernels()[0], .memory = memory};
    WhyOutline outline = {0};
    bool ok = true;
    *layout = WHY_FIREFOX_NONE;
    /* Growing fourfold keeps the cost of starting over small. */
    for (size_t size = WHY_STREAM_HEAD_SIZE; *layout == WHY_FIREFOX_NONE; size *= 4) {
        WhyBytes *text = why_stream_look_ahead(stream, memory, size);
        ok = text && why_outline_scan(&outline, &json, text, WHY_OUTLINE_TO_IDENTIFY);
        if (!ok || outline.ending == WHY_OUTLINE_FOREIGN)
            break;
        const bool is_all = outline.ending != WHY_OUTLINE_CUT || text->len < size;
        *layout = find_layout(why_firefox_find_profile(&outline), is_all);
        if (is_all)
            break;
    }
    why_column_clear(memory, &outline.nodes);
    why_json_clear(&json);
    return ok;
}
