/* A GListModel that has only a length. Its items are blank objects, made when asked for, since a
 * table finds a row's cells by its number. */
#pragma once

#include <gio/gio.h>

#define WHY_TYPE_BLANK_LIST (why_blank_list_get_type())
G_DECLARE_FINAL_TYPE(WhyBlankList, why_blank_list, WHY, BLANK_LIST, GObject)

void why_blank_list_splice(WhyBlankList *self, unsigned number, unsigned removed, unsigned added);
