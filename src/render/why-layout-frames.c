/* The frames band under the ruler: its height, its picture and its hit test.
 *
 * Frames that overlap have two lanes (see WhyLaneEntry). A frame that a later one covers goes on as
 * a tail along the lane's bottom, so each is drawn for as long as it lasts:
 *
 *     [81....]   [83....][84____][85....]      83 lasts into 84
 *         [82 · 143.3 ms....................]
 */
#include "why-layout-private.h"

#include "why-frame-chart.h"
#include "why-text.h"

#define TWO_LANES_HEIGHT 30
#define TAIL_HEIGHT 2
#define TAIL_TOLERANCE 1
#define DIGIT_WIDTH 8
#define DURATION_WIDTH 76

typedef struct {
    const WhyFrameSeries *series;
    /* NULL if the lane has all frames, which then do not overlap. */
    const WhyLaneEntry *entries;
    uint32_t len;
} Lane;

static int count_lanes(const WhyFrameSeries *series)
{
    return series->lanes[0].len > 0 ? 2 : 1;
}

static Lane get_lane(const WhyFrameSeries *series, int index)
{
    return count_lanes(series) == 1
               ? (Lane){series, NULL, series->len}
               : (Lane){series, series->lanes[index].at, (uint32_t)series->lanes[index].len};
}

static WhyLaneEntry entry_at(Lane lane, uint32_t index)
{
    return lane.entries ? lane.entries[index] : (WhyLaneEntry){index, WHY_NONE};
}

static const WhyFrame *frame_at(Lane lane, uint32_t index)
{
    return &lane.series->frames[entry_at(lane, index).frame];
}

/* How many of the lane's frames start at or before `time`. At least `known` do. */
static uint32_t count_started(Lane lane, uint32_t known, WhyTime time)
{
    return WHY_GALLOP(i, known, lane.len, frame_at(lane, i)->start > time);
}

static WhyLateness judge(const WhyScene *scene, uint32_t frame)
{
    return why_norm_judge(&scene->norm, scene->frames, scene->budget, frame);
}

static WhyColor fill_of(const WhyLayout *layout, uint32_t frame)
{
    const WhyLateness lateness = judge(layout->scene, frame);
    const uint32_t opacity = lateness >= WHY_HITCH ? 175 : 130;
    const bool is_grey =
        lateness < WHY_HITCH && layout->scene->frames->frames[frame].status == WHY_FRAME_DROPPED;
    return why_color_mix(layout->palette->header,
                         is_grey ? why_dropped_color(layout->palette)
                                 : why_lateness_color(layout->palette, lateness),
                         opacity + (layout->scene->hover.frame == frame ? 60 : 0));
}

static void draw_label(const WhyLayout *layout, uint32_t index, WhyBox room)
{
    const WhyFrame *frame = &layout->scene->frames->frames[index];
    const WhyColor sign = why_frame_sign_color(layout->palette, frame, judge(layout->scene, index));
    if (sign && frame->status != WHY_FRAME_DROPPED)
        why_draw_box(layout->list,
                     (WhyBox){room.left, room.top, room.right - 1, room.top + layout->scale}, sign);
    const int width = (room.right - room.left) / layout->scale;
    if (width < 2 * DIGIT_WIDTH)
        return;
    const WhyShortText number = why_text_count(index);
    const int spare = width - ((int)g_utf8_strlen(number.text, -1) + 1) * DIGIT_WIDTH;
    if (spare >= 0)
        why_draw_title(layout->list, room, number.text,
                       spare >= DURATION_WIDTH ? why_time_brief(why_frame_duration(frame)).text
                                               : "",
                       layout->palette->text, WHY_TEXT_CENTERED);
}

static void draw_tail(const WhyLayout *layout, uint32_t frame, WhyBox room)
{
    const WhyScene *scene = layout->scene;
    room.top = room.bottom - TAIL_HEIGHT * layout->scale;
    room.right = MIN(room.right, why_layout_x(layout, scene->frames->frames[frame].end));
    if (room.left < room.right)
        why_draw_box(layout->list, room,
                     why_color_mix(why_lateness_color(layout->palette, judge(scene, frame)),
                                   layout->palette->text, scene->hover.frame == frame ? 160 : 70));
}

static void draw_lane(const WhyLayout *layout, Lane lane, WhyBox box)
{
    const size_t strip = why_draw_begin_strip(layout->list, box);
    for (uint32_t index = MAX(count_started(lane, 0, layout->visible.start), 1) - 1, next;
         index < lane.len; index = next) {
        int left = why_layout_x(layout, frame_at(lane, index)->start);
        if (left >= layout->right)
            break;
        next = count_started(lane, index + 1,
                             why_layout_time_before(layout, MAX(left + 1, layout->left)));
        /* Of the frames that start in this pixel, only the last can be any wider. The longest of
         * them gives the pixel its colour. */
        const WhyLaneEntry entry = entry_at(lane, next - 1);
        const int limit =
            next < lane.len ? why_layout_x(layout, frame_at(lane, next)->start) : INT_MAX;
        const int right =
            MAX(MIN(why_layout_x(layout, frame_at(lane, next - 1)->end), limit), left + 1);
        if (entry.covered != WHY_NONE)
            draw_tail(layout, entry.covered,
                      why_box_intersect(box, (WhyBox){left, box.top, limit, box.bottom}));
        if (next - index > 1) {
            const uint32_t longest = why_peaks_find(&lane.series->by_duration,
                                                    entry_at(lane, index).frame, entry.frame + 1);
            why_draw_span(layout->list, left, left + 1, fill_of(layout, longest));
            left++;
        }
        if (left == right)
            continue;
        why_draw_span(layout->list, left, right - left > 2 ? right - 1 : right,
                      fill_of(layout, entry.frame));
        draw_label(layout, entry.frame,
                   why_box_intersect(box, (WhyBox){left, box.top, right, box.bottom}));
    }
    why_draw_end_strip(layout->list, strip);
}

void why_layout_frames_band(const WhyLayout *layout, WhyBox band)
{
    const int lanes = count_lanes(layout->scene->frames);
    const int pitch = (band.bottom - band.top + layout->scale) / lanes;
    for (int i = 0; i < lanes; i++)
        draw_lane(layout, get_lane(layout->scene->frames, i),
                  why_layout_across(layout, band.top + i * pitch, pitch - layout->scale));
}

int why_scene_frames_height(const WhyScene *scene)
{
    return !scene->frames                    ? 0
           : count_lanes(scene->frames) == 1 ? WHY_BAND_HEIGHT
                                             : TWO_LANES_HEIGHT;
}

uint32_t why_scene_hit_frame(const WhyScene *scene, double x, double y)
{
    const WhyTime time = why_viewport_time_at(&scene->viewport, why_scene_position(scene, x));
    const WhyExtent band = why_scene_band_extent(scene, WHY_BAND_FRAMES);
    const int pitch = (band.bottom - band.top - 2) / count_lanes(scene->frames);
    const int row = count_lanes(scene->frames) == 2 && y >= band.top + 1 + pitch;
    const Lane lane = get_lane(scene->frames, row);
    const uint32_t started = count_started(lane, 0, time);
    if (started == 0)
        return WHY_NONE;
    const WhyLaneEntry entry = entry_at(lane, started - 1);
    const bool has_body = scene->frames->frames[entry.frame].end >= time;
    const bool has_tail =
        entry.covered != WHY_NONE && scene->frames->frames[entry.covered].end > time;
    const bool is_low = y >= band.top + (row + 1) * pitch - TAIL_HEIGHT - TAIL_TOLERANCE;
    return has_tail && (is_low || !has_body) ? entry.covered : has_body ? entry.frame : WHY_NONE;
}
