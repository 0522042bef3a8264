#include "why-names.h"

#include "why-map.h"

WhyStr why_detail_key(const WhyCapture *capture, WhyStr detail)
{
    const char *text = why_capture_text(capture, detail);
    return text[strspn(text, "0123456789#.- ")] ? detail : WHY_STR_EMPTY;
}

static bool number(WhyMemory *memory, WhyNames *names, WhyMap *known, WhyName name, WhyNameId *id)
{
    *id = why_map_number(memory, known, why_pair(name.key, name.detail));
    return *id < names->list.len ||
           (*id != WHY_NONE && why_column_push(memory, &names->list, name));
}

bool why_names_init(WhyMemory *memory, const WhyCapture *capture, WhyNames *names)
{
    *names = (WhyNames){.of_label = why_memory_array(memory, WhyNameId, capture->labels.len),
                        .of_track = why_memory_array(memory, WhyNameId, capture->tracks.len)};
    WhyMap known = {0};
    bool ok = names->of_label && names->of_track;
    for (size_t i = 0; ok && i < capture->labels.len; i++) {
        const WhyLabel *label = &capture->labels.at[i];
        ok = number(memory, names, &known,
                    (WhyName){label->name, label->key, why_detail_key(capture, label->detail)},
                    &names->of_label[i]);
    }
    for (size_t i = 0; ok && i < capture->tracks.len; i++) {
        const WhyStr name = capture->tracks.at[i].name;
        ok = number(memory, names, &known, (WhyName){name, name, WHY_STR_EMPTY},
                    &names->of_track[i]);
    }
    why_map_clear(memory, &known);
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
