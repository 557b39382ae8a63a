#include "supervisor/clients/lsp/consent.h"

#include "common/digest.h"
#include "common/error.h"

#include <unistd.h>

static char *note_for(const char *root)
{
    char name[LTR_DIGEST_HEX_SIZE];
    digest_to_hex(digest_string(root), name);
    return g_build_filename(g_get_user_data_dir(), "livetest", "started", name, NULL);
}

bool consent_give(const char *root, const char *project, GError **error)
{
    g_autofree char *note = note_for(root);
    g_autofree char *folder = g_path_get_dirname(note);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return error_errno(error, "cannot make %s", folder);
    return g_file_set_contents(note, project != NULL ? project : "", -1, error);
}

void consent_withdraw(const char *root)
{
    g_autofree char *note = note_for(root);
    (void)unlink(note);
}

char *consent_read(const char *root)
{
    g_autofree char *note = note_for(root);
    char *project = NULL;
    (void)g_file_get_contents(note, &project, NULL, NULL);
    return project;
}
