/* Keeps the critical path that a session shows, and runs the job that finds the path. */
#include "why-session-private.h"

typedef struct {
    const WhyCapture *capture;
    WhySubject subject;
    WhyPath *path;
} PathJob;

/* Takes `path`, which may be NULL. */
static void set_path(WhySession *self, WhyPath *path)
{
    g_clear_pointer(&self->path, why_path_unref);
    self->path = path;
    self->interval = WHY_NONE;
    g_signal_emit_by_name(self, "path-changed");
    why_session_redraw(self, true);
}

static void find_path(void *data, GCancellable *cancellable, GError **error)
{
    PathJob *job = data;
    why_path_find(job->path, job->capture, job->subject, cancellable, error);
}

static void on_path_found(void *owner, void *data, const GError *error)
{
    PathJob *job = data;
    set_path(owner, error ? NULL : why_path_ref(job->path));
    if (error)
        why_session_notice(owner, error->message);
}

static void clear_path_job(void *data)
{
    PathJob *job = data;
    why_path_unref(job->path);
    why_capture_unref(job->capture);
}

void why_session_show_path(WhySession *self, WhySubject subject, bool of_frame)
{
    static const WhyJobType type = {sizeof(PathJob), find_path, on_path_found, clear_path_job};
    const PathJob job = {why_capture_ref(self->capture), subject, why_path_new()};
    self->path_follows_frames = of_frame;
    why_job_start(&self->finding_path, &type, &job, self);
}

void why_session_adopt_path(WhySession *self, WhyPath *path, bool of_frame)
{
    why_job_cancel(&self->finding_path);
    self->path_follows_frames = of_frame;
    set_path(self, why_path_ref(path));
}

void why_session_path_follow_selection(WhySession *self)
{
    const uint32_t frame = self->state.frame;
    self->interval = WHY_NONE;
    if (!self->path_follows_frames || frame == WHY_NONE)
        return;
    const WhySubject subject = why_subject_of_frame(&why_session_get_frames(self)->frames[frame]);
    if (!self->path || self->finding_path || !why_subject_equal(subject, self->path->subject))
        why_session_show_path(self, subject, true);
}

void why_session_reset_path(WhySession *self, bool follows_frames)
{
    why_job_cancel(&self->finding_path);
    self->path_follows_frames = follows_frames;
    why_session_drop_spotlight(self);
    why_track_list_raise(self->tracks, NULL, 0);
    set_path(self, NULL);
    g_signal_emit_by_name(self, "tracks-changed");
}

void why_session_hide_path(WhySession *self)
{
    const WhySliceId slice = self->state.slice;
    const WhyTrackId track = slice == WHY_NONE ? WHY_NONE : why_slice_track(self->capture, slice);
    const bool was_raised = why_track_list_is_raised(self->tracks, track);
    why_session_reset_path(self, false);
    /* The selection's track is back among the others, perhaps far down. */
    if (was_raised)
        g_signal_emit_by_name(self, "reveal", self->capture->tracks.at[track].group, track, slice);
}

WhyPath *why_session_get_path(WhySession *self)
{
    return self->path;
}

uint32_t why_session_get_interval(WhySession *self)
{
    return self->interval;
}

void why_session_set_interval(WhySession *self, uint32_t interval)
{
    self->interval = interval;
    g_signal_emit_by_name(self, "selection-changed");
    why_session_redraw(self, true);
}
