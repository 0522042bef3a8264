/* Numbers the names of labels and tracks, for why-names.h. */
#include "why-names.h"

WhyStr why_detail_key(const WhyCapture *capture, WhyStr detail)
{
    const char *text = why_capture_text(capture, detail);
    size_t len = strlen(text);
    const size_t whole = len;
    while (len > 0 && g_ascii_isdigit(text[len - 1]))
        len--;
    return len < whole && (len == 0 || strchr(" #", text[len - 1])) ? WHY_STR_EMPTY : detail;
}

static bool find_or_add(WhyMemory *memory, WhyNames *names, WhyMap *known, WhyName name,
                        WhyNameId *id)
{
    uint32_t *slot = why_map_slot(memory, known, why_pair(name.key, name.detail));
    if (!slot)
        return false;
    /* A new slot holds WHY_NONE, the greatest id, so MIN() gives it the next free id. */
    *id = *slot = MIN(*slot, (WhyNameId)names->list.len);
    return *id < names->list.len || why_column_push(memory, &names->list, name);
}

bool why_names_init(WhyMemory *memory, const WhyCapture *capture, WhyNames *names)
{
    *names = (WhyNames){.of_label = why_memory_array(memory, WhyNameId, capture->labels.len),
                        .of_track = why_memory_array(memory, WhyNameId, capture->tracks.len)};
    WhyMap known = {0};
    bool ok = names->of_label && names->of_track;
    for (size_t i = 0; ok && i < capture->labels.len; i++) {
        const WhyLabel *label = &capture->labels.at[i];
        ok = find_or_add(memory, names, &known,
                         (WhyName){label->name, label->key, why_detail_key(capture, label->detail)},
                         &names->of_label[i]);
    }
    for (size_t i = 0; ok && i < capture->tracks.len; i++) {
        const WhyStr name = capture->tracks.at[i].name;
        ok = find_or_add(memory, names, &known, (WhyName){name, name, WHY_STR_EMPTY},
                         &names->of_track[i]);
    }
    why_map_clear(memory, &known);
    return ok;
}

bool why_names_single_out(WhyMemory *memory, const WhyCapture *capture, WhyNames *names,
                          WhyStr name)
{
    const WhyLabel *labels = capture->labels.at;
    bool exists = false;
    for (size_t i = 0; i < capture->labels.len; i++)
        exists |= labels[i].name == name;
    WhyMap added = {0};
    bool ok = true;
    for (size_t i = 0; exists && ok && i < capture->labels.len; i++) {
        const WhyName shared = names->list.at[names->of_label[i]];
        const WhyName own = {labels[i].name, labels[i].name, shared.detail};
        if ((own.name == name) != (shared.key == name))
            ok = find_or_add(memory, names, &added, own, &names->of_label[i]);
    }
    why_map_clear(memory, &added);
    return ok;
}

char *why_name_dup_text(const WhyCapture *capture, WhyStr name, WhyStr detail)
{
    return g_strconcat(why_capture_text(capture, name), detail == WHY_STR_EMPTY ? NULL : " · ",
                       why_capture_text(capture, detail), NULL);
}

char *why_names_dup_text(const WhyCapture *capture, const WhyNames *names, WhyNameId id)
{
    return why_name_dup_text(capture, names->list.at[id].key, names->list.at[id].detail);
}
