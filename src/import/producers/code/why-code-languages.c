/* Sampled functions that their name alone shows to be a language's runtime or standard library.
 * These are linked or inlined into the program's own file, so no library tells them apart. */
#include "why-code-rules-private.h"

/* Code without a symbol: an address, or "libfoo.so+0x1a2b", "[libfoo.so]" or "[unknown]". */
static const WhyCodeRule unresolved[] = {
    IS(INTERNAL, "0x*|*+0x*|[*]|<unknown>|??|"),
    END_OF_RULES,
};

static const WhyCodeRule c_and_cpp[] = {
    WAITS(SERVICE, LOCK,
          "pthread_mutex_lock*|pthread_mutex_timedlock*|pthread_mutex_clocklock*|"
          "pthread_rwlock_rdlock*|pthread_rwlock_wrlock*|pthread_rwlock_timed*|std::*mutex::lock|"
          "std::*mutex::lock_shared|absl::*Mutex::LockSlow*"),
    WAITS(INTERNAL, LOCK, "lll_lock_wait*|lll_mutex_lock*"),
    WAITS(SERVICE, THREAD,
          "pthread_cond_wait*|pthread_cond_timedwait*|pthread_cond_clockwait*|pthread_join*|"
          "pthread_clockjoin*|pthread_timedjoin*|pthread_barrier_wait|sem_wait|sem_timedwait|"
          "sem_clockwait|new_sem_wait*|std::*condition_variable*::wait*|std::*thread::join|"
          "std::*future*::wait*"),
    WAITS(INTERNAL, THREAD, "futex_abstimed_wait*|futex_wait|futex_wait_ex|futex_wait_cancelable"),
    WAITS(SERVICE, TIMER, "std::*this_thread::sleep_*|clock_nanosleep|nanosleep|usleep"),
    IS(DISPATCH, "libc_start_*|libc_init|start_thread|pthread_start|execute_native_thread_routine|"
                 "std::*thread::_*|std::*__invoke*|std::_Function_handler::*|"
                 "std::*function::operator()"),
    IS(INTERNAL, "malloc|calloc|realloc|cfree|free|int_malloc|int_free*|int_realloc|malloc_*|"
                 "libc_malloc|libc_calloc|libc_free|libc_realloc|sysmalloc|tcache_*|je_*|rjem_*|"
                 "tcmalloc::*|mi_malloc*|mi_free*|scudo::*|operator new*|operator delete*|memcpy|"
                 "memmove|memset|memcmp|memchr|strlen|strcmp|mem*_avx*|mem*_sse*|mem*_evex*|"
                 "str*_avx*|str*_sse*|str*_evex*|cxa_*|Unwind_*|gnu_cxx::*|cxxabiv1::*|pthread_*|"
                 "mm_*_ps|mm256_*|mm512_*|vdso_*"),
    END_OF_RULES,
};

static const WhyCodeRule rust[] = {
    WAITS(SERVICE, TIMER, "std::thread::*sleep|std::sys::*::sleep"),
    WAITS(SERVICE, LOCK,
          "std::sync::*Mutex::lock|std::sys::*::lock_contended|std::sys::*::read_contended|"
          "std::sys::*::write_contended|parking_lot::*::lock_*slow"),
    WAITS(SERVICE, DATA,
          "std::sync::mp*::recv*|crossbeam_channel::*::recv*|std::process::Child::wait*|"
          "std::process::Command::output|std::process::Command::status"),
    WAITS(SERVICE, THREAD,
          "std::thread::*::join|std::thread::*park*|std::sync::*Condvar::wait*|"
          "std::sync::*Barrier::wait"),
    WAITS(SERVICE, DISK, "std::fs::File::sync_*"),
    IS(SERVICE, "std::fs::*"),
    IS(DISPATCH, "std::rt::*|std::panic*|std::sys*::backtrace::*|std::sys::*::thread_start|"
                 "std::thread::*::spawn*|core::ops::function::*|core::panic::*|tokio::runtime::*|"
                 "rayon_core::*|rayon::*"),
    /* Programs in C++ have namespaces called core and alloc too. */
    IS(INTERNAL, "std::*|hashbrown::*|__rust_*|__rdl_*|__rustc::*|core::array::*|core::cell::*|"
                 "core::char::*|core::clone::*|core::cmp::*|core::convert::*|core::core_arch::*|"
                 "core::f32::*|core::f64::*|core::fmt::*|core::future::*|core::hash::*|"
                 "core::hint::*|core::intrinsics::*|core::iter::*|core::mem::*|core::num::*|"
                 "core::ops::*|core::option::*|core::primitive::*|core::ptr::*|core::result::*|"
                 "core::slice::*|core::str::*|core::sync::*|core::ub_checks::*|alloc::alloc::*|"
                 "alloc::boxed::*|alloc::collections::*|alloc::fmt::*|alloc::raw_vec::*|"
                 "alloc::rc::*|alloc::slice::*|alloc::str*|alloc::sync::*|alloc::vec::*"),
    END_OF_RULES,
};

static const WhyCodeRule go[] = {
    IS(GARBAGE_COLLECTION, "runtime.GC|runtime.gcBgMarkWorker*|runtime.gcAssistAlloc*|"
                           "runtime.gcStart*|runtime.gcDrain*|runtime.gcMark*|runtime.bgsweep|"
                           "runtime.bgscavenge"),
    WAITS(SERVICE, TIMER, "time.Sleep"),
    WAITS(SERVICE, LOCK,
          "sync.(*Mutex).Lock|sync.(*Mutex).lockSlow|sync.(*RWMutex).Lock|sync.(*RWMutex).RLock|"
          "internal/sync.(*Mutex).lockSlow"),
    WAITS(SERVICE, THREAD, "sync.(*WaitGroup).Wait|sync.(*Cond).Wait"),
    WAITS(INTERNAL, DATA, "runtime.chanrecv*|runtime.chansend*"),
    WAITS(INTERNAL, EVENTS, "runtime.netpoll|runtime.selectgo"),
    WAITS(SERVICE, DISK, "os.(*File).Sync"),
    IS(DISPATCH, "runtime.main|runtime.goexit*|runtime.mstart*|net/http.*"),
    IS(SERVICE, "encoding/*|compress/*|crypto/*|image/*|database/sql.*|regexp.*|os.*|fmt.*|sort.*"),
    IS(INTERNAL, "runtime.*|runtime/*|internal/*|syscall.*|sync.*|sync/*|reflect.*|strconv.*|"
                 "strings.*|bytes.*|bufio.*|slices.*|math.*|math/*|time.*|io.Copy*|io.Read*|"
                 "aeshashbody|memeqbody|cmpbody|indexbytebody|gogo"),
    END_OF_RULES,
};

/* The JVM and Android's runtime, with their class libraries. */
static const WhyCodeRule java[] = {
    IS(GARBAGE_COLLECTION, "java.lang.System.gc|java.lang.Runtime.gc|JVM_GC|VM_G1*::doit|"
                           "VM_*GC*::doit|VM_GenCollect*|G1*Task::work|G1CollectedHeap::*collect*|"
                           "art::gc::Heap::CollectGarbage*|art::gc::Heap::ConcurrentGC|"
                           "art::gc::Heap::WaitForGcToComplete*|art::gc::collector::*::Run"),
    WAITS(SERVICE, TIMER, "java.lang.Thread.sleep*|android.os.SystemClock.sleep|JVM_Sleep*"),
    WAITS(SERVICE, LOCK, "java.util.concurrent.locks.*Lock.lock*"),
    WAITS(INTERNAL, LOCK, "ObjectMonitor::enter|ObjectMonitor::EnterI|art::Monitor::Lock"),
    WAITS(SERVICE, DATA,
          "java.util.concurrent.*Queue.take|java.util.concurrent.*Queue.put|"
          "java.lang.Process*.waitFor"),
    WAITS(SERVICE, THREAD,
          "java.lang.Object.wait*|java.lang.Thread.join|java.util.concurrent.*.await*|"
          "java.util.concurrent.*Future*.get|java.util.concurrent.*Future.join|"
          "java.util.concurrent.locks.LockSupport.park*"),
    WAITS(SERVICE, DISK, "java.io.FileDescriptor.sync|sun.nio.ch.FileChannelImpl.force"),
    WAITS(SERVICE, NETWORK,
          "java.net.Socket*.read*|java.net.Socket.connect|java.net.InetAddress.get*ByName"),
    WAITS(SERVICE, REPLY,
          "android.os.BinderProxy.transact*|android::BpBinder::transact|"
          "android::hardware::BpHwBinder::transact"),
    WAITS(INTERNAL, REPLY, "android::*IPCThreadState::waitForResponse"),
    WAITS(SERVICE, DISPLAY, "android::*::dequeueBuffer"),
    WAITS(SERVICE, GPU, "android::Fence::wait*"),
    WAITS(DISPATCH, EVENTS, "sun.nio.ch.*Selector*.doSelect"),
    IS(SERVICE, "android.view.LayoutInflater.inflate|android.view.ViewRootImpl.performMeasure|"
                "android.view.ViewRootImpl.performLayout|android.view.ViewRootImpl.performDraw|"
                "android.graphics.BitmapFactory.decode*|android.graphics.ImageDecoder.decode*|"
                "android.database.*|java.lang.ClassLoader.loadClass|java.util.regex.*|"
                "java.util.zip.*|java.io.File*|java.io.Object*Stream.*|java.nio.file.*|org.json.*"),
    IS(DISPATCH, "java.lang.Thread.run*|java.lang.reflect.*|java.util.concurrent.*Executor*|"
                 "java.util.concurrent.FutureTask.run|android.os.Looper.*|android.os.Handler.*|"
                 "android.app.ActivityThread*|android.view.Choreographer*|"
                 "com.android.internal.os.*|kotlinx.coroutines.*|Interpreter|call_stub|"
                 "JavaCalls::*|JavaMain"),
    IS(INTERNAL, "java.*|java/*|javax.*|jdk.*|jdk/*|sun.*|sun/*|kotlin.*|scala.*|dalvik.*|"
                 "libcore.*|android.*|androidx.*|com.android.internal.*|android::*|art::*|"
                 "art_quick_*|art_jni_*|nterp_*|StubRoutines*|itable stub|vtable stub|"
                 "I2C/C2I adapters*"),
    END_OF_RULES,
};

/* V8 and Node as a native profiler sees them. */
static const WhyCodeRule v8[] = {
    IS(GARBAGE_COLLECTION, "v8::internal::Heap::Collect*Garbage|v8::internal::*Marking::Run*|"
                           "v8::internal::Scavenger*::Run"),
    IS(SERVICE, "v8::internal::Builtin_Json*|Builtins_JsonParse|Builtins_JsonStringify|"
                "v8::internal::Compiler::Compile*"),
    IS(INTERNAL, "v8::*|Builtins_*|Builtin:*|BytecodeHandler:*|Stub:*"),
    END_OF_RULES,
};

/* The categories of native code. A script's function may have any of these names. */
#define NATIVE .categories = "|Native|JIT|User|Other|Chrome|Java|Regular"

static const WhyCodeRule internal[] = {IS(INTERNAL, "*"), END_OF_RULES};
static const WhyCodeRule entry_points[] = {IS(DISPATCH, "_start|_dl_start_user"), END_OF_RULES};

const WhyCodeScope why_language_scopes[] = {
    {WHY_OF_FUNCTIONS, .rules = unresolved},
    {WHY_OF_FUNCTIONS, NATIVE, .rules = entry_points},
    {WHY_OF_FUNCTIONS, NATIVE, .form = WHY_NAME_C, .rules = c_and_cpp},
    {WHY_OF_FUNCTIONS, NATIVE, .form = WHY_NAME_BARE, .rules = rust},
    {WHY_OF_FUNCTIONS, NATIVE, .form = WHY_NAME_BARE, .rules = go},
    {WHY_OF_FUNCTIONS, NATIVE, .form = WHY_NAME_BARE, .rules = java},
    {WHY_OF_FUNCTIONS, NATIVE, .form = WHY_NAME_BARE, .rules = v8},
    {WHY_OF_FUNCTIONS, NATIVE, .files = "/usr/include/c++/*|/rustc/*", .rules = internal},
    {0},
};
