/* Reads the names of ART's lock slices, for why-art-locks.h. Its monitor.cc and mutex.cc write:
 *
 *     monitor contention with owner NAME (TID) at METHOD(FILE:LINE) waiters=N blocking from METHOD…
 *     Lock contention on NAME (owner tid: TID)
 *
 * A Java monitor gets the second inside the first. The first may lack "at", and in some versions
 * its number is not the kernel's tid. */
#include "why-art-locks.h"

#include "why-chars.h"
#include "why-lock-builder.h"
#include "why-sched-builder.h"

#include <glib/gi18n-lib.h>

/* "void a.b.Cache.put(int)(Cache.java:7)" gives "Cache.put". */
static WhyChars shorten_method(WhyChars text)
{
    const WhyChars head = why_chars_take_field(&text, '(');
    const char *start = head.end;
    for (int dots = 0; start > head.at && start[-1] != ' '; start--)
        if (start[-1] == '.' && ++dots == 2)
            break;
    return (WhyChars){start, head.end};
}

/* A monitor has no name, so it goes by the method that holds it, or else by the one that waits. */
static WhyStr name_monitor(WhyBuilder *builder, WhyChars rest)
{
    if (!why_chars_take(&rest, WHY_LITERAL(" at ")) &&
        !why_chars_take_until(&rest, WHY_LITERAL(" blocking from "), NULL))
        return WHY_STR_EMPTY;
    const WhyChars chars = shorten_method(rest);
    g_autofree char *method = g_strndup(chars.at, why_chars_len(chars));
    /* Translators: the name of a Java object's lock. %s is a method. */
    return why_strings_add_printf(why_builder_get_strings(builder),
                                  why_builder_translate(builder, N_("monitor in %s")), method);
}

/* Takes a thread's name, which may hold brackets itself, and " (TID)". */
static bool take_owner(WhyChars *rest, int32_t *tid)
{
    while (why_chars_take_until(rest, WHY_LITERAL(" ("), NULL))
        if (why_chars_take_id(rest, tid) && why_chars_take(rest, WHY_LITERAL(")")) &&
            (rest->at == rest->end || why_chars_begins(*rest, WHY_LITERAL(" at ")) ||
             why_chars_begins(*rest, WHY_LITERAL(" waiters="))))
            return true;
    return false;
}

bool why_art_describe_slice(WhyBuilder *builder, const WhyEvent *begin, WhyStr name)
{
    WhyStrings *strings = why_builder_get_strings(builder);
    const char *text = why_strings_get(strings, name);
    if (*text != 'm' && *text != 'L')
        return true;
    WhyChars rest = {text, text + strlen(text)};
    WhyChars named;
    WhyStr lock;
    int32_t tid = 0;
    if (why_chars_take(&rest, WHY_LITERAL("monitor contention with owner "))) {
        if (!take_owner(&rest, &tid))
            tid = 0;
        lock = name_monitor(builder, rest);
    } else if (why_chars_take(&rest, WHY_LITERAL("Lock contention on ")) &&
               why_chars_take_until(&rest, WHY_LITERAL(" (owner tid: "), &named)) {
        /* A lock that readers hold has the owner -1, printed without a sign. */
        if (!why_chars_take_id(&rest, &tid))
            tid = 0;
        if (!why_chars_take(&named, WHY_LITERAL("a ")))
            why_chars_take(&named, WHY_LITERAL("the "));
        lock = why_strings_add(strings, named.at, why_chars_len(named));
    } else {
        return true;
    }
    const WhyTrackId holder = tid > 0 ? why_builder_track_of_tid(builder, tid) : WHY_NONE;
    return (tid <= 0 || holder != WHY_NONE) &&
           why_builder_describe_lock_slices(builder, begin->thread, begin->label, lock, holder);
}
