#include "why-blank-list.h"

struct _WhyBlankList {
    GObject parent_instance;
    unsigned len;
};

static GType get_item_type(GListModel *model)
{
    return G_TYPE_OBJECT;
}

static unsigned get_n_items(GListModel *model)
{
    return WHY_BLANK_LIST(model)->len;
}

static void *get_item(GListModel *model, unsigned number)
{
    return number < get_n_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void init_list_model(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(WhyBlankList, why_blank_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list_model))

static void why_blank_list_class_init(WhyBlankListClass *class)
{
}

static void why_blank_list_init(WhyBlankList *self)
{
}

void why_blank_list_splice(WhyBlankList *self, unsigned number, unsigned removed, unsigned added)
{
    self->len += added - removed;
    if (removed > 0 || added > 0)
        g_list_model_items_changed(G_LIST_MODEL(self), number, removed, added);
}
