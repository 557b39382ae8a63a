/* cmd_timeline.c: `ltrctl timeline` records a test, and tells what it did. */
#include "common/store/view.h"
#include "supervisor/clients/ltrctl/cmd.h"
#include "supervisor/clients/ltrctl/timeline/steps_json.h"
#include "supervisor/clients/ltrctl/timeline/story.h"
#include "supervisor/clients/ltrctl/timeline/take.h"
#include "supervisor/clients/ltrctl/view/timeline.h"

bool cmd_timeline(LtrCli *cli, GError **error)
{
    const LtrOptions *options = cli->options;
    if (options->arguments->len == 0)
        return error_set(error, LTR_ERROR_USAGE,
                         "timeline needs a test: a file, FILE:LINE or an id");
    g_autoptr(LtrScope) scope = cli_scope(cli);
    g_autoptr(LtrStepFilter) filter =
        filter_new(cli->root, scope->cwd, options->file, options->steps, error);
    g_autoptr(LtrRecording) recording =
        filter != NULL ? take_recording(cli, scope, NULL, error) : NULL;
    if (recording == NULL || !filter_fit(filter, recording, error))
        return false;
    cli->red = view_is_red(recording_summary(recording)->result);
    if (options->json) {
        steps_json_print(cli->out, recording, filter);
        return true;
    }
    filter_end_at_failure(filter, recording);
    timeline_show(cli->out, recording, filter,
                  &(LtrTelling){cli->root, options->full ? LTR_STORY_UNFOLDED : LTR_STORY_ROWS,
                                "--steps FROM-TO opens a fold, and --full all."});
    return true;
}
