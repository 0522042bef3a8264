/* PyTorch's allocations, as counters of the bytes that each device has allocated and reserved. */
#include "why-pytorch-private.h"

#include <glib/gi18n-lib.h>

/* From c10::DeviceType. */
enum { DEVICE_CPU = 0, DEVICE_CUDA = 1, DEVICE_HIP = 6, DEVICE_XPU = 12, DEVICE_MPS = 13 };

static WhyTrackId make_counter(WhyBuilder *builder, WhyGroupId process, unsigned type, unsigned id,
                               bool is_reserve)
{
    WhyOwnName name;
    if (type == DEVICE_CPU)
        name = why_builder_own_name(builder, N_("CPU allocated"));
    else if (type == DEVICE_CUDA || type == DEVICE_HIP || type == DEVICE_XPU || type == DEVICE_MPS)
        name = why_builder_own_name(
            builder, is_reserve ? N_("GPU %u reserved") : N_("GPU %u allocated"), id);
    else
        name = why_builder_own_name(builder,
                                    is_reserve ? N_("Device %u of type %u reserved")
                                               : N_("Device %u of type %u allocated"),
                                    id, type);
    const WhyGroupId part = why_builder_derived_part(builder, process, N_("Tensor Memory"));
    const WhyTrackId track =
        why_builder_show_as(builder, why_builder_counter(builder, part, name.english), name);
    if (track != WHY_NONE)
        why_builder_set_counter_unit(builder, track, WHY_UNIT_BYTES);
    return track;
}

bool why_pytorch_add_instant(WhyPytorch *pytorch, const WhyPytorchRecord *record)
{
    static const char *const keys[] = {"Total Allocated", "Total Reserved"};
    if (record->name != pytorch->memory_event && record->name != pytorch->out_of_memory_event)
        return true;
    const int64_t type = why_pytorch_number(record->args, "Device Type");
    const uint64_t id = MAX(why_pytorch_number(record->args, "Device Id"), 0);
    if (type < 0 || type > UINT8_MAX || id > UINT8_MAX)
        return true;
    /* The CPU's allocator keeps no reserve. */
    const int counter_count = type == DEVICE_CPU ? 1 : 2;
    for (int is_reserve = 0; is_reserve < counter_count; is_reserve++) {
        const int64_t bytes = why_pytorch_number(record->args, keys[is_reserve]);
        if (bytes < 0)
            continue;
        const uint64_t key =
            why_pair(record->process, (uint32_t)(type << 16 | id << 8 | is_reserve));
        uint32_t *track = why_map_slot(pytorch->memory, &pytorch->memory_counters, key);
        if (track && *track == WHY_NONE)
            *track = make_counter(pytorch->builder, record->process, (unsigned)type, (unsigned)id,
                                  is_reserve);
        if (!track || !why_builder_add_counter_sample(pytorch->builder, *track, record->range.start,
                                                      (double)bytes))
            return false;
    }
    return true;
}
