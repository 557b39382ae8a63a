/* The state of one search for projects, which the files of the detection share. */
#pragma once

#include "supervisor/project/detect.h"
#include "supervisor/project/package.h"

/* What says that a package's unit tests are to be run, the weakest first. */
typedef enum { LTR_CLAIM_NONE, LTR_CLAIM_IMPLIED, LTR_CLAIM_SCRIPT, LTR_CLAIM_CONFIG } LtrClaim;

/* A folder that may hold projects. It need not have a package.json. */
typedef struct LtrCandidate {
    LtrPackage *package;
    struct LtrCandidate *parent; /* The nearest one above. */
    GPtrArray *launches;
    LtrClaim claim;
} LtrCandidate;

typedef struct {
    const char *root;
    const LtrConfig *config;
    const GPtrArray *files; /* As for detect_projects. */
    char **env;
    GPtrArray *inputs;
    GPtrArray *candidates;
} LtrSearch;

void candidate_free(void *item);

/* Made if it is new. */
LtrCandidate *search_candidate(LtrSearch *search, const char *path);

/* Adds the launches of a script, or of the package's own test script or files for NULL. */
void search_follow(LtrSearch *search, LtrCandidate *candidate, const char *script);

/* `owner` may be NULL. */
LtrLaunch *search_find(const LtrSearch *search, const char *name, LtrCandidate **owner);

/* Names those of the candidate's launches that have none. */
void search_name(const LtrSearch *search, LtrCandidate *candidate, const char *base);

bool candidate_uses(const LtrCandidate *candidate, const LtrRunner *runner);

/* Whether it has a launch that does not stand apart. */
bool candidate_has_unit_tests(const LtrCandidate *candidate);

/* apart.c: adds the projects of the runners that stand apart, from their files. */
void search_apart(LtrSearch *search);

/* entries.c: applies `runners` of the config. */
void search_apply_entries(LtrSearch *search);
