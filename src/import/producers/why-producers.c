/* Implements why-producers.h: applies the producers' rules to a capture that has been built. */
#include "why-producers.h"

#include "why-android.h"
#include "why-chromium.h"
#include "why-clang.h"
#include "why-code-rules.h"
#include "why-frame-markers.h"
#include "why-function-names.h"
#include "why-pytorch-steps.h"
#include "why-pytorch.h"
#include "why-span-markers.h"
#include "why-stages.h"
#include "why-typescript.h"

bool why_producers_finish_source(WhyBuilder *builder, WhyCapture *capture, uint32_t source)
{
    /* These hold for the capture as a whole, and so are done once. */
    if (source == 0) {
        capture->producer_names =
            (WhyProducerNames){WHY_PYTORCH_LAUNCH_CATEGORY,
                               WHY_PYTORCH_CORRELATION_ARG,
                               {WHY_CLANG_DETAIL_ARG, WHY_CHROMIUM_FUNCTION_ARG,
                                WHY_CHROMIUM_URL_ARG, WHY_TYPESCRIPT_PATH_ARG}};
        if (!why_code_rules_apply(capture) || !why_functions_name_apart(capture) ||
            !why_pytorch_unite_steps(builder, capture))
            return false;
        why_frame_markers_set_roles(capture);
        why_pytorch_set_roles(capture);
        why_android_mark_main_threads(capture);
        why_chromium_mark_delayed_tasks(builder, capture);
    }
    return why_frame_markers_add_series(builder, capture, source) &&
           why_span_markers_add_spans(builder, capture, source);
}
