/* Finds an event's fields once for its class, and then reads them by position. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <stdbool.h>

typedef enum {
    WHY_CTF_NOWHERE,
    WHY_CTF_IN_PAYLOAD,
    /* What the tracer was asked to add to every event. */
    WHY_CTF_IN_CONTEXT,
    WHY_CTF_IN_PACKET,
} WhyCtfScope;

/* All zeroes is a field that the class does not have. */
typedef struct {
    WhyCtfScope scope;
    uint32_t index;
} WhyCtfFieldRef;

WhyCtfFieldRef why_ctf_find_integer(const bt_event_class *class, WhyCtfScope scope,
                                    const char *name);
WhyCtfFieldRef why_ctf_find_string(const bt_event_class *class, WhyCtfScope scope,
                                   const char *name);

/* The low 32 bits, or WHY_SCHED_NOBODY if the field is absent. */
int32_t why_ctf_get_integer(const bt_event *event, WhyCtfFieldRef field);
/* The value, clamped to between 0 and INT32_MAX; 0 if the field is absent. */
int32_t why_ctf_get_amount(const bt_event *event, WhyCtfFieldRef field);
/* NULL if absent. */
const char *why_ctf_get_string(const bt_event *event, WhyCtfFieldRef field);

/* Looks through a variant to what it holds. NULL if `parent` is NULL or has no such member. */
const bt_field *why_ctf_get_member(const bt_field *parent, const char *name);
/* The low 32 bits. False, leaving `value` alone, if `field` is NULL or no integer. */
bool why_ctf_read_integer(const bt_field *field, uint32_t *value);
