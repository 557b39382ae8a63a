/* Failures as diagnostics: one at the assertion, and one at the line that threw, if that is
 * another. */
#pragma once

#include "supervisor/clients/lsp/editor.h"

typedef struct LtrDiagnostics LtrDiagnostics;

LtrDiagnostics *diagnostics_new(void);
void diagnostics_free(LtrDiagnostics *diagnostics);

/* Replaces the failures of a test file. NULL has none. */
void diagnostics_take_file(LtrDiagnostics *diagnostics, const char *path, const LtrTreeFile *tree);

/* Replaces the LtrFailureSummary items of whole projects. Each shows in its package.json. */
void diagnostics_take_projects(LtrDiagnostics *diagnostics, const GPtrArray *failures);

/* For each file whose diagnostics have changed. */
void diagnostics_publish(LtrDiagnostics *diagnostics, const LtrEditor *editor);

/* Has this file's published again. Some editors drop them when it is closed or opened. */
void diagnostics_repeat(LtrDiagnostics *diagnostics, const char *path);
