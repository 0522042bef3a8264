/* The slices of Flutter and Unreal, and those that any program puts around a known wait. */
#include "why-code-rules-private.h"

static const WhyCodeRule flutter[] = {
    IS(GARBAGE_COLLECTION, "CollectNewGeneration|CollectOldGeneration|ConcurrentMark|"
                           "ConcurrentSweep|ParallelScavenge|Scavenge"),
    WAITS(SERVICE, DISPLAY, "*::SwapBuffers|*::AcquireFrame|*WaitForNextDrawable"),
    IS(SERVICE, "BUILD|Build|LAYOUT*|Layout|PAINT*|Paint|COMPOSITING|Compositing|SEMANTICS*|"
                "Semantics|FINALIZE TREE|Finalize tree|UPDATING COMPOSITING BITS*|Compositing bits|"
                "LayerTree::Preroll|LayerTree::Paint|SkCanvas::Flush|GrContext::flush*|"
                "*Decompress*|ImageFromCompressedData|UploadRasterImage|RasterCachePopulate|"
                "CompileFunction*"),
    IS(DISPATCH, "VsyncProcessCallback|Animator::*|Engine::*|Framework Workload|Frame|Animate|"
                 "GPURasterizer::*|Rasterizer::D*|CompositorContext::*|MessageLoop*|"
                 "DartIsolate::HandleMessage|*::Dispatch*Packet"),
    END_OF_RULES,
};

static const WhyCodeRule internal[] = {IS(INTERNAL, "*"), END_OF_RULES};
static const WhyCodeRule dart_collector[] = {IS(GARBAGE_COLLECTION, "*"), END_OF_RULES};

static const WhyCodeRule unreal[] = {
    IS(GARBAGE_COLLECTION, "CollectGarbage*|PerformReachabilityAnalysis*|IncrementalPurgeGarbage"),
    WAITS(SERVICE, THREAD,
          "WaitForTasks|WaitUntilTasksComplete|Tasks::Wait|FTaskBase::Wait*|ParallelFor.Wait|"
          "GameThreadWaitForTask"),
    IS(DISPATCH, "FEngineLoop::Tick|Frame|ExecuteForegroundTask|ExecuteBackgroundTask|"
                 "FTaskBase::TryRetractAndExecute|ExecuteTask|ProcessThreadUntil*|ParallelFor|"
                 "ParallelFor Task|F*TickFunction::ExecuteTick"),
    END_OF_RULES,
};

static const WhyCodeRule any_program[] = {
    WAITS(SERVICE, DISPLAY,
          "eglSwapBuffers|glXSwapBuffers|glfwSwapBuffers|wglSwapBuffers|SDL_GL_SwapWindow|"
          "vkQueuePresentKHR|vkAcquireNextImageKHR|IDXGISwapChain::Present"),
    WAITS(OWN, DISPLAY,
          "SwapBuffers|*::SwapBuffers|*::SwapBuffers(void)|*::SwapBuffers()|"
          "Wait for vsync|Wait for "
          "VSync|wait_for_vsync|wait_vsync|WaitForVsync|WaitForVSync|*::WaitForVSync|*::"
          "WaitForVsync"),

    WAITS(OWN, TIMER,
          "*FrameLimiter|*frame_limiter|*LimitFrameRate|*limit_frame_rate|*WaitForNextFrame|*wait_"
          "for_next_frame"),
    WAITS(SERVICE, TIMER, "usleep|nanosleep|clock_nanosleep|SDL_Delay"),
    WAITS(SERVICE, GPU,
          "glFinish|glClientWaitSync|vkWaitForFences|vkWaitSemaphores|vkQueueWaitIdle|"
          "vkDeviceWaitIdle"),
    END_OF_RULES,
};

#define FLUTTER .signs = "Animator::BeginFrame|VsyncProcessCallback|GPURasterizer::Draw"

const WhyCodeScope why_engine_scopes[] = {
    {WHY_OF_SLICES, FLUTTER, .categories = "GC", .rules = dart_collector},
    {WHY_OF_SLICES, FLUTTER, .categories = "|Embedder|Dart|dart|flutter|Compiler",
     .rules = flutter},
    {WHY_OF_SLICES, FLUTTER, .categories = "Embedder|flutter", .rules = internal},
    {WHY_OF_SLICES, .signs = "FEngineLoop::Tick|FEngineLoop::Init|ExecuteForegroundTask",
     .rules = unreal},
    {WHY_OF_SLICES, .rules = any_program},
    {0},
};
