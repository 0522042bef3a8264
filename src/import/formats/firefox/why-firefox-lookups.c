/* The tables that samples and markers point into: strings, libraries and stacks. A stack's frame
 * gets its function's name, library, file and line. */
#include "why-firefox-table.h"

#include "why-sort.h"
#include "why-text.h"

#include <glib/gi18n-lib.h>

/* Libraries are mapped at whole pages, so an address and its offset share these bits. */
#define PAGE_MASK 0xfff
#define MAX_LIBRARY_NAME 255
#define MAX_HEX_DIGITS 16

static bool read_strings(WhyFirefox *reader, const WhyOutlineNode *owner)
{
    WhyJson *json = &reader->json;
    const WhyOutlineNode *array = why_outline_get(owner, "stringTable");
    array = array ? array : why_outline_get(owner, "stringArray");
    if (!why_outline_is(array, '['))
        return true;
    reader->lookups.strings.len = 0;
    const char *at = why_json_space(json, array->value + 1);
    while (at && *at != ']') {
        WhyJsonText text = {"", 0};
        at = *at == '"' ? why_json_string(json, at, &text) : why_json_skip(json, at);
        if (!at)
            break;
        const WhyStr string = why_json_intern(json, text);
        if (string == WHY_NONE ||
            !why_column_push(reader->memory, &reader->lookups.strings, string))
            return false;
        at = why_json_comma(json, at, ']');
    }
    if (!at && !why_json_ran_out(json))
        why_firefox_report(reader, WHY_PROBLEM_DAMAGED_TEXT, json->failed_at);
    return true;
}

WHY_DEFINE_SORT_BY(sort_mappings, WhyFirefoxMapping, start)

bool why_firefox_read_libraries(WhyFirefox *reader, const WhyOutlineNode *owner)
{
    WhyLookups *lookups = &reader->lookups;
    const WhyOutlineNode *list = why_outline_get(owner, "libs");
    if (!list)
        return true;
    lookups->libraries.len = lookups->mappings.len = 0;
    WHY_EACH_CHILD (entry, list) {
        /* Early versions give a whole path as the name. */
        const WhyJsonText path = why_outline_text(&reader->json, entry, "name");
        size_t start = path.len;
        while (start > 0 && path.at[start - 1] != '/' && path.at[start - 1] != '\\')
            start--;
        const WhyFirefoxMapping mapping = {
            why_json_intern(&reader->json, (WhyJsonText){path.at + start, path.len - start}),
            why_outline_number(entry, "start", 0), why_outline_number(entry, "end", 0),
            why_outline_number(entry, "offset", 0)};
        if (mapping.library == WHY_NONE ||
            !why_column_push(reader->memory, &lookups->libraries, mapping.library) ||
            !why_column_push(reader->memory, &lookups->mappings, mapping))
            return false;
    }
    return sort_mappings(reader->memory, lookups->mappings.at, lookups->mappings.len, NULL);
}

static uint32_t as_line(int64_t number)
{
    return number > 0 && number < UINT32_MAX ? (uint32_t)number : 0;
}

static bool parse_address(const char *text, uint64_t *address)
{
    if (text[0] != '0' || text[1] != 'x')
        return false;
    const char *digit = text + 2;
    for (*address = 0; g_ascii_isxdigit(*digit) && digit < text + 2 + MAX_HEX_DIGITS; digit++)
        *address = *address << 4 | (uint64_t)g_ascii_xdigit_value(*digit);
    return digit > text + 2 && *digit == '\0';
}

/* Names a frame like "libxul.so+0x1a2b", since an address differs from one process to the next. */
static void name_by_offset(WhyFirefox *reader, WhyStackFrame *frame, uint64_t offset)
{
    const char *library = why_strings_get(reader->strings, frame->library);
    char name[MAX_LIBRARY_NAME + sizeof "+0x" + MAX_HEX_DIGITS];
    size_t len = strnlen(library, MAX_LIBRARY_NAME + 1);
    if (len > MAX_LIBRARY_NAME)
        return;
    len = (char *)mempcpy(mempcpy(name, library, len), "+0x", strlen("+0x")) - name;
    for (int digit = (int)(g_bit_storage(offset) + 3) / 4 - 1; digit >= 0; digit--)
        name[len++] = "0123456789abcdef"[offset >> 4 * digit & 0xf];
    frame->name = why_strings_add(reader->strings, name, len);
}

static void locate_address(WhyFirefox *reader, WhyStackFrame *frame, uint64_t address)
{
    const WhyFirefoxMapping *mappings = reader->lookups.mappings.at;
    const uint32_t above = WHY_BISECT(i, 0, (uint32_t)reader->lookups.mappings.len,
                                      mappings[i].start > (int64_t)address);
    const WhyFirefoxMapping *mapping = above > 0 ? &mappings[above - 1] : NULL;
    if (mapping && mapping->library != WHY_STR_EMPTY && mapping->start >= 0 &&
        (int64_t)address < mapping->end) {
        frame->library = mapping->library;
        name_by_offset(reader, frame, address - mapping->start + MAX(mapping->offset, 0));
    }
}

/* Takes a number that follows `mark` off the end of the text. */
static bool strip_number(WhyJsonText *text, char mark, int64_t *number)
{
    size_t start = text->len;
    while (start > 0 && g_ascii_isdigit(text->at[start - 1]))
        start--;
    if (start == text->len || start < 2 || text->at[start - 1] != mark)
        return false;
    *number = g_ascii_strtoll(text->at + start, NULL, 10);
    text->len = start - 1;
    return true;
}

static bool strip_character(WhyJsonText *text, char character)
{
    const bool found = text->len > 0 && text->at[text->len - 1] == character;
    text->len -= found ? 1 : 0;
    return found;
}

/* Parses a native frame: "name (in library)", perhaps followed by an offset or a source line. */
static bool parse_native(WhyJson *json, WhyJsonText location, WhyStackFrame *frame)
{
    static const char opening[] = " (in ";
    const char *name_end = strstr(location.at, opening);
    const char *library = name_end ? name_end + strlen(opening) : NULL;
    const char *library_end = library ? strchr(library, ')') : NULL;
    if (!library_end || (library_end[1] != '\0' && !g_str_has_prefix(library_end, ") + ") &&
                         !g_str_has_prefix(library_end, ") (")))
        return false;
    frame->name = why_json_intern(json, (WhyJsonText){location.at, name_end - location.at});
    frame->library = why_json_intern(json, (WhyJsonText){library, library_end - library});
    return true;
}

/* Parses a script frame: "name (url:line:column)[source]". Only the URL and line are required. */
static void parse_script(WhyFirefox *reader, WhyJsonText location, WhyStackFrame *frame)
{
    WhyJsonText url = location;
    int64_t line;
    if (strip_character(&url, ']') && !strip_number(&url, '[', &line))
        return;
    const bool named = strip_character(&url, ')');
    if (!strip_number(&url, ':', &line))
        return;
    const int64_t last = line;
    const bool has_column = strip_number(&url, ':', &line);
    if (named) {
        const char *name_end = g_strrstr_len(url.at, (gssize)url.len, " (");
        if (!name_end)
            return;
        const size_t name_len = name_end - url.at;
        frame->name = why_json_intern(&reader->json, (WhyJsonText){url.at, name_len});
        url = (WhyJsonText){name_end + 2, url.len - name_len - 2};
    } else {
        /* Not translated: processed profiles have this very name, and both layouts must agree. */
        frame->name = why_strings_add_printf(reader->strings, "(root scope) %.*s",
                                             (int)MIN(url.len, INT_MAX), url.at);
    }
    frame->file = why_json_intern(&reader->json, url);
    frame->first_line = as_line(line);
    frame->first_column = has_column ? as_line(last) : 0;
}

/* A Gecko frame has only a location string: an address, a native function or a script function. */
static WhyStackFrame parse_location(WhyFirefox *reader, WhyStr location)
{
    WhyStackFrame frame = {.name = location};
    WhyJsonText text = {.at = why_strings_get(reader->strings, location)};
    text.len = strnlen(text.at, WHY_TEXT_EXAMINED_LEN);
    if (text.len == WHY_TEXT_EXAMINED_LEN)
        return frame;
    uint64_t address;
    if (parse_address(text.at, &address))
        locate_address(reader, &frame, address);
    else if (!parse_native(&reader->json, text, &frame))
        parse_script(reader, text, &frame);
    return frame;
}

/* Appends the names that a column's cells are indexes of. */
static bool read_names(WhyFirefox *reader, const WhyOutlineNode *node, const char *column,
                       const WhyIndexes *names, WhyIndexes *found)
{
    const WhyFirefoxColumn spec = {column, 0};
    WhyFirefoxTable table = why_firefox_open_table(reader, node, &spec, 1);
    while (why_firefox_next_row(&table))
        if (!why_column_push(reader->memory, found,
                             why_firefox_look_up(reader, names, table.cells[0], table.at)))
            return false;
    return true;
}

typedef WHY_COLUMN(WhyStackFrame) Frames;

static bool read_functions(WhyFirefox *reader, const WhyOutlineNode *owner, Frames *functions)
{
    enum { NAME, RESOURCE, FILE_NAME, SOURCE, LINE, COLUMN, COLUMNS };
    static const WhyFirefoxColumn columns[COLUMNS] = {{"name", 0},       {"resource", 0},
                                                      {"fileName", 0},   {"source", 0},
                                                      {"lineNumber", 0}, {"columnNumber", 0}};
    const WhyLookups *lookups = &reader->lookups;
    WhyIndexes resources = {0};
    bool ok = read_names(reader, why_outline_get(owner, "resourceTable"), "lib",
                         &lookups->libraries, &resources);
    WhyFirefoxTable table =
        why_firefox_open_table(reader, why_outline_get(owner, "funcTable"), columns, COLUMNS);
    while (ok && why_firefox_next_row(&table)) {
        const int64_t *cells = table.cells;
        /* Resources that are no libraries may be left off the end of the column. */
        const WhyStackFrame function = {
            .name = why_firefox_string(reader, cells[NAME], table.at),
            .library = (uint64_t)cells[RESOURCE] < resources.len ? resources.at[cells[RESOURCE]]
                                                                 : WHY_STR_EMPTY,
            .file = table.present[SOURCE]
                        ? why_firefox_look_up(reader, &lookups->sources, cells[SOURCE], table.at)
                        : why_firefox_string(reader, cells[FILE_NAME], table.at),
            .first_line = as_line(cells[LINE]),
            .first_column = as_line(cells[COLUMN]),
        };
        ok = why_column_push(reader->memory, functions, function);
    }
    why_column_clear(reader->memory, &resources);
    return ok;
}

/* Renames a frame such as "0x7f12a4" to "library+offset". Processed profiles subtract 1 from the
 * offset of a return address but not from its name. This adds the 1 back, so both layouts agree. */
static void name_unsymbolicated(WhyFirefox *reader, WhyStackFrame *frame, int64_t offset)
{
    uint64_t address;
    if (frame->library != WHY_STR_EMPTY && offset >= 0 &&
        parse_address(why_strings_get(reader->strings, frame->name), &address))
        name_by_offset(reader, frame, ((address - offset) & PAGE_MASK) == 1 ? offset + 1 : offset);
}

/* A frame without a category of its own gets WHY_NONE. */
static bool read_frames(WhyFirefox *reader, const WhyOutlineNode *owner, Frames *frames)
{
    enum { LOCATION, FUNCTION, LIBRARY, ADDRESS, LINE, CATEGORY, COLUMNS };
    static const WhyFirefoxColumn columns[COLUMNS] = {
        {"location", 0}, {"func", 0}, {"lib", 0}, {"address", 0}, {"line", 0}, {"category", 0}};
    Frames functions = {0};
    bool ok = read_functions(reader, owner, &functions);
    WhyFirefoxTable table =
        why_firefox_open_table(reader, why_outline_get(owner, "frameTable"), columns, COLUMNS);
    while (ok && why_firefox_next_row(&table)) {
        const int64_t *cells = table.cells;
        WhyStackFrame frame = {0};
        if (table.present[LOCATION]) {
            frame = parse_location(reader, why_firefox_string(reader, cells[LOCATION], table.at));
        } else if (why_firefox_has_row(reader, cells[FUNCTION], functions.len, table.at) &&
                   functions.at) {
            frame = functions.at[cells[FUNCTION]];
            if (table.present[LIBRARY])
                frame.library = why_firefox_look_up(reader, &reader->lookups.libraries,
                                                    cells[LIBRARY], table.at);
            name_unsymbolicated(reader, &frame, cells[ADDRESS]);
        }
        if (frame.name == WHY_STR_EMPTY)
            frame.name = why_strings_add_text(
                reader->strings, why_builder_translate(reader->builder, N_("(no name)")));
        const WhyCategory category = why_firefox_category(reader, cells[CATEGORY]);
        frame.category = cells[CATEGORY] == WHY_ABSENT ? WHY_NONE : category.name;
        frame.idle = category.idle;
        frame.line = as_line(cells[LINE]);
        ok = frame.name != WHY_NONE && !reader->json.refused_memory &&
             why_column_push(reader->memory, frames, frame);
    }
    why_column_clear(reader->memory, &functions);
    return ok;
}

static bool read_stacks(WhyFirefox *reader, const WhyOutlineNode *owner)
{
    enum { FRAME, PREFIX, PREFIX_OFFSET, CATEGORY, COLUMNS };
    static const WhyFirefoxColumn columns[COLUMNS] = {
        {"frame", 0}, {"prefix", 0}, {"prefixOffset", 0}, {"category", 0}};
    const WhyOutlineNode *node = why_outline_get(owner, "stackTable");
    if (!node)
        return true;
    WhyIndexes *stacks = &reader->lookups.stacks;
    Frames frames = {0};
    WHY_COLUMN(WhyCategory) categories = {0};
    bool ok = read_frames(reader, owner, &frames);
    WhyFirefoxTable table = why_firefox_open_table(reader, node, columns, COLUMNS);
    for (stacks->len = 0; ok && why_firefox_next_row(&table);) {
        const int64_t *cells = table.cells;
        const int64_t row = (int64_t)stacks->len;
        int64_t parent = cells[PREFIX];
        if (cells[PREFIX_OFFSET] != WHY_ABSENT && cells[PREFIX_OFFSET] != 0)
            parent = cells[PREFIX_OFFSET] > row ? row : row - cells[PREFIX_OFFSET];
        /* A parent's row must be an earlier one, which rules out cycles. */
        const bool has_parent = why_firefox_has_row(reader, parent, row, table.at) && categories.at;
        WhyStackId stack = has_parent ? stacks->at[parent] : WHY_NO_STACK;
        WhyCategory category = has_parent ? categories.at[parent] : reader->default_category;
        if (why_firefox_has_row(reader, cells[FRAME], frames.len, table.at) && frames.at) {
            WhyStackFrame frame = frames.at[cells[FRAME]];
            if (cells[CATEGORY] != WHY_ABSENT)
                category = why_firefox_category(reader, cells[CATEGORY]);
            else if (frame.category != WHY_NONE)
                category = (WhyCategory){frame.category, frame.idle};
            frame.category = category.name;
            frame.idle = category.idle;
            stack = why_builder_stack(reader->builder, stack, &frame);
        }
        ok = stack != WHY_NONE && why_column_push(reader->memory, stacks, stack) &&
             why_column_push(reader->memory, &categories, category);
    }
    why_column_clear(reader->memory, &frames);
    why_column_clear(reader->memory, &categories);
    return ok;
}

bool why_firefox_read_lookups(WhyFirefox *reader, const WhyOutlineNode *owner)
{
    return read_strings(reader, owner) && why_firefox_read_libraries(reader, owner) &&
           read_names(reader, why_outline_get(owner, "sources"), "filename",
                      &reader->lookups.strings, &reader->lookups.sources) &&
           read_stacks(reader, owner);
}
