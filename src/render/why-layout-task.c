/* The lane of the selected task's six states. */
#include "why-layout-private.h"

#include <glib/gi18n-lib.h>

/* In logical pixels. */
#define MIN_LABELLED_WIDTH 24
#define PADDING 4

static void draw_state(const WhyLayout *layout, WhyBox lane, WhyRange range, WhyColor color,
                       const char *title, const char *detail)
{
    const int left = why_layout_x(layout, range.start);
    const int right = MAX(why_layout_x(layout, range.end) - 1, left + 1);
    const WhyBox box = why_box_intersect(lane, (WhyBox){left, lane.top, right, lane.bottom});
    why_draw_box(layout->list, box, color);
    if (box.right - box.left >= MIN_LABELLED_WIDTH * layout->scale)
        why_draw_title(layout->list,
                       (WhyBox){box.left + PADDING * layout->scale, box.top, box.right, box.bottom},
                       title, detail, layout->palette->text, 0);
}

void why_layout_task_states(const WhyLayout *layout, WhyBox lane)
{
    const WhyPalette *palette = layout->palette;
    const WhyColor colors[WHY_DESTROYED] = {palette->dimmed,
                                            palette->held,
                                            palette->states[WHY_PATH_QUEUED],
                                            palette->states[WHY_PATH_RUNNING],
                                            palette->nesting,
                                            palette->dimmed};
    if (layout->scene->selected_task == WHY_NONE) {
        lane.left += PADDING * layout->scale;
        why_draw_text(layout->list, lane, _("Click a task to see where its time went"),
                      palette->faint_text, 0);
        return;
    }

    const WhyTask *task = why_task(layout->capture, layout->scene->selected_task);
    for (WhyStamp state = 0; state < WHY_DESTROYED; state++) {
        WhyRange span;
        /* A recording without destructions must not show every task lingering to its end. */
        if (!why_task_state_span(task, state, &span) || span.start == span.end ||
            (state == WHY_COMPLETED && span.end == INT64_MAX))
            continue;
        const WhyShortText duration = why_time_brief(span.end - span.start);
        draw_state(layout, lane, why_range_clip(span, (WhyRange){0, layout->capture->duration}),
                   colors[state], why_task_state_get_title(state),
                   span.end == INT64_MAX ? _("unfinished") : duration.text);
    }
}
