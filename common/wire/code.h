/* A field of the type `code` is a string in which a NUL survives, since a program may hold one. In
 * C it is the two bytes C0 80 then, which UTF-8 never has. */
#pragma once

#include <glib.h>
#include <stdbool.h>

char *code_from_bytes(const char *bytes, size_t size);
GString *code_to_bytes(const char *code);
bool code_has_nul(const char *code);
