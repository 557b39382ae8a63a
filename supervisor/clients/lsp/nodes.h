/* A test file as the editor shows it: the outline of its present text, joined with its verdicts. */
#pragma once

#include "supervisor/clients/lsp/model.h"

/* Borrowed until the file next changes. */
const LtrTreeFile *nodes_of_file(const LtrModel *model, LtrTracked *file);

/* The file that an id is in, or that a path names; or NULL. `node` is NULL for a path. */
LtrTracked *nodes_find(const LtrModel *model, const char *id, const LtrTreeNode **node);

/* Every LtrTreeNode below these, each before its children. The nodes are borrowed. */
GPtrArray *nodes_flatten(const GPtrArray *nodes);

/* The verdicts of that file, suite or test, or NULL. */
LtrFileResult *nodes_results(const LtrModel *model, const char *id);
