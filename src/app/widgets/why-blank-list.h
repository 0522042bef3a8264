/* A list of so many blank objects, made when asked for. A table's cells go by their position. */
#pragma once

#include <gio/gio.h>

#define WHY_TYPE_BLANK_LIST (why_blank_list_get_type())
G_DECLARE_FINAL_TYPE(WhyBlankList, why_blank_list, WHY, BLANK_LIST, GObject)

void why_blank_list_splice(WhyBlankList *self, unsigned position, unsigned removed, unsigned added);
