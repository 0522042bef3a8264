#include "why-handover.h"

#include "why-inputs.h"

static bool is_same_source(const WhyCapture *old, const WhyCapture *capture, uint32_t source)
{
    return source < old->sources.len && source < capture->sources.len &&
           strcmp(why_capture_text(old, old->sources.at[source].name),
                  why_capture_text(capture, capture->sources.at[source].name)) == 0;
}

static void copy_flags(const WhyTrackList *old, WhyItem was, WhyTrackList *tracks, WhyItem item)
{
    static const WhyItemFlag flags[] = {WHY_ITEM_COLLAPSED, WHY_ITEM_HIDDEN, WHY_ITEM_PINNED};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        const bool on = why_track_list_has(old, was, flags[i]);
        if (on != why_track_list_has(tracks, item, flags[i]))
            why_track_list_set(tracks, item, flags[i], on);
    }
}

static void copy_arrangement(WhyDocument *from, WhyDocument *to)
{
    const WhyCapture *old = why_document_get_capture(from);
    const WhyCapture *capture = why_document_get_capture(to);
    const WhyTrackList *old_tracks = why_document_get_tracks(from);
    WhyTrackList *tracks = why_document_get_tracks(to);
    g_autoptr(GHashTable) track_of_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < old->tracks.len; i++)
        g_hash_table_insert(track_of_key, (char *)why_capture_text(old, old->tracks.at[i].key),
                            &old->tracks.at[i]);
    for (WhyTrackId id = 0; id < capture->tracks.len; id++) {
        const WhyTrack *found = g_hash_table_lookup(
            track_of_key, why_capture_text(capture, capture->tracks.at[id].key));
        /* Keys count the sources, so after a removal one can mean another file's track. */
        if (!found || !is_same_source(old, capture, old->groups.at[found->group].source))
            continue;
        const WhyItem was = why_item_of_track(old, (WhyTrackId)(found - old->tracks.at));
        const WhyItem item = why_item_of_track(capture, id);
        copy_flags(old_tracks, was, tracks, item);
        copy_flags(old_tracks, (WhyItem){was.group, WHY_NONE}, tracks,
                   (WhyItem){item.group, WHY_NONE});
    }
}

/* A series' name can gain or lose its file's label, so it goes by the first frame. */
static void copy_series(WhyDocument *from, WhyDocument *to)
{
    const WhyCapture *old = why_document_get_capture(from);
    const WhyCapture *capture = why_document_get_capture(to);
    const WhyFrameSeries *chosen = why_document_get_frames(from);
    if (!chosen)
        return;
    const WhyFrame *first = chosen->frames;
    const WhyTrackId subject =
        why_capture_find_track(capture, why_capture_text(old, old->tracks.at[first->subject].key));
    for (uint32_t i = 0; i < why_document_count_series(to); i++) {
        const WhyFrameSeries *series = why_document_get_series(to, i);
        if (series->len == chosen->len && series->frames->subject == subject &&
            series->median == chosen->median &&
            why_frame_duration(series->frames) == why_frame_duration(first)) {
            why_document_choose_series(to, i);
            return;
        }
    }
}

void why_hand_over(WhyDocument *old, WhyDocument *document)
{
    /* Places are on the first file's clock. */
    if (!is_same_source(why_document_get_capture(old), why_document_get_capture(document), 0))
        return;
    copy_arrangement(old, document);
    why_document_tracks_changed(document);
    copy_series(old, document);
    why_document_take_places(document, old);
    const uint32_t frame = why_document_get_state(document)->frame;
    if (why_document_get_path(old) && frame != WHY_NONE)
        why_document_show_path(
            document, why_subject_of_frame(&why_document_get_frames(document)->frames[frame]),
            true);
}
