/* A scene as a PNG or SVG file. */
#pragma once

#include "why-scene.h"

typedef enum { WHY_PICTURE_PNG, WHY_PICTURE_SVG } WhyPictureFormat;

/* The format that a file name's extension asks for, ignoring a last one such as ".gz". False if it
 * is neither PNG nor SVG. */
bool why_picture_format_of(const char *name, WhyPictureFormat *format);
/* The bytes of a picture file. An SVG's scene must have a scale of 1. */
GBytes *why_picture_make(const WhyScene *scene, WhyPictureFormat format, GError **error);
