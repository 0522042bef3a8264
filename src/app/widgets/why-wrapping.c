/* Implements why-wrapping.h. Pango may break a line around whatever is marked as a word. */
#include "why-wrapping.h"

#include "why-text.h"

static void mark(PangoAttrList *attributes, PangoAttribute *attribute, size_t start, size_t end)
{
    attribute->start_index = (unsigned)start;
    attribute->end_index = (unsigned)end;
    pango_attr_list_insert(attributes, attribute);
}

/* Whether the text begins with a space and a unit of time. */
static bool is_unit(const char *text)
{
    static const char *const units[] = {" ns", " µs", " ms", " s"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_has_prefix(text, units[i]) && strchr(" .,:;)", text[strlen(units[i])]))
            return true;
    return false;
}

static void mark_parts(GtkLabel *label)
{
    const char *text = gtk_label_get_text(label);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    /* A hyphen at a line break would look like a part of the name. */
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    for (size_t at = 0; text[at += strspn(text + at, " \n")];) {
        const size_t end = at + strcspn(text + at, " \n");
        for (size_t len, first = at; end - first > WHY_TEXT_UNBROKEN_LEN && at < end; at += len) {
            len = why_name_part_length(text + at, end - at);
            mark(attributes, pango_attr_word_new(), at, at + len);
        }
        if (g_ascii_isdigit(text[end - 1]) && is_unit(text + end))
            mark(attributes, pango_attr_allow_breaks_new(FALSE), end - 1,
                 g_utf8_next_char(text + end + 1) - text);
        at = end;
    }
    gtk_label_set_attributes(label, attributes);
}

void why_label_break_names(GtkLabel *label)
{
    gtk_label_set_wrap_mode(label, PANGO_WRAP_WORD_CHAR);
    g_signal_connect(label, "notify::label", G_CALLBACK(mark_parts), NULL);
    mark_parts(label);
}
