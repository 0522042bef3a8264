/* The table of arrow styles, and the layout of legends (see why-arrow-legend.h). */
#include "why-arrow-legend.h"

#define PADDING 6
#define SWATCH_WIDTH 16

WhyShape why_arrow_look(const WhyPalette *palette, WhyArrowKind kind)
{
    /* Kinds that can be in sight together differ in their line or head, and not only in colour. */
    const struct {
        WhyColor color;
        WhyLineStyle line;
        bool open_head;
    } styles[WHY_ARROW_KINDS] = {
        [WHY_ARROW_PREREQUISITE] = {palette->arrow, WHY_LINE_SOLID, false},
        [WHY_ARROW_SUBSEQUENT] = {palette->onward_arrow, WHY_LINE_SOLID, true},
        [WHY_ARROW_PARENT] = {palette->nested_arrow, WHY_LINE_DASHED, true},
        [WHY_ARROW_NESTED] = {palette->nested_arrow, WHY_LINE_DASHED, false},
        [WHY_ARROW_STAGE] = {palette->faint_text, WHY_LINE_DOTTED, false},
        [WHY_ARROW_LAUNCH] = {palette->onward_arrow, WHY_LINE_SOLID, true},
        [WHY_ARROW_AWAITED] = {palette->arrow, WHY_LINE_DASH_DOT, false},
        [WHY_ARROW_FLOW] = {palette->arrow, WHY_LINE_SOLID, false},
        [WHY_ARROW_SUBMIT] = {palette->onward_arrow, WHY_LINE_DASHED, true},
        [WHY_ARROW_WAKEUP] = {palette->arrow, WHY_LINE_SOLID, true},
        [WHY_ARROW_FENCE] = {palette->arrow, WHY_LINE_DASH_DOT, false},
    };
    return (WhyShape){.kind = WHY_SHAPE_ARROW,
                      .color = styles[kind].color,
                      .arrow = {.line = styles[kind].line, .open_head = styles[kind].open_head}};
}

void why_draw_sample(WhyDrawList *list, WhyBox box, WhyShape look)
{
    const int middle = (box.top + box.bottom) / 2;
    const int reach = look.kind == WHY_SHAPE_ARROW ? 0 : 3 * list->scale;
    look.box = (WhyBox){box.left, middle - reach, box.right, middle + reach};
    look.arrow.is_wire = true;
    why_draw_shape(list, look);
}

int why_guess_text_width(const char *text)
{
    int width = 4;
    for (; *text; text = g_utf8_next_char(text))
        width += strchr(" .,ijlft", *text)                 ? 4
                 : strchr("mwMW", *text)                   ? 11
                 : g_ascii_islower(*text)                  ? 7
                 : g_unichar_iswide(g_utf8_get_char(text)) ? 12
                                                           : 8;
    return width;
}

static int measure_sample(const WhyLegendEntry *entry)
{
    return entry->look.kind == WHY_SHAPE_ARROW ? WHY_ARROW_SAMPLE_WIDTH : SWATCH_WIDTH;
}

/* Lays the entries out from the top left corner of `room`. */
static WhyBox flow(WhyDrawList *list, const WhyPalette *palette, int scale, WhyBox room,
                   const WhyLegendEntry *entries, size_t count)
{
    WhyBox covered = {room.left, room.top, room.left, room.top};
    for (size_t i = 0, x = 0; i < count; i++) {
        const int sample = (PADDING + measure_sample(&entries[i])) * scale;
        const int width = sample + (2 * PADDING + why_guess_text_width(entries[i].title)) * scale;
        if (i == 0 || room.left + (int)x + width > room.right) {
            x = 0;
            covered.bottom += WHY_LEGEND_ROW_HEIGHT * scale;
        }
        const int left = room.left + (int)x;
        const int top = covered.bottom - WHY_LEGEND_ROW_HEIGHT * scale;
        x += width;
        covered.right = MAX(covered.right, left + width);
        if (!list)
            continue;
        why_draw_sample(list, (WhyBox){left + PADDING * scale, top, left + sample, covered.bottom},
                        entries[i].look);
        why_draw_text(list,
                      (WhyBox){left + sample + PADDING * scale, top, left + width, covered.bottom},
                      entries[i].title, palette->faint_text, 0);
    }
    return covered;
}

WhyBox why_draw_legend(WhyDrawList *list, const WhyPalette *palette, int scale, WhyBox room,
                       const WhyLegendEntry *entries, size_t count)
{
    WhyBox covered = flow(NULL, palette, scale, room, entries, count);
    room.top = covered.top = room.bottom - (covered.bottom - covered.top);
    covered.bottom = room.bottom;
    if (list) {
        why_draw_box(list, covered, why_color_with_alpha(palette->panel, 235));
        flow(list, palette, scale, room, entries, count);
    }
    return covered;
}
