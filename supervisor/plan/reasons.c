#include "supervisor/plan/reasons.h"

char *reason_name_test(const char *path, const LtrTestResult *test)
{
    GString *name = g_string_new(path);
    EACH (const char, title, test->titles)
        g_string_append_printf(name, " › %s", title);
    return g_string_free(name, FALSE);
}

char *reason_name_function(const char *path, const LtrRegion *region)
{
    if (region->name[0] != '\0')
        return g_strdup_printf("%s() in %s", region->name, path);
    if (region->line == 0)
        return g_strdup_printf("generated code in %s", path);
    return g_strdup_printf("the function at %s:%" G_GINT64_FORMAT, path, region->line);
}

const char *reason_edited_path(const LtrVerdict *verdict)
{
    if (verdict->fact != NULL)
        return verdict->fact->kind == LTR_INPUT_KIND_FILE ? verdict->fact->key : NULL;
    return verdict->query != NULL ? verdict->query->history->path : NULL;
}

static char *reason_for_fact(const LtrFact *fact)
{
    static const char *const WORDS[][2] = {
        [LTR_INPUT_KIND_FILE] = {"", " changed"},
        [LTR_INPUT_KIND_KIND] = {"it looked for ", ", which came or went"},
        [LTR_INPUT_KIND_FOLDER] = {"it listed ", ", where files came or went"},
        [LTR_INPUT_KIND_STEM] = {"it imports ", ", and a file of that name came or went"},
        [LTR_INPUT_KIND_NAMESAKE] = {"it imports \"", "\", and a file of that name came or went"},
        [LTR_INPUT_KIND_TREE] = {"files came or went below ", ""},
        [LTR_INPUT_KIND_WORKSPACE] = {"it is opaque, and the workspace changed", ""},
        [LTR_INPUT_KIND_ENV] = {"the environment changed: ", ""},
        [LTR_INPUT_KIND_PROGRAM] = {"PATH leads to another ", ""},
        [LTR_INPUT_KIND_RUNNERS] = {"the config's `runners` changed", ""},
        [LTR_INPUT_KIND_TOOL] = {"another build of ", " ran it"},
        [LTR_INPUT_KIND_PLACE] = {"it can learn its absolute folder, and ran in another", ""},
        [LTR_INPUT_KIND_NAMES] = {"files came or went that match ", ""},
        [LTR_INPUT_KIND_CONTENTS] = {"it is opaque, and something changed in ", ""},
        [LTR_INPUT_KIND_UNSEEN] = {"its config, a transformer or a preload is opaque", ""},
        [LTR_INPUT_KIND_MODE] = {"it read the permissions of ", ", which changed"},
        [LTR_INPUT_KIND_STATUS] = {"it read the times or the owner of ", ", which changed"},
    };
    return g_strdelimit(g_strconcat(WORDS[fact->kind][0], fact->key, WORDS[fact->kind][1], NULL),
                        "\n", ' ');
}

static char *reason_for_answer(const LtrVerdict *verdict)
{
    const char *path = verdict->query->history->path;
    const LtrRegion *region = verdict->region;
    if (path == NULL)
        return g_strdup("one of its imports now leads elsewhere");
    if (verdict->freshness == LTR_IN_DOUBT)
        return g_strdup_printf("it loaded %s, which may have changed", path);
    if (region == NULL)
        return g_strdup_printf("it loaded %s, which changed", path);
    g_autofree char *function = reason_name_function(path, region);
    return g_strdup_printf("ran %s, which changed", function);
}

char *reason_for_verdict(const LtrVerdict *verdict)
{
    if (verdict->result == NULL)
        return g_strdup("no earlier run of it is stored");
    if (verdict->fact != NULL)
        return reason_for_fact(verdict->fact);
    return verdict->query != NULL
               ? reason_for_answer(verdict)
               : g_strdup("the runner's settings for it changed, or its trace is lost");
}
