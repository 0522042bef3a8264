/* The frames band under the ruler: its height, its picture and its hit test. */
#include "why-layout-private.h"

#include "why-text.h"

#define MIN_LABELLED_FRAME 30
#define FULLY_LABELLED_FRAME 100

void why_layout_frames_band(const WhyLayout *layout, WhyBox band)
{
    const WhyScene *scene = layout->scene;
    const WhyFrame *frames = scene->frames->frames;
    const size_t strip = why_draw_begin_strip(layout->list, band);
    const uint32_t before = why_frame_series_find(scene->frames, layout->visible.start);
    for (uint32_t index = before == WHY_NONE ? 0 : before, next; index < scene->frames->len;
         index = next) {
        const int left = why_layout_x(layout, frames[index].start);
        if (left >= layout->right)
            break;
        const WhyTime pixel_end = why_layout_time_before(layout, MAX(left + 1, layout->left));
        next = WHY_GALLOP(i, index + 1, scene->frames->len, frames[i].start > pixel_end);
        /* Of the frames that start in this pixel, draw the last: only that one can be any wider. */
        const WhyFrame *frame = &frames[next - 1];
        const WhyTime end =
            next < scene->frames->len ? MIN(frame->end, frames[next].start) : frame->end;
        const int right = MAX(why_layout_x(layout, end), left + 1);
        const WhyColor color = why_color_mix(layout->palette->header,
                                             why_frame_color(layout->palette, frame, scene->budget),
                                             scene->hover.frame == next - 1 ? 220 : 150);
        why_draw_span(layout->list, left, right - left > 2 ? right - 1 : right, color);
        const WhyBox room = why_box_intersect(band, (WhyBox){left, band.top, right, band.bottom});
        const int width = (room.right - room.left) / layout->scale;
        if (width >= MIN_LABELLED_FRAME)
            why_draw_title(
                layout->list, room, why_text_count(next - 1).text,
                width >= FULLY_LABELLED_FRAME ? why_time_brief(why_frame_duration(frame)).text : "",
                layout->palette->text, WHY_TEXT_CENTERED);
    }
    why_draw_end_strip(layout->list, strip);
}

int why_scene_frames_height(const WhyScene *scene)
{
    return scene->frames ? WHY_BAND_HEIGHT : 0;
}

uint32_t why_scene_hit_frame(const WhyScene *scene, double x, double y)
{
    const WhyTime time = why_viewport_time_at(&scene->viewport, why_scene_position(scene, x));
    const uint32_t frame = why_frame_series_find(scene->frames, time);
    return frame != WHY_NONE && scene->frames->frames[frame].end >= time ? frame : WHY_NONE;
}
