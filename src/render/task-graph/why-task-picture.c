/* Lays a whole task graph out for a file (see why-task-chart.h). */
#include "why-task-chart.h"

/* A larger graph is squeezed, as it is when the window fits it all. */
#define MOST_SIDE 6000

GBytes *why_task_chart_make_picture(const WhyPicture *picture, WhyTaskChart chart,
                                    const char *heading, GError **error)
{
    chart.heading = heading;
    chart.selected = chart.hovered = WHY_NONE;
    chart.width = chart.height = MOST_SIDE;
    why_task_chart_fit(&chart, false);
    chart.width = CLAMP((int)why_task_chart_measure(&chart, 0) + 1, WHY_PICTURE_WIDTH, MOST_SIDE);
    const WhyBox view = why_task_chart_get_view(&chart);
    const int spare = view.bottom - view.top - (int)why_task_chart_measure(&chart, 1);
    chart.height -= MAX(spare - WHY_LEGEND_ROW_HEIGHT, 0);
    chart.scale = why_picture_limit_scale(picture, chart.scale, chart.width, chart.height);
    why_task_chart_fit(&chart, false);
    g_autoptr(WhyDrawList) list = why_draw_list_new();
    why_task_chart_layout(&chart, list);
    return why_picture_make_of_list(picture, list, chart.palette, chart.width, chart.height, error);
}
