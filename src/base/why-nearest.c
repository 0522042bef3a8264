/* Implements why-nearest.h by ranking names by their edit distance. */
#include "why-nearest.h"

#include "why-text.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define COMPARED_BYTES 128

/* Ranks by the fewest edits that make `wanted` a substring of `name`, ignoring case. With equally
 * many edits, the shorter name gets the lower result. */
static size_t distance_to(const char *wanted, const char *name)
{
    const size_t len = strnlen(name, COMPARED_BYTES);
    size_t edits[COMPARED_BYTES + 1] = {0};
    for (size_t i = 0; wanted[i] && i < COMPARED_BYTES; i++) {
        size_t diagonal = edits[0]++;
        for (size_t j = 1; j <= len; j++) {
            const size_t replaced =
                diagonal + (g_ascii_tolower(wanted[i]) == g_ascii_tolower(name[j - 1]) ? 0 : 1);
            diagonal = edits[j];
            edits[j] = MIN(replaced, MIN(edits[j], edits[j - 1]) + 1);
        }
    }
    size_t fewest = edits[0];
    for (size_t j = 1; j <= len; j++)
        fewest = MIN(fewest, edits[j]);
    return fewest * (COMPARED_BYTES + 1) + len;
}

void why_nearest_offer(WhyNearest *nearest, const char *name)
{
    const struct WhyNearName offered = {name, distance_to(nearest->wanted, name)};
    size_t place = 0;
    for (; place < WHY_NEAREST_COUNT && nearest->best[place].name; place++) {
        if (strcmp(nearest->best[place].name, name) == 0)
            return;
        if (offered.distance < nearest->best[place].distance)
            break;
    }
    memmove(&nearest->best[place + 1], &nearest->best[place],
            (WHY_NEAREST_COUNT - place) * sizeof offered);
    nearest->best[place] = offered;
}

char *why_nearest_dup_list(const WhyNearest *nearest)
{
    GString *list = g_string_new(nearest->best[0].name ? "" : _("none"));
    for (size_t i = 0; i < WHY_NEAREST_COUNT && nearest->best[i].name; i++) {
        g_autofree char *name = why_text_dup_printable(nearest->best[i].name, WHY_TEXT_NAME_CHARS);
        g_string_append_printf(list, "%s“%s”", i > 0 ? ", " : "", name);
    }
    return g_string_free(list, FALSE);
}
