/* The kernel's events for GPU jobs, from the DRM scheduler and amdgpu, and for vblanks. */
#pragma once

#include "why-builder.h"

typedef enum __attribute__((packed)) {
    WHY_GPU_JOB_QUEUED,
    WHY_GPU_JOB_HANDED_OVER,
    WHY_GPU_JOB_DONE,
    WHY_GPU_JOB_DEPENDS,
    WHY_GPU_JOB_VBLANK,
} WhyGpuJobStage;

/* The sets of tracepoints for jobs. Each has its own way to identify one. */
typedef enum __attribute__((packed)) {
    WHY_GPU_JOBS_DRM,
    /* Before Linux 6.17. */
    WHY_GPU_JOBS_DRM_BY_ADDRESS,
    WHY_GPU_JOBS_AMDGPU,
    WHY_GPU_JOB_FAMILIES
} WhyGpuJobFamily;

typedef struct {
    /* 0 where `number` is the fence's address. */
    uint64_t context;
    uint64_t number;
} WhyDmaFence;

typedef struct {
    WhyTime time;
    WhyDmaFence fence;
    /* For WHY_GPU_JOB_DEPENDS: the fence that the job waits for. */
    WhyDmaFence awaited;
    /* The job's number on its ring, or a vblank's CRTC. */
    uint64_t id;
    WhyStr ring;
    WhyStr device;
    /* The thread that it happened on, and that thread's name. */
    int32_t tid;
    WhyStr task;
    WhyGpuJobStage stage;
    WhyGpuJobFamily family;
} WhyGpuJobEvent;

typedef WHY_COLUMN(WhyGpuJobEvent) WhyGpuJobEvents;

/* Joins the events into jobs, and adds those to their queues. It sorts the events. False when
 * memory is refused. */
bool why_gpu_jobs_add(WhyBuilder *builder, WhyGpuJobEvents *events);
