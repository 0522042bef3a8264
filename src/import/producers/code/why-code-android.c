/* The slices that Android's framework and runtime write with atrace. They have no category, and an
 * app's own sections are among them. */
#include "why-code-rules-private.h"

static const WhyCodeRule android[] = {
    IS(GARBAGE_COLLECTION, "* concurrent *GC|* mark *GC|*semispace GC|GC: Wait For Completion*"),
    WAITS(SERVICE, LOCK, "monitor contention*|Lock contention on*|Contending for pthread mutex"),
    WAITS(SERVICE, REPLY, "binder transaction|AIDL::*Client|HIDL::*::client"),
    WAITS(SERVICE, DISPLAY,
          "dequeueBuffer*|eglSwapBuffers*|QueuePresentKHR|AcquireNextImageKHR|waitForBufferRelease|"
          "waiting for HWC release*|waiting for presentFence*"),
    WAITS(SERVICE, GPU, "waiting for GPU completion*|waitForever"),
    WAITS(INTERNAL, THREAD, "postAndWait"),
    WAITS(SERVICE, TIMER, "sleep|Thread.sleep"),
    IS(SERVICE, "inflate|RV CreateView*|RV OnBindView*|RV onCreateViewHolder*|RV onBindViewHolder*|"
                "obtainView|setupListItem|Compose:recompose|Compose:applyChanges|"
                "TextLayout:initLayout|relayoutWindow*|ResourcesManager#*|LoadApkAssets*|"
                "OpenDexFilesFromOat*|VerifyClass *|JIT compiling *|dlopen*|decodeBitmap|"
                "ImageDecoder*|Decoding *|Upload * Texture|Texture upload*|shader_compile*|"
                "syncFrameState|flush commands|allocateBuffers|queueBuffer"),
    /* The passes over the views call the app, and must not hide the services that it uses. */
    IS(DISPATCH, "measure|layout|Record View#draw()|getDisplayList|AndroidOwner:*|Choreographer#*|"
                 "traversal|performTraversals|animation|input|insets_animation|commit|draw|draw-*|"
                 "DrawFrame*|Drawing *|drawDisplayList|deliverInputEvent*|dispatchInputEvent*|"
                 "*InputStage|*ImeStage|android.os.Handler: *|android.*Handler: *|ZygoteInit|"
                 "PostFork|ActivityThreadMain|clientTransaction*|binder reply|binder async rcv|"
                 "RV Scroll|RV OnLayout|RV FullInvalidate|RV Prefetch|Recomposer:*|"
                 "onMessageReceived"),
    IS(INTERNAL, "binder transaction async|prepareTree|Compose:on*|L*/*;|MarkingPhase|CopyingPhase|"
                 "ReclaimPhase|InitializePhase|FlipThreadRoots|ProcessReferences|Sweep*Objects|"
                 "SweepSystemWeaks|Process mark stacks*|ScanImmuneSpaces|VisitConcurrentRoots"),
    END_OF_RULES,
};

const WhyCodeScope why_android_scopes[] = {
    {WHY_OF_SLICES,
     .signs = "Choreographer#doFrame|performTraversals|bindApplication|activityStart|"
              "activityResume|binder transaction|queueBuffer|surfaceflinger|system_server",
     .categories = "|binder", .rules = android},
    {0},
};
