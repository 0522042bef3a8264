/* Places a task graph in columns, after Sugiyama and others: a node stands after all that leads to
 * it, and then each node and lane is drawn towards its neighbours, column by column. */
#include "why-task-graph-private.h"

#include "why-sort.h"

#include <math.h>

#define LANE_HEIGHT 18
#define SWEEPS 7
/* How much harder the path's wires pull, which keeps it straight. */
#define PATH_PULL 16
/* Finding implied links takes a bit for each pair of nodes. */
#define MAX_THINNED_NODES 2048
/* Nodes without links stand in at least this many columns. */
#define LOOSE_COLUMNS 4

/* A node or a lane. The first slots are the nodes. */
typedef struct {
    uint32_t column;
    bool is_linked;
    double height;
    double y;
    /* Sums over the wires that draw it somewhere. */
    double pull;
    double pulled_to;
} Slot;

/* Slots that touch, and so move as one. `sum` is over where each would have the block's top. */
typedef struct {
    uint32_t first;
    double height;
    double sum;
    double pull;
} Block;

typedef struct {
    WhyTaskGraph *graph;
    WhyMemory *scratch;
    WHY_COLUMN(Slot) slots;
    /* For each wire, its slots. */
    WhyArcs ends;
} Placing;

/* A node's vertices are its start and, `count` further on, its completion. So the subsequents of a
 * task stand after its nested tasks too. Folding and held workers can close cycles among these
 * arcs, so a second pass sees to the links that must lead forward. */
static bool find_columns(WhyTaskGraph *graph, WhyMemory *scratch)
{
    const uint32_t count = (uint32_t)graph->nodes.len;
    uint32_t *depths = why_memory_array(scratch, uint32_t, 2 * (size_t)count);
    const size_t most = count + 2 * graph->links.len;
    WhyArcs arcs = {why_memory_array(scratch, WhyArc, most), 0, most};
    if (!depths || !arcs.at)
        return false;
    for (uint32_t i = 0; i < count; i++)
        arcs.at[arcs.len++] = (WhyArc){i, count + i, 0};
    for (size_t i = 0; i < graph->links.len; i++) {
        const WhyTaskLink link = graph->links.at[i];
        const bool is_after = link.kind == WHY_TASK_LINK_PREREQUISITE ||
                              link.kind == WHY_TASK_LINK_AFTER_WAIT ||
                              link.kind == WHY_TASK_LINK_PATH;
        arcs.at[arcs.len++] = (WhyArc){link.from + (is_after ? count : 0), link.to, 1};
        if (link.kind == WHY_TASK_LINK_NESTED || link.kind == WHY_TASK_LINK_AWAITED)
            arcs.at[arcs.len++] = (WhyArc){count + link.to, count + link.from, 0};
    }
    if (!why_depths_raise(scratch, &arcs, depths, 2 * count))
        return false;
    for (size_t i = 0; i < graph->links.len; i++)
        if (graph->links.at[i].kind != WHY_TASK_LINK_HELD)
            arcs.at[arcs.len++] = (WhyArc){graph->links.at[i].from, graph->links.at[i].to, 1};
    if (!why_depths_raise(scratch, &arcs, depths, count))
        return false;

    /* What nothing leads to moves up to the first node that it leads to. */
    uint32_t *latest = depths + count;
    memset(latest, 0xff, count * sizeof *latest);
    for (size_t i = 0; i < graph->links.len; i++) {
        const WhyTaskLink link = graph->links.at[i];
        latest[link.from] = MIN(latest[link.from], MAX(depths[link.to], 1) - 1);
        latest[link.to] = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        graph->nodes.at[i].column = latest[i] == WHY_NONE ? 0 : MAX(depths[i], latest[i]);
        graph->columns = MAX(graph->columns, graph->nodes.at[i].column + 1);
    }
    return true;
}

static bool link_is_before(const WhyTaskLink *a, const WhyTaskLink *b, const void *context)
{
    const WhyTaskNode *nodes = context;
    return nodes[a->from].column != nodes[b->from].column
               ? nodes[a->from].column > nodes[b->from].column
               : nodes[a->to].column < nodes[b->to].column;
}

WHY_DEFINE_SORT(sort_links, WhyTaskLink, link_is_before)

/* Drops a link of the kinds `implied` where a chain of the kinds `implying` joins the same nodes.
 * In the links' order, all that a node reaches is known before any link to it. */
static bool thin_out(WhyTaskGraph *graph, WhyMemory *scratch, unsigned implying, unsigned implied)
{
    const size_t words = graph->nodes.len / 64 + 1;
    if (graph->nodes.len > MAX_THINNED_NODES)
        return true;
    uint64_t *reach = why_memory_array(scratch, uint64_t, graph->nodes.len * words);
    if (!reach)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < graph->links.len; i++) {
        const WhyTaskLink link = graph->links.at[i];
        uint64_t *reached = reach + link.from * words;
        const uint64_t bit = UINT64_C(1) << link.to % 64;
        if (reached[link.to / 64] & bit && implied & 1U << link.kind && !link.critical)
            continue;
        graph->links.at[kept++] = link;
        if (!(implying & 1U << link.kind) ||
            graph->nodes.at[link.to].column <= graph->nodes.at[link.from].column)
            continue;
        reached[link.to / 64] |= bit;
        for (size_t word = 0; word < words; word++)
            reached[word] |= reach[link.to * words + word];
    }
    graph->links.len = kept;
    return true;
}

/* Lays a link's wires from its end back, until it meets a lane that is already there. */
static bool lay_wires(Placing *placing, WhyMap *lanes, uint32_t number)
{
    WhyTaskGraph *graph = placing->graph;
    const WhyTaskLink link = graph->links.at[number];
    const uint32_t first = graph->nodes.at[link.from].column;
    uint32_t wire = number;
    for (uint32_t column = graph->nodes.at[link.to].column; column > first + 1;) {
        column--;
        uint32_t *lane = why_map_slot(
            placing->scratch, lanes, why_pair(link.from * WHY_TASK_LINK_KINDS + link.kind, column));
        if (!lane)
            return false;
        const bool is_new = *lane == WHY_NONE;
        if (is_new) {
            *lane = (uint32_t)graph->wires.len;
            const WhyWire next = {.previous = WHY_NONE, .kind = link.kind, .ends_in_lane = true};
            const WhyArc ends = {link.from, (uint32_t)placing->slots.len, 0};
            const Slot slot = {column, true, LANE_HEIGHT, .y = placing->slots.at[link.from].y};
            if (!why_column_push(graph->memory, &graph->wires, next) ||
                !why_column_push(placing->scratch, &placing->ends, ends) ||
                !why_column_push(placing->scratch, &placing->slots, slot))
                return false;
        }
        graph->wires.at[wire].previous = *lane;
        placing->ends.at[wire].from = placing->ends.at[*lane].to;
        wire = *lane;
        if (!is_new)
            break;
    }
    for (wire = number; link.critical && wire != WHY_NONE && !graph->wires.at[wire].critical;
         wire = graph->wires.at[wire].previous)
        graph->wires.at[wire].critical = true;
    return true;
}

static bool add_slots(Placing *placing)
{
    WhyTaskGraph *graph = placing->graph;
    bool ok = true;
    /* The path starts out on top, and what is not the frame's own at the bottom. */
    for (size_t i = 0; ok && i < graph->nodes.len; i++) {
        const WhyTaskNode *node = &graph->nodes.at[i];
        const Slot slot = {node->column, false, WHY_TASK_ROW_HEIGHT,
                           .y = node->critical ? 0
                                               : WHY_TASK_ROW_HEIGHT * (1.0 + (int)node->standing)};
        ok = why_column_push(placing->scratch, &placing->slots, slot);
    }
    for (size_t i = 0; ok && i < graph->links.len; i++) {
        const WhyTaskLink link = graph->links.at[i];
        graph->link_kinds |= 1U << link.kind;
        placing->slots.at[link.from].is_linked = placing->slots.at[link.to].is_linked = true;
        ok = why_column_push(graph->memory, &graph->wires,
                             (WhyWire){.previous = WHY_NONE, .kind = link.kind}) &&
             why_column_push(placing->scratch, &placing->ends, (WhyArc){link.from, link.to, 0});
    }
    WhyMap lanes = {0};
    for (uint32_t i = 0; ok && i < graph->links.len; i++)
        ok = lay_wires(placing, &lanes, i);
    return ok;
}

static bool slot_is_before(const uint32_t *a, const uint32_t *b, const void *context)
{
    const Slot *slots = context;
    return slots[*a].y < slots[*b].y;
}

WHY_DEFINE_SORT(sort_slots, uint32_t, slot_is_before)

/* Puts a column's slots as near to where they are drawn as they can be without overlapping, by
 * pooling adjacent violators. */
static bool settle(Placing *placing, WhyIndexes *column, Block *blocks)
{
    Slot *slots = placing->slots.at;
    for (size_t i = 0; i < column->len; i++) {
        Slot *slot = &slots[column->at[i]];
        slot->y = slot->pull > 0 ? slot->pulled_to / slot->pull : slot->y;
    }
    if (!sort_slots(placing->scratch, column->at, column->len, slots))
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < column->len; i++) {
        Slot *slot = &slots[column->at[i]];
        const double pull = MAX(slot->pull, 0.1);
        Block block = {i, slot->height, pull * (slot->y - slot->height / 2), pull};
        slot->pull = slot->pulled_to = 0;
        for (; count > 0; count--) {
            const Block *above = &blocks[count - 1];
            if (above->sum / above->pull + above->height <= block.sum / block.pull)
                break;
            block = (Block){above->first, above->height + block.height,
                            above->sum + block.sum - block.pull * above->height,
                            above->pull + block.pull};
        }
        blocks[count++] = block;
    }
    for (size_t end = column->len; count > 0; end = blocks[--count].first) {
        double top = blocks[count - 1].sum / blocks[count - 1].pull;
        for (size_t i = blocks[count - 1].first; i < end; i++) {
            slots[column->at[i]].y = top + slots[column->at[i]].height / 2;
            top += slots[column->at[i]].height;
        }
    }
    return true;
}

/* Sweeps go right and left in turn, and draw each slot towards the column before. */
static bool sweep_columns(Placing *placing)
{
    typedef struct {
        WhyIndexes slots;
        /* The wires that arrive from the left, and those that leave to the right. */
        WhyIndexes wires[2];
    } Column;
    const WhyTaskGraph *graph = placing->graph;
    WhyMemory *scratch = placing->scratch;
    Slot *slots = placing->slots.at;
    Column *columns = why_memory_array(scratch, Column, graph->columns);
    Block *blocks = why_memory_array(scratch, Block, placing->slots.len);
    bool ok = columns && blocks;
    for (uint32_t i = 0; ok && i < placing->slots.len; i++)
        ok = !slots[i].is_linked || why_column_push(scratch, &columns[slots[i].column].slots, i);
    for (uint32_t i = 0; ok && i < placing->ends.len; i++) {
        const uint32_t from = slots[placing->ends.at[i].from].column;
        const uint32_t to = slots[placing->ends.at[i].to].column;
        ok = from >= to || (why_column_push(scratch, &columns[to].wires[0], i) &&
                            why_column_push(scratch, &columns[from].wires[1], i));
    }

    for (uint32_t sweep = 0; sweep < SWEEPS; sweep++) {
        const bool goes_left = sweep % 2;
        for (uint32_t step = 0; ok && step < graph->columns; step++) {
            Column *column = &columns[goes_left ? graph->columns - 1 - step : step];
            for (size_t i = 0; i < column->wires[goes_left].len; i++) {
                const uint32_t wire = column->wires[goes_left].at[i];
                const WhyArc ends = placing->ends.at[wire];
                const double pull = graph->wires.at[wire].kind == WHY_TASK_LINK_HELD ? 0.1
                                    : graph->wires.at[wire].critical                 ? PATH_PULL
                                                                                     : 1;
                Slot *slot = &slots[goes_left ? ends.from : ends.to];
                slot->pull += pull;
                slot->pulled_to += pull * slots[goes_left ? ends.to : ends.from].y;
            }
            ok = settle(placing, &column->slots, blocks);
        }
    }
    return ok;
}

/* Stands the nodes without links in rows under the others, or over them if the path is not there.
 */
static void place_loose(Placing *placing)
{
    WhyTaskGraph *graph = placing->graph;
    Slot *slots = placing->slots.at;
    double top = 0;
    double bottom = 0;
    bool is_empty = true;
    bool links_path = false;
    for (size_t i = 0; i < placing->slots.len; i++) {
        if (!slots[i].is_linked)
            continue;
        top = fmin(is_empty ? INFINITY : top, slots[i].y - slots[i].height / 2);
        bottom = fmax(is_empty ? -INFINITY : bottom, slots[i].y + slots[i].height / 2);
        is_empty = false;
        links_path |= i < graph->nodes.len && graph->nodes.at[i].critical;
    }
    const uint32_t width = MAX(graph->columns, LOOSE_COLUMNS);
    for (uint32_t i = 0, loose = 0; i < graph->nodes.len; i++) {
        if (slots[i].is_linked)
            continue;
        const uint32_t row = loose / width;
        const double offset = (row + 0.5) * WHY_TASK_ROW_HEIGHT;
        slots[i].y = links_path || is_empty ? bottom + offset : top - offset;
        slots[i].column = loose++ % width;
        graph->columns = MAX(graph->columns, slots[i].column + 1);
    }
}

static void write_places(Placing *placing)
{
    WhyTaskGraph *graph = placing->graph;
    const Slot *slots = placing->slots.at;
    double top = INFINITY;
    for (size_t i = 0; i < placing->slots.len; i++)
        top = fmin(top, slots[i].y - slots[i].height / 2);
    for (size_t i = 0; i < placing->slots.len; i++)
        graph->height = fmax(graph->height, slots[i].y + slots[i].height / 2 - top);
    for (size_t i = 0; i < graph->nodes.len; i++) {
        graph->nodes.at[i].column = slots[i].column;
        graph->nodes.at[i].y = slots[i].y - top;
    }
    for (size_t i = 0; i < graph->wires.len; i++) {
        const Slot *ends[] = {&slots[placing->ends.at[i].from], &slots[placing->ends.at[i].to]};
        for (WhyEdgeSide side = WHY_FROM; side <= WHY_TO; side++) {
            graph->wires.at[i].column[side] = ends[side]->column;
            graph->wires.at[i].y[side] = ends[side]->y - top;
        }
    }
}

bool why_task_graph_place(WhyTaskGraph *graph, WhyMemory *scratch)
{
    const unsigned prerequisites = 1U << WHY_TASK_LINK_PREREQUISITE;
    const unsigned launches = 1U << WHY_TASK_LINK_LAUNCH | 1U << WHY_TASK_LINK_AFTER_WAIT;
    Placing placing = {graph, .scratch = scratch};
    if (graph->nodes.len == 0)
        return true;
    if (!find_columns(graph, scratch) ||
        !sort_links(scratch, graph->links.at, graph->links.len, graph->nodes.at) ||
        !thin_out(graph, scratch, prerequisites, prerequisites) ||
        !thin_out(graph, scratch, ~(1U << WHY_TASK_LINK_HELD), launches) || !add_slots(&placing) ||
        !sweep_columns(&placing))
        return false;
    place_loose(&placing);
    write_places(&placing);
    return true;
}
