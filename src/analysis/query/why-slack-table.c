/* Look-ups in the table of why-slack-table.h. */
#include "why-slack-table.h"

#include <glib/gi18n-lib.h>

WhyTime *why_slack_cell(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice)
{
    if (why_slice_task(capture, slice) != WHY_NONE)
        return &slack->of_task[why_slice_task(capture, slice)];
    const WhyTrackId track = why_slice_track(capture, slice);
    return slack->of_pass[track]
               ? &slack->of_pass[track][slice - capture->tracks.at[track].first_slice]
               : NULL;
}

WhyTime why_slack_of_slice(const WhySlack *slack, const WhyCapture *capture, WhySliceId slice)
{
    const WhyTime *cell = slack && slice != WHY_NONE ? why_slack_cell(slack, capture, slice) : NULL;
    return cell && *cell > 0 ? *cell - 1 : WHY_TIME_NONE;
}

const char *why_slack_get_reason(WhyTime slack)
{
    return slack > 0 ? _("It could grow by this much, even on the critical path: what follows also "
                         "waits for something else.")
                     : _("It must not grow, even off the critical path: what follows needs its "
                         "result or its worker.");
}
