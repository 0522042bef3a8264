/* A scene or chart with its caption (why-caption.h), as a PNG or SVG file. */
#pragma once

#include "why-scene.h"

/* The least width of a picture that does not keep its size. */
#define WHY_PICTURE_WIDTH 1600

typedef enum { WHY_PICTURE_PNG, WHY_PICTURE_SVG } WhyPictureFormat;

typedef struct {
    WhyPictureFormat format;
    /* The capture's name, and what explains the scene or NULL. */
    const char *title;
    const char *sentence;
    /* The caption takes its room from the scene's height, as far as that goes, and does not add to
     * it. Otherwise the scene is widened, and made as high as its cause needs. */
    bool keeps_size;
} WhyPicture;

/* Sets `format` from a file name's extension, ignoring a compression suffix such as ".gz". Returns
 * false if the extension is neither ".png" nor ".svg". */
bool why_picture_format_of(const char *name, WhyPictureFormat *format);
/* The bytes of a picture file. */
GBytes *why_picture_make(const WhyPicture *picture, WhyScene scene, GError **error);
/* The same for a chart that has its own legend. Lay it out at why_picture_limit_scale(). */
GBytes *why_picture_make_of_list(const WhyPicture *picture, const WhyDrawList *list,
                                 const WhyPalette *palette, int width, int height, GError **error);
int why_picture_limit_scale(const WhyPicture *picture, int scale, int width, int height);
