/* The functions in CPU profiles of V8, Node and Hermes. */
#include "why-code-rules-private.h"

/* A function without a script is built in. Those that force a layout are not services, so that the
 * layout is what gets named. */
static const WhyCodeRule built_in[] = {
    IS(GARBAGE_COLLECTION, "(garbage collector)|[GC*|gc"),
    WAITS(DISPATCH, EVENTS, "(idle)"),
    IS(DISPATCH, "(root)|(program)|[root*|runMicrotasks"),
    WAITS(SERVICE, NETWORK, "send"),
    WAITS(SERVICE, THREAD, "wait"),
    WAITS(SERVICE, DISK, "fsync|fdatasync"),
    WAITS(SERVICE, GPU, "finish|readPixels|clientWaitSync|getBufferSubData"),
    IS(SERVICE, "parse|stringify|jsonParse|jsonStringify|structuredClone|postMessage|RegExp: *|"
                "sort|arrayPrototypeSort|querySelector*|set innerHTML|insertAdjacentHTML|"
                "parseFromString|getImageData|putImageData|drawImage|toDataURL|measureText|"
                "getContext|compileShader|linkProgram|getShaderParameter|getProgramParameter|"
                "texImage*|texSubImage*|bufferData|getItem|setItem|alert|confirm|[HostFunction]*"),
    IS(INTERNAL, "*"),
    END_OF_RULES,
};

static const WhyCodeRule node[] = {
    WAITS(SERVICE, DATA, "execSync|execFileSync|spawnSync"),
    WAITS(SERVICE, DISK, "fsyncSync|fdatasyncSync"),
    IS(SERVICE, "*Sync|structuredClone|serialize|deserialize|log|inspect|require|"
                "compileSourceTextModule|wrapSafe"),
    IS(DISPATCH, "processTimers|listOnTimeout|processImmediate|processTicksAndRejections|emit|"
                 "runInAsyncScope|executeUserEntryPoint|Module.*|run"),
    IS(INTERNAL, "*"),
    END_OF_RULES,
};

static const WhyCodeRule node_in_perf[] = {IS(INTERNAL, "JS:* node:*|LazyCompile:* node:*"),
                                           END_OF_RULES};

static const WhyCodeRule framework[] = {IS(DISPATCH, "*"), END_OF_RULES};

const WhyCodeScope why_javascript_scopes[] = {
    {WHY_OF_FUNCTIONS,
     .files =
         "*/react-dom.*|*/react-dom/*|*/react-dom_client.js*|*/react.development.js|*/"
         "react.production*|*/scheduler.development.js|*/vue.global*|*/vue.runtime*|*/zone.js*",
     .rules = framework},
    /* perf's inlined frames are Native and without a library too. */
    {WHY_OF_FUNCTIONS, .signs = "JavaScript|(program)|(idle)|(garbage collector)",
     .categories = "Native|GC|Idle|Metadata|root", .libraries = "", .files = "",
     .form = WHY_NAME_BARE, .rules = built_in},
    {WHY_OF_FUNCTIONS, .categories = "JavaScript", .files = "node:*|internal/*|native *|ext:*",
     .rules = node},
    {WHY_OF_FUNCTIONS, .categories = "JIT", .rules = node_in_perf},
    {0},
};
