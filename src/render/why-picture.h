/* A scene as a PNG or SVG file. */
#pragma once

#include "why-scene.h"

typedef enum { WHY_PICTURE_PNG, WHY_PICTURE_SVG } WhyPictureFormat;

/* Sets `format` from a file name's extension, ignoring a compression suffix such as ".gz". Returns
 * false if the extension is neither ".png" nor ".svg". */
bool why_picture_format_of(const char *name, WhyPictureFormat *format);
/* The bytes of a picture file. An SVG's scene must have a scale of 1. */
GBytes *why_picture_make(const WhyScene *scene, WhyPictureFormat format, GError **error);
