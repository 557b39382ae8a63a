/* Lists of strings. */
#pragma once

#include <glib.h>
#include <string.h>

static inline int string_list_compare(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* By their bytes. */
static inline void string_list_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, string_list_compare);
}
