/* Every kind of problem, in the order that reports list them. why-report.h includes this list to
 * make the enum, and why-report.c to make the table, whose struct names the fields. */

PROBLEM(WHY_PROBLEM_READ_ERROR, "read-error", WHY_SEVERITY_LOST,
        N_("the file could not be read any further"), .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_CUT_STREAM, "cut-stream", WHY_SEVERITY_LOST,
        N_("the compressed data is cut off"), .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_BAD_CHECKSUM, "bad-checksum", WHY_SEVERITY_LOST,
        N_("the compressed data fails its checksum"), .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_CORRUPT_STREAM, "corrupt-stream", WHY_SEVERITY_LOST,
        N_("the compressed data is corrupt"), .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_UNREAD_FOLDER, "unread-folder", WHY_SEVERITY_LOST,
        NN_("%s folder could not be searched for traces",
            "%s folders could not be searched for traces"))
PROBLEM(WHY_PROBLEM_UNDECODED_TRACE, "undecoded-trace", WHY_SEVERITY_LOST,
        NN_("%s CTF trace is incomplete, as decoding stopped",
            "%s CTF traces are incomplete, as decoding stopped"),
        .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_DISCARDED_EVENTS, "discarded-events", WHY_SEVERITY_LOST,
        NN_("%s event was discarded by the tracer", "%s events were discarded by the tracer"))
PROBLEM(WHY_PROBLEM_DISCARDED_PACKETS, "discarded-packets", WHY_SEVERITY_LOST,
        NN_("%s buffer of events was discarded by the tracer",
            "%s buffers of events were discarded by the tracer"),
        .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_LOST_PACKETS, "lost-packets", WHY_SEVERITY_LOST,
        NN_("the recorder lost packets of a writer %s time",
            "the recorder lost packets of a writer %s times"))
PROBLEM(WHY_PROBLEM_STATELESS_PACKET, "stateless-packet", WHY_SEVERITY_LOST,
        NN_("%s packet that depends on lost ones was skipped",
            "%s packets that depend on lost ones were skipped"))
PROBLEM(WHY_PROBLEM_TRUNCATED, "truncated", WHY_SEVERITY_LOST, N_("the file stops inside an event"),
        .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_UNCLOSED_DOCUMENT, "unclosed-document", WHY_SEVERITY_REPAIRED,
        N_("the file stops before its closing brace or bracket"), .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_DAMAGED_TEXT, "damaged", WHY_SEVERITY_LOST,
        NN_("%s stretch of invalid JSON was skipped", "%s stretches of invalid JSON were skipped"),
        .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_BAD_PACKET, "bad-packet", WHY_SEVERITY_LOST,
        NN_("%s damaged stretch of the file was skipped",
            "%s damaged stretches of the file were skipped"),
        .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_BROKEN_STREAM, "broken-stream", WHY_SEVERITY_LOST,
        NN_("%s stream of events could not be read to its end",
            "%s streams of events could not be read to their ends"),
        .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_BAD_EVENT, "bad-event", WHY_SEVERITY_LOST,
        NN_("%s malformed event was skipped in whole or in part",
            "%s malformed events were skipped in whole or in part"))
PROBLEM(WHY_PROBLEM_BAD_TIME, "bad-time", WHY_SEVERITY_LOST,
        NN_("%s event with an impossible time was skipped",
            "%s events with impossible times were skipped"))
PROBLEM(WHY_PROBLEM_BAD_VALUES, "bad-values", WHY_SEVERITY_LOST,
        NN_("the values in %s message or name could not all be read",
            "the values in %s messages or names could not all be read"))
PROBLEM(WHY_PROBLEM_NOT_AN_EVENT, "not-an-event", WHY_SEVERITY_LOST,
        NN_("%s entry without a phase (“ph”) was skipped",
            "%s entries without a phase (“ph”) were skipped"))
PROBLEM(WHY_PROBLEM_NO_TIME, "no-time", WHY_SEVERITY_LOST,
        NN_("%s event without a numeric time (“ts”) was skipped",
            "%s events without a numeric time (“ts”) were skipped"))
PROBLEM(WHY_PROBLEM_TIME_OUT_OF_RANGE, "time-out-of-range", WHY_SEVERITY_LOST,
        NN_("%s event with a time beyond 146 years (JSON’s are in microseconds) was skipped",
            "%s events with times beyond 146 years (JSON’s are in microseconds) were skipped"))
PROBLEM(WHY_PROBLEM_STRAY_TIME, "stray-time", WHY_SEVERITY_LOST,
        NN_("%s event far from all others in time (at 0, or on another clock) was skipped",
            "%s events far from all others in time (at 0, or on another clock) were skipped"))
PROBLEM(WHY_PROBLEM_BAD_SAMPLE, "bad-sample", WHY_SEVERITY_LOST,
        NN_("%s incomplete sample was skipped", "%s incomplete samples were skipped"))
PROBLEM(WHY_PROBLEM_STRAY_END, "stray-end", WHY_SEVERITY_LOST,
        NN_("%s end with no slice open was skipped", "%s ends with no slice open were skipped"),
        .is_usual = true)
PROBLEM(WHY_PROBLEM_STRAY_ASYNC, "stray-async", WHY_SEVERITY_LOST,
        NN_("%s async end or step without its start was skipped",
            "%s async ends or steps without their start were skipped"),
        .is_usual = true)
PROBLEM(WHY_PROBLEM_BAD_COUNTER_VALUE, "bad-counter-value", WHY_SEVERITY_LOST,
        NN_("%s counter value that is not a number was skipped",
            "%s counter values that are not numbers were skipped"))
PROBLEM(WHY_PROBLEM_BAD_CONVENTION, "bad-whylate-event", WHY_SEVERITY_LOST,
        NN_("%s “whylate” event with an unknown name or a missing argument was skipped",
            "%s “whylate” events with unknown names or missing arguments were skipped"))
PROBLEM(WHY_PROBLEM_REPEATED_STAMP, "repeated-stamp", WHY_SEVERITY_LOST,
        NN_("%s repeat of a task’s stamp was skipped (task ids must not be reused)",
            "%s repeats of tasks’ stamps were skipped (task ids must not be reused)"))
PROBLEM(WHY_PROBLEM_SELF_DEPENDENCY, "self-dependency", WHY_SEVERITY_LOST,
        NN_("%s dependency of a task on itself was skipped",
            "%s dependencies of tasks on themselves were skipped"))
PROBLEM(
    WHY_PROBLEM_UNKNOWN_RANK, "unknown-rank", WHY_SEVERITY_LOST,
    NN_("%s GPU record has no launch, as it fits several ranks (open the ranks’ own files)",
        "%s GPU records have no launches, as they fit several ranks (open the ranks’ own files)"))
PROBLEM(WHY_PROBLEM_UNREADABLE_LINE, "unreadable-line", WHY_SEVERITY_LOST,
        NN_("%s line that is no kernel event was skipped",
            "%s lines that are no kernel events were skipped"))
PROBLEM(WHY_PROBLEM_LOST_EVENTS, "lost-events", WHY_SEVERITY_LOST,
        NN_("the recorder lost a CPU’s events %s time, so thread states there are unknown",
            "the recorder lost a CPU’s events %s times, so thread states there are unknown"))
PROBLEM(WHY_PROBLEM_NO_SWITCHES, "no-switches", WHY_SEVERITY_LOST,
        NN_("%s scheduler or interrupt event is not shown, as “sched_switch” was not recorded",
            "%s scheduler or interrupt events are not shown, as “sched_switch” was not recorded"))
PROBLEM(WHY_PROBLEM_APART, "no-shared-time", WHY_SEVERITY_REPAIRED,
        NN_("%s capture does not overlap the first in time",
            "%s captures do not overlap the first in time"))
PROBLEM(WHY_PROBLEM_LATE_BASE, "late-clock-base", WHY_SEVERITY_REPAIRED,
        NN_("%s capture is not aligned, as its clock’s base was known too late for a pipe",
            "%s captures are not aligned, as their clocks’ bases were known too late for a pipe"))
PROBLEM(WHY_PROBLEM_KEPT_STRAYS, "kept-strays", WHY_SEVERITY_REPAIRED,
        N_("a few events far from all others in time stretch the capture; open it as a file, not "
           "from a pipe, to leave them out"))
PROBLEM(WHY_PROBLEM_AMBIGUOUS_THREAD, "ambiguous-thread", WHY_SEVERITY_REPAIRED,
        NN_("%s thread was not joined with scheduler data, as its id fits several",
            "%s threads were not joined with scheduler data, as their ids fit several"))
PROBLEM(WHY_PROBLEM_UNCLOSED_BLOCK, "unclosed-block", WHY_SEVERITY_LOST,
        N_("the file ends before the embedded trace does"), .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_UNENDED_LINE, "unended-line", WHY_SEVERITY_REPAIRED,
        N_("the last event has no line break, and may be cut short"), .can_hide_frames = true)
PROBLEM(WHY_PROBLEM_ODD_PAYLOAD, "odd-payload", WHY_SEVERITY_REPAIRED,
        NN_("%s kernel event without its usual fields is shown as an instant",
            "%s kernel events without their usual fields are shown as instants"))
PROBLEM(WHY_PROBLEM_TICK_CLOCK, "tick-clock", WHY_SEVERITY_REPAIRED,
        NN_("%s time in clock ticks was taken as nanoseconds",
            "%s times in clock ticks were taken as nanoseconds"))
PROBLEM(WHY_PROBLEM_UNRELATED_CLOCK, "unrelated-clock", WHY_SEVERITY_REPAIRED,
        NN_("%s time on a clock that no snapshot relates to the trace’s was taken as it is",
            "%s times on clocks that no snapshot relates to the trace’s were taken as they are"))
PROBLEM(WHY_PROBLEM_MISSING_SWITCH, "missing-switch", WHY_SEVERITY_REPAIRED,
        NN_("%s context switch is missing, as when not all processes are recorded",
            "%s context switches are missing, as when not all processes are recorded"))
PROBLEM(WHY_PROBLEM_OVERLAPPING_SCHED_SLICE, "overlapping-turn", WHY_SEVERITY_REPAIRED,
        NN_("%s turn on a CPU that overlaps another was shortened",
            "%s turns on CPUs that overlap others were shortened"))
PROBLEM(WHY_PROBLEM_REPAIRED_TEXT, "repaired-text", WHY_SEVERITY_REPAIRED,
        NN_("%s event with badly escaped or encoded text was repaired",
            "%s events with badly escaped or encoded text were repaired"))
PROBLEM(WHY_PROBLEM_DECIMAL_COMMA, "decimal-comma", WHY_SEVERITY_REPAIRED,
        NN_("%s event has a comma in a number, which was read as a decimal point",
            "%s events have commas in numbers, which were read as decimal points"))
PROBLEM(WHY_PROBLEM_NO_DURATION, "no-duration", WHY_SEVERITY_REPAIRED,
        NN_("%s complete event without a usable duration is shown as unfinished",
            "%s complete events without a usable duration are shown as unfinished"))
PROBLEM(WHY_PROBLEM_OVERLAP, "overlap", WHY_SEVERITY_REPAIRED,
        NN_("%s slice that partly overlaps another was given an extra row",
            "%s slices that partly overlap others were given extra rows"))
PROBLEM(WHY_PROBLEM_BACKWARD_FLOW, "backward-flow", WHY_SEVERITY_REPAIRED,
        NN_("%s flow runs backwards in time", "%s flows run backwards in time"))
PROBLEM(WHY_PROBLEM_BAD_FENCE, "bad-fence", WHY_SEVERITY_REPAIRED,
        NN_("%s fence wait was over before its signal fired",
            "%s fence waits were over before their signals fired"))
PROBLEM(WHY_PROBLEM_UNDEFINED_ID, "undefined-id", WHY_SEVERITY_REPAIRED,
        NN_("%s event whose name is not in the capture is shown without it",
            "%s events whose names are not in the capture are shown without them"))
PROBLEM(WHY_PROBLEM_BROKEN_STACK, "broken-stack", WHY_SEVERITY_REPAIRED,
        NN_("stacks were cut short at %s frame that is missing or is its own caller",
            "stacks were cut short at %s frames that are missing or are their own callers"))
PROBLEM(WHY_PROBLEM_UNDATED_PROFILE, "undated-profile", WHY_SEVERITY_REPAIRED,
        NN_("%s profile whose start is missing was placed by when it was written",
            "%s profiles whose starts are missing were placed by when they were written"))
PROBLEM(WHY_PROBLEM_MISSING_ROW, "missing-row", WHY_SEVERITY_REPAIRED,
        NN_("%s reference to a stack, frame or string that the profile lacks was left empty",
            "%s references to stacks, frames or strings that the profile lacks were left empty"))
PROBLEM(WHY_PROBLEM_NEWER_VERSION, "newer-version", WHY_SEVERITY_REPAIRED,
        N_("the file’s format is newer than Whylate knows, so parts may be missing or wrong"))
PROBLEM(WHY_PROBLEM_BACKWARD_TIME, "backward-gpu-time", WHY_SEVERITY_NOTE,
        NN_("%s GPU time that ran backwards was raised to the one before",
            "%s GPU times that ran backwards were raised to those before"))
PROBLEM(WHY_PROBLEM_UNTIMED_GPU_EVENT, "untimed-gpu-event", WHY_SEVERITY_NOTE,
        NN_("%s GPU event was recorded without a time",
            "%s GPU events were recorded without times"))
PROBLEM(WHY_PROBLEM_AFTER_THREAD_END, "after-thread-end", WHY_SEVERITY_NOTE,
        NN_("%s batch of scopes after the end of its thread was skipped",
            "%s batches of scopes after the ends of their threads were skipped"))
PROBLEM(WHY_PROBLEM_RACING_STAMP, "racing-stamp", WHY_SEVERITY_NOTE,
        NN_("%s task’s stamps raced, and were put in order",
            "%s tasks’ stamps raced, and were put in order"))
PROBLEM(WHY_PROBLEM_PARTLY_RECORDED_CPU, "partly-recorded-cpu", WHY_SEVERITY_NOTE,
        NN_("thread states are unknown in %s stretch where a CPU’s events begin late or end early",
            "thread states are unknown in %s stretches where CPUs’ events begin late or end early"))
PROBLEM(WHY_PROBLEM_OVERWRITTEN_STATE, "overwritten-state", WHY_SEVERITY_NOTE,
        NN_("%s early packet was skipped, as the ring buffer overwrote what it depends on",
            "%s early packets were skipped, as the ring buffer overwrote what they depend on"))
PROBLEM(WHY_PROBLEM_STACKLESS_SAMPLE, "stackless-sample", WHY_SEVERITY_NOTE,
        NN_("%s sample for which the profiler took no call stack was skipped",
            "%s samples for which the profiler took no call stacks were skipped"))
PROBLEM(
    WHY_PROBLEM_PRIVATE_THREAD, "private-thread", WHY_SEVERITY_NOTE,
    NN_("%s thread has no scheduler data, as its id is not the kernel’s (as in a sandbox)",
        "%s threads have no scheduler data, as their ids are not the kernel’s (as in a sandbox)"))
PROBLEM(WHY_PROBLEM_OTHER_MACHINE, "other-machine", WHY_SEVERITY_LOST,
        NN_("%s packet of another machine’s kernel data was skipped",
            "%s packets of other machines’ kernel data were skipped"))
PROBLEM(WHY_PROBLEM_UNSEEN_SIGNAL, "unseen-signal", WHY_SEVERITY_NOTE,
        NN_("%s fence wait has no signal in the capture",
            "%s fence waits have no signal in the capture"))
PROBLEM(WHY_PROBLEM_LONE_MARK, "lone-mark", WHY_SEVERITY_NOTE,
        NN_("%s begin or end of a frame, wait or GPU work has no partner",
            "%s begins or ends of frames, waits or GPU work have no partner"))
PROBLEM(WHY_PROBLEM_UNBOUND_FLOW, "unbound-flow", WHY_SEVERITY_NOTE,
        NN_("%s flow has an end outside any slice", "%s flows have an end outside any slice"))
PROBLEM(WHY_PROBLEM_UNFINISHED, "unfinished", WHY_SEVERITY_NOTE,
        NN_("%s slice that never ends is left out of statistics",
            "%s slices that never end are left out of statistics"))
PROBLEM(WHY_PROBLEM_LONE_FLOW, "lone-flow", WHY_SEVERITY_NOTE,
        NN_("%s flow event has no partner", "%s flow events have no partner"))
PROBLEM(WHY_PROBLEM_DEEP_STACK_CHART, "deep-stack-chart", WHY_SEVERITY_NOTE,
        NN_("%s deep frame is in the call tree but was left out of the stack chart",
            "%s deep frames are in the call tree but were left out of the stack chart"))
PROBLEM(WHY_PROBLEM_UNREAD_SAMPLES, "unread-samples", WHY_SEVERITY_NOTE,
        NN_("%s call stack of a kernel event was not read",
            "%s call stacks of kernel events were not read"))
PROBLEM(WHY_PROBLEM_UNREAD_BLOCK, "unread-block", WHY_SEVERITY_NOTE,
        NN_("%s embedded block that is neither ftrace text nor Trace Event JSON was not read",
            "%s embedded blocks that are neither ftrace text nor Trace Event JSON were not read"))
PROBLEM(WHY_PROBLEM_UNREAD_METADATA, "unread-metadata", WHY_SEVERITY_NOTE,
        NN_("%s metadata event that names or orders no track was not read",
            "%s metadata events that name or order no track were not read"))
PROBLEM(WHY_PROBLEM_UNREAD_FLOW_ARGS, "unread-flow-arguments", WHY_SEVERITY_NOTE,
        NN_("the arguments of %s flow event were not read",
            "the arguments of %s flow events were not read"))
PROBLEM(
    WHY_PROBLEM_UNREAD_EVENT, "unread-event", WHY_SEVERITY_NOTE,
    NN_("%s event of a kind that is not shown (objects, memory dumps, clock syncs) was skipped",
        "%s events of kinds that are not shown (objects, memory dumps, clock syncs) were skipped"))
PROBLEM(WHY_PROBLEM_UNREAD_KERNEL_EVENT, "unread-kernel-event", WHY_SEVERITY_NOTE,
        NN_("%s kernel event of a kind that is not shown was skipped",
            "%s kernel events of kinds that are not shown were skipped"))
PROBLEM(WHY_PROBLEM_UNREAD_PACKET, "unread-packet", WHY_SEVERITY_NOTE,
        NN_("%s packet of a kind that is not shown was skipped",
            "%s packets of kinds that are not shown were skipped"))
PROBLEM(WHY_PROBLEM_UNREAD_FIELD, "unread-field", WHY_SEVERITY_NOTE,
        NN_("%s argument of a type that the trace does not describe was skipped",
            "%s arguments of types that the trace does not describe were skipped"))
PROBLEM(WHY_PROBLEM_UNREAD_MEMBER, "unread-member", WHY_SEVERITY_LOST,
        NN_("%s other file in the archive was not read",
            "%s other files in the archive were not read"))
