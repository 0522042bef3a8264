/* What is known of the code behind a slice or a sampled function. Producers' tables say it while a
 * capture loads, so that an explanation can tell a program's own code from what surrounds it. */
#pragma once

/* In a stack, dispatch is found above the program's own code, and the others below it:
 *
 *     RunTask > FunctionCall > tick > rebuild > MajorGC > V8.GC_MC_MARK
 *     dispatch  dispatch       own    own       garbage   internal
 */
typedef enum __attribute__((packed)) {
    /* The program's own, or not known to be anything else. */
    WHY_CODE_OWN,
    /* A message loop, an interpreter or an entry point, which only calls other code. */
    WHY_CODE_DISPATCH,
    /* The inside of a library, runtime or kernel, such as memcpy. Its caller answers for it. */
    WHY_CODE_INTERNAL,
    /* Work that a platform does for the program and that its users know by name, such as Layout or
     * JSON.parse. It is named together with its caller, and what is inside it is not. */
    WHY_CODE_SERVICE,
    /* Two services that every runtime or kernel calls by other names. */
    WHY_CODE_GARBAGE_COLLECTION,
    WHY_CODE_PAGE_FAULT,
    /* The profiler's own work, such as starting up or writing its buffer. */
    WHY_CODE_PROFILER,
} WhyCodeKind;

/* What a wait is for, or what a call is known to wait for whenever it takes long. */
typedef enum __attribute__((packed)) {
    /* The call does not wait, or the wait does not say. */
    WHY_AWAITS_NOTHING,
    WHY_AWAITS_GPU,
    WHY_AWAITS_LOCK,
    /* A join, a condition variable, a semaphore or a bare futex. */
    WHY_AWAITS_THREAD,
    /* Data from another thread or process, through a pipe or a queue; or a child's exit. */
    WHY_AWAITS_DATA,
    /* The reply to a call into another process, such as a binder transaction. */
    WHY_AWAITS_REPLY,
    /* The other ranks of a collective operation. */
    WHY_AWAITS_RANKS,
    WHY_AWAITS_TIMER,
    /* A vsync, or a buffer that the display still holds. */
    WHY_AWAITS_DISPLAY,
    WHY_AWAITS_DISK,
    WHY_AWAITS_NETWORK,
    /* Whatever comes next, as an event loop does in poll(). */
    WHY_AWAITS_EVENTS,
} WhyAwaited;

typedef struct {
    WhyCodeKind kind;
    WhyAwaited awaits;
} WhyCode;
