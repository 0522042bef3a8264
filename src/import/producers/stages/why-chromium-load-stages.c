/* Finds the chain of requests that a page's load waited for, for why-stages.h. Going back from the
 * load's end, each stage is the request that finished last before the next one was sent:
 *
 *     news.html     [......]
 *     site.css         [...]
 *     consent.js       [..................]
 *     stages        [ht][consent.js.......][main thread]
 *
 * In its stage, a request gets the time in which the main thread is idle. */
#include "why-stage-list.h"
#include "why-stages.h"

/* Later requests are left out. Pages make a few hundred. */
#define MAX_REQUESTS 4096

typedef struct {
    WhySliceId sent;
    /* It ends at WHY_TIME_NONE if it did not finish during the load. */
    WhyRange range;
    bool blocks_rendering;
} Request;

/* The load does not wait for what a script fetches. */
static bool holds_up_load(WhyArgReader args)
{
    static const char *const types[] = {"Document", "Stylesheet", "Script", "Image", "Font", NULL};
    const char *type = why_args_find_text(args, "data.resourceType");
    return type && g_strv_contains(types, type);
}

static Request read_request(const WhyCapture *capture, WhySliceId sent)
{
    const char *blocking = why_args_find_text(why_slice_args(capture, sent), "data.renderBlocking");
    return (Request){sent,
                     {capture->slices.start[sent], WHY_TIME_NONE},
                     g_strcmp0(blocking, "blocking") == 0 ||
                         g_strcmp0(blocking, "in_body_parser_blocking") == 0};
}

static uint32_t list_requests(const WhyCapture *capture, const WhySpan *span, Request *requests)
{
    const WhyStr send = why_strings_find(capture->strings, WHY_CHROMIUM_REQUEST);
    const WhyStr finish = why_strings_find(capture->strings, "ResourceFinish");
    const WhySliceRun run = why_tier_slices(&capture->tracks.at[span->subject], WHY_TIER_STACK);
    g_autoptr(GHashTable) request_of_id = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t len = 0;
    /* Slices are in order only within a row, so all sends are read before any finish. */
    for (int pass = 0; pass < 2; pass++) {
        for (WhySliceId slice = run.first; slice < run.end; slice++) {
            const WhyTime time = capture->slices.start[slice];
            if (why_slice_label(capture, slice)->name != (pass == 0 ? send : finish) ||
                time < span->range.start || time > span->range.end)
                continue;
            const char *id = why_args_find_text(why_slice_args(capture, slice), "data.requestId");
            Request *known = id ? g_hash_table_lookup(request_of_id, id) : NULL;
            if (pass == 1 && known) {
                known->range.end = time;
            } else if (pass == 0 && id && !known && len < MAX_REQUESTS &&
                       holds_up_load(why_slice_args(capture, slice))) {
                requests[len] = read_request(capture, slice);
                g_hash_table_insert(request_of_id, (char *)id, &requests[len++]);
            }
        }
    }
    return len;
}

static bool is_more_awaited(const Request *a, const Request *b, WhyTime time)
{
    if (MIN(a->range.end, time) != MIN(b->range.end, time))
        return MIN(a->range.end, time) > MIN(b->range.end, time);
    return a->blocks_rendering != b->blocks_rendering ? a->blocks_rendering
                                                      : a->range.start < b->range.start;
}

static const Request *find_last_before(const Request *requests, uint32_t len, WhyTime time)
{
    const Request *last = NULL;
    for (const Request *each = requests; each < requests + len; each++)
        if (each->range.start < time && each->range.end > each->range.start &&
            (!last || is_more_awaited(each, last, time)))
            last = each;
    return last;
}

/* The renderer tells of the page's own request only once the browser has the response. */
static void begin_with_document(const WhyCapture *capture, const WhySpan *span, Request *requests,
                                uint32_t len)
{
    Request *first = requests;
    for (Request *each = requests; each < requests + len; each++)
        first = each->range.start < first->range.start ? each : first;
    if (len > 0 &&
        strcmp(why_args_find_text(why_slice_args(capture, first->sent), "data.resourceType"),
               "Document") == 0)
        first->range.start = span->range.start;
}

bool why_chromium_add_load_stages(WhyMemory *memory, const WhyCapture *capture, WhySpan *span)
{
    g_autofree Request *requests = g_new(Request, MAX_REQUESTS);
    const uint32_t len = list_requests(capture, span, requests);
    begin_with_document(capture, span, requests, len);
    const Request *chain[WHY_MAX_STAGES / 2 - 1];
    uint32_t links = 0;
    for (WhyTime time = span->range.end;
         links < G_N_ELEMENTS(chain) && (chain[links] = find_last_before(requests, len, time));)
        time = chain[links++]->range.start;
    if (links == 0)
        return true;

    WhyFrame whole = {.start = span->range.start, .end = span->range.end, .subject = span->subject};
    WhyStageList list = {.frame = &whole};
    while (links-- > 0) {
        const Request *request = chain[links];
        WhyStage stage = why_stage_of_slice(
            request->sent,
            links > 0 ? MIN(request->range.end, chain[links - 1]->range.start) : request->range.end,
            WHY_PATH_NETWORK, WHY_AWAITS_NETWORK);
        stage.worker = span->subject;
        why_stage_list_add(&list, why_stage_of_thread(span->subject, request->range.start));
        why_stage_list_add(&list, stage);
    }
    why_stage_list_add(&list, why_stage_of_thread(span->subject, span->range.end));
    const bool ok = why_stage_list_finish(&list, memory);
    span->stages = whole.stages;
    return ok;
}
