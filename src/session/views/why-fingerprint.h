/* Tells captures apart by their content, so that a stored view follows a file that is renamed. */
#pragma once

#include <gio/gio.h>

/* A fingerprint identifies a capture by its content, wherever it has been moved: the SHA-256, in
 * hex, of its size in decimal, its first 64 KiB, and its last 64 KiB beyond those. Views are stored
 * by it, so it must never change. NULL for what is not a readable regular file. */
char *why_fingerprint_dup(GFile *file, GCancellable *cancellable);
