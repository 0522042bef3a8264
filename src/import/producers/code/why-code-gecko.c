/* Firefox's markers, and the labels that its profiler puts among the sampled frames. */
#include "why-code-rules-private.h"

#define GECKO .signs = "GeckoMain|RefreshDriverTick|XRE_InitChildProcess|XREMain::XRE_main"

static const WhyCodeRule gecko[] = {
    IS(GARBAGE_COLLECTION, "GCMajor|GCMinor|GCSlice|CC|CCSlice|ForgetSkippable"),
    WAITS(SERVICE, REPLY, "Sync IPC*"),
    IS(SERVICE, "Reflow*|Styles|Style computation|CSS parsing|DisplayList|DisplayList building|"
                "WrDisplayList|WebRender display list|Rasterize|Composite|CompositeToTarget|"
                "ScriptCompile*|* script compilation|JSON.parse|JSON.stringify|Image Load|"
                "Image Paint|FileIO*|Worker.postMessage"),
    /* The detail of dispatch names what it calls, but a tick's lists its reasons. */
    IS(INTERNAL, "RefreshDriverTick"),
    IS(DISPATCH, "(root)|XRE*|RefreshDriver*|Update the rendering*|requestAnimationFrame callbacks|"
                 "FrameRequestCallback|setTimeout*|setInterval*|DOMEvent|EventDispatcher::*|"
                 "promise callback|Perform microtasks|RunMicroTask*|Runnable|Task *|js::RunScript|"
                 "ScriptExecution|ModuleEvaluation|nsTimerImpl::Fire|IPCDispatch|P*::Msg_*|Awake|"
                 "LongTask|Jank|NotifyObservers|SpinEventLoop|ViewManagerFlush"),
    END_OF_RULES,
};

/* A call of the DOM is labelled with its interface. As in V8's profiles, those that force a layout
 * are not services. */
static const WhyCodeRule dom[] = {
    WAITS(SERVICE, NETWORK, "XMLHttpRequest.send"),
    IS(INTERNAL, "get *|Element.get*|Window.getComputedStyle|CSSStyle*"),
    IS(SERVICE, "*.*"),
    END_OF_RULES,
};

static const WhyCodeRule collector[] = {IS(GARBAGE_COLLECTION, "*"), END_OF_RULES};
static const WhyCodeRule profiler[] = {IS(PROFILER, "*"), END_OF_RULES};
static const WhyCodeRule internal[] = {IS(INTERNAL, "*"), END_OF_RULES};

const WhyCodeScope why_gecko_scopes[] = {
    {WHY_OF_BOTH, GECKO, .libraries = "", .files = "", .rules = gecko},
    {WHY_OF_BOTH, GECKO, .categories = "GC / CC", .files = "", .rules = collector},
    {WHY_OF_BOTH, GECKO, .categories = "Profiler", .files = "", .rules = profiler},
    {WHY_OF_FUNCTIONS, GECKO, .categories = "DOM", .libraries = "", .files = "", .rules = dom},
    {WHY_OF_FUNCTIONS, GECKO, .files = "|self-hosted*|resource:*|chrome:*|moz-src:*",
     .libraries = "", .rules = internal},
    /* A page's own measures are in DOM. */
    {WHY_OF_SLICES, GECKO, .categories = "Graphics|Layout|JavaScript|Network|IPC|Telemetry|Other",
     .rules = internal},
    {0},
};
