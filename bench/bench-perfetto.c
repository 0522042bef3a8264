/* Loads Chromium's animation from $WHYLATE_CORPUS as protobuf and as JSON, taking turns. Both are
 * unpacked into memory first. Fails if the protobuf is the slower. */
#include "why-load.h"
#include "why-percentile.h"

#include <stdio.h>
#include <time.h>

#define ROUNDS 9
#define STATUS_SKIPPED 77

static GBytes *unpack(const char *corpus, const char *name)
{
    g_autoptr(GFile) file = g_file_new_build_filename(corpus, name, NULL);
    g_autoptr(GFileInputStream) input = g_file_read(file, NULL, NULL);
    if (!input)
        g_error("%s cannot be opened", name);
    g_autoptr(WhyStream) stream = why_stream_new(G_INPUT_STREAM(input), NULL, NULL);
    GByteArray *bytes = g_byte_array_new();
    size_t len;
    why_stream_peek(stream, &len);
    for (uint8_t block[1 << 16]; (len = why_stream_read(stream, block, sizeof block)) > 0;)
        g_byte_array_append(bytes, block, len);
    return g_byte_array_free_to_bytes(bytes);
}

static WhyTime time_load(GBytes *bytes, const char *name, WhyTime *cpu)
{
    const clock_t used = clock();
    g_autoptr(GInputStream) input = g_memory_input_stream_new_from_bytes(bytes);
    g_autoptr(GError) error = NULL;
    const int64_t started = g_get_monotonic_time();
    g_autoptr(WhyCapture) capture =
        why_load(&(WhyInput){.stream = input, .name = name}, 1, NULL, NULL, &error);
    if (!capture)
        g_error("%s", error->message);
    *cpu = (clock() - used) * (WHY_SECOND / CLOCKS_PER_SEC);
    return (g_get_monotonic_time() - started) * WHY_MICROSECOND;
}

int main(void)
{
    static const char *const names[] = {"perfetto/chromium-animation.pftrace.gz",
                                        "chrome/chromium-animation.json.gz"};
    const char *corpus = g_getenv("WHYLATE_CORPUS");
    if (!corpus) {
        puts("Set WHYLATE_CORPUS.");
        return STATUS_SKIPPED;
    }
    GBytes *bytes[] = {unpack(corpus, names[0]), unpack(corpus, names[1])};
    WhyTime times[2][ROUNDS];
    WhyTime cpu[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < 2; i++)
            times[i][round] = time_load(bytes[i], names[i], &cpu[i][round]);

    printf("Medians of %d loads on %u cores\n", ROUNDS, g_get_num_processors());
    WhyTime medians[2];
    for (int i = 0; i < 2; i++) {
        medians[i] = why_percentile(times[i], ROUNDS, 50);
        printf("  %-40s %6.1f MB unpacked  wall %s  CPU %s\n", names[i],
               (double)g_bytes_get_size(bytes[i]) / 1e6, why_time_brief(medians[i]).text,
               why_time_brief(why_percentile(cpu[i], ROUNDS, 50)).text);
        g_bytes_unref(bytes[i]);
    }
    return medians[0] > medians[1];
}
