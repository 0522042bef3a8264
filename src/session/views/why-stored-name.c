/* Maps translated slice names to the English names that views store (see why-stored-name.h). */
#include "why-stored-name.h"

#include "why-slices.h"

#include <glib/gi18n-lib.h>

typedef struct {
    /* As the importer hands it to gettext. A number may follow the key, as " %s". */
    const char *message;
    const char *english;
    /* What older views hold. It stays as it is when the translation changes. */
    const char *german;
} OwnName;

#define PLAIN(english, german) english, english, german

/* The names that Whylate gives to slices. */
static const OwnName own_names[] = {
    {PLAIN("(anonymous)", "(anonym)")},
    {PLAIN("(no name)", "(ohne Namen)")},
    {PLAIN("(no stack)", "(kein Stapel)")},
    {PLAIN("Asleep", "Schläft")},
    {PLAIN("Coroutine", "Koroutine")},
    {PLAIN("Flip", "Flip")},
    {PLAIN("GPU work", "GPU-Arbeit")},
    {PLAIN("Preempted", "Verdrängt")},
    {PLAIN("Runnable", "Bereit")},
    {PLAIN("Running", "Laufend")},
    {PLAIN("Sleeping", "Schlafend")},
    {PLAIN("Task", "Task")},
    {PLAIN("Uninterruptible", "Nicht unterbrechbar")},
    {PLAIN("Unknown", "Unbekannt")},
    {PLAIN("Vsync", "Vsync")},
    {PLAIN("Waiting for a fence", "Wartet auf einen Fence")},
    {PLAIN("Waiting for another thread", "Wartet auf einen anderen Thread")},
    {PLAIN("Waiting for tasks", "Wartet auf Tasks")},
    {PLAIN("Waiting for the GPU", "Wartet auf die GPU")},
    {"Stage %s", "Stage", "Stufe"},
    {"Thread %s", "Thread", "Thread"},
};

static char *dup_shown_key(const OwnName *own)
{
    const char *shown = _(own->message);
    return g_strndup(shown, strlen(shown) - (g_str_has_suffix(shown, " %s") ? strlen(" %s") : 0));
}

const char *why_stored_name_of(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(own_names); i++) {
        g_autofree char *shown = dup_shown_key(&own_names[i]);
        if (strcmp(shown, key) == 0)
            return own_names[i].english;
    }
    return key;
}

/* Whether `name` is `key`, with or without a space and a number after it. */
static bool has_key(const char *name, const char *key)
{
    const char *rest = g_str_has_prefix(name, key) ? name + strlen(key) : NULL;
    return rest && (!*rest || (*rest == ' ' && !rest[1 + strspn(rest + 1, "0123456789")]));
}

static WhyStr find_on_track(const WhyCapture *capture, WhyTrackId track, const char *name)
{
    const WhyStr wanted = why_capture_find_name(capture, name);
    const WhySliceRun run = why_track_slices(&capture->tracks.at[track]);
    WhyStr of_name = WHY_NONE;
    for (WhySliceId slice = run.first; wanted != WHY_NONE && slice < run.end; slice++) {
        const WhyLabel *label = why_slice_label(capture, slice);
        if (label->key == wanted)
            return wanted;
        if (label->name == wanted)
            of_name = label->key;
    }
    return of_name;
}

WhyStr why_stored_name_find_key(const WhyCapture *capture, WhyTrackId track, const char *stored)
{
    WhyStr key = find_on_track(capture, track, stored);
    for (size_t i = 0; key == WHY_NONE && i < G_N_ELEMENTS(own_names); i++) {
        const OwnName *own = &own_names[i];
        if (!has_key(stored, own->english) && !has_key(stored, own->german))
            continue;
        g_autofree char *shown = dup_shown_key(own);
        key = find_on_track(capture, track, shown);
        /* A capture's own slices may have the very name of a translation. */
        if (key == WHY_NONE)
            key = find_on_track(capture, track, own->german);
    }
    return key;
}
