/* Implements why-ctf-reader.h as a libbabeltrace2 sink with one input port for each stream. */
#include "why-ctf-reader.h"

uint64_t why_ctf_get_protocol_version(void)
{
    return MIN(bt_get_maximal_mip_version(), 1);
}

char *why_ctf_take_error(void)
{
    const bt_error *error = bt_current_thread_take_error();
    const bool has_message = error && bt_error_get_cause_count(error) > 0;
    char *error_text = g_strdup(
        has_message ? bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0)) : "");
    if (error)
        bt_error_release(error);
    return error_text;
}

static bt_component_class_initialize_method_status
add_ports(bt_self_component_sink *sink, bt_self_component_sink_configuration *configuration,
          const bt_value *parameters, void *data)
{
    const WhyCtfReader *reader = data;
    bt_self_component_set_data(bt_self_component_sink_as_self_component(sink), data);
    for (size_t i = 0; i < reader->count; i++) {
        g_autofree char *name = g_strdup_printf("%zu", i);
        if (bt_self_component_sink_add_input_port(sink, name, NULL, NULL) !=
            BT_SELF_COMPONENT_ADD_PORT_STATUS_OK)
            return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
    }
    return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static bt_component_class_sink_consume_method_status fetch(bt_self_component_sink *sink)
{
    const WhyCtfReader *reader =
        bt_self_component_get_data(bt_self_component_sink_as_self_component(sink));
    WhyCtfPort *port = reader->wanted;
    if (!port->iterator)
        bt_message_iterator_create_from_sink_component(
            sink, bt_self_component_sink_borrow_input_port_by_index(sink, port - reader->ports),
            &port->iterator);
    const bt_message_iterator_next_status status =
        port->iterator ? bt_message_iterator_next(port->iterator, &port->batch, &port->len)
                       : BT_MESSAGE_ITERATOR_NEXT_STATUS_ERROR;
    if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
        port->len = 0;
    if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK &&
        status != BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
        port->error_text = why_ctf_take_error();
    return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
}

static bool add_sink(WhyCtfReader *reader, const bt_component_source *source)
{
    reader->count = bt_component_source_get_output_port_count(source);
    reader->ports = g_new0(WhyCtfPort, reader->count);
    bt_component_class_sink *class = bt_component_class_sink_create("whylate", fetch);
    bt_component_class_sink_set_initialize_method(class, add_ports);
    const bt_component_sink *sink;
    bool ok = bt_graph_add_sink_component_with_initialize_method_data(
                  reader->graph, class, "sink", NULL, reader, BT_LOGGING_LEVEL_NONE, &sink) ==
              BT_GRAPH_ADD_COMPONENT_STATUS_OK;
    bt_component_class_sink_put_ref(class);
    for (size_t i = 0; ok && i < reader->count; i++)
        ok = bt_graph_connect_ports(
                 reader->graph, bt_component_source_borrow_output_port_by_index_const(source, i),
                 bt_component_sink_borrow_input_port_by_index_const(sink, i),
                 NULL) == BT_GRAPH_CONNECT_PORTS_STATUS_OK;
    return ok;
}

WhyCtfReader *why_ctf_reader_new(const bt_component_class_source *class, char *const *folders,
                                 bt_logging_level level)
{
    bt_value *parameters = bt_value_map_create();
    bt_value *inputs;
    bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
    for (char *const *folder = folders; *folder; folder++)
        bt_value_array_append_string_element(inputs, *folder);

    WhyCtfReader *reader = g_new0(WhyCtfReader, 1);
    reader->graph = bt_graph_create(why_ctf_get_protocol_version());
    const bt_component_source *source = NULL;
    bt_graph_add_source_component(reader->graph, class, "reader", parameters, level, &source);
    bt_value_put_ref(parameters);
    if (!source || !add_sink(reader, source))
        g_clear_pointer(&reader, why_ctf_reader_free);
    return reader;
}

void why_ctf_reader_free(WhyCtfReader *reader)
{
    for (size_t i = 0; i < reader->count; i++) {
        const WhyCtfPort *port = &reader->ports[i];
        /* Release the message that was returned last, and those not yet returned. */
        for (uint64_t held = port->used > 0 ? port->used - 1 : 0; held < port->len; held++)
            bt_message_put_ref(port->batch[held]);
        bt_message_iterator_put_ref(port->iterator);
    }
    bt_graph_put_ref(reader->graph);
    g_free(reader->ports);
    g_free(reader);
}

const bt_message *why_ctf_reader_next(WhyCtfReader *reader, size_t stream, char **error_text)
{
    WhyCtfPort *port = &reader->ports[stream];
    if (port->used > 0)
        bt_message_put_ref(port->batch[port->used - 1]);
    if (port->used == port->len) {
        port->used = port->len = 0;
        reader->wanted = port;
        if (bt_graph_run_once(reader->graph) != BT_GRAPH_RUN_ONCE_STATUS_OK)
            port->error_text = why_ctf_take_error();
    }
    if (port->len > 0)
        return port->batch[port->used++];
    *error_text = g_steal_pointer(&port->error_text);
    return NULL;
}
