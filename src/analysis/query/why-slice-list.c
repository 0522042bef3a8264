#include "why-slice-list.h"

static int64_t sort_key(const WhyCapture *capture, WhySliceId slice, unsigned order,
                        const void *data)
{
    switch ((WhySliceOrder)order) {
    case WHY_BY_DURATION:
        return why_slice_duration(capture, slice);
    case WHY_BY_SELF_TIME:
        return why_slice_self_time(capture, slice);
    case WHY_BY_NAME:
        return capture->slices.label[slice];
    case WHY_BY_TRACK:
        return why_slice_track(capture, slice);
    case WHY_BY_START:
        break;
    }
    return capture->slices.start[slice];
}

WhyList *why_slice_list_sort(const WhyCapture *capture, const WhyList *list, WhySliceOrder order,
                             bool descending, GCancellable *cancellable, GError **error)
{
    return why_list_sort(capture, list,
                         (WhyListOrder){sort_key, order, order == WHY_BY_NAME, descending, NULL},
                         cancellable, error);
}
