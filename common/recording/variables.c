/* variables.c: the variables of a step. */
#include "common/recording/chunks.h"

/* A group's value has its number, from 1, above the index of its step. */
enum { GROUP_SHIFT = 26, STEP_MASK = (1 << GROUP_SHIFT) - 1 };
G_STATIC_ASSERT((int64_t)LTR_CHUNK_COUNT *LTR_CHUNK_WORDS <= STEP_MASK);

typedef enum { GROUP_LOCAL, GROUP_CLOSURE, GROUP_MODULE, GROUP_IMPORTS, GROUP_COUNT } Group;

static const char *const GROUP_NAMES[] = {"Local", "Closure", "Module", "Imports"};

/* Goes through a step's variables, innermost first. */
typedef struct {
    const LtrRecording *recording;
    uint32_t reference; /* Of the scope at hand. */
    uint32_t next;
    bool left_call;

    const char *name; /* Equal names have the same pointer. */
    LtrValue value;
    Group group;
} Cursor;

static bool advance(Cursor *cursor)
{
    const LtrChunks *chunks = &cursor->recording->chunks;
    for (;; cursor->next = 0) {
        LtrCell scope = chunks_cell_of(chunks, cursor->reference, LTR_CELL_SCOPE, 2);
        if (scope.size == 0)
            return false;
        uint32_t count = scope.size - 2;
        LtrCell layout = chunks_cell_of(chunks, scope.words[0], LTR_CELL_LAYOUT, 1 + 2 * count);
        if (layout.size == 0)
            return false;
        if (cursor->next < count) {
            uint32_t home = layout.words[2 + 2 * cursor->next];
            bool in_module =
                home == LTR_VARIABLE_HOME_MODULE || layout.words[0] == LTR_SCOPE_KIND_MODULE;
            cursor->name = recording_name(cursor->recording, layout.words[1 + 2 * cursor->next]);
            cursor->value = scope.words[1 + cursor->next++];
            cursor->group = home == LTR_VARIABLE_HOME_IMPORTS ? GROUP_IMPORTS
                            : in_module                       ? GROUP_MODULE
                            : cursor->left_call               ? GROUP_CLOSURE
                                                              : GROUP_LOCAL;
            return true;
        }
        uint32_t around = scope.words[scope.size - 1];
        cursor->reference = around < cursor->reference ? around : 0;
        cursor->left_call |= layout.words[0] == LTR_SCOPE_KIND_FUNCTION;
    }
}

static void clear_variable(void *variable)
{
    g_free(((LtrVariable *)variable)->name);
}

GArray *variables_new(void)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(LtrVariable));
    g_array_set_clear_func(variables, clear_variable);
    return variables;
}

void variables_add(GArray *variables, const char *name, LtrValue value)
{
    bool is_plain = value_is_integer(value) || (value != 0 && value <= STEP_MASK);
    LtrVariable variable = {g_strdup(name), is_plain ? value : LTR_VALUE_UNSET};
    g_array_append_val(variables, variable);
}

static void add_outcome(GArray *variables, const LtrStoredStep *step)
{
    if (step->outcome != 0)
        variables_add(variables, (step->state & 3) == LTR_STEP_THROW ? "(thrown)" : "(returned)",
                      step->outcome);
}

bool variables_is_group(LtrValue value)
{
    return value >> GROUP_SHIFT >= 1 && value >> GROUP_SHIFT <= GROUP_COUNT;
}

/* Returns a bit for each group that has a variable, and appends those of one. */
static unsigned list_group(const LtrRecording *recording, const LtrStoredStep *step, Group group,
                           GArray *variables)
{
    unsigned groups = step->outcome != 0 ? 1U << GROUP_LOCAL : 0;
    if (group == GROUP_LOCAL)
        add_outcome(variables, step);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (Cursor cursor = {.recording = recording, .reference = step->scope}; advance(&cursor);) {
        if (!g_hash_table_add(names, (char *)cursor.name) || cursor.value == LTR_VALUE_UNSET)
            continue;
        groups |= 1U << cursor.group;
        if (cursor.group == group)
            variables_add(variables, cursor.name, cursor.value);
    }
    return groups;
}

GArray *variables_of_group(const LtrRecording *recording, LtrValue group)
{
    GArray *variables = variables_new();
    const LtrStoredStep *step = chunks_step(&recording->chunks, group & STEP_MASK);
    if (step != NULL)
        list_group(recording, step, (group >> GROUP_SHIFT) - 1, variables);
    return variables;
}

GArray *recording_scopes(LtrRecording *recording, int64_t index)
{
    GArray *scopes = g_array_new(FALSE, FALSE, sizeof(LtrVariableScope));
    const LtrStoredStep *step = chunks_step(&recording->chunks, index);
    unsigned groups = step != NULL ? list_group(recording, step, GROUP_COUNT, NULL) : 0;
    for (uint32_t group = 0; group < GROUP_COUNT; group++) {
        LtrVariableScope scope = {GROUP_NAMES[group], (group + 1) << GROUP_SHIFT | (uint32_t)index};
        if ((groups >> group & 1) != 0)
            g_array_append_val(scopes, scope);
    }
    return scopes;
}

LtrValue variables_find(const LtrRecording *recording, const LtrStoredStep *step, const char *name)
{
    for (Cursor cursor = {.recording = recording, .reference = step->scope}; advance(&cursor);)
        if (g_str_equal(cursor.name, name))
            return cursor.value;
    return 0;
}

static bool is_same_object(const LtrChunks *chunks, LtrValue a, LtrValue b)
{
    LtrCell first = chunks_cell(chunks, a);
    LtrCell second = chunks_cell(chunks, b);
    return cell_is_container(first) && cell_is_container(second) &&
           first.words[LTR_CONTAINER_IDENTITY] == second.words[LTR_CONTAINER_IDENTITY];
}

static bool is_worth_showing(const LtrRecording *recording, LtrValue value)
{
    LtrCell cell = chunks_cell(&recording->chunks, value);
    if (cell_is_container(cell))
        return !g_str_equal(recording_name(recording, cell.words[LTR_CONTAINER_LABEL]), "Module");
    return value != 0 && value != LTR_VALUE_UNSET && cell.kind != LTR_CELL_FUNCTION;
}

/* The call's step once the statement has run, with all its waits. */
static const LtrStoredStep *step_after(const LtrRecording *recording, int64_t index)
{
    const LtrStoredStep *step = NULL;
    do
        step = chunks_step(&recording->chunks, index = recording_next_in_call(recording, index));
    while (step != NULL && (step->state & 3) == LTR_STEP_RESUME);
    return step;
}

GArray *recording_line_values(LtrRecording *recording, int64_t index)
{
    const LtrChunks *chunks = &recording->chunks;
    GArray *variables = variables_new();
    const LtrStoredStep *step = chunks_step(chunks, index);
    if (step == NULL)
        return variables;
    if ((step->state & 3) >= LTR_STEP_RETURN) {
        add_outcome(variables, step);
        return variables;
    }
    const LtrStoredStep *next = step_after(recording, index);
    LtrCell site = chunks_cell_of(chunks, step->site, LTR_CELL_SITE, LTR_SITE_WORDS);
    for (uint32_t i = LTR_SITE_WORDS; i + 1 < site.size; i += 2) {
        const char *name = recording_name(recording, site.words[i]);
        LtrValue before = variables_find(recording, step, name);
        LtrValue after = next != NULL ? variables_find(recording, next, name) : 0;
        /* By the next step, a loop may have given the name to something else. */
        LtrValue value =
            site.words[i + 1] != 0 || is_same_object(chunks, before, after) ? after : before;
        if (is_worth_showing(recording, value))
            variables_add(variables, name, value);
    }
    return variables;
}
