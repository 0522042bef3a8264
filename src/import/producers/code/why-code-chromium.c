/* The trace events of Chromium, V8 and Node. The services are what DevTools shows to web
 * developers. */
#include "why-code-rules-private.h"

static const WhyCodeRule chromium[] = {
    IS(PROFILER, "CpuProfiler::*|V8.CollectSourcePositions|TraceLog::*"),
    IS(GARBAGE_COLLECTION, "MajorGC|MinorGC|GCEvent|V8.GC*|BlinkGC.*|CppGC.*|ThreadState::*GC*"),
    WAITS(SERVICE, NETWORK,
          "*URLLoader*::loadSynchronously|ResourceRequestSender::SendSync|"
          "ResourceDispatcher::StartSync"),
    WAITS(SERVICE, REPLY, "SyncChannel::Send|*::GetCookiesString"),
    WAITS(SERVICE, GPU,
          "CommandBufferProxyImpl::WaitFor*|CommandBufferHelper::Finish|GLES2::Finish|"
          "GLES2::ReadPixels|*Implementation::WaitForCmd"),
    WAITS(SERVICE, DISPLAY, "*:RealSwapBuffers"),
    WAITS(INTERNAL, THREAD,
          "*WaitableEvent::*Wait*|CompletionEvent::Wait|v8.parseOnBackgroundWaiting"),
    WAITS(SERVICE, DISK, "fs.sync.fsync|fs.sync.fdatasync"),
    IS(SERVICE, "Layout|UpdateLayoutTree|RecalculateStyles|PrePaint|Paint|PaintImage|Layerize|"
                "UpdateLayer|UpdateLayerTree|CompositeLayers|Commit|HitTest|ParseHTML|"
                "ParseAuthorStyleSheet|ComputeIntersections|RasterTask|Rasterize|GPUTask|"
                "Decode Image|ImageDecodeTask|Resize Image|v8.compile|"
                "v8.compileModule|V8.CompileCode|V8.CompileScript|V8.CompileEval|CompileScript|"
                "v8.parseOnBackground|v8.produceCache|v8.deserializeOnBackground|V8.OptimizeCode|"
                "V8.DeoptimizeCode|wasm.*Compil*|v8.wasm.*|DoDecrypt*|DoEncrypt*|DoDigest*|"
                "LocalFrameView::layout|LocalFrameView::performLayout|Document::recalcStyle|"
                "Document::rebuildLayoutTree|CSSParserImpl::parseStyleSheet|"
                "LocalWindowProxy::Initialize|*Program::link*|*Shader::compile*|fs.sync.*|"
                "fs_dir.sync.*|ResourceSendRequest"),
    IS(DISPATCH, "RunTask|*::RunTask|*_RunTask|*::RunNextTask|Program|Task|BlinkTaskScope|"
                 "*MicrotaskCheckpoint|RunMicrotasks|FunctionCall|EvaluateScript|EventDispatch|"
                 "TimerFire|FireAnimationFrame|FireIdleCallback|HandlePostMessage|"
                 "RunPostTaskCallback|XHRLoad|XHRReadyStateChange|AnimationFrame*|AsyncTask Run|"
                 "v8.callFunction|v8.callAsConstructor|v8.run|v8.evaluateModule|V8.Execute|"
                 "*::BeginMainFrame|*::serviceScriptedAnimations|*::ExecuteFrameCallbacks|"
                 "Receive mojo *|SimpleWatcher::OnHandleReady|Looper.dispatch*|Run Message Loop|"
                 "RunTimers|CheckImmediate|RunAndClearNativeImmediates|*_CALLBACK"),
    IS(INTERNAL, "*"),
    END_OF_RULES,
};

/* What a page or a script times itself. */
static const WhyCodeRule user_timing[] = {IS(OWN, "*"), END_OF_RULES};

static const WhyCodeRule message_loop[] = {
    IS(DISPATCH, "ChromeMain|content::*Main|content::ContentMain*|content::Run*|content::Start|"
                 "base::MessagePump*|"
                 "base::MessageLoop::*|base::RunLoop::*|base::TaskAnnotator::*|"
                 "base::sequence_manager::*|base::internal::Invoker*"),
    END_OF_RULES,
};

const WhyCodeScope why_chromium_scopes[] = {
    {WHY_OF_FUNCTIONS, .signs = "CrRendererMain|CrBrowserMain", .form = WHY_NAME_BARE,
     .rules = message_loop},
    {WHY_OF_SLICES, .categories = "blink.user_timing|blink.console|node.console|node.perf*",
     .rules = user_timing},
    {WHY_OF_SLICES,
     .categories = "devtools.timeline*|disabled-by-default-*|toplevel*|blink|blink.*|blink_*|v8|"
                   "v8.*|cppgc|mojom|node.environment|node.async_hooks|node.fs*|node.vm*",
     .rules = chromium},
    {WHY_OF_SLICES, .signs = "CrRendererMain|CrBrowserMain|CrGpuMain",
     .categories = "cc|cc.*|viz|gpu|gpu.*|graphics.pipeline|benchmark|input|latencyInfo|loading|"
                   "loader|navigation|scheduler|sequence_manager|renderer*|browser|content|base|"
                   "ipc|mojo|net|netlog|skia*|ui|views|media|fonts|startup|rail",
     .rules = chromium},
    {0},
};
