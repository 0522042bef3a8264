/* Finds the interludes of why-frame-tasks.h, and links them into the path. A run is a part of the
 * path between two tasks, and a piece is what one track spends of a run in one state. */
#include "why-frame-tasks-private.h"

/* A piece is shown if it has one part in this many of the window. So is the longest of a track's
 * lesser pieces in one state, if they have that much together. */
#define LEAST_SHARE 20

typedef struct {
    WhyInterlude interlude;
    WhyTime time;
    /* The number of its track and state. */
    uint32_t kind;
    /* The members before and after its run, or WHY_NONE. */
    uint32_t before;
    uint32_t after;
    uint32_t run;
    /* The path has been in `after` before, so that task waited for the piece. */
    bool is_awaited;
    uint32_t member;
} Piece;

typedef struct {
    WhyTime time;
    uint32_t longest;
} Kind;

typedef struct {
    WhyFrameTasks *tasks;
    WhyMemory *scratch;
    WHY_COLUMN(Piece) pieces;
    WHY_COLUMN(Kind) kinds;
    WhyMap piece_numbers;
    WhyMap kind_numbers;
} Search;

/* A segment in a slice says more than any outside one. */
static bool says_more(const WhyPath *path, uint32_t segment, uint32_t other)
{
    const bool has_slice = path->segments.at[segment].slice != WHY_NONE;
    return has_slice != (path->segments.at[other].slice != WHY_NONE)
               ? has_slice
               : why_segment_duration(path, segment) > why_segment_duration(path, other);
}

/* Gives the interval's piece, or WHY_NONE when memory is refused. */
static uint32_t add_to_piece(Search *search, const WhyInterval *interval, uint32_t run,
                             uint32_t before)
{
    WhyMemory *scratch = search->scratch;
    const WhyTime time = interval->range.end - interval->range.start;
    const uint32_t kind =
        why_map_number(scratch, &search->kind_numbers, why_pair(interval->track, interval->state));
    const uint32_t number = why_map_number(scratch, &search->piece_numbers, why_pair(run, kind));
    const Piece first = {{interval->range, interval->longest_segment, 0},
                         .kind = kind,
                         .before = before,
                         .after = WHY_NONE,
                         .run = run,
                         .member = WHY_NONE};
    if (kind == WHY_NONE || number == WHY_NONE ||
        (kind == search->kinds.len &&
         !why_column_push(scratch, &search->kinds, (Kind){0, number})) ||
        (number == search->pieces.len && !why_column_push(scratch, &search->pieces, first)))
        return WHY_NONE;
    Piece *piece = &search->pieces.at[number];
    piece->time += time;
    piece->interlude.range.end = interval->range.end;
    if (says_more(search->tasks->path, interval->longest_segment, piece->interlude.segment))
        piece->interlude.segment = interval->longest_segment;
    search->kinds.at[kind].time += time;
    if (piece->time > search->pieces.at[search->kinds.at[kind].longest].time)
        search->kinds.at[kind].longest = number;
    return number;
}

/* Leaves the piece of each interval without a task in `member_of_interval`. */
static bool find_pieces(Search *search)
{
    WhyFrameTasks *tasks = search->tasks;
    bool *is_passed = why_memory_array(search->scratch, bool, tasks->members.len);
    uint32_t before = WHY_NONE;
    /* A run goes by the number of its first piece. */
    uint32_t run = 0;
    for (size_t i = 0; is_passed && i < tasks->path->intervals.len; i++) {
        const WhyInterval *interval = &tasks->path->intervals.at[i];
        if (interval->task == WHY_NONE) {
            tasks->member_of_interval[i] = add_to_piece(search, interval, run, before);
            if (tasks->member_of_interval[i] == WHY_NONE)
                return false;
            continue;
        }
        before = tasks->member_of_interval[i] = why_map_get(&tasks->member_of_task, interval->task);
        for (; run < search->pieces.len; run++) {
            search->pieces.at[run].after = before;
            search->pieces.at[run].is_awaited = is_passed[before];
        }
        is_passed[before] = true;
    }
    return is_passed != NULL;
}

static bool admit_pieces(Search *search)
{
    WhyFrameTasks *tasks = search->tasks;
    const WhyTime least = (tasks->window.end - tasks->window.start) / LEAST_SHARE;
    for (uint32_t i = 0; i < search->pieces.len; i++) {
        Piece *piece = &search->pieces.at[i];
        const Kind kind = search->kinds.at[piece->kind];
        if ((kind.longest == i ? kind.time : piece->time) <= least)
            continue;
        piece->member = (uint32_t)tasks->members.len;
        const WhyMember member = {WHY_NONE, .critical = true, .on_path = piece->time};
        if (!why_column_push(tasks->memory, &tasks->members, member) ||
            !why_column_push(tasks->memory, &tasks->interludes, piece->interlude))
            return false;
    }
    for (uint32_t i = 0; i < search->pieces.len; i++) {
        const Piece *piece = &search->pieces.at[i];
        const uint32_t host = search->pieces.at[search->kinds.at[piece->kind].longest].member;
        if (piece->member == WHY_NONE && host != WHY_NONE) {
            tasks->members.at[host].on_path += piece->time;
            tasks->interludes.at[host - tasks->task_count].elsewhere += piece->time;
        }
    }
    for (size_t i = 0; i < tasks->path->intervals.len; i++) {
        if (tasks->path->intervals.at[i].task != WHY_NONE)
            continue;
        const Piece *piece = &search->pieces.at[tasks->member_of_interval[i]];
        tasks->member_of_interval[i] =
            piece->member != WHY_NONE
                ? piece->member
                : search->pieces.at[search->kinds.at[piece->kind].longest].member;
    }
    return true;
}

static bool add_link(WhyFrameTasks *tasks, uint32_t from, uint32_t to, WhyTaskLinkKind kind)
{
    return from == WHY_NONE || to == WHY_NONE ||
           why_column_push(tasks->memory, &tasks->links, (WhyTaskLink){from, to, kind, true});
}

static bool link_pieces(const Search *search)
{
    WhyFrameTasks *tasks = search->tasks;
    const size_t old_links = tasks->links.len;
    bool *follows_interlude = why_memory_array(search->scratch, bool, tasks->members.len);
    bool ok = follows_interlude != NULL;
    uint32_t last = WHY_NONE;
    for (uint32_t i = 0; ok && i < search->pieces.len; i++) {
        const Piece *piece = &search->pieces.at[i];
        if (piece->is_awaited) {
            ok = add_link(tasks, piece->after, piece->member, WHY_TASK_LINK_AWAITED);
        } else if (piece->member != WHY_NONE) {
            ok = add_link(tasks, last != WHY_NONE ? last : piece->before, piece->member,
                          WHY_TASK_LINK_PATH);
            last = piece->member;
        }
        if (i + 1 < search->pieces.len && piece[1].run == piece->run)
            continue;
        ok = ok && add_link(tasks, last, piece->after, WHY_TASK_LINK_PATH);
        if (last != WHY_NONE && piece->after != WHY_NONE)
            follows_interlude[piece->after] = true;
        last = WHY_NONE;
    }
    /* The path comes to a task in one way only. */
    for (size_t i = 0; ok && i < old_links; i++)
        if (follows_interlude[tasks->links.at[i].to] &&
            tasks->links.at[i].kind != WHY_TASK_LINK_HELD)
            tasks->links.at[i].critical = false;
    return ok;
}

bool why_frame_tasks_add_interludes(WhyFrameTasks *tasks, WhyMemory *scratch)
{
    Search search = {tasks, .scratch = scratch};
    tasks->task_count = (uint32_t)tasks->members.len;
    if (tasks->task_count == 0)
        return true;
    tasks->member_of_interval =
        why_memory_array(tasks->memory, uint32_t, tasks->path->intervals.len);
    return tasks->member_of_interval && find_pieces(&search) && admit_pieces(&search) &&
           link_pieces(&search);
}
