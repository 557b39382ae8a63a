/* A test script as the shell reads it, and a glob of the config. */
#include "tests/fuzz/fuzz.h"

#include "common/config/glob.h"
#include "supervisor/project/shell.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(LtrGlobs) globs = globs_new((const char *[]){text}, 1, LTR_GLOB_AND_BELOW);
    (void)globs_match(globs, "src/a.test.ts");

    /* So that the script's globs list no folder but the seeds' workspace. */
    g_strdelimit(text, "/~.", '_');
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(GPtrArray) inputs = wire_list_new();
    char *inherited[] = {"A=1", "B=two words", NULL};
    g_autoptr(LtrShell) shell = shell_new(folder, inherited, inputs);
    g_free(shell_fill_in(shell, text));
    const char *cursor = text;
    for (LtrCommand *command; (command = shell_next(shell, &cursor)) != NULL;)
        command_free(command);
    return 0;
}
