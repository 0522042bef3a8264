/* Call trees and their views, on calls worked out by hand. */
#include "why-run.h"
#include "why-stacks.h"

#include "why-call-view.h"
#include "why-search.h"

/* "main:6/0 >load:4/1": a ">" for each level down, then the total and the self weight. */
static char *dup_view(const WhyCapture *capture, const WhyCallTree *tree, WhyCallViewKind way,
                      const char *of)
{
    WhyCallee callee = 0;
    for (; of; callee++) {
        g_autofree char *name = why_callee_dup_name(capture, tree, callee);
        if (strcmp(name, of) == 0)
            break;
    }
    g_autoptr(WhyCallView) view = why_call_view_new(tree, way, callee);
    GString *text = g_string_new(NULL);
    const int64_t unit = tree->of_samples ? 1 : US(1);
    for (uint32_t index = 0; (index = why_call_view_next(view, index, true)) > 0;) {
        g_assert_true(why_call_view_expand(view, index));
        const WhyCallNode *node = &view->nodes.at[index];
        g_autofree char *name = why_callee_dup_name(capture, tree, node->callee);
        g_assert_true(node->has_children == (node->child_count > 0));
        why_test_append_word(text, "%.*s%s:%d/%d", (int)node->depth - 1, ">>>>>>", name,
                             (int)(node->total / unit), (int)(node->self / unit));
    }
    return g_string_free(text, FALSE);
}

static void check(const WhyCapture *capture, WhyCallQuery query, WhyCallViewKind way,
                  const char *of, const char *expected)
{
    g_autoptr(WhyCallTree) tree = why_call_tree_new(capture, &query, NULL, NULL);
    why_assert_text(dup_view(capture, tree, way, of), expected);
}

static void test_samples(void)
{
    g_autoptr(WhyCapture) capture = why_test_load_stacks(sample_stacks);
    const WhyCallQuery all = {WHY_SCOPE_EVERYTHING, .of_samples = true};
    check(capture, all, WHY_CALLS_TOP_DOWN, NULL,
          "main:6/0 >load:4/1 >>read:2/2 >>load:1/0 >>>read:1/1 >draw:2/1 >>read:1/1 idle:1/1");
    check(capture, all, WHY_CALLS_INVERTED, NULL,
          "read:4/4 >load:3/0 >>main:2/0 >>load:1/0 >>>main:1/0 >draw:1/0 >>main:1/0 load:1/1 "
          ">main:1/0 draw:1/1 >main:1/0 idle:1/1");
    /* A function that calls itself counts once. */
    check(capture, all, WHY_CALLS_CALLERS, "load", "main:4/0");
    check(capture, all, WHY_CALLS_CALLEES, "load", "read:2/2 load:1/0 >read:1/1");
    check(capture, (WhyCallQuery){{US_RANGE(1, 3), NULL, false}, .of_samples = true},
          WHY_CALLS_INVERTED, NULL, "read:1/1 >load:1/0 >>main:1/0 draw:1/1 >main:1/0");

    g_autoptr(WhyList) matches = why_search(capture, "draw", NULL, NULL);
    check(capture, (WhyCallQuery){WHY_SCOPE_EVERYTHING, true, .matches = matches},
          WHY_CALLS_TOP_DOWN, NULL, "main:2/0 >draw:2/1 >>read:1/1");

    /* "read" is in four samples, and is three frames of the stack chart as the first two join. */
    g_autoptr(WhyList) ran = why_callee_list_slices(capture, true, 2, NULL, NULL);
    g_assert_cmpuint(ran->items.len, ==, 7);
}

/* The game waits from 4 to 8 for the task that runs Solve. Music holds nobody up. */
static const char slices[] =
    "0 1 frame.begin; 10 1 frame.end; 0 1 Tick dur=10; 1 1 Input dur=2; 4 1 Join dur=4; 4 1 "
    "wait.begin tasks=[1]; 8 1 wait.end;"
    "0 1 task.launched id=1 name=Physics; 2 2 task.started id=1; 8 2 task.completed id=1; 2 2 "
    "Solve dur=6; 0 3 Music dur=9; 9 3 Input ph=~B;";

static void test_slices(void)
{
    g_autoptr(WhyCapture) capture = why_script_load(slices);
    check(capture, (WhyCallQuery){WHY_SCOPE_EVERYTHING, .of_samples = false}, WHY_CALLS_TOP_DOWN,
          NULL, "Tick:10/4 >Join:4/4 >Input:2/2 Music:9/9 Solve:6/6");
    check(capture, (WhyCallQuery){{US_RANGE(0, 2), NULL, false}, .of_samples = false},
          WHY_CALLS_INVERTED, NULL, "Music:2/2 Tick:1/1 Input:1/1 >Tick:1/0");
    g_autoptr(WhyPath) path = why_path_new();
    g_assert_true(why_path_find(
        path, capture, why_subject_of_frame(capture->frame_series.at[0].frames), NULL, NULL));
    check(capture, (WhyCallQuery){WHY_SCOPE_EVERYTHING, .path = path}, WHY_CALLS_TOP_DOWN, NULL,
          "Tick:6/4 >Input:2/2 Solve:4/4");
}

static void check_filters(const WhyCapture *capture, WhyCallFilters filters, const char *expected,
                          int64_t hidden)
{
    const WhyCallQuery query = {WHY_SCOPE_EVERYTHING, capture->counts.samples > 0,
                                .filters = filters};
    g_autoptr(WhyCallTree) tree = why_call_tree_new(capture, &query, NULL, NULL);
    why_assert_text(dup_view(capture, tree, WHY_CALLS_TOP_DOWN, NULL), expected);
    g_assert_cmpint(tree->hidden, ==, hidden);
}

static void test_folded_recursion(void)
{
    g_autoptr(WhyCapture) direct = why_test_load_stacks(sample_stacks);
    check_filters(direct, WHY_CALLS_FOLD_RECURSION,
                  "main:6/0 >load:4/1 >>read:3/3 >draw:2/1 >>read:1/1 idle:1/1", 0);
    /* The second `a` stays, or the time that it has itself would no longer be inside `b`. */
    g_autoptr(WhyCapture) mutual = why_test_load_stacks((const char *[]){
        "a>b>c", "a>b>a>b>c", "a>b>a>b>a>b>b>c", "a>b>a", "a>b>a>b>a", "a>b>a>b", NULL});
    check_filters(mutual, WHY_CALLS_FOLD_RECURSION, "a:6/0 >b:6/1 >>c:3/3 >>a:2/2", 0);
}

#define PYTHON(start, dur, name)                                                                   \
    "{'ph':'X','cat':'fee','tid':1,'ts':" #start ",'dur':" #dur ",'name':'" name "'}"
#define LIBRARY "(/usr/lib/python3.11/"

/*  _run_once [0 ................................. 100]
 *    select [0 . 40]  serve [50 ................. 90]
 *                       dumps [52 .... 72]  sleep [75 . 80]
 *                         serve [60 . 63]                         */
static void test_own_code_and_idle(void)
{
    static const char *const calls[] = {
        PYTHON(0, 100, "_run_once " LIBRARY "asyncio/base_events.py:1)"),
        PYTHON(0, 40, "select " LIBRARY "selectors.py:1)"),
        PYTHON(50, 40, "serve (a.py:1)"),
        PYTHON(52, 20, "dumps " LIBRARY "json/__init__.py:1)"),
        PYTHON(60, 3, "serve (a.py:1)"),
        PYTHON(75, 5, "time.sleep"),
        NULL};
    g_autofree char *joined = g_strjoinv(",", (char **)calls);
    g_autofree char *json = g_strconcat("[", joined, "]", NULL);
    g_autoptr(WhyCapture) capture = why_test_load(json);
    check_filters(capture, WHY_CALLS_OWN_CODE, "serve (a.py:1):40/37 >serve (a.py:1):3/3", US(60));
    check_filters(capture, WHY_CALLS_OWN_CODE | WHY_CALLS_HIDE_IDLE | WHY_CALLS_FOLD_RECURSION,
                  "serve (a.py:1):35/35", US(65));
    g_assert_cmpstr(why_run_cli("folded - --own-code --hide-idle --fold-recursion", json).out, ==,
                    "serve (a.py:1) 35000\n");

    g_autoptr(WhyCapture) sampled = why_test_load(
        "{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2,3]},"
        "{'id':2,'callFrame':{'functionName':'(idle)'}},"
        "{'id':3,'callFrame':{'functionName':'tick','url':'a.js'},'children':[4]},"
        "{'id':4,'callFrame':{'functionName':'parse'}}],"
        "'startTime':0,'endTime':60,'samples':[2,3,4,4,2],'timeDeltas':[10,10,10,10,10]}");
    check_filters(sampled, WHY_CALLS_HIDE_IDLE, "tick:3/1 >parse:2/2", 2);
    check_filters(sampled, WHY_CALLS_OWN_CODE, "tick:3/3", 2);
}

static void test_commands(void)
{
    g_autofree char *json = why_script_dup_json(slices);
    g_assert_cmpstr(why_run_cli("folded - --on-path", json).out, ==,
                    "Tick 4000\nTick;Input 2000\nSolve 4000\n");
    g_assert_cmpstr(why_run_cli("folded - --track 'Thread 1' --to 4us --inverted", json).out, ==,
                    "Tick 2000\nInput;Tick 2000\n");
    g_assert_cmpstr(why_run_cli("folded -", "[{'ph':'X','name':'a;b\\n','ts':0,'dur':1}]").out, ==,
                    "a:b\\n 1000\n");
    why_assert_cli_json("table calltree - --on-path --to 2us --format json", json,
                        "[{'id':0,'parent':null,'total':2000,'self':1000,'unit':'ns','name':'Tick',"
                        "'library':null,'file':null,'line':null,'event':null,'column':null},"
                        "{'id':1,'parent':0,'total':1000,'self':1000,'unit':'ns','name':'Input','"
                        "library':null,'file':null,'line':null,'event':null,'column':null}]");
    g_assert_cmpint(why_run_cli("table slices - --inverted", json).status, ==, 2);
    g_assert_cmpint(why_run_cli("table calltree - --frame 0", json).status, ==, 2);
}

static void test_events(void)
{
    static const char text[] = "a 7 0.000010: 30 page-faults:u: 11 map (/a)\n"
                               "a 7 0.000020: 1 page-faults:u: 11 grow (/a)\n"
                               "a 7 0.000030: 5 cycles:u: 11 start (/a)\n"
                               "a 7 0.000040: 700 cycles:u: 11 step (/a)\n"
                               "a 7 0.000050: 8 cycles:k: 11 trap (/a)\n";
    g_assert_cmpstr(why_run_cli("folded -", text).out, ==, "step 700\nstart 5\n");
    g_assert_cmpstr(why_run_cli("folded - --event page-faults --track a", text).out, ==,
                    "map 30\ngrow 1\n");
    why_assert_cli_json(
        "table calltree - --event cycles:k --format json", text,
        "[{'id':0,'parent':null,'total':1,'self':1,'unit':'samples','name':'trap',"
        "'library':'/a','file':null,'line':null,'event':'cycles:k','column':null}]");
    const WhyOutcome ambiguous = why_run_cli("folded - --event cycles", text);
    g_assert_cmpint(ambiguous.status, ==, 2);
    why_assert_contains(ambiguous.err, "cycles:k");
}

/* Each of a recursion's 300 levels has a sample, so its callers are 45,000 pairs of calls. */
static void test_inverted_recursion(void)
{
    g_autoptr(GString) json = g_string_new("{'traceEvents':[");
    for (int depth = 0; depth < 300; depth++)
        g_string_append_printf(json, "%s{'ph':'P','ts':%d,'sf':%d}", depth ? "," : "", depth,
                               depth);
    g_string_append(json, "],'stackFrames':{'0':{'name':'f'}");
    for (int depth = 1; depth < 300; depth++)
        g_string_append_printf(json, ",'%d':{'name':'f','parent':%d}", depth, depth - 1);
    g_autoptr(WhyCapture) capture = why_test_load(g_string_append(json, "}}")->str);
    g_autoptr(WhyCallTree) tree = why_call_tree_new(
        capture, &(WhyCallQuery){WHY_SCOPE_EVERYTHING, .of_samples = true}, NULL, NULL);
    g_autoptr(WhyCallView) view = why_call_view_new(tree, WHY_CALLS_INVERTED, WHY_NONE);
    for (uint32_t node = 0; (node = why_call_view_next(view, node, true)) > 0;) {
        g_assert_true(why_call_view_expand(view, node));
        g_assert_cmpint(view->nodes.at[node].total, ==, 301 - view->nodes.at[node].depth);
    }
    g_assert_cmpuint(view->nodes.len, ==, 1 + 300);
    g_assert_cmpuint(view->members.len, <=, 300);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/calls/samples", test_samples);
    g_test_add_func("/calls/slices", test_slices);
    g_test_add_func("/calls/folded-recursion", test_folded_recursion);
    g_test_add_func("/calls/own-code-and-idle", test_own_code_and_idle);
    g_test_add_func("/calls/commands", test_commands);
    g_test_add_func("/calls/events", test_events);
    g_test_add_func("/calls/inverted-recursion", test_inverted_recursion);
    return g_test_run();
}
