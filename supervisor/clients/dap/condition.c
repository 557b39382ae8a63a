#include "supervisor/clients/dap/condition.h"

#include "common/error.h"

#include <math.h>
#include <string.h>

#define PATH "((?:[\\w$#.]|\\[[^\\]]*\\])+)"
#define ORDER "([<>]=?)\\s*(-?\\d+(?:\\.\\d+)?)"
#define EQUALITY                                                                                   \
    "([!=]==)\\s*(-?\\d+(?:\\.\\d+)?|true|false|null|undefined|'[^'\"\\\\]*'|\"[^'\"\\\\]*\")"

struct LtrCondition {
    char *path;
    char *sign;
    char *literal;
};

LtrCondition *condition_parse(const char *text, GError **error)
{
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*" PATH "\\s*(?|" ORDER "|" EQUALITY ")\\s*$", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match)) {
        error_set(error, LTR_ERROR_USAGE,
                  "In a recording, a condition compares a variable or a property with a literal, "
                  "as in `i === 500`, `user.name !== 'Ada'` or `items.length > 3`.");
        return NULL;
    }
    LtrCondition condition = {g_match_info_fetch(match, 1), g_match_info_fetch(match, 2),
                              g_strdelimit(g_match_info_fetch(match, 3), "\"", '\'')};
    return g_memdup2(&condition, sizeof condition);
}

void condition_free(LtrCondition *condition)
{
    g_free(condition->path);
    g_free(condition->sign);
    g_free(condition->literal);
    g_free(condition);
}

static double number_of(const char *text)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end > text && *end == '\0' ? number : NAN;
}

bool condition_holds(const LtrCondition *condition, LtrRecording *recording, int64_t step)
{
    LtrValue value = recording_lookup(recording, step, condition->path, NULL);
    if (value == 0)
        return false;
    int width = 2 * (int)strlen(condition->literal) + G_ASCII_DTOSTR_BUF_SIZE;
    g_autofree char *text = g_strdelimit(recording_value_text(recording, value, width), "\"", '\'');
    double ours = number_of(text);
    double theirs = number_of(condition->literal);
    bool equal = ours == theirs || g_str_equal(text, condition->literal);
    bool or_equal = equal && condition->sign[1] == '=';
    switch (condition->sign[0]) {
    case '<':
        return ours < theirs || or_equal;
    case '>':
        return ours > theirs || or_equal;
    default:
        return equal == (condition->sign[0] == '=');
    }
}
