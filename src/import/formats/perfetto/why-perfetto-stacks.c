/* Call stacks. They are built last, as a symbolizer appends their names to a finished trace. */
#include "why-perfetto-private.h"

#include "why-sample-builder.h"

#include <inttypes.h>

#define MAX_PATH_PARTS 32
#define MAX_INLINED 64

typedef struct {
    WhyStackFrame shown;
    /* Its module, by the path without the first slash, and the place in that. */
    WhyStr path;
    WhyStr build_id;
    uint64_t address;
} Frame;

typedef struct {
    uint32_t first;
    uint32_t len;
} Run;

typedef struct {
    /* Of `frames_of_stacks`, from the root. */
    Run frames;
    /* WHY_NONE until it is built. */
    WhyStackId built;
} Stack;

typedef struct {
    WhyStr name;
    WhyStr file;
    uint32_t line;
} Line;

struct WhyPfStacks {
    WHY_COLUMN(Frame) frames;
    WhyIndexes frames_of_stacks;
    WHY_COLUMN(Stack) list;
    /* A symbol is a run of lines: the functions at one address, the most deeply inlined first. */
    WHY_COLUMN(Line) lines;
    WHY_COLUMN(Run) symbols;
    /* The first two number the halves of the third's key. */
    WhyMap modules;
    WhyMap addresses;
    WhyMap symbol_of_key;
};

WhyPfStacks *why_pf_stacks_new(WhyPf *pf)
{
    return why_memory_array(pf->memory, WhyPfStacks, 1);
}

void why_pf_stacks_free(WhyPf *pf)
{
    WhyPfStacks *stacks = pf->stacks;
    if (!stacks)
        return;
    why_column_clear(pf->memory, &stacks->frames);
    why_column_clear(pf->memory, &stacks->frames_of_stacks);
    why_column_clear(pf->memory, &stacks->list);
    why_column_clear(pf->memory, &stacks->lines);
    why_column_clear(pf->memory, &stacks->symbols);
    why_map_clear(pf->memory, &stacks->modules);
    why_map_clear(pf->memory, &stacks->addresses);
    why_map_clear(pf->memory, &stacks->symbol_of_key);
    why_memory_release(pf->memory, stacks);
}

/* An iid of 0 stands for none. */
static WhyStr find_text(WhyPf *pf, WhyPfTable table, uint64_t iid)
{
    return iid == 0 && why_pf_look_up(pf, table, iid) == WHY_NONE
               ? WHY_STR_EMPTY
               : why_pf_interned_string(pf, table, iid);
}

/* Writers differ in whether a path begins with a slash. */
static WhyStr extend_path(WhyPf *pf, WhyStr path, WhyStr part)
{
    const char *text = why_strings_get(pf->strings, part);
    return why_pf_printf(pf, "%s%s%s", why_strings_get(pf->strings, path),
                         path == WHY_STR_EMPTY ? "" : "/", text + (*text == '/'));
}

static void describe_module(WhyPf *pf, uint64_t mapping, Frame *frame)
{
    enum { BUILD_ID = 2, PATH_IDS = 7 };
    WhyWire wire = why_pf_interned_message(pf, WHY_PF_MAPPINGS, mapping);
    WhyVarints parts = why_wire_varints(wire, PATH_IDS);
    uint64_t iid;
    for (int i = 0; i < MAX_PATH_PARTS && why_varints_next(&parts, &iid); i++) {
        /* What is shown is the file's name alone, as in other profilers. */
        frame->shown.library = why_pf_interned_string(pf, WHY_PF_MAPPING_PATHS, iid);
        frame->path = extend_path(pf, frame->path, frame->shown.library);
    }
    WhyField field;
    const WhyStr build_id = why_wire_find(&wire, BUILD_ID, &field)
                                ? why_pf_look_up(pf, WHY_PF_BUILD_IDS, field.value)
                                : WHY_NONE;
    frame->build_id = build_id == WHY_NONE ? WHY_STR_EMPTY : build_id;
}

static uint32_t keep_frame(WhyPf *pf, uint64_t iid)
{
    enum { NAME = 2, MAPPING = 3, ADDRESS = 4, SOURCE_PATH = 5, LINE = 6 };
    const uint32_t known = why_pf_look_up(pf, WHY_PF_READ_FRAMES, iid);
    if (known != WHY_NONE)
        return known;
    WhyMessage fields;
    why_pf_read(pf, &fields, why_pf_interned_message(pf, WHY_PF_FRAMES, iid));
    Frame frame = {
        .shown.name = find_text(pf, WHY_PF_FUNCTION_NAMES, why_message_number(&fields, NAME)),
        .shown.file = find_text(pf, WHY_PF_SOURCE_PATHS, why_message_number(&fields, SOURCE_PATH)),
        .shown.line = (uint32_t)why_message_number(&fields, LINE),
        .address = why_message_number(&fields, ADDRESS)};
    if (why_message_has(&fields, MAPPING))
        describe_module(pf, why_message_number(&fields, MAPPING), &frame);
    if (frame.shown.name == WHY_STR_EMPTY)
        frame.shown.name = why_pf_printf(
            pf, "%s+0x%" PRIx64, why_strings_get(pf->strings, frame.shown.library), frame.address);
    const uint32_t row = (uint32_t)pf->stacks->frames.len;
    if (why_pf_push(pf, &pf->stacks->frames, frame))
        why_pf_define(pf, WHY_PF_READ_FRAMES, iid, row);
    return row;
}

uint32_t why_pf_keep_stack(WhyPf *pf, uint64_t iid)
{
    const uint32_t frame_ids = 2;
    WhyPfStacks *stacks = pf->stacks;
    const uint32_t known = why_pf_look_up(pf, WHY_PF_READ_STACKS, iid);
    if (known != WHY_NONE)
        return known;
    Run run = {(uint32_t)stacks->frames_of_stacks.len, 0};
    WhyVarints frames =
        why_wire_varints(why_pf_interned_message(pf, WHY_PF_CALLSTACKS, iid), frame_ids);
    for (uint64_t frame; !pf->failed && why_varints_next(&frames, &frame); run.len++)
        why_pf_push(pf, &stacks->frames_of_stacks, keep_frame(pf, frame));
    const uint32_t row = (uint32_t)stacks->list.len;
    if (why_pf_push(pf, &stacks->list, (Stack){run, WHY_NONE}) &&
        why_pf_look_up(pf, WHY_PF_CALLSTACKS, iid) != WHY_NONE)
        why_pf_define(pf, WHY_PF_READ_STACKS, iid, row);
    return row;
}

static void read_symbol(WhyPf *pf, uint32_t module, WhyWire wire)
{
    enum { ADDRESS = 1, LINES = 2 };
    enum { NAME = 1, FILE_NAME = 2, LINE = 3 };
    WhyPfStacks *stacks = pf->stacks;
    WhyMessage fields;
    why_pf_read(pf, &fields, wire);
    const uint32_t address =
        why_map_number(pf->memory, &stacks->addresses, why_message_number(&fields, ADDRESS));
    Run run = {(uint32_t)stacks->lines.len, 0};
    for (WhyField entry; why_wire_find(&wire, LINES, &entry);) {
        why_pf_read(pf, &fields, entry.bytes);
        const Line line = {why_pf_string(pf, why_message_bytes(&fields, NAME)),
                           why_pf_string(pf, why_message_bytes(&fields, FILE_NAME)),
                           (uint32_t)why_message_number(&fields, LINE)};
        if (run.len == MAX_INLINED)
            why_pf_fault(pf, WHY_PF_MALFORMED);
        else if (line.name != WHY_STR_EMPTY)
            run.len += why_pf_push(pf, &stacks->lines, line);
    }
    if (why_pf_check(pf, address != WHY_NONE) && run.len > 0 &&
        why_pf_push(pf, &stacks->symbols, run))
        why_pf_set(pf, &stacks->symbol_of_key, why_pair(module, address),
                   (uint32_t)stacks->symbols.len - 1);
}

void why_pf_read_module_symbols(WhyPf *pf, WhyWire wire)
{
    enum { PATH = 1, BUILD_ID = 2, SYMBOLS = 3 };
    WhyMessage fields;
    why_pf_read(pf, &fields, wire);
    const WhyStr path =
        extend_path(pf, WHY_STR_EMPTY, why_pf_string(pf, why_message_bytes(&fields, PATH)));
    const WhyStr build_id = why_pf_hex(pf, why_message_bytes(&fields, BUILD_ID));
    const uint32_t module =
        why_map_number(pf->memory, &pf->stacks->modules, why_pair(path, build_id));
    why_pf_check(pf, module != WHY_NONE);
    for (WhyField symbol; !pf->failed && why_wire_find(&wire, SYMBOLS, &symbol);)
        read_symbol(pf, module, symbol.bytes);
}

static Run find_lines(const WhyPfStacks *stacks, const Frame *frame)
{
    const uint32_t row =
        why_map_get(&stacks->symbol_of_key,
                    why_pair(why_map_get(&stacks->modules, why_pair(frame->path, frame->build_id)),
                             why_map_get(&stacks->addresses, frame->address)));
    return row < stacks->symbols.len ? stacks->symbols.at[row] : (Run){0, 0};
}

static WhyStackId add_frame(WhyPf *pf, WhyStackId stack, const Frame *frame)
{
    const Run lines = find_lines(pf->stacks, frame);
    if (lines.len == 0)
        return why_builder_stack(pf->builder, stack, &frame->shown);
    for (uint32_t i = lines.len; i-- > 0 && stack != WHY_NONE;) {
        const Line *line = &pf->stacks->lines.at[lines.first + i];
        const WhyStackFrame named = {.name = line->name,
                                     .library = frame->shown.library,
                                     .file = line->file,
                                     .line = line->line};
        stack = why_builder_stack(pf->builder, stack, &named);
    }
    return stack;
}

WhyStackId why_pf_build_stack(WhyPf *pf, uint32_t row)
{
    const WhyPfStacks *stacks = pf->stacks;
    Stack *stack = &stacks->list.at[row];
    if (stack->built != WHY_NONE)
        return stack->built;
    stack->built = WHY_NO_STACK;
    for (uint32_t i = 0; i < stack->frames.len && stack->built != WHY_NONE; i++)
        stack->built =
            add_frame(pf, stack->built,
                      &stacks->frames.at[stacks->frames_of_stacks.at[stack->frames.first + i]]);
    return stack->built;
}
