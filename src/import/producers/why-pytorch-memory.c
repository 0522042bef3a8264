/* PyTorch's allocations, as counters of the bytes that each device has allocated and reserved. */
#include "why-pytorch-private.h"

#include <glib/gi18n-lib.h>

/* From c10::DeviceType. */
enum { DEVICE_CPU = 0, DEVICE_CUDA = 1, DEVICE_HIP = 6, DEVICE_XPU = 12, DEVICE_MPS = 13 };

typedef struct {
    uint8_t type;
    uint8_t id;
} Device;

typedef enum { TOTAL_ALLOCATED, TOTAL_RESERVED, TOTALS } Total;

static WhyOwnName name_counter(WhyBuilder *builder, Device device, Total total)
{
    const bool allocated = total == TOTAL_ALLOCATED;
    switch (device.type) {
    case DEVICE_CPU:
        return why_builder_own_name(builder, N_("CPU allocated"));
    case DEVICE_CUDA:
    case DEVICE_HIP:
    case DEVICE_XPU:
    case DEVICE_MPS:
        return why_builder_own_name(
            builder, allocated ? N_("GPU %u allocated") : N_("GPU %u reserved"), device.id);
    default:
        return why_builder_own_name(builder,
                                    allocated ? N_("Device %u of type %u allocated")
                                              : N_("Device %u of type %u reserved"),
                                    device.id, device.type);
    }
}

static WhyTrackId find_counter(WhyPytorch *pytorch, WhyGroupId process, Device device, Total total)
{
    WhyBuilder *builder = pytorch->builder;
    uint32_t *track = why_map_slot(pytorch->memory, &pytorch->memory_counters,
                                   why_pair(process, device.type << 16 | device.id << 8 | total));
    if (!track || *track != WHY_NONE)
        return track ? *track : WHY_NONE;
    const WhyOwnName name = name_counter(builder, device, total);
    const WhyGroupId part = why_builder_derived_part(builder, process, N_("Tensor Memory"));
    *track = why_builder_show_as(builder, why_builder_counter(builder, part, name.english), name);
    if (*track != WHY_NONE)
        why_builder_set_counter_unit(builder, *track, WHY_UNIT_BYTES);
    return *track;
}

bool why_pytorch_add_instant(WhyPytorch *pytorch, const WhyPytorchRecord *record)
{
    static const char *const keys[TOTALS] = {"Total Allocated", "Total Reserved"};
    if (record->name != pytorch->memory_event && record->name != pytorch->out_of_memory_event)
        return true;
    const int64_t type = why_pytorch_number(record->args, "Device Type");
    const int64_t id = why_pytorch_number(record->args, "Device Id");
    if (type < 0 || type > UINT8_MAX || id > UINT8_MAX)
        return true;
    const Device device = {(uint8_t)type, (uint8_t)MAX(id, 0)};
    /* The CPU's allocator keeps no reserve. */
    for (Total total = 0; total < (type == DEVICE_CPU ? TOTAL_RESERVED : TOTALS); total++) {
        const int64_t bytes = why_pytorch_number(record->args, keys[total]);
        if (bytes >= 0 &&
            !why_builder_add_counter_sample(pytorch->builder,
                                            find_counter(pytorch, record->process, device, total),
                                            record->range.start, (double)bytes))
            return false;
    }
    return true;
}
