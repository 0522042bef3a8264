#include "why-script.h"

#include "why-sched.h"

static void append_member(GString *fields, GString *args, const char *word)
{
    static const char *const own_keys[] = {"dur", "tdur", "ph", "cat", "flow", "bp", "stack", NULL};
    const char *value = strchr(word, '=') + 1;
    g_autofree char *key = g_strndup(word, value - 1 - word);
    const bool is_own = g_strv_contains(own_keys, key);
    const bool is_text = g_ascii_isupper(*value) || *value == '~';
    g_string_append_printf(is_own ? fields : args, is_text ? "%s'%s':'%s'" : "%s'%s':%s",
                           is_own || args->len > 0 ? "," : "",
                           strcmp(key, "flow") == 0 ? "id" : key, value + (*value == '~'));
}

static void append_event(GString *json, char *event)
{
    g_auto(GStrv) words = g_strsplit_set(g_strstrip(event), " ", -1);
    if (!*words)
        return;
    g_assert_cmpuint(g_strv_length(words), >=, 3);
    g_autoptr(GString) fields = g_string_new(NULL);
    g_autoptr(GString) args = g_string_new(NULL);
    for (char **word = words + 3; *word; word++)
        append_member(fields, args, *word);
    if (!strstr(fields->str, "'ph'"))
        g_string_append(fields,
                        strstr(fields->str, "'dur'") ? ",'ph':'X'" : ",'ph':'i','cat':'whylate'");
    g_string_append_printf(json, "%s{'ts':%s,'tid':%s,'name':'%s'%s,'args':{%s}}",
                           json->len > 1 ? ",\n" : "", words[0], words[1],
                           g_strdelimit(words[2], "~", ' '), fields->str, args->str);
}

char *why_script_dup_json(const char *script)
{
    g_auto(GStrv) events = g_strsplit_set(script, ";", -1);
    g_autoptr(GString) json = g_string_new("[");
    for (char **event = events; *event; event++)
        append_event(json, *event);
    return why_test_dup_json(g_string_append_c(json, ']')->str);
}

WhyCapture *why_script_load(const char *script)
{
    g_autofree char *json = why_script_dup_json(script);
    return why_test_load(json);
}

static const char *id_of(const WhyCapture *capture, WhyTaskId task, WhyShortText *buffer)
{
    return why_id_format(capture->strings, why_task(capture, task)->id, buffer);
}

static const char *tid_of(const WhyCapture *capture, WhyTrackId track)
{
    return why_capture_text(capture, capture->tracks.at[track].tid);
}

WhyTaskId why_test_task(const WhyCapture *capture, const char *id)
{
    WhyShortText buffer;
    WhyTaskId task = 0;
    while (task < capture->tasks.list.len && strcmp(id_of(capture, task, &buffer), id) != 0)
        task++;
    g_assert_cmpuint(task, <, capture->tasks.list.len);
    return task;
}

WhyTrackId why_test_track(const WhyCapture *capture, const char *tid)
{
    WhyTrackId track = 0;
    while (track < capture->tracks.len && g_strcmp0(tid_of(capture, track), tid) != 0)
        track++;
    g_assert_cmpuint(track, <, capture->tracks.len);
    return track;
}

void why_test_append_word(GString *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(g_string_append(text, text->len > 0 ? " " : ""), format, args);
    va_end(args);
}

void why_test_append_task(GString *text, const WhyCapture *capture, WhyTaskId task)
{
    WhyShortText buffer;
    why_test_append_word(text, "%s", task == WHY_NONE ? "-" : id_of(capture, task, &buffer));
}

char *why_test_dup_stamps(const WhyCapture *capture, WhyTaskId id)
{
    const WhyTask *task = why_task(capture, id);
    GString *text = g_string_new(NULL);
    for (WhyStamp stamp = 0; stamp < WHY_STAMPS; stamp++) {
        if (task->time[stamp] == WHY_TIME_NONE)
            why_test_append_word(text, "-");
        else
            why_test_append_word(text, task->omitted & 1U << stamp ? "(%g@%s)%s" : "%g@%s%s",
                                 why_test_us(task->time[stamp]),
                                 tid_of(capture, task->thread[stamp]),
                                 task->moved & 1U << stamp ? "!" : "");
    }
    return g_string_free(text, FALSE);
}

char *why_test_dup_relatives(const WhyCapture *capture, WhyTaskId task, WhyRelativeKind kinship)
{
    const WhyRelatives relatives = why_task_relatives(capture, task, kinship);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < relatives.len; i++)
        why_test_append_task(text, capture, why_relatives_task(&relatives, i));
    return g_string_free(text, FALSE);
}

char *why_test_dup_queue_waits(const WhyCapture *capture)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < capture->waits.len; i++) {
        const WhyWait *wait = &capture->waits.at[i];
        if (wait->queue == WHY_NONE)
            continue;
        why_test_append_word(text, "%s:%g-%g<%s", tid_of(capture, wait->track),
                             why_test_us(wait->range.start), why_test_us(wait->range.end),
                             tid_of(capture, wait->queue));
        if (wait->signalled != WHY_TIME_NONE)
            g_string_append_printf(text, "@%g", why_test_us(wait->signalled));
        g_string_append(text, wait->inferred ? "?" : "");
    }
    return g_string_free(text, FALSE);
}

char *why_test_dup_split(WhyGpuSplit split)
{
    return g_strdup_printf("%g/%g/%g", why_test_us(split.busy), why_test_us(split.wait),
                           why_test_us(split.idle));
}

char *why_test_dup_frames(const WhyFrameSeries *series)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < series->len; i++)
        why_test_append_word(text, "%g-%g", why_test_us(series->frames[i].start),
                             why_test_us(series->frames[i].end));
    return g_string_free(text, FALSE);
}

void why_test_assert_tiles(const WhyPath *path)
{
    WhyTime reached = path->subject.window.start;
    for (size_t i = 0; i < path->segments.len; i++) {
        const WhySegment *segment = &path->segments.at[i];
        const WhyInterval *interval = &path->intervals.at[segment->interval];
        const bool ends_interval =
            i + 1 == path->segments.len || segment[1].interval != segment->interval;
        g_assert_cmpint(segment->range.start, ==, reached);
        g_assert_cmpint(segment->range.end, >, reached);
        g_assert_true(interval->first_segment != i || interval->range.start == reached);
        g_assert_true(!ends_interval || interval->range.end == segment->range.end);
        reached = segment->range.end;
    }
    g_assert_cmpint(reached, ==, path->subject.window.end);
}

char *why_test_dup_path(const WhyCapture *capture, WhySubject subject)
{
    g_autoptr(WhyPath) path = why_path_new();
    g_assert_true(why_path_find(path, capture, subject, NULL, NULL));
    why_test_assert_tiles(path);

    GString *text = g_string_new(NULL);
    const WhySegment *segments = path->segments.at;
    for (uint32_t first = 0, end = 0; first < path->segments.len; first = end) {
        const WhyStr name = why_segment_name(capture, path, first).name;
        const WhyPathState state = path->intervals.at[segments[first].interval].state;
        while (end < path->segments.len && why_segment_name(capture, path, end).name == name &&
               path->intervals.at[segments[end].interval].state == state)
            end++;
        g_string_append_printf(text, "%s%s %s %g-%g", first > 0 ? ", " : "",
                               why_capture_text(capture, name), why_path_state_get_id(state),
                               why_test_us(segments[first].range.start),
                               why_test_us(segments[end - 1].range.end));
    }
    return g_string_free(text, FALSE);
}
