/* The functions of system libraries, and of the interpreters and drivers that are libraries. */
#include "why-code-rules-private.h"

/* A system call is a service. A generic one, such as read, leaves the reason for a sleep to the
 * kernel's frames below it. */
static const WhyCodeRule c_library[] = {
    WAITS(SERVICE, TIMER,
          "sleep|usleep|nanosleep|clock_nanosleep*|thrd_sleep|mach_wait_until|Sleep|SleepEx|"
          "NtDelayExecution|ZwDelayExecution"),
    WAITS(SERVICE, LOCK,
          "flock|lockf|psynch_mutexwait|ulock_wait*|RtlEnterCriticalSection|RtlAcquireSRWLock*|"
          "NonPI::MutexLockWithTimeout"),
    WAITS(SERVICE, THREAD,
          "psynch_cvwait|semaphore_wait_trap|semaphore_timedwait_trap|semop|WaitForSingleObject*|"
          "WaitForMultipleObjects*|NtWaitFor*|ZwWaitFor*|SleepConditionVariable*"),
    WAITS(SERVICE, DATA,
          "wait|wait3|wait4|waitpid|waitid|system|pclose|msgrcv|mq_receive|mq_timedreceive"),
    WAITS(SERVICE, DISK, "fsync|fdatasync|sync|syncfs|msync|sync_file_range|FlushFileBuffers"),
    WAITS(SERVICE, NETWORK,
          "connect|libc_connect|accept|accept4|libc_accept|getaddrinfo|gethostbyname*|getnameinfo|"
          "recv|recvfrom|libc_recv|libc_recvfrom"),

    WAITS(SERVICE, EVENTS,
          "poll|ppoll|select|pselect*|epoll_wait|epoll_pwait*|kevent*|pause|sigwait*|sigtimedwait|"
          "sigsuspend|mach_msg*_trap|GetMessage*|GetQueuedCompletionStatus*|"
          "MsgWaitForMultipleObjects*"),
    IS(SERVICE, "read|write|pread*|pwrite*|readv|writev|libc_read|libc_write|libc_pread*|"
                "libc_pwrite*|open|open64|openat*|libc_open*|close|fopen*|fclose|fread|fwrite|"
                "fflush|IO_fread|IO_fwrite|IO_fflush|printf|fprintf|stat|stat64|fstatat*|statx|"
                "readdir*|rename|unlink|recvmsg|send|sendto|sendmsg|libc_send*|fork|libc_fork|"
                "vfork|posix_spawn*|popen|execve|dlopen*|regcomp|regexec|ReadFile|WriteFile|"
                "CreateFile*|LoadLibrary*"),
    IS(DISPATCH, "clone|clone3|thread_start|start|BaseThreadInitThunk|RtlUserThreadStart"),
    IS(INTERNAL, "*"),
    END_OF_RULES,
};

static const WhyCodeRule graphics[] = {
    WAITS(SERVICE, DISPLAY,
          "*SwapBuffers*|*_swap_buffers*|*QueuePresent*|*AcquireNextImage*|drmWaitVBlank|"
          "SDL_GL_SwapWindow*|SDL_RenderPresent*|*::Present"),
    WAITS(SERVICE, GPU,
          "*glFinish|mesa_Finish|*ClientWaitSync*|*WaitForFences|*WaitSemaphores*|*QueueWaitIdle|"
          "*DeviceWaitIdle|drmSyncobj*Wait|cu*Synchronize*|hip*Synchronize|clFinish|"
          "clWaitForEvents"),
    WAITS(SERVICE, TIMER, "SDL_Delay*"),
    WAITS(SERVICE, EVENTS, "SDL_WaitEvent*|glfwWaitEvents*"),
    IS(SERVICE, "*"),
    END_OF_RULES,
};

static const WhyCodeRule event_loops[] = {
    WAITS(SERVICE, LOCK, "g_mutex_lock*|g_rec_mutex_lock|QBasicMutex::lockInternal|uv_mutex_lock"),
    WAITS(SERVICE, THREAD, "g_cond_wait*|g_thread_join|QWaitCondition::wait|QThread::wait"),
    WAITS(SERVICE, DATA, "g_async_queue_pop*|g_async_queue_timeout_pop*|g_spawn_sync"),
    WAITS(SERVICE, REPLY, "g_dbus_*_sync|xcb_wait_for_reply*|XSync|wl_display_roundtrip*"),
    WAITS(SERVICE, TIMER, "g_usleep|QThread::*sleep"),
    IS(DISPATCH, "g_main_*|g_application_run|g_signal_emit*|g_closure_invoke|g_thread_proxy|"
                 "QCoreApplication*|QEventLoop::*|QEventDispatcher*|QMetaObject::activate|uv_run|"
                 "event_base_loop|CFRunLoop*|dispatch_*"),
    IS(INTERNAL, "*"),
    END_OF_RULES,
};

static const WhyCodeRule cpython[] = {
    IS(GARBAGE_COLLECTION, "gc_collect*|PyGC_Collect*|collect_with_callback"),
    WAITS(INTERNAL, LOCK, "take_gil"),
    WAITS(SERVICE, TIMER, "time_sleep"),
    IS(DISPATCH, "PyEval_Eval*|Py_RunMain|Py_BytesMain|pymain_*|PyRun_*"),
    IS(INTERNAL, "*"),
    END_OF_RULES,
};

/* HotSpot's and ART's known functions are in why-code-languages.c. */
static const WhyCodeRule internal[] = {IS(INTERNAL, "*"), END_OF_RULES};
static const WhyCodeRule service[] = {IS(SERVICE, "*"), END_OF_RULES};

const WhyCodeScope why_library_scopes[] = {
    {WHY_OF_FUNCTIONS,
     .libraries = "libc.so*|libc-2.*|libpthread*|librt.so*|librt-2.*|libdl.so*|libdl-2.*|ld-musl*|"
                  "libsystem_*|libdyld.dylib|ntdll.dll|kernel32.dll|KERNEL32.DLL|kernelbase.dll|"
                  "KernelBase.dll|KERNELBASE.dll|ucrtbase.dll|msvcrt.dll|user32.dll|win32u.dll",
     .form = WHY_NAME_C, .rules = c_library},
    {WHY_OF_FUNCTIONS,
     .libraries =
         "libGL.so*|libGLX*|libGLES*|libGLdispatch*|libOpenGL*|libEGL*|libvulkan*|"
         "vulkan.*.so|*_dri.so|libgallium*|libdrm*|libnvidia-*|libcuda*|libcublas*|"
         "libcudnn*|libamdhip*|libOpenCL*|libSDL*|libglfw*|opengl32.dll|dxgi.dll|d3d1*.dll",
     .form = WHY_NAME_C, .rules = graphics},
    {WHY_OF_FUNCTIONS,
     .libraries =
         "libglib-2*|libgobject-2*|libgio-2*|libffi*|libQt*Core*|libuv.so*|libevent-*|libevent_*|"
         "libxcb*|libX11*|libwayland-*|libdispatch*|CoreFoundation",
     .form = WHY_NAME_C, .rules = event_loops},
    {WHY_OF_FUNCTIONS, .libraries = "python|python2*|python3*|libpython*|Python",
     .form = WHY_NAME_C, .rules = cpython},
    {WHY_OF_FUNCTIONS,
     .libraries = "libm.so*|libm-2.*|libmvec*|libstdc++*|libc++*|libgcc_s*|libunwind*|libatomic*|"
                  "libgomp*|libomp*|libtbb*|libjemalloc*|libtcmalloc*|libmimalloc*|libasan*|"
                  "libobjc*|libswiftCore*|ld-linux*|ld-2.*|linker|linker64|dyld|[vdso]|"
                  "linux-vdso*|vcruntime*|VCRUNTIME*|msvcp*|ntoskrnl.exe|libjvm.*|libjava.*|"
                  "libjli.*|libnio.*|libart.so|libart-*|libartbase.so|libopenjdk*|libcoreclr*|"
                  "libclrjit*|libmono-*|libmonosgen*|libruby*|liblua*|libnode.*|node|libxul.so|"
                  "XUL|xul.dll|libmozglue*|mozglue.dll|libnspr4*|firefox*|libcutils.so|"
                  "libbinder*.so|libhidlbase.so|libandroid_runtime.so|libandroid.so|libhwui.so|"
                  "app_process*|boot.oat|boot-*.oat|framework.jar",
     .rules = internal},
    {WHY_OF_FUNCTIONS,
     .libraries = "libz.so*|libz.1*|libzstd*|liblz4*|liblzma*|libbz2*|libbrotli*|libpng*|libjpeg*|"
                  "libturbojpeg*|libwebp*|libavcodec*|libavformat*|libswscale*|libvorbis*|"
                  "libopus*|libfreetype*|libharfbuzz*|libfontconfig*|libpango*|libcairo*|"
                  "libpixman*|libicu*|libsqlite*|libmozsqlite*|libpq.*|libssl*|libcrypto*|"
                  "libcurl*|libxml2*|libexpat*|libpcre*|libblas*|libopenblas*|liblapack*|libmkl_*|"
                  "libfftw*",
     .rules = service},
    {0},
};
