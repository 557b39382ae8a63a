/* What is known of each test file: its stored result, under the verdicts that events have told
 * since, under the result of unsaved text. Events make it quick, and the store makes it right:
 * after each batch, whatever events left behind gives way to a fresh result. */
#pragma once

#include "supervisor/clients/lsp/pinned.h"

typedef struct {
    char *path;
    LtrPinned *saved;
    LtrDigest stored; /* Tells the stored result from any other. */
    int64_t told_in;  /* The model's `saves` when an event last changed `saved`; or 0. */
    bool doubtful;    /* Those events were of a run that gives no verdict. */
    LtrPinned *draft; /* Or NULL. */
    LtrDigest drafted;
    bool drafting; /* A run of unsaved text is under way. */
    bool queued;
    int runs;
    GHashTable *ended; /* The ids of the tests that the runs under way have ended. */
    LtrTreeFile *tree; /* NULL until nodes.c makes it. */
} LtrTracked;

typedef struct {
    LtrDocuments *documents;
    GHashTable *files;     /* Path -> LtrTracked */
    GHashTable *changed;   /* The paths of the files that changed or went since they were shown. */
    GHashTable *stale;     /* Saved paths whose tests have not run since. */
    GHashTable *unsure;    /* The paths of the files that may not be as the store has them. */
    GHashTable *uncounted; /* A set of the LtrTracked items that `totals` leaves out for now. */
    GHashTable *totals;    /* A project's name -> LtrTotals */
    LtrStatus *status;
    int64_t saves; /* Counts the saved files, from 1. */
    int64_t done;
    int64_t planned;
} LtrModel;

LtrModel *model_new(LtrDocuments *documents);
void model_free(LtrModel *model);

static inline const LtrPinned *tracked_shown(const LtrTracked *file)
{
    return file->draft != NULL ? file->draft : file->saved;
}

/* The text of this file has changed, and so have the lines of all that refers to it. */
void model_note_edit(LtrModel *model, const char *path);

void model_note_save(LtrModel *model, const char *path);

void model_take_event(LtrModel *model, const void *event);
void model_take_status(LtrModel *model, const LtrStatus *status);

/* Takes the results of all test files, or of those that may have changed; brief ones will do. It
 * forgets the files that are gone, and returns the paths of those whose whole result it needs. */
GPtrArray *model_take_listing(LtrModel *model, const LtrResultsReply *listing);

/* What the next listing must speak of, even if the store has not changed. The paths are borrowed.
 */
GPtrArray *model_unsure_paths(const LtrModel *model);

void model_take_results(LtrModel *model, const GPtrArray *files);

/* Adds what is shown of a project, or with NULL of all, to the totals. */
void model_count(const LtrModel *model, const char *project, LtrTotals *totals);
bool model_is_running(const LtrModel *model, const char *project);

/* All results that stand in for stored ones. NULL is none. */
void model_take_drafts(LtrModel *model, const GPtrArray *files);
