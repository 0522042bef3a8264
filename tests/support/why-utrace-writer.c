#include "why-utrace-writer.h"

#include <lz4.h>
#include <stdbool.h>
#include <string.h>

#define MAX_STREAMS 0x4000
/* Unreal compresses the packets that are longer. */
#define MAX_PLAIN_PACKET 384

enum { IMPORTANT = 1, HAS_ARRAYS = 2, NO_SERIAL = 4 };
enum { STRING = 0x08, FLOAT = 0x40, ARRAY = 0x80 };

static const char *const catalogue[] = {
    "$Trace.NewTrace I u64:StartCycle u64:CycleFrequency f64:StartDateTime",
    "$Trace.ThreadInfo N u32:ThreadId u32:SystemId i32:SortHint ansi:Name",
    "$Trace.ThreadGroupBegin N ansi:Name",
    "$Trace.ThreadGroupEnd N",
    "$Trace.ThreadTiming N u64:BaseTimestamp",
    "CpuProfiler.EventSpec I u32:Id ansi:Name ansi:File u32:Line",
    "CpuProfiler.MetadataSpec I u32:Id ansi:Name wide:NameFormat u8[]:FieldNames",
    "CpuProfiler.Metadata N u32:Id u32:SpecId u8[]:Metadata",
    "CpuProfiler.EventBatch N u8[]:Data",
    "CpuProfiler.EndCapture N u8[]:Data",
    "CpuProfiler.EventBatchV2 N u8[]:Data",
    "CpuProfiler.EventBatchV3 N u8[]:Data",
    "CpuProfiler.EndThread N u64:Cycle",
    "Cpu.LoadModule N wide:Name",
    "Memory.MemoryScope N i32:Tag",
    "Misc.BeginFrame S u64:Cycle u8:FrameType",
    "Misc.EndFrame S u64:Cycle u8:FrameType",
    "Misc.BookmarkSpec I u64:BookmarkPoint i32:Line wide:FormatString ansi:FileName",
    "Misc.Bookmark S u64:Cycle u64:BookmarkPoint u8[]:FormatArgs",
    "Misc.RegionBegin S u64:Cycle wide:RegionName wide:Category",
    "Misc.RegionEnd S u64:Cycle wide:RegionName",
    "Misc.RegionBeginWithId S u64:CycleAndId wide:RegionName wide:Category",
    "Misc.RegionEndWithId S u64:Cycle u64:RegionId",
    "Logging.LogCategory I u64:CategoryPointer ansi:Name",
    ("Logging.LogMessageSpec I u64:LogPoint u64:CategoryPointer i32:Line u8:Verbosity "
     "ansi:FileName wide:FormatString"),
    "Logging.LogMessage N u64:LogPoint u64:Cycle u8[]:FormatArgs",
    "Counters.Spec I u16:Id u8:Type u8:DisplayHint ansi:Name",
    "Counters.SetValueInt S u64:Cycle i64:Value u16:CounterId",
    "Counters.SetValueFloat S u64:Cycle f64:Value u16:CounterId",
    "Stats.Spec I u32:Id u8:IsMemory u8:ShouldClearEveryFrame ansi:Name",
    "Stats.EventBatch N u8[]:Data",
    "Stats.EventBatch2 N u8[]:Data",
    ("TaskTrace.Launched S u64:Timestamp u64:TaskId wide:DebugName u8:Tracked "
     "i32:ThreadToExecuteOn u64:TaskSize"),
    "TaskTrace.Started S u64:Timestamp u64:TaskId",
    "TaskTrace.Completed S u64:Timestamp u64:TaskId",
    "TaskTrace.SubsequentAdded S u64:Timestamp u64:TaskId u64:SubsequentId",
    "TaskTrace.WaitingStarted S u64:Timestamp u64[]:Tasks",
    "TaskTrace.WaitingFinished S u64:Timestamp",
    "GpuProfiler.EventSpec I u32:EventType u16[]:Name",
    "GpuProfiler.Frame S u64:CalibrationBias u64:TimestampBase u32:RenderingFrameNumber u8[]:Data",
    "GpuProfiler.Frame2 S u64:CalibrationBias u64:TimestampBase u32:RenderingFrameNumber u8[]:Data",
    "GpuProfiler.EventBreadcrumbSpec I u32:SpecId wide:StaticName wide:NameFormat u8[]:FieldNames",
    "GpuProfiler.EventBeginWork S u32:QueueId u64:GPUTimestampTOP u64:CPUTimestamp",
    "GpuProfiler.EventEndWork S u32:QueueId u64:GPUTimestampBOP",
    "GpuProfiler.EventBeginBreadcrumb S u32:SpecId u32:QueueId u64:GPUTimestampTOP u8[]:Metadata",
    "GpuProfiler.EventEndBreadcrumb S u32:QueueId u64:GPUTimestampBOP",
    "GpuProfiler.EventWait S u32:QueueId u64:StartTime u64:EndTime",
    "GpuProfiler.SignalFence S u32:QueueId u64:CPUTimestamp u64:Value",
    "GpuProfiler.WaitFence S u32:QueueId u64:CPUTimestamp u32:QueueToWaitForId u64:Value",
    "GpuProfiler.EventStats S u32:QueueId u32:NumDraws u32:NumPrimitives",
    "GpuProfiler.EventFrameBoundary S u32:QueueId u32:FrameNumber",
};

typedef struct {
    char *name;
    uint8_t code;
    /* A key into another type, which protocol 6 added. */
    bool is_reference;
} Field;

typedef struct {
    uint16_t uid;
    uint8_t flags;
    size_t field_count;
    Field fields[8];
} Type;

struct WhyUtraceWriter {
    unsigned protocol;
    size_t chunk_size;
    uint32_t serial;
    GHashTable *types;
    GByteArray *file;
    GByteArray *streams[MAX_STREAMS];
};

static void put(GByteArray *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        g_byte_array_append(out, &(uint8_t){(uint8_t)(value >> 8 * i)}, 1);
}

static void put_bytes(GByteArray *out, const void *bytes, size_t len)
{
    g_byte_array_append(out, bytes, (unsigned)len);
}

static void put_varint(GByteArray *out, uint64_t value)
{
    for (; value > 127; value /= 128)
        put(out, 128 + value % 128, 1);
    put(out, value, 1);
}

static void put_utf16(GByteArray *out, const char *text)
{
    g_autofree gunichar2 *units = g_utf8_to_utf16(text, -1, NULL, NULL, NULL);
    for (const gunichar2 *unit = units; *unit; unit++)
        put(out, *unit, 2);
}

static uint64_t parse_number(const char *text)
{
    const bool from_start = *text == '@';
    return (from_start ? WHY_UTRACE_START : 0) + g_ascii_strtoull(text + from_start, NULL, 0);
}

static void put_list(GByteArray *out, const char *list, size_t element_size)
{
    static const char operations[] = "ebsr";
    g_auto(GStrv) items = g_strsplit(list, " ", 0);
    for (char **item = items; *item; item++) {
        const char letter = **item;
        const char *rest = *item + (letter != '\0');
        if (letter == 'x') {
            for (; rest[0] && rest[1]; rest += 2)
                put(out, g_ascii_xdigit_value(rest[0]) * 16 + g_ascii_xdigit_value(rest[1]), 1);
        } else if (letter == 'v') {
            put_varint(out, parse_number(rest));
        } else if (letter == 't') {
            put_bytes(out, rest, strlen(rest));
        } else if (letter == 'w') {
            put_utf16(out, rest);
            put(out, 0, 2);
        } else if (letter == 'B' || letter == 'E') {
            put_varint(out, parse_number(rest) * 2 + (letter == 'B'));
        } else if (letter && strchr(operations, letter)) {
            put_varint(out, parse_number(rest) * 4 + (strchr(operations, letter) - operations));
        } else if (letter) {
            put(out, parse_number(*item), element_size);
        }
    }
}

/* Packets */

static void write_packet(WhyUtraceWriter *writer, unsigned stream, const uint8_t *payload,
                         size_t len)
{
    /* Short ones of odd length are compressed too, so that small files have both sorts. */
    if (len <= MAX_PLAIN_PACKET && len % 2 == 0) {
        put(writer->file, 4 + len, 2);
        put(writer->file, stream, 2);
        put_bytes(writer->file, payload, len);
        return;
    }
    const int bound = LZ4_compressBound((int)len);
    g_autofree char *packed = g_malloc(bound);
    const int packed_len = LZ4_compress_default((const char *)payload, packed, (int)len, bound);
    put(writer->file, 6 + packed_len, 2);
    put(writer->file, 0x8000 | stream, 2);
    put(writer->file, len, 2);
    put_bytes(writer->file, packed, packed_len);
}

/* Writes packets while a stream holds at least that many bytes. */
static void drain(WhyUtraceWriter *writer, unsigned stream, size_t least)
{
    GByteArray *pending = writer->streams[stream];
    while (pending && pending->len >= least) {
        const size_t len = MIN(pending->len, writer->chunk_size);
        write_packet(writer, stream, pending->data, len);
        g_byte_array_remove_range(pending, 0, (unsigned)len);
    }
}

static void flush(WhyUtraceWriter *writer)
{
    for (unsigned stream = 0; stream < MAX_STREAMS; stream++)
        drain(writer, stream, 1);
}

static GByteArray *open_stream(WhyUtraceWriter *writer, unsigned stream)
{
    g_assert_cmpuint(stream, <, MAX_STREAMS);
    if (!writer->streams[stream])
        writer->streams[stream] = g_byte_array_new();
    return writer->streams[stream];
}

static void write_record(WhyUtraceWriter *writer, unsigned stream, unsigned uid,
                         const GByteArray *body)
{
    GByteArray *out = open_stream(writer, stream);
    put(out, uid, 2);
    put(out, body->len, 2);
    put_bytes(out, body->data, body->len);
    drain(writer, stream, 1);
}

/* Types */

static size_t element_size(const Field *field)
{
    return (size_t)1 << (field->code & 3);
}

static Field parse_field(const char *word)
{
    static const struct {
        const char *prefix;
        uint8_t code;
    } codes[] = {{"u8:", 0x00},    {"u16:", 0x01},   {"u32:", 0x02},   {"u64:", 0x03},
                 {"i32:", 0x12},   {"i64:", 0x13},   {"f64:", 0x43},   {"u8[]:", 0x80},
                 {"u16[]:", 0x81}, {"u32[]:", 0x82}, {"u64[]:", 0x83}, {"ansi:", 0x88},
                 {"wide:", 0x89},  {"ref:", 0x02}};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        if (g_str_has_prefix(word, codes[i].prefix))
            return (Field){g_strdup(word + strlen(codes[i].prefix)), codes[i].code, *word == 'r'};
    g_error("“%s” is not a field", word);
}

static void free_type(void *data)
{
    Type *type = data;
    for (size_t i = 0; i < type->field_count; i++)
        g_free(type->fields[i].name);
    g_free(type);
}

static const Type *declare(WhyUtraceWriter *writer, char *const *words)
{
    Type *type = g_new0(Type, 1);
    type->uid = (uint16_t)(16 + g_hash_table_size(writer->types));
    type->flags = *words[1] == 'I' ? IMPORTANT | NO_SERIAL : *words[1] == 'N' ? NO_SERIAL : 0;
    for (char *const *word = words + 2; *word; word++) {
        g_assert_cmpuint(type->field_count, <, G_N_ELEMENTS(type->fields));
        type->fields[type->field_count] = parse_field(*word);
        type->flags |= type->fields[type->field_count++].code & ARRAY ? HAS_ARRAYS : 0;
    }
    g_assert_true(g_hash_table_insert(writer->types, g_strdup(words[0]), type));

    g_auto(GStrv) names = g_strsplit(words[0], ".", 2);
    g_autoptr(GByteArray) body = g_byte_array_new();
    put(body, type->uid, 2);
    put(body, type->field_count, 1);
    put(body, type->flags, 1);
    put(body, strlen(names[0]), 1);
    put(body, strlen(names[1]), 1);
    for (size_t i = 0, offset = 0; i < type->field_count; i++) {
        const Field *field = &type->fields[i];
        const size_t size = field->code & ARRAY ? 0 : element_size(field);
        /* The family, and a byte of junk. */
        put(body, 0x5a00 | field->is_reference, writer->protocol >= 6 ? 2 : 0);
        put(body, offset, 2);
        put(body, field->is_reference ? type->uid : size, 2);
        put(body, field->code, 1);
        put(body, strlen(field->name), 1);
        offset += size;
    }
    put_bytes(body, names[0], strlen(names[0]));
    put_bytes(body, names[1], strlen(names[1]));
    for (size_t i = 0; i < type->field_count; i++)
        put_bytes(body, type->fields[i].name, strlen(type->fields[i].name));
    put(body, 0, body->len % 2);
    write_record(writer, 0, 0, body);
    return type;
}

/* The rest of `word` if it begins with `name` and then `separator`, or NULL. */
static const char *after_name(const char *word, const char *name, char separator)
{
    return g_str_has_prefix(word, name) && word[strlen(name)] == separator ? word + strlen(name) + 1
                                                                           : NULL;
}

static const Type *find_type(WhyUtraceWriter *writer, const char *name)
{
    const Type *type = g_hash_table_lookup(writer->types, name);
    for (size_t i = 0; !type && i < G_N_ELEMENTS(catalogue); i++) {
        g_auto(GStrv) words = g_strsplit(catalogue[i], " ", 0);
        if (strcmp(words[0], name) == 0)
            type = declare(writer, words);
    }
    if (!type)
        g_error("The type %s is not declared", name);
    return type;
}

/* Events */

static void put_number_field(GByteArray *out, const Field *field, const char *value)
{
    const union {
        double number;
        uint64_t bits;
    } real = {g_ascii_strtod(value, NULL)};
    put(out, field->code & FLOAT ? real.bits : parse_number(value), element_size(field));
}

static void put_array_field(const WhyUtraceWriter *writer, GByteArray *out, const Field *field,
                            uint64_t header, const char *value)
{
    g_autoptr(GByteArray) data = g_byte_array_new();
    if (!(field->code & STRING))
        put_list(data, value, element_size(field));
    else if (element_size(field) == 2)
        put_utf16(data, value);
    else
        put_bytes(data, value, strlen(value));
    for (size_t done = 0, len; done < data->len; done += len) {
        len = MIN(data->len - done, writer->chunk_size);
        put(out, header | len << 13, 4);
        put_bytes(out, data->data + done, len);
    }
}

static void write_event(WhyUtraceWriter *writer, unsigned stream, char **words, bool closed)
{
    const Type *type = find_type(writer, words[0]);
    const bool important = stream == 1;
    g_autoptr(GByteArray) body = g_byte_array_new();
    g_autoptr(GByteArray) blocks = g_byte_array_new();
    unsigned used = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        const Field *field = &type->fields[i];
        const char *value = NULL;
        for (char **word = words + 1; *word && !value; word++)
            value = after_name(*word, field->name, '=');
        used += value != NULL;
        if (field->code & ARRAY)
            put_array_field(writer, blocks, field, (important ? 1 : 2) | i << 8,
                            value ? value : "");
        else
            put_number_field(body, field, value ? value : "0");
    }
    g_assert_cmpuint(used, ==, g_strv_length(words + 1));
    put_bytes(body, blocks->data, blocks->len);
    put(body, important ? 3 : 6, closed && type->flags & HAS_ARRAYS);
    if (important) {
        write_record(writer, stream, type->uid, body);
        return;
    }
    GByteArray *out = open_stream(writer, stream);
    put(out, type->uid * 2U + 1, 2);
    if (!(type->flags & NO_SERIAL))
        put(out, writer->serial++, 3);
    put_bytes(out, body->data, body->len);
}

static void run_line(WhyUtraceWriter *writer, const char *line)
{
    g_auto(GStrv) words = NULL;
    g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
    const unsigned stream = (unsigned)parse_number(words[0]);
    if (strcmp(words[0], "type") == 0)
        declare(writer, words + 1);
    else if (strcmp(words[0], "serial") == 0)
        writer->serial = (uint32_t)parse_number(words[1]);
    else if (strcmp(words[0], "flush") == 0)
        flush(writer);
    else if (strcmp(words[1], "bytes") == 0)
        for (char **word = words + 2; *word; word++)
            put_list(open_stream(writer, stream), *word, 1);
    else if (strcmp(words[1], "open") == 0)
        write_event(writer, stream, words + 2, false);
    else
        write_event(writer, stream, words + 1, true);
    drain(writer, stream, writer->chunk_size);
}

WhyUtraceWriter *why_utrace_writer_new(unsigned protocol, size_t chunk_size)
{
    /* One entry of metadata, the control port, and then transport 4. */
    static const char header[] = "2CRT\4\0\2\0\xc1\7\4";
    WhyUtraceWriter *writer = g_new0(WhyUtraceWriter, 1);
    writer->protocol = protocol;
    writer->chunk_size = chunk_size;
    writer->types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_type);
    writer->file = g_byte_array_new();
    put_bytes(writer->file, header, sizeof header - 1);
    put(writer->file, protocol, 1);
    return writer;
}

void why_utrace_writer_run(WhyUtraceWriter *writer, const char *script)
{
    g_auto(GStrv) lines = g_strsplit(script, "\n", 0);
    for (char **line = lines; *line; line++)
        if (**line)
            run_line(writer, *line);
}

void why_utrace_writer_printf(WhyUtraceWriter *writer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *script = g_strdup_vprintf(format, args);
    va_end(args);
    why_utrace_writer_run(writer, script);
}

GByteArray *why_utrace_writer_finish(WhyUtraceWriter *writer)
{
    GByteArray *file = writer->file;
    flush(writer);
    for (unsigned stream = 0; stream < MAX_STREAMS; stream++)
        g_clear_pointer(&writer->streams[stream], g_byte_array_unref);
    g_hash_table_unref(writer->types);
    g_free(writer);
    return file;
}
