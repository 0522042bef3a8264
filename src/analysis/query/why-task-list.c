#include "why-task-list.h"

#include "why-text.h"

typedef struct {
    const WhyCapture *capture;
    const WhyScope *scope;
    WhyTaskFilter filter;
    const char *text;
    const char *folded;
} Wanted;

static bool is_wanted(WhyTaskId id, const void *data)
{
    const Wanted *wanted = data;
    const WhyCapture *capture = wanted->capture;
    const WhyTask *task = why_task(capture, id);
    WhyShortText buffer;
    return why_task_passes(capture, task, wanted->filter, wanted->scope->range) &&
           why_scope_has_task(wanted->scope, task) &&
           (!*wanted->text || why_text_contains(why_task_name(capture, id), wanted->folded) ||
            strcmp(why_id_format(capture->strings, task->id, &buffer), wanted->text) == 0);
}

WhyList *why_tasks_list(const WhyCapture *capture, const WhyScope *scope, WhyTaskFilter filter,
                        const char *text, GCancellable *cancellable, GError **error)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return why_list_filter((uint32_t)capture->tasks.list.len, is_wanted,
                           &(Wanted){capture, scope, filter, text, folded}, cancellable, error);
}
