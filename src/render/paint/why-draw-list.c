/* Implements the list of shapes that why-draw-list.h describes. */
#include "why-draw-list.h"

/* More than fits across a screen. */
#define MAX_TEXT_BYTES 600

WhyDrawList *why_draw_list_new(void)
{
    WhyDrawList *list = g_new0(WhyDrawList, 1);
    list->memory = why_memory_new(0);
    return list;
}

void why_draw_list_free(WhyDrawList *list)
{
    why_memory_free(list->memory);
    g_free(list);
}

void why_draw_list_reset(WhyDrawList *list, int scale)
{
    list->scale = scale;
    list->shapes.len = list->spans.len = list->text.len = 0;
}

void why_draw_shape(WhyDrawList *list, WhyShape shape)
{
    (void)why_column_push(list->memory, &list->shapes, shape);
}

void why_draw_clip(WhyDrawList *list, WhyBox box)
{
    why_draw_shape(list, (WhyShape){.kind = WHY_SHAPE_CLIP, .box = box});
}

void why_draw_box(WhyDrawList *list, WhyBox box, WhyColor color)
{
    if (box.left < box.right && box.top < box.bottom)
        why_draw_shape(list, (WhyShape){.kind = WHY_SHAPE_BOX, .color = color, .box = box});
}

void why_draw_outline(WhyDrawList *list, WhyBox box, int thickness, WhyColor color)
{
    why_draw_box(list, (WhyBox){box.left, box.top, box.right, box.top + thickness}, color);
    why_draw_box(list, (WhyBox){box.left, box.bottom - thickness, box.right, box.bottom}, color);
    why_draw_box(list, (WhyBox){box.left, box.top, box.left + thickness, box.bottom}, color);
    why_draw_box(list, (WhyBox){box.right - thickness, box.top, box.right, box.bottom}, color);
}

/* Appends at most MAX_TEXT_BYTES of `text`, and never only a part of a UTF-8 character. */
static bool append_text(WhyDrawList *list, const char *text)
{
    size_t len = strnlen(text, MAX_TEXT_BYTES);
    while (len > 0 && (text[len] & 0xc0) == 0x80)
        len--;
    return why_bytes_append(list->memory, &list->text, text, len);
}

void why_draw_title(WhyDrawList *list, WhyBox box, const char *text, const char *detail,
                    WhyColor color, unsigned style)
{
    const WhyShape shape = {.kind = WHY_SHAPE_TEXT,
                            .color = color,
                            .box = box,
                            .text = (uint32_t)list->text.len,
                            .text_style = style};
    if (box.left < box.right && append_text(list, text) &&
        (!*detail || (append_text(list, " · ") && append_text(list, detail))) &&
        why_column_push(list->memory, &list->text, '\0'))
        why_draw_shape(list, shape);
}

void why_draw_text(WhyDrawList *list, WhyBox box, const char *text, WhyColor color, unsigned style)
{
    why_draw_title(list, box, text, "", color, style);
}

size_t why_draw_begin_strip(WhyDrawList *list, WhyBox box)
{
    const size_t strip = list->shapes.len;
    const uint32_t first = (uint32_t)list->spans.len;
    why_draw_shape(list, (WhyShape){.kind = WHY_SHAPE_STRIP, .box = box, .first_span = first});
    return strip;
}

void why_draw_end_strip(WhyDrawList *list, size_t strip)
{
    WhyShape *shape = strip < list->shapes.len ? &list->shapes.at[strip] : NULL;
    if (shape && shape->kind == WHY_SHAPE_STRIP)
        shape->span_count = (uint32_t)list->spans.len - shape->first_span;
}

int64_t why_choose_tick_step(double shortest)
{
    static const int multiples[] = {1, 2, 5};
    int64_t power = 1;
    for (; power < INT64_MAX / 10; power *= 10)
        for (size_t i = 0; i < G_N_ELEMENTS(multiples); i++)
            if ((double)(power * multiples[i]) >= shortest)
                return power * multiples[i];
    return power;
}
