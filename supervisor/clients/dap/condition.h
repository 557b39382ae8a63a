/* A breakpoint's condition. No code can run in a recording, so it compares one recorded value with
 * a literal: `i === 500`, `user.name !== 'Ada'`, `items.length > 3`. */
#pragma once

#include "common/recording/recording.h"

typedef struct LtrCondition LtrCondition;

LtrCondition *condition_parse(const char *text, GError **error);
void condition_free(LtrCondition *condition);

/* False also where the value was not recorded. */
bool condition_holds(const LtrCondition *condition, LtrRecording *recording, int64_t step);
