/* Draws a counter as a step graph with a filled area. A pixel that holds several samples shows a
 * line from their minimum to their maximum. The samples are read through the counter's summary
 * tree, so the cost depends on the number of pixels and not of samples. */
#include "why-layout-private.h"

#include "why-text.h"

#define PADDING 4
#define MIN_LABELLED_WIDTH 44
#define LABEL_HEIGHT 16

typedef struct {
    const WhyLayout *layout;
    const WhyCounter *counter;
    WhyBox plot;
    WhyColor area;
    WhyColor line;
    /* The pixel column being gathered, and the values seen in it. */
    int x;
    WhyCounterNode column;
} CounterPainter;

static int y_of(const CounterPainter *painter, double value)
{
    /* Values are halved, so that their differences cannot overflow. */
    const double low = MIN(painter->counter->min, 0) / 2;
    const double high = MAX(painter->counter->max, 0) / 2;
    const double share = high > low ? (value / 2 - low) / (high - low) : 0;
    const int lowest = painter->plot.bottom - painter->layout->scale;
    return lowest - (int)(share * (lowest - painter->plot.top) + 0.5);
}

static void draw_step(const CounterPainter *painter, int left, int right, double min, double max)
{
    const WhyLayout *layout = painter->layout;
    const int line_bottom = y_of(painter, min) + layout->scale;
    left = MAX(left, layout->left);
    right = MIN(right, layout->right);
    why_draw_box(layout->list, (WhyBox){left, line_bottom, right, painter->plot.bottom},
                 painter->area);
    why_draw_box(layout->list, (WhyBox){left, y_of(painter, max), right, line_bottom},
                 painter->line);
}

/* Draws the gathered column, and then its last value as far as `x`. */
static void flush_column(CounterPainter *painter, int x)
{
    const WhyLayout *layout = painter->layout;
    const double last_value = painter->column.last;
    draw_step(painter, painter->x, painter->x + 1, painter->column.min, painter->column.max);
    draw_step(painter, painter->x + 1, x, last_value, last_value);
    const WhyBox room = {MAX(painter->x, layout->left) + PADDING * layout->scale,
                         painter->plot.bottom - LABEL_HEIGHT * layout->scale, MIN(x, layout->right),
                         painter->plot.bottom};
    if (room.right - room.left >= MIN_LABELLED_WIDTH * layout->scale)
        why_draw_text(layout->list, room, why_counter_brief(painter->counter, last_value).text,
                      layout->palette->text, 0);
    painter->column.min = painter->column.max = last_value;
}

/* The largest node that begins at sample `index` and is no wider than a pixel, or the sample alone.
 * `len` is how many samples it stands for. */
static WhyCounterNode widest_node_at(const CounterPainter *painter, uint64_t index, uint64_t *len)
{
    const WhyCounter *counter = painter->counter;
    const double pixel = painter->layout->ns_per_pixel * painter->layout->scale;
    int level = index == 0 ? (int)counter->level_count
                           : __builtin_ctzll(index) / __builtin_ctz(WHY_COUNTER_FANOUT);
    for (level = MIN(level, (int)counter->level_count); level > 0; level--) {
        *len = UINT64_C(1) << level * __builtin_ctz(WHY_COUNTER_FANOUT);
        const WhyCounterNode *node = &counter->levels[level - 1][index / *len];
        const WhyTime end =
            index + *len < counter->len ? node[1].start : counter->samples[counter->len - 1].time;
        if ((double)(end - node->start) <= pixel)
            return *node;
    }
    *len = 1;
    const WhyCounterSample *sample = &counter->samples[index];
    return (WhyCounterNode){sample->time, sample->value, sample->value, sample->value};
}

static void mark_sample(const CounterPainter *painter, uint32_t index, WhyColor color)
{
    if (index == WHY_NONE)
        return;
    const WhyLayout *layout = painter->layout;
    const int x = why_layout_x(layout, painter->counter->samples[index].time);
    const int y = y_of(painter, painter->counter->samples[index].value);
    const int reach = 3 * layout->scale;
    why_draw_box(layout->list, (WhyBox){x - reach, y - reach, x + reach, y + reach}, color);
}

void why_layout_counter(const WhyLayout *layout, const WhyTrack *track, WhyBox box)
{
    const WhyCounter *counter = track->counter;
    const WhyPalette *palette = layout->palette;
    const WhyColor fill =
        why_palette_fill(palette, why_text_hash(why_capture_text(layout->capture, track->name)));
    CounterPainter painter = {
        .layout = layout,
        .counter = counter,
        .plot = {box.left, box.top + PADDING * layout->scale, box.right,
                 box.bottom - layout->scale},
        .area = why_color_mix(palette->background, fill, layout->scene->path ? 40 : 140),
        .line = layout->scene->path ? palette->dimmed : why_color_mix(fill, palette->text, 70),
    };
    const uint32_t before = why_counter_find(counter, layout->visible.start);
    const uint32_t first = before == WHY_NONE ? 0 : before;
    for (uint64_t index = first, len; index < counter->len && painter.x < layout->right;
         index += len) {
        const WhyCounterNode node = widest_node_at(&painter, index, &len);
        const int x = why_layout_x(layout, node.start);
        if (index == first)
            painter.column = node;
        else if (x > painter.x)
            flush_column(&painter, x);
        painter.x = x;
        painter.column = (WhyCounterNode){0, MIN(painter.column.min, node.min),
                                          MAX(painter.column.max, node.max), node.last};
    }
    flush_column(&painter, MAX(why_layout_x(layout, layout->capture->duration), painter.x + 1));

    const WhyScene *scene = layout->scene;
    mark_sample(&painter, scene->hover.item.track == layout->track ? scene->hover.sample : WHY_NONE,
                palette->faint_text);
    mark_sample(&painter, scene->current.track == layout->track ? scene->selected_sample : WHY_NONE,
                palette->text);
}
