/* Call stacks. They are built last, as a symbolizer appends their names to a finished trace. */
#include "why-perfetto-private.h"

#include "why-perfetto-sequences.h"
#include "why-sample-builder.h"

#include <inttypes.h>

#define MAX_PATH_PARTS 32
#define MAX_INLINED 64

typedef struct {
    WhyStackFrame shown;
    /* What a symbol is looked up by: the module's path without its first slash, its build id, and
     * the address in it. */
    WhyStr path;
    WhyStr build_id;
    uint64_t address;
} KeptFrame;

typedef struct {
    uint32_t first;
    uint32_t len;
} RowRun;

typedef struct {
    /* A run of `frames_of_stacks`, from the root. */
    RowRun frames;
    /* WHY_NONE until it is built. */
    WhyStackId built;
} KeptStack;

typedef struct {
    WhyStr name;
    WhyStr file;
    uint32_t line;
} SymbolLine;

typedef struct WhyPerfettoStacks {
    WHY_COLUMN(KeptFrame) frames;
    WhyIndexes frames_of_stacks;
    WHY_COLUMN(KeptStack) list;
    /* A symbol is a run of lines: the functions at one address, the most deeply inlined first. */
    WHY_COLUMN(SymbolLine) lines;
    WHY_COLUMN(RowRun) symbols;
    /* `modules` and `addresses` give the numbers whose pair is the key of `symbol_of_key`. */
    WhyMap modules;
    WhyMap addresses;
    WhyMap symbol_of_key;
} WhyPerfettoStacks;

WhyPerfettoStacks *why_perfetto_stacks_new(WhyPerfettoReader *reader)
{
    return why_memory_array(reader->memory, WhyPerfettoStacks, 1);
}

/* An iid of 0 stands for none. */
static WhyStr find_text(WhyPerfettoReader *reader, WhyPerfettoTable table, uint64_t iid)
{
    return iid == 0 && why_perfetto_look_up(reader, table, iid) == WHY_NONE
               ? WHY_STR_EMPTY
               : why_perfetto_interned_string(reader, table, iid);
}

/* Writers differ in whether a path begins with a slash. */
static WhyStr extend_path(WhyPerfettoReader *reader, WhyStr path, WhyStr part)
{
    const char *text = why_strings_get(reader->strings, part);
    return why_perfetto_printf(reader, "%s%s%s", why_strings_get(reader->strings, path),
                               path == WHY_STR_EMPTY ? "" : "/", text + (*text == '/'));
}

static void describe_module(WhyPerfettoReader *reader, uint64_t mapping, KeptFrame *frame)
{
    enum { BUILD_ID = 2, PATH_IDS = 7 };
    WhyWire wire = why_perfetto_interned_message(reader, WHY_PERFETTO_MAPPINGS, mapping);
    WhyVarints parts = why_wire_varints(wire, PATH_IDS);
    uint64_t iid;
    for (int i = 0; i < MAX_PATH_PARTS && why_varints_next(&parts, &iid); i++) {
        /* What is shown is the file's name alone, as in other profilers. */
        frame->shown.library =
            why_perfetto_interned_string(reader, WHY_PERFETTO_MAPPING_PATHS, iid);
        frame->path = extend_path(reader, frame->path, frame->shown.library);
    }
    WhyWireField field;
    const WhyStr build_id = why_wire_find(&wire, BUILD_ID, &field)
                                ? why_perfetto_look_up(reader, WHY_PERFETTO_BUILD_IDS, field.value)
                                : WHY_NONE;
    frame->build_id = build_id == WHY_NONE ? WHY_STR_EMPTY : build_id;
}

static uint32_t keep_frame(WhyPerfettoReader *reader, uint64_t iid)
{
    enum { NAME = 2, MAPPING = 3, ADDRESS = 4, SOURCE_PATH = 5, LINE = 6 };
    const uint32_t known = why_perfetto_look_up(reader, WHY_PERFETTO_READ_FRAMES, iid);
    if (known != WHY_NONE)
        return known;
    WhyMessage fields;
    why_perfetto_decode(reader, &fields,
                        why_perfetto_interned_message(reader, WHY_PERFETTO_FRAMES, iid));
    KeptFrame frame = {.shown.name = find_text(reader, WHY_PERFETTO_FUNCTION_NAMES,
                                               why_message_number(&fields, NAME)),
                       .shown.file = find_text(reader, WHY_PERFETTO_SOURCE_PATHS,
                                               why_message_number(&fields, SOURCE_PATH)),
                       .shown.line = (uint32_t)why_message_number(&fields, LINE),
                       .address = why_message_number(&fields, ADDRESS)};
    if (why_message_has(&fields, MAPPING))
        describe_module(reader, why_message_number(&fields, MAPPING), &frame);
    if (frame.shown.name == WHY_STR_EMPTY)
        frame.shown.name = why_perfetto_printf(
            reader, "%s+0x%" PRIx64, why_strings_get(reader->strings, frame.shown.library),
            frame.address);
    const uint32_t row = (uint32_t)reader->stacks->frames.len;
    if (why_perfetto_push(reader, &reader->stacks->frames, frame))
        why_perfetto_define(reader, WHY_PERFETTO_READ_FRAMES, iid, row);
    return row;
}

uint32_t why_perfetto_keep_stack(WhyPerfettoReader *reader, uint64_t iid)
{
    const uint32_t frame_ids = 2;
    WhyPerfettoStacks *stacks = reader->stacks;
    const uint32_t known = why_perfetto_look_up(reader, WHY_PERFETTO_READ_STACKS, iid);
    if (known != WHY_NONE)
        return known;
    RowRun run = {(uint32_t)stacks->frames_of_stacks.len, 0};
    WhyVarints frames = why_wire_varints(
        why_perfetto_interned_message(reader, WHY_PERFETTO_CALLSTACKS, iid), frame_ids);
    for (uint64_t frame; !reader->failed && why_varints_next(&frames, &frame); run.len++)
        why_perfetto_push(reader, &stacks->frames_of_stacks, keep_frame(reader, frame));
    const uint32_t row = (uint32_t)stacks->list.len;
    if (why_perfetto_push(reader, &stacks->list, (KeptStack){run, WHY_NONE}) &&
        why_perfetto_look_up(reader, WHY_PERFETTO_CALLSTACKS, iid) != WHY_NONE)
        why_perfetto_define(reader, WHY_PERFETTO_READ_STACKS, iid, row);
    return row;
}

static void read_symbol(WhyPerfettoReader *reader, uint32_t module, WhyWire wire)
{
    enum { ADDRESS = 1, LINES = 2 };
    enum { NAME = 1, FILE_NAME = 2, LINE = 3 };
    WhyPerfettoStacks *stacks = reader->stacks;
    WhyMessage fields;
    why_perfetto_decode(reader, &fields, wire);
    const uint32_t address =
        why_map_number(reader->memory, &stacks->addresses, why_message_number(&fields, ADDRESS));
    RowRun run = {(uint32_t)stacks->lines.len, 0};
    for (WhyWireField entry; why_wire_find(&wire, LINES, &entry);) {
        why_perfetto_decode(reader, &fields, entry.bytes);
        const SymbolLine line = {why_perfetto_text(reader, &fields, NAME),
                                 why_perfetto_text(reader, &fields, FILE_NAME),
                                 (uint32_t)why_message_number(&fields, LINE)};
        if (run.len == MAX_INLINED)
            why_perfetto_fault(reader, WHY_PERFETTO_MALFORMED);
        else if (line.name != WHY_STR_EMPTY)
            run.len += why_perfetto_push(reader, &stacks->lines, line);
    }
    if (why_perfetto_check(reader, address != WHY_NONE) && run.len > 0 &&
        why_perfetto_push(reader, &stacks->symbols, run))
        why_perfetto_set(reader, &stacks->symbol_of_key, why_pair(module, address),
                         (uint32_t)stacks->symbols.len - 1);
}

void why_perfetto_read_module_symbols(WhyPerfettoReader *reader, WhyWire wire)
{
    enum { PATH = 1, BUILD_ID = 2, SYMBOLS = 3 };
    WhyMessage fields;
    why_perfetto_decode(reader, &fields, wire);
    const WhyStr path =
        extend_path(reader, WHY_STR_EMPTY, why_perfetto_text(reader, &fields, PATH));
    const WhyStr build_id = why_perfetto_hex(reader, why_message_bytes(&fields, BUILD_ID));
    const uint32_t module =
        why_map_number(reader->memory, &reader->stacks->modules, why_pair(path, build_id));
    why_perfetto_check(reader, module != WHY_NONE);
    for (WhyWireField symbol; !reader->failed && why_wire_find(&wire, SYMBOLS, &symbol);)
        read_symbol(reader, module, symbol.bytes);
}

static RowRun find_lines(const WhyPerfettoStacks *stacks, const KeptFrame *frame)
{
    const uint32_t row =
        why_map_get(&stacks->symbol_of_key,
                    why_pair(why_map_get(&stacks->modules, why_pair(frame->path, frame->build_id)),
                             why_map_get(&stacks->addresses, frame->address)));
    return row < stacks->symbols.len ? stacks->symbols.at[row] : (RowRun){0, 0};
}

static WhyStackId add_frame(WhyPerfettoReader *reader, WhyStackId stack, const KeptFrame *frame)
{
    const RowRun lines = find_lines(reader->stacks, frame);
    if (lines.len == 0)
        return why_builder_stack(reader->builder, stack, &frame->shown);
    for (uint32_t i = lines.len; i-- > 0 && stack != WHY_NONE;) {
        const SymbolLine *line = &reader->stacks->lines.at[lines.first + i];
        const WhyStackFrame named = {.name = line->name,
                                     .library = frame->shown.library,
                                     .file = line->file,
                                     .line = line->line};
        stack = why_builder_stack(reader->builder, stack, &named);
    }
    return stack;
}

WhyStackId why_perfetto_build_stack(WhyPerfettoReader *reader, uint32_t row)
{
    const WhyPerfettoStacks *stacks = reader->stacks;
    KeptStack *stack = &stacks->list.at[row];
    if (stack->built != WHY_NONE)
        return stack->built;
    stack->built = WHY_NO_STACK;
    for (uint32_t i = 0; i < stack->frames.len && stack->built != WHY_NONE; i++)
        stack->built =
            add_frame(reader, stack->built,
                      &stacks->frames.at[stacks->frames_of_stacks.at[stack->frames.first + i]]);
    return stack->built;
}
