/* whylate-ctf-decoder FOLDER...: decodes CTF traces into the records of why-ctf-record.h.
 * It is a process of its own because libbabeltrace2 hangs or aborts on some damaged traces.
 * What it writes in $TMPDIR is left for the caller to remove. */
#include "why-ctf-files.h"
#include "why-ctf-merge.h"
#include "why-ctf-output.h"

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

/* The allowance is on top of what is mapped already, which under a sanitizer is terabytes. */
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

/* Loads only the system's plugins. The user's own are code meant for the babeltrace2 command. */
static const bt_component_class_source *find_source_class(void)
{
    g_setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", TRUE);
    g_setenv("BABELTRACE_PLUGIN_CTF_METADATA_LOG_LEVEL", "E", TRUE);
    const bt_plugin_set *all;
    if (bt_plugin_find_all(BT_FALSE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &all) !=
        BT_PLUGIN_FIND_ALL_STATUS_OK)
        return NULL;
    for (uint64_t i = 0; i < bt_plugin_set_get_plugin_count(all); i++) {
        const bt_plugin *plugin = bt_plugin_set_borrow_plugin_by_index_const(all, i);
        if (g_str_equal(bt_plugin_get_name(plugin), "ctf"))
            return bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
    }
    return NULL;
}

/* A key that is the same for all folders of one trace: its UUID, or else the folder's path. */
static char *dup_identity(const bt_component_class_source *class, const char *folder)
{
    bt_value *parameters = bt_value_map_create();
    bt_value_map_insert_string_entry(parameters, "type", "directory");
    bt_value_map_insert_string_entry(parameters, "input", folder);
    bt_query_executor *query =
        bt_query_executor_create(bt_component_class_source_as_component_class_const(class),
                                 "babeltrace.support-info", parameters);
    const bt_value *answer = NULL;
    const bt_value *group = NULL;
    if (bt_query_executor_query(query, &answer) == BT_QUERY_EXECUTOR_QUERY_STATUS_OK &&
        bt_value_is_map(answer))
        group = bt_value_map_borrow_entry_value_const(answer, "group");
    /* Bad metadata is reported when the trace is decoded. */
    bt_current_thread_clear_error();
    char *identity =
        g_strdup(group && bt_value_is_string(group) ? bt_value_string_get(group) : folder);
    bt_value_put_ref(answer);
    bt_query_executor_put_ref(query);
    bt_value_put_ref(parameters);
    return identity;
}

/* For each trace, a GArray of the indexes of its folders. A rotated LTTng session has several. */
static GPtrArray *gather_traces(const bt_component_class_source *class, char *const *folders,
                                uint32_t count)
{
    GPtrArray *traces = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_identity =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < count; i++) {
        why_ctf_record_write(WHY_CTF_LOOKING_AT, i, 0, NULL);
        /* The query parses the metadata once more, which a lone folder can do without. */
        char *identity = count > 1 ? dup_identity(class, folders[i]) : g_strdup("");
        GArray *indexes = g_hash_table_lookup(by_identity, identity);
        if (!indexes) {
            indexes = g_array_new(FALSE, FALSE, sizeof i);
            g_ptr_array_add(traces, indexes);
        }
        g_hash_table_insert(by_identity, identity, indexes);
        g_array_append_val(indexes, i);
    }
    return traces;
}

/* Only the library's log says what is wrong with metadata, so this reopens the trace with
 * logging. */
static char *dup_open_error(const bt_component_class_source *class, char *const *folders)
{
    const int log = memfd_create("log", 0);
    const int real_stderr = dup(STDERR_FILENO);
    char line[1024] = "";
    if (log >= 0 && real_stderr >= 0 && dup2(log, STDERR_FILENO) >= 0) {
        WhyCtfReader *reader = why_ctf_reader_new(class, folders, BT_LOGGING_LEVEL_ERROR);
        g_clear_pointer(&reader, why_ctf_reader_free);
        dup2(real_stderr, STDERR_FILENO);
        line[MAX(pread(log, line, sizeof line - 1, 0), 0)] = '\0';
    }
    close(real_stderr);
    close(log);
    g_autofree char *library_error = why_ctf_take_error();
    /* Extract the message from a log line: "... E TAG function@file:line [component] message". */
    g_autoptr(GRegex) regex =
        g_regex_new(" E \\S+ \\S+@\\S+ (?:\\[\\S+\\] )?([^\\n\\e]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, line, 0, &match) ? g_match_info_fetch(match, 1)
                                                 : g_steal_pointer(&library_error);
}

static bool is_too_new(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, WHY_CTF_METADATA_NAME, NULL);
    g_autoptr(GMappedFile) metadata = g_mapped_file_new(path, FALSE, NULL);
    return metadata && why_ctf_get_protocol_version() == 0 &&
           why_ctf_get_major_version((const uint8_t *)g_mapped_file_get_contents(metadata),
                                     g_mapped_file_get_length(metadata)) == 2;
}

static void decode_trace(const bt_component_class_source *class, char *const *folders, bool is_last)
{
    if (is_too_new(folders[0])) {
        g_autofree char *version = g_strdup_printf("%u.%u.%u", bt_version_get_major(),
                                                   bt_version_get_minor(), bt_version_get_patch());
        why_ctf_record_write(WHY_CTF_FAILURE, WHY_CTF_TOO_NEW, 0, version);
        return;
    }
    WhyCtfOpened opened;
    if (why_ctf_open(&opened, class, folders)) {
        why_ctf_merge(&opened);
    } else {
        g_autofree char *message = dup_open_error(class, folders);
        why_ctf_record_write(WHY_CTF_FAILURE, WHY_CTF_UNDECODABLE, 0, message);
    }
    /* Freeing the last trace would only cost time. */
    if (!is_last)
        why_ctf_opened_clear(&opened);
}

/* Traces are decoded one by one, so an error in one spares the others and clocks need not agree. */
static void decode(const bt_component_class_source *class, char *const *folders, uint32_t count)
{
    g_autoptr(GPtrArray) traces = gather_traces(class, folders, count);
    for (unsigned i = 0; i < traces->len; i++) {
        const GArray *indexes = traces->pdata[i];
        g_autofree char **parts = g_new0(char *, indexes->len + 1);
        for (unsigned part = indexes->len; part-- > 0;) {
            const uint32_t index = g_array_index(indexes, uint32_t, part);
            parts[part] = folders[index];
            why_ctf_record_write(WHY_CTF_DECODING, index, 0, NULL);
        }
        decode_trace(class, parts, i + 1 == traces->len);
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
    /* Flushed at once: if the parent died before PR_SET_PDEATHSIG, this write ends the process. */
    why_ctf_record_write(WHY_CTF_HELLO, WHY_CTF_PROTOCOL, 0, NULL);
    why_ctf_output_flush();

    const bt_component_class_source *class = find_source_class();
    if (class)
        decode(class, argv + 1, (uint32_t)argc - 1);
    else
        why_ctf_record_write(WHY_CTF_FAILURE, WHY_CTF_NO_PLUGINS, 0, "");
    why_ctf_record_write(WHY_CTF_END, 0, 0, NULL);
    why_ctf_output_flush();
    _exit(EXIT_SUCCESS);
}
