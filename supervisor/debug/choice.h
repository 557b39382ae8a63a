/* The tests of one file, and which of them the user chose. */
#pragma once

#include "common/wire/wire.h"

typedef struct LtrSelection LtrSelection;

/* A test, or a suite that stands for all that it holds. */
typedef struct {
    GPtrArray *titles; /* Borrowed strings. */
    guint64 templates; /* Bit N: title N is as written, with blanks that a run fills. */
    guint outer_depth; /* How many titles lead to the outermost test around it, or to itself. */
    int64_t line;      /* 0 unless a plain call at this line makes it. */
    bool suite;
    bool chosen;
} LtrCase;

/* Of LtrCase items. */
typedef struct {
    GPtrArray *tests;
    GPtrArray *written; /* The chosen tests and suites as the file has them, outermost only. */
} LtrChoice;

/* The tests are those of a fresh result, which knows the rows of `each`; or else those of the
 * outline. It borrows from both. `result` may be NULL. */
LtrChoice *choice_new(const LtrSelection *selection, const LtrOutline *outline,
                      const LtrResult *result, bool fresh);
void choice_free(LtrChoice *choice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtrChoice, choice_free)

/* The chosen tests, borrowed. */
GPtrArray *choice_chosen(const LtrChoice *choice);

/* The titles, as people read them. */
char *choice_name(const LtrCase *test);
