/* Parses the text fields of the DRM scheduler's, amdgpu's and vblank events. */
#include "why-ftrace-private.h"

/* Fields are separated by ", " or by a blank. */
static bool find_field(WhyChars payload, WhyChars key, WhyChars *value)
{
    const char *start = payload.at;
    for (WhyChars before; why_chars_take_until(&payload, key, &before);) {
        if (before.end > start && before.end[-1] != ' ')
            continue;
        *value = why_chars_take_field(&payload, ' ');
        if (value->at < value->end && value->end[-1] == ',')
            value->end--;
        return true;
    }
    return false;
}

static bool find_number(WhyChars payload, WhyChars key, uint64_t *number)
{
    WhyChars value;
    return find_field(payload, key, &value) && why_chars_take_number(&value, number);
}

static bool find_name(WhyFtraceBatch *batch, WhyChars payload, WhyChars key, WhyStr *name)
{
    WhyChars value;
    const bool found = find_field(payload, key, &value);
    if (found)
        *name = why_interner_add(&batch->text, value);
    return found;
}

/* "fence=context:number", or an address. */
static bool find_fence(WhyChars payload, WhyGpuJobFamily family, WhyDmaFence *fence)
{
    WhyChars value;
    if (!find_field(payload, WHY_LITERAL("fence="), &value))
        return false;
    if (family != WHY_GPU_JOBS_DRM_BY_ADDRESS)
        return why_chars_take_number(&value, &fence->context) &&
               why_chars_take(&value, WHY_LITERAL(":")) &&
               why_chars_take_number(&value, &fence->number);
    why_chars_take(&value, WHY_LITERAL("0x"));
    for (; value.at < value.end && g_ascii_isxdigit(*value.at); value.at++)
        fence->number = fence->number << 4 | g_ascii_xdigit_value(*value.at);
    return value.at == value.end;
}

bool why_ftrace_parse_job(WhyFtraceBatch *batch, WhyChars payload, WhyGpuJobEvent *job)
{
    if (job->stage == WHY_GPU_JOB_VBLANK)
        return find_number(payload, WHY_LITERAL("crtc="), &job->id);
    if (job->family == WHY_GPU_JOBS_AMDGPU)
        return find_name(batch, payload, WHY_LITERAL("timeline="), &job->ring) &&
               (find_fence(payload, job->family, &job->fence) ||
                (find_number(payload, WHY_LITERAL("context="), &job->fence.context) &&
                 find_number(payload, WHY_LITERAL("seqno="), &job->fence.number)));
    const bool has_ring = find_name(batch, payload, WHY_LITERAL("ring="), &job->ring);
    const bool has_id = find_number(payload, WHY_LITERAL("id="), &job->id);
    find_name(batch, payload, WHY_LITERAL("dev="), &job->device);
    if (job->stage != WHY_GPU_JOB_DEPENDS)
        return find_fence(payload, job->family, &job->fence) &&
               (has_ring || job->stage == WHY_GPU_JOB_DONE);
    WhyChars dependent;
    return why_chars_take_until(&payload, WHY_LITERAL(" depends "), &dependent) &&
           find_fence(payload, job->family, &job->awaited) &&
           (job->family == WHY_GPU_JOBS_DRM ? find_fence(dependent, job->family, &job->fence)
                                            : has_ring && has_id);
}
