/* A call tree of critical paths. Each piece of a path has one stack, of its thread or queue (or its
 * task), the slices open there and the sampled frames of that moment, and one state. The pieces of
 * one frame or of several are merged by their stacks:
 *
 *     Main                          16 ms      a node, with its time in each state
 *       RunTask                      9 ms
 *         tick                       9 ms
 *           (running)                7 ms      a leaf: the node's own time in one state
 *           (disk)                   2 ms
 *       (timer)                      7 ms
 *
 * why-path-tree.h fills a tree. A closed tree never changes, so threads share it. */
#pragma once

#include "why-map.h"
#include "why-path.h"

typedef uint32_t WhyNodeId;

typedef enum __attribute__((packed)) {
    WHY_NODE_TRACK,
    WHY_NODE_TASK,
    WHY_NODE_SLICE,
    WHY_NODE_FUNCTION,
} WhyNodeKind;

/* A name as frames are compared by it. A track's detail is WHY_NONE, so that a thread is never
 * confused with a slice of its name. */
typedef struct {
    WhyStr key;
    WhyStr detail;
} WhyNodeName;

/* One step of a stack. With a detail it makes two nodes, "Source" and below it "Source · a.h", so
 * that time can be blamed on either. */
typedef struct {
    WhyNodeName name;
    WhyNodeKind kind;
    WhyCode code;
    /* A sampled function, or NULL. */
    const WhyFunction *function;
} WhyStep;

typedef struct {
    WhyTime of[WHY_PATH_STATES];
    WhyTime all;
} WhyStateTimes;

typedef struct {
    WhyNodeName name;
    WhyNodeKind kind;
    WhyCodeKind code;
    /* What `blocking_call` waits for. */
    WhyAwaited awaits;
    /* The name means something to the user; see find_owner() in why-tree.c. */
    bool is_meaningful;
    /* The first sampled function of this name and stack, or NULL. */
    const WhyFunction *function;
    /* Parents come before their children. */
    WhyNodeId parent;
    /* The node that answers for this one's time: itself or a caller. */
    WhyNodeId owner;
    /* The outermost known blocking call that this node is in, or WHY_NONE. */
    WhyNodeId blocking_call;
    WhyNodeId root;
    WhyNodeId first_child;
    WhyNodeId next_sibling;
    uint32_t first_leaf;
    uint32_t depth;
    /* The index of the name in the tree's `totals`. */
    uint32_t total;
    /* With all that is below. Set when the tree is closed. */
    WhyStateTimes time;
} WhyNode;

/* Where a piece of a path lies. */
typedef struct {
    WhyRange range;
    WhyTrackId track;
    /* Its segment of the path that it lies on. */
    uint32_t segment;
    /* The capture measures whether the thread was on the CPU. */
    bool is_measured;
    /* What it waits for, by a stated wait, the frame's stage or a blocking call. */
    WhyAwaited awaits;
} WhyPiece;

typedef struct {
    WhyNodeId node;
    WhyPathState state;
    /* The node's next leaf, or WHY_NONE. */
    uint32_t next;
    /* How many of the tree's paths reach the leaf, and the last of them. */
    uint32_t paths;
    uint32_t last_path;
    /* The last path's entry in `shares`, if the tree keeps those. */
    uint32_t last_share;
    WhyTime time;
    /* The piece that added most, how much, and its path. */
    WhyPiece longest;
    WhyTime longest_time;
    uint32_t longest_path;
} WhyLeaf;

/* The part of a leaf's time that is one path's. */
typedef struct {
    uint32_t leaf;
    uint32_t path;
    WhyTime time;
} WhyLeafShare;

/* The time inside a name, wherever it is called. A name that calls itself counts once. */
typedef struct {
    WhyNodeName name;
    WhyStateTimes time;
    /* An upper bound of how many paths reach the name. */
    uint32_t paths;
} WhyTotal;

/* The time of one name in one state, without what has a line of its own below it. The lines of a
 * tree add up to its duration. The name is that of the task, or else of the deepest slice, of the
 * sampled function's owner, or of the track. */
typedef struct {
    WhyNodeName name;
    WhyPathState state;
    WhyTime time;
    /* The leaf with the longest piece. */
    uint32_t leaf;
} WhyLine;

typedef struct {
    WhyMemory *memory;
    const WhyCapture *capture;
    /* The subjects of the paths. All times are sums over them; why_tree_mean() gives one path's. */
    WHY_COLUMN(WhySubject) subjects;
    /* For typical frames with gaps between them, the usual time from one's start to the next one's.
     * Otherwise 0. */
    WhyTime period;
    WhyStateTimes time;
    WHY_COLUMN(WhyNode) nodes;
    WHY_COLUMN(WhyLeaf) leaves;
    WHY_COLUMN(WhyTotal) totals;
    WHY_COLUMN(WhyLine) lines;
    /* Set this before filling the tree, and `shares` tells its paths apart, in their order. */
    bool keeps_shares;
    WHY_COLUMN(WhyLeafShare) shares;
    WhyMap node_of_step;
    WhyMap total_of_name;
    WhyMap line_of_total;
} WhyTree;

WhyTree *why_tree_new(const WhyCapture *capture);
WHY_DEFINE_SHARED_RESULT(WhyTree, why_tree_ref, why_tree_unref)
/* Makes the tree empty and open again. */
void why_tree_clear(WhyTree *tree);

/* The node of a step below `parent`, which is WHY_NONE for a root. It is added if it is new. These
 * three functions give WHY_NONE or false when memory is refused. */
WhyNodeId why_tree_add_step(WhyTree *tree, WhyNodeId parent, const WhyStep *step);
bool why_tree_add_time(WhyTree *tree, WhyNodeId node, WhyPathState state, WhyTime time,
                       const WhyPiece *piece);
/* Works out the nodes' times, the totals and the lines. */
bool why_tree_close(WhyTree *tree);

/* A closed copy in which the nodes of each total have that entry of `names`, so that stacks may
 * merge. A key of WHY_NONE, which no root may get, merges a node into its parent. The names' texts
 * are not read, and may be another capture's. The copy lacks the leaves that `left_out` marks,
 * which may be NULL. NULL when memory is refused. */
WhyTree *why_tree_new_renamed(const WhyTree *tree, const WhyNodeName *names, const bool *left_out);

/* For each node of `tree`, the node with the same stack in `other`, or WHY_NONE. */
WhyNodeId *why_tree_match(WhyMemory *memory, const WhyTree *tree, const WhyTree *other);
/* NULL if the tree has none. */
const WhyTotal *why_tree_find_total(const WhyTree *tree, WhyNodeName name);
const WhyLine *why_tree_find_line(const WhyTree *tree, WhyNodeName name, WhyPathState state);
const WhyLeaf *why_tree_find_leaf(const WhyTree *tree, WhyNodeId node, WhyPathState state);
/* The time inside a name, for one path. */
WhyStateTimes why_tree_mean_inside(const WhyTree *tree, WhyNodeName name);
/* The node whose name the line of a node's own time has. */
WhyNodeId why_tree_line_node(const WhyTree *tree, WhyNodeId node);
/* The node's parent, past the node that stands for its own name without the detail. */
WhyNodeId why_tree_caller(const WhyTree *tree, WhyNodeId node);

/* The mean over the tree's paths of one of its times; 0 for a tree without paths. */
static inline WhyTime why_tree_mean(const WhyTree *tree, WhyTime sum)
{
    const WhyTime count = (WhyTime)MAX(tree->subjects.len, 1);
    return why_time_add_saturating(sum, count / 2) / count;
}

/* Whether the capture leaves open what was going on. */
static inline bool why_leaf_is_blind(const WhyLeaf *leaf)
{
    return (leaf->state == WHY_PATH_BLOCKED || leaf->state == WHY_PATH_UNKNOWN) &&
           leaf->longest.awaits == WHY_AWAITS_NOTHING;
}

/* Whether it is known to be time that a loop has to spare. */
static inline bool why_leaf_waits_for_tick(const WhyLeaf *leaf)
{
    return leaf->state == WHY_PATH_TIMER || leaf->longest.awaits == WHY_AWAITS_DISPLAY ||
           leaf->longest.awaits == WHY_AWAITS_EVENTS;
}

/* Whether it is a wait outside all code that means something, for nothing that holds up work. In a
 * paced loop that is the wait for the next tick. */
static inline bool why_leaf_is_gap(const WhyTree *tree, const WhyLeaf *leaf)
{
    return (leaf->state == WHY_PATH_BLOCKED || leaf->state == WHY_PATH_UNKNOWN ||
            leaf->state == WHY_PATH_INTERRUPT) &&
           !tree->nodes.at[tree->nodes.at[leaf->node].owner].is_meaningful;
}

static inline bool why_node_name_equal(WhyNodeName a, WhyNodeName b)
{
    return a.key == b.key && a.detail == b.detail;
}

static inline bool why_node_name_has_detail(WhyNodeName name)
{
    return name.detail != WHY_NONE && name.detail != WHY_STR_EMPTY;
}

/* Whether the code is work that a platform does for a caller. */
static inline bool why_code_is_service(WhyCodeKind code)
{
    return code >= WHY_CODE_SERVICE;
}

/* A profiler shows an address, a library or a word in brackets where it has no name for a function.
 */
bool why_function_name_is_missing(const char *name);
/* Whether it is a function of the user's script that is known only by its file and line. */
bool why_node_is_anonymous(const WhyTree *tree, const WhyNode *node);
WhyNodeName why_node_name_of_label(const WhyCapture *capture, const WhyLabel *label);
/* The whole name, not made printable. */
char *why_node_name_dup_text(const WhyCapture *capture, WhyNodeName name);
