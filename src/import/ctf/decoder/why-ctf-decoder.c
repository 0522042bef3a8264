/* whylate-ctf-decoder FOLDER...: decodes CTF traces into the records of why-ctf-record.h.
 * It is a process of its own because libbabeltrace2 hangs or aborts on some damaged traces. */
#include "why-ctf-output.h"
#include "why-ctf-sink.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* A damaged length can make the library allocate without end. Healthy traces need a few MB. */
#define MEMORY_ALLOWANCE ((rlim_t)2 << 30)
#define DATA_SIZE_KEY "\nVmData:"

typedef struct {
    const bt_component_class_source *reader;
    const bt_component_class_filter *muxer;
} Plugins;

/* The folders that hold the parts of one trace; a rotated LTTng session has several. */
typedef struct {
    GArray *arguments;
    bt_value *parameters;
    bt_value *folders;
} Trace;

/* Counts from what is mapped already, which under a sanitizer is terabytes. */
static void limit_memory(void)
{
    g_autofree char *status = NULL;
    struct rlimit limit;
    if (!g_file_get_contents("/proc/self/status", &status, NULL, NULL) ||
        !strstr(status, DATA_SIZE_KEY) || getrlimit(RLIMIT_DATA, &limit) != 0)
        return;
    const rlim_t kilobytes =
        g_ascii_strtoull(strstr(status, DATA_SIZE_KEY) + strlen(DATA_SIZE_KEY), NULL, 10);
    limit.rlim_cur = MIN(limit.rlim_cur, kilobytes * 1024 + MEMORY_ALLOWANCE);
    setrlimit(RLIMIT_DATA, &limit);
}

static void confine_process(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Not RLIMIT_CORE, which does not hold when cores are piped to a collector. */
    prctl(PR_SET_DUMPABLE, 0);
    limit_memory();
    /* The library keeps every stream of a trace open. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* With the deepest of the causes that the library has noted. */
static void write_failure(WhyCtfFailure failure)
{
    const bt_error *error = bt_current_thread_take_error();
    const bool has_cause = error && bt_error_get_cause_count(error) > 0;
    why_ctf_record_write(
        WHY_CTF_FAILURE, failure, 0,
        has_cause ? bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0)) : "");
    if (error)
        bt_error_release(error);
}

/* Only the system's: a plugin is code, and the user's own are meant for the babeltrace2 command. */
static bool find_plugins(Plugins *plugins)
{
    g_setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", TRUE);
    g_setenv("BABELTRACE_PLUGIN_CTF_METADATA_LOG_LEVEL", "E", TRUE);
    const bt_plugin_set *all;
    if (bt_plugin_find_all(BT_FALSE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &all) !=
        BT_PLUGIN_FIND_ALL_STATUS_OK)
        return false;
    for (uint64_t i = 0; i < bt_plugin_set_get_plugin_count(all); i++) {
        const bt_plugin *plugin = bt_plugin_set_borrow_plugin_by_index_const(all, i);
        if (g_str_equal(bt_plugin_get_name(plugin), "ctf"))
            plugins->reader = bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
        else if (g_str_equal(bt_plugin_get_name(plugin), "utils"))
            plugins->muxer = bt_plugin_borrow_filter_component_class_by_name_const(plugin, "muxer");
    }
    return plugins->reader && plugins->muxer;
}

/* What the parts of a trace share: its UUID, or else the folder. */
static char *dup_identity(const Plugins *plugins, const char *folder)
{
    bt_value *parameters = bt_value_map_create();
    bt_value_map_insert_string_entry(parameters, "type", "directory");
    bt_value_map_insert_string_entry(parameters, "input", folder);
    bt_query_executor *query = bt_query_executor_create(
        bt_component_class_source_as_component_class_const(plugins->reader),
        "babeltrace.support-info", parameters);
    const bt_value *answer = NULL;
    const bt_value *group = NULL;
    if (bt_query_executor_query(query, &answer) == BT_QUERY_EXECUTOR_QUERY_STATUS_OK &&
        bt_value_is_map(answer))
        group = bt_value_map_borrow_entry_value_const(answer, "group");
    /* Bad metadata fails again when its turn comes. */
    bt_current_thread_clear_error();
    char *identity =
        g_strdup(group && bt_value_is_string(group) ? bt_value_string_get(group) : folder);
    bt_value_put_ref(answer);
    bt_query_executor_put_ref(query);
    bt_value_put_ref(parameters);
    return identity;
}

static void free_trace(void *data)
{
    Trace *trace = data;
    g_array_unref(trace->arguments);
    bt_value_put_ref(trace->parameters);
    g_free(trace);
}

static GPtrArray *gather_traces(const Plugins *plugins, char *const *folders, uint32_t count)
{
    GPtrArray *traces = g_ptr_array_new_with_free_func(free_trace);
    g_autoptr(GHashTable) by_identity =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < count; i++) {
        why_ctf_record_write(WHY_CTF_LOOKING_AT, i, 0, NULL);
        /* Asking parses the metadata once more, which a lone folder can do without. */
        char *identity = count > 1 ? dup_identity(plugins, folders[i]) : g_strdup("");
        Trace *trace = g_hash_table_lookup(by_identity, identity);
        if (!trace) {
            trace = g_new0(Trace, 1);
            trace->arguments = g_array_new(FALSE, FALSE, sizeof i);
            trace->parameters = bt_value_map_create();
            bt_value_map_insert_empty_array_entry(trace->parameters, "inputs", &trace->folders);
            g_ptr_array_add(traces, trace);
        }
        g_hash_table_insert(by_identity, identity, trace);
        g_array_append_val(trace->arguments, i);
        bt_value_array_append_string_element(trace->folders, folders[i]);
    }
    return traces;
}

static bool link_ports(bt_graph *graph, const bt_port_output *from, const bt_port_input *to)
{
    return bt_graph_connect_ports(graph, from, to, NULL) == BT_GRAPH_CONNECT_PORTS_STATUS_OK;
}

/* NULL if the metadata or the packets' headers are bad. */
static const bt_component_source *add_reader(bt_graph *graph, const Plugins *plugins,
                                             const Trace *trace, bt_logging_level level)
{
    const bt_component_source *reader = NULL;
    bt_graph_add_source_component(graph, plugins->reader, "reader", trace->parameters, level,
                                  &reader);
    return reader;
}

/* What is wrong with metadata shows only in the library's log, so it is made to fail again aloud.
 */
static char *dup_logged_cause(const Plugins *plugins, const Trace *trace)
{
    const int log = memfd_create("log", 0);
    const int real_stderr = dup(STDERR_FILENO);
    char line[1024] = "";
    if (log >= 0 && real_stderr >= 0 && dup2(log, STDERR_FILENO) >= 0) {
        const bt_error *error = bt_current_thread_take_error();
        bt_graph *graph = bt_graph_create(0);
        add_reader(graph, plugins, trace, BT_LOGGING_LEVEL_ERROR);
        bt_current_thread_clear_error();
        bt_graph_put_ref(graph);
        if (error)
            bt_current_thread_move_error(error);
        dup2(real_stderr, STDERR_FILENO);
        line[MAX(pread(log, line, sizeof line - 1, 0), 0)] = '\0';
    }
    close(real_stderr);
    close(log);
    /* "... E TAG function@file:line [component] message". */
    g_autoptr(GRegex) regex =
        g_regex_new(" E \\S+ \\S+@\\S+ (?:\\[\\S+\\] )?([^\\n\\e]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* The reader has a port for each stream, and the muxer merges them by time. */
static bool run_graph(bt_graph *graph, const Plugins *plugins, const bt_component_source *reader)
{
    const bt_component_filter *muxer;
    if (bt_graph_add_filter_component(graph, plugins->muxer, "muxer", NULL, BT_LOGGING_LEVEL_NONE,
                                      &muxer) != BT_GRAPH_ADD_COMPONENT_STATUS_OK)
        return false;
    for (uint64_t i = 0; i < bt_component_source_get_output_port_count(reader); i++)
        if (!link_ports(graph, bt_component_source_borrow_output_port_by_index_const(reader, i),
                        bt_component_filter_borrow_input_port_by_index_const(muxer, i)))
            return false;
    const bt_component_sink *sink = why_ctf_add_sink(graph);
    return sink &&
           link_ports(graph, bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
                      bt_component_sink_borrow_input_port_by_index_const(sink, 0)) &&
           bt_graph_run(graph) == BT_GRAPH_RUN_STATUS_OK;
}

/* A graph for each trace, so that an error in one spares the others, and clocks need not agree. */
static void decode(const Plugins *plugins, char *const *folders, uint32_t count)
{
    g_autoptr(GPtrArray) traces = gather_traces(plugins, folders, count);
    for (unsigned i = 0; i < traces->len; i++) {
        const Trace *trace = traces->pdata[i];
        for (unsigned part = trace->arguments->len; part-- > 0;)
            why_ctf_record_write(WHY_CTF_DECODING, g_array_index(trace->arguments, uint32_t, part),
                                 0, NULL);
        bt_graph *graph = bt_graph_create(0);
        const bt_component_source *reader =
            add_reader(graph, plugins, trace, BT_LOGGING_LEVEL_NONE);
        g_autofree char *cause = reader ? NULL : dup_logged_cause(plugins, trace);
        if (cause)
            why_ctf_record_write(WHY_CTF_FAILURE, WHY_CTF_UNDECODABLE, 0, cause);
        else if (!reader || !run_graph(graph, plugins, reader))
            write_failure(WHY_CTF_UNDECODABLE);
        bt_current_thread_clear_error();
        /* Taking the last one apart would only cost time. */
        if (i + 1 < traces->len)
            bt_graph_put_ref(graph);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2 || isatty(STDOUT_FILENO)) {
        (void)fputs("This program is part of Whylate, which runs it to read CTF traces.\n", stderr);
        return EXIT_FAILURE;
    }
    confine_process();
    why_ctf_output_start();
    /* At once: if the parent died before it could be watched, this write ends the process. */
    why_ctf_record_write(WHY_CTF_HELLO, WHY_CTF_PROTOCOL, 0, NULL);
    why_ctf_output_flush();

    Plugins plugins = {0};
    if (find_plugins(&plugins))
        decode(&plugins, argv + 1, (uint32_t)argc - 1);
    else
        write_failure(WHY_CTF_NO_PLUGINS);
    why_ctf_record_write(WHY_CTF_END, 0, 0, NULL);
    why_ctf_output_flush();
    _exit(EXIT_SUCCESS);
}
