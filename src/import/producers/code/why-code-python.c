/* Python's standard library and built-in functions, as PyTorch's profiler, VizTracer, py-spy, JAX
 * and perf name them. */
#include "why-code-rules-private.h"

/* PyTorch leaves out the folder of the library, so its modules are known by name. */
static const WhyCodeRule standard_library[] = {
    WAITS(SERVICE, DATA,
          "queue.py:get|queue.py:put|multiprocessing/queues.py:get|"
          "multiprocessing/connection.py:recv*|multiprocessing/connection.py:poll|"
          "multiprocessing/connection.py:wait|multiprocessing/process.py:join|"
          "multiprocessing/pool.py:get|multiprocessing/pool.py:*map|subprocess.py:run|"
          "subprocess.py:*call|subprocess.py:check_output|subprocess.py:wait|"
          "subprocess.py:communicate"),
    WAITS(SERVICE, THREAD,
          "threading.py:wait*|threading.py:join|threading.py:acquire|"
          "concurrent/futures/_base.py:result|concurrent/futures/_base.py:wait"),
    WAITS(SERVICE, NETWORK,
          "socket.py:create_connection|socket.py:getaddrinfo|socket.py:accept|socket.py:readinto|"
          "ssl.py:read|ssl.py:recv*|ssl.py:do_handshake|http/client.py:getresponse|"
          "urllib/request.py:urlopen"),
    WAITS(INTERNAL, EVENTS, "selectors.py:select"),
    IS(PROFILER, "viztracer/*|cProfile.py:*"),
    IS(DISPATCH, "runpy.py:*|<frozen runpy>:*|threading.py:*|asyncio/*|concurrent/*|"
                 "contextlib.py:*|functools.py:*|multiprocessing/*|socketserver.py:*|"
                 "http/server.py:*|unittest/*|sched.py:*|tkinter/"
                 "*|*traceback_util.py:*|*profiler.py:wrapper"),
    IS(SERVICE, "<frozen importlib._bootstrap>:_find_and_load|importlib/__init__.py:import_module|"
                "json/*|pickle.py:*|copy.py:deepcopy|re/*|re.py:*|logging/*|gzip.py:*|bz2.py:*|"
                "lzma.py:*|zipfile*|tarfile.py:*|shutil.py:*|glob.py:*|csv.py:*|xml/*|sqlite3/*|"
                "subprocess.py:*|urllib/*|http/*|tempfile.py:*|traceback.py:*|statistics.py:*"),
    IS(INTERNAL, "<frozen *|importlib/*|collections/*|_collections_abc.py:*|typing.py:*|abc.py:*|"
                 "enum.py:*|dataclasses.py:*|inspect.py:*|weakref.py:*|_weakrefset.py:*|os.py:*|"
                 "posixpath.py:*|genericpath.py:*|pathlib*|random.py:*|copy.py:*|copyreg.py:*|"
                 "warnings.py:*|queue.py:*|heapq.py:*|selectors.py:*|socket.py:*|ssl.py:*|sre_*|"
                 "encodings/*|codecs.py:*|linecache.py:*|tokenize.py:*|datetime.py:*|"
                 "_strptime.py:*|fractions.py:*"),
    IS(OWN, "*"),
    END_OF_RULES,
};

/* PyTorch names a function without its module, and VizTracer with it. */
static const WhyCodeRule built_in[] = {
    IS(GARBAGE_COLLECTION, "collect|gc.collect|garbage collection"),
    WAITS(SERVICE, TIMER, "sleep|time.sleep"),
    /* Conditions and queues wait by acquiring a lock too. Their callers say so. */
    WAITS(SERVICE, LOCK,
          "_thread.*.acquire|_thread.*.__enter__|lock.acquire|RLock.acquire|"
          "_multiprocessing.SemLock.acquire|flock|fcntl.flock"),
    WAITS(SERVICE, THREAD, "_thread.*.join"),
    WAITS(SERVICE, DATA,
          "waitpid|posix.waitpid|posix.system|_queue.SimpleQueue.get|input|builtins.input"),
    WAITS(SERVICE, DISK, "fsync|fdatasync|posix.fsync|posix.fdatasync"),
    WAITS(SERVICE, NETWORK,
          "*socket.recv*|*socket.connect|*socket._accept|*getaddrinfo|_ssl._SSLSocket.read"),
    WAITS(SERVICE, EVENTS, "select|select.select|select.*.poll|select.kqueue.control"),
    WAITS(SERVICE, GPU, "_cuda_synchronize"),
    IS(DISPATCH, "exec|eval|builtins.exec|builtins.eval|builtins.__build_class__|*Context.run|"
                 "*.run_backward|*.apply|apply|generator.*|coroutine.*"),
    IS(SERVICE, "sorted|builtins.sorted|list.sort|print|builtins.print|open|compile|"
                "builtins.compile|__import__|builtins.__import__|dump|dumps|load|loads|compress|"
                "decompress"),
    /* The methods of the basic types, and PyTorch's, whose operators have slices of their own. */
    IS(INTERNAL, "builtins.*|list.*|dict.*|set.*|frozenset.*|tuple.*|str.*|bytes.*|bytearray.*|"
                 "int.*|float.*|object.*|type.*|collections.*|math.*|time.*|sys.*|_thread.*|"
                 "_random.*|Random.*|_heapq.*|_bisect.*|_operator.*|_functools.*|_asyncio.*|"
                 "Tensor.*|Parameter.*|torch.*|pybind11*"),
    IS(SERVICE, "*.*"),
    END_OF_RULES,
};

/* The profiler of JAX and TensorFlow gives no category, but begins Python's names with a dollar. */
static const WhyCodeRule xla_built_in[] = {
    IS(GARBAGE_COLLECTION, "$gc collect"),
    WAITS(SERVICE, TIMER, "$time sleep"),
    WAITS(SERVICE, DISK, "$posix fsync|$posix fdatasync"),
    IS(INTERNAL, "$builtins *|$<unknown>*"),
    END_OF_RULES,
};

/* py-spy's Trace Event JSON names a function without its file. */
static const WhyCodeRule py_spy[] = {
    WAITS(INTERNAL, EVENTS, "select"),
    WAITS(SERVICE, THREAD, "_wait_for_tstate_lock"),
    IS(DISPATCH, "_run|_run_once|run_forever|run_until_complete|_bootstrap|_bootstrap_inner|_call_"
                 "impl|_wrapped_call_impl"),
    END_OF_RULES,
};

static const WhyCodeRule other_built_in[] = {IS(INTERNAL, "<built-in *"), END_OF_RULES};

const WhyCodeScope why_python_scopes[] = {
    {WHY_OF_BOTH, .form = WHY_NAME_PYTHON, .rules = standard_library},
    {WHY_OF_SLICES, .categories = "python_function|fee|FEE", .form = WHY_NAME_BARE,
     .rules = built_in},
    {WHY_OF_SLICES, .categories = "python_function", .rules = other_built_in},
    {WHY_OF_SLICES, .categories = "py-spy", .rules = py_spy},
    {WHY_OF_SLICES, .categories = "", .rules = xla_built_in},
    {0},
};
