/* A test file's verdicts, with the texts that their lines refer to. Those texts let each line
 * follow later edits, saved or not. */
#pragma once

#include "supervisor/clients/lsp/documents.h"

typedef struct {
    LtrFileResult *result;
    LtrRevision *text;   /* Of the test file. NULL while the result has no test. */
    GHashTable *texts;   /* LtrFrame of a failure or an output -> LtrRevision */
    GHashTable *indexes; /* A test's id -> its index, from 1. NULL until a test is put in. */
    LtrDocuments *documents;
    bool unsaved; /* The run saw the editor's texts, not those on disk. */
} LtrPinned;

/* The result must be of the files as they are now. Its tests are shared, not copied. */
LtrPinned *pinned_new(LtrDocuments *documents, const LtrFileResult *result, bool unsaved);
void pinned_free(LtrPinned *pinned);

/* These replace a part of the result with what a run reports. */
void pinned_put_test(LtrPinned *pinned, const LtrTestFinished *event);
void pinned_put_end(LtrPinned *pinned, const LtrRunFinished *event);

/* Where one of its frames is in the text that the editor shows. False if that line has been edited,
 * or the text that the frame refers to is not known. */
bool pinned_place(const LtrPinned *pinned, const LtrFrame *frame, LtrPosition *position);

bool pinned_refers_to(const LtrPinned *pinned, const char *path);
