#include "supervisor/clients/mcp/tools.h"

#include "supervisor/clients/ltrctl/view/text.h"
#include "supervisor/clients/mcp/answers.h"

enum { MOST_PARAMETERS = 5, ANSWER_COLUMNS = 40000 };

/* An array holds strings, and a number is not negative. */
typedef struct {
    const char *name;
    json_type type;
    const char *description;
    bool required;
} Parameter;

typedef struct {
    const char *name;
    LtrToolFunction *answer;
    bool writes;
    const char *description;
    const Parameter *parameters[MOST_PARAMETERS + 1];
} Tool;

#define PARAMETER(...) (&(const Parameter){.name = __VA_ARGS__})
#define DEFAULT(number) " Default " G_STRINGIFY(number) "."

static const Parameter SINCE = {
    "since", json_type_string,
    "The mark of an earlier `status`, to compare with. By default, new failures are those that "
    "were not known when this server started.",
    false};
static const Parameter TIMEOUT = {"timeoutMs", json_type_int,
                                  "The longest wait for running tests." DEFAULT(LTR_MCP_WAIT_MS),
                                  false};
static const Parameter TARGETS = {
    "targets", json_type_array,
    "Test files, FILE:LINE for one test or suite, folders, or source files for the tests that "
    "depend on them. Paths count from the workspace's root.",
    false};
static const Parameter NAME = {"name", json_type_string,
                               "A regular expression for the tests' full names.", false};
static const Parameter FILES = {"limit", json_type_int,
                                "The most files to list." DEFAULT(LTR_MCP_FILES), false};

static const Tool TOOLS[] = {
    {"status",
     answer_status,
     false,
     "Waits for the verdicts of everything saved so far. Says whether the whole workspace passes, "
     "with new failures apart from old ones. Only affected tests rerun, so call it after each "
     "edit.",
     {&SINCE, &TIMEOUT}},
    {"failures",
     answer_failures,
     false,
     "Failures in full: the error, diff, stack, source lines and console output.",
     {&TARGETS,
      PARAMETER("limit", .type = json_type_int,
                .description = "The most failures to show." DEFAULT(LTR_MCP_FAILURES)),
      &TIMEOUT}},
    {"run",
     answer_run,
     false,
     "Runs tests now. Failures rerun, and green results that are up to date are reused. After an "
     "edit, `status` is enough.",
     {&TARGETS, &NAME,
      PARAMETER("failed", .type = json_type_boolean, .description = "Only what failed last time."),
      PARAMETER("all", .type = json_type_boolean, .description = "Reuse no result."), &SINCE}},
    {"update_snapshots",
     answer_update_snapshots,
     true,
     "Reruns these tests and overwrites their snapshots with what they give now. Read the diffs in "
     "`failures` first.",
     {PARAMETER("targets", .type = json_type_array,
                .description = "As for `run`; [\".\"] is every test.", .required = true),
      &NAME}},
    {"why",
     answer_why,
     false,
     "Which tests depend on a file or a line, or why a test ran.",
     {PARAMETER("target", .type = json_type_string, .description = "PATH or PATH:LINE.",
                .required = true),
      &FILES}},
    {"affected",
     answer_affected,
     false,
     "The test files that a change of these files reruns, with the reasons. Runs nothing.",
     {PARAMETER("paths", .type = json_type_array,
                .description = "By default, the uncommitted edits."),
      &FILES}},
    {"coverage",
     answer_coverage,
     false,
     "For FILE:LINE, the tests that cover the line. For a file, the lines, functions and branches "
     "that no test runs. Otherwise the totals and the least covered files.",
     {PARAMETER("target", .type = json_type_string,
                .description = "FILE:LINE, a file or a folder."),
      &FILES, &TIMEOUT}},
    {"uncovered_changes",
     answer_uncovered_changes,
     false,
     "The changed lines and branches that no test runs. Call it before you finish a change.",
     {PARAMETER("base", .type = json_type_string,
                .description = "A git ref: count all changes since the merge base with it. By "
                               "default, the uncommitted edits."),
      &FILES, &TIMEOUT}},
    {"timeline",
     answer_timeline,
     false,
     "Reruns a test and tells what it did: each line that ran, with its variables' values and its "
     "console output, up to the failure. Use it in place of adding logs when a failure is unclear.",
     {PARAMETER("target", .type = json_type_string,
                .description = "FILE:LINE of the test. For a whole file, its first failing test.",
                .required = true),
      &NAME,
      PARAMETER("file", .type = json_type_string,
                .description = "Only the steps in this file or folder."),
      PARAMETER("steps", .type = json_type_string, .description = "Only these steps: FROM-TO."),
      PARAMETER("limit", .type = json_type_int,
                .description = "The most rows; the rest is folded." DEFAULT(LTR_MCP_STORY_ROWS))}},
    {"inspect",
     answer_inspect,
     false,
     "The values of an expression each time a test reaches a line, before that line runs. It "
     "reruns the tests that cover the line, and edits nothing.",
     {PARAMETER("target", .type = json_type_string, .description = "PATH:LINE.", .required = true),
      PARAMETER("expression", .type = json_type_string,
                .description = "JavaScript, in the scope of that line.", .required = true),
      &NAME,
      PARAMETER("limit", .type = json_type_int,
                .description = "The most tests, and values of each." DEFAULT(LTR_MCP_VALUES))}},
};

static const Tool *find_tool(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TOOLS); i++)
        if (g_str_equal(TOOLS[i].name, name))
            return &TOOLS[i];
    return NULL;
}

bool tools_have(const char *name)
{
    return find_tool(name) != NULL;
}

static json_object *schema_of(const Parameter *parameter)
{
    bool number = parameter->type == json_type_int;
    bool list = parameter->type == json_type_array;
    return RPC_OBJECT({"type", rpc_string(number ? "integer" : json_type_to_name(parameter->type))},
                      {"minimum", number ? json_object_new_int(0) : NULL},
                      {"items", list ? RPC_OBJECT({"type", rpc_string("string")}) : NULL},
                      {"description", rpc_string(parameter->description)});
}

static json_object *describe(const Tool *tool)
{
    json_object *properties = json_object_new_object();
    json_object *required = json_object_new_array();
    for (const Parameter *const *each = tool->parameters; *each != NULL; each++) {
        json_object_object_add(properties, (*each)->name, schema_of(*each));
        if ((*each)->required)
            json_object_array_add(required, rpc_string((*each)->name));
    }
    return RPC_OBJECT(
        {"name", rpc_string(tool->name)}, {"description", rpc_string(tool->description)},
        {"inputSchema", RPC_OBJECT({"type", rpc_string("object")}, {"properties", properties},
                                   {"required", required},
                                   {"additionalProperties", json_object_new_boolean(false)})},
        /* Any tool may start the service, which runs the project's tests: none is read-only. */
        {"annotations", RPC_OBJECT({"destructiveHint", json_object_new_boolean(tool->writes)})});
}

json_object *tools_list(void)
{
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < G_N_ELEMENTS(TOOLS); i++)
        json_object_array_add(list, describe(&TOOLS[i]));
    return list;
}

/* To JSON Schema, 5.0 is an integer too. */
static bool is_count(const json_object *value)
{
    bool is_number =
        json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    double number = json_object_get_double(value);
    return is_number && number >= 0 && (number > G_MAXINT || number == (int)number);
}

static bool fits(const Parameter *parameter, json_object *value)
{
    if (value == NULL)
        return !parameter->required;
    if (parameter->type == json_type_int)
        return is_count(value);
    if (!json_object_is_type(value, parameter->type))
        return false;
    if (parameter->type != json_type_array)
        return true;
    for (size_t i = 0; i < json_object_array_length(value); i++)
        if (!json_object_is_type(json_object_array_get_idx(value, i), json_type_string))
            return false;
    return !parameter->required || json_object_array_length(value) > 0;
}

static const char *wanted_words(json_type type)
{
    switch (type) {
    case json_type_int:
        return "a whole number from 0 up";
    case json_type_boolean:
        return "true or false";
    case json_type_array:
        return "a list of strings";
    default:
        return "a string";
    }
}

static bool check_arguments(const Tool *tool, json_object *arguments, GError **error)
{
    if (arguments != NULL && !json_object_is_type(arguments, json_type_object))
        return error_set(error, LTR_ERROR_USAGE, "`arguments` must be an object");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Parameter *const *each = tool->parameters; *each != NULL; each++) {
        if (!fits(*each, json_object_object_get(arguments, (*each)->name)))
            return error_set(error, LTR_ERROR_USAGE, "%s needs `%s` to be %s", tool->name,
                             (*each)->name, wanted_words((*each)->type));
        g_ptr_array_add(names, (char *)(*each)->name);
    }
    if (arguments == NULL)
        return true;
    json_object_iter given;
    json_object_object_foreachC (arguments, given) {
        if (g_ptr_array_find_with_equal_func(names, given.key, g_str_equal, NULL))
            continue;
        g_autofree char *known = text_join(names, ", ");
        return error_set(error, LTR_ERROR_USAGE, "%s takes no `%s`; it takes %s", tool->name,
                         given.key, known);
    }
    return true;
}

char *tools_answer(LtrCall *call, GError **error)
{
    const Tool *tool = find_tool(json_member_string(call->request->params, "name"));
    g_autoptr(LtrScreen) out = screen_new_text(LTR_COLORING_NONE);
    if (!check_arguments(tool, call_arguments(call), error) || !tool->answer(call, out, error))
        return NULL;
    g_autofree char *text = screen_take_text(out);
    return text_slice(text, 0, ANSWER_COLUMNS);
}
