#include "supervisor/clients/lsp/replay.h"

#include "common/paths.h"
#include "supervisor/clients/lsp/publisher.h"
#include "supervisor/clients/ltrctl/timeline/story.h"
#include "supervisor/clients/ltrctl/view/timeline.h"

#define STORY_FILE LTR_STATE_FOLDER "/timeline.txt"

json_object *replay_configuration(const LtrEditor *editor, const LtrScope *scope)
{
    json_object *tests = json_object_new_array();
    EACH (const char, target, scope->targets)
        json_object_array_add(tests, rpc_string(target));
    return RPC_OBJECT({"type", rpc_string("livetest-timeline")}, {"request", rpc_string("launch")},
                      {"name", rpc_string("Timeline")}, {"root", rpc_string(editor->cli->root)},
                      {"test", tests});
}

static bool write_story(const char *root, const LtrRecordingSummary *summary, GError **error)
{
    g_autoptr(LtrRecording) recording = recording_open(summary->file, error);
    g_autoptr(LtrStepFilter) filter = recording ? filter_new(root, root, NULL, NULL, error) : NULL;
    if (filter == NULL || !filter_fit(filter, recording, error))
        return false;
    filter_end_at_failure(filter, recording);
    g_autoptr(LtrScreen) screen = screen_new_text(LTR_COLORING_NONE);
    timeline_show(screen, recording, filter,
                  &(LtrTelling){root, LTR_STORY_ROWS, "`ltrctl timeline --steps` opens a fold."});
    g_autofree char *story = screen_take_text(screen);
    g_autofree char *file = path_absolute(root, STORY_FILE);
    return g_file_set_contents_full(file, story, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

void replay_open_story(LtrEditor *editor, LtrErrand *errand)
{
    const LtrRecorded *reply = errand->reply;
    if (reply == NULL || !write_story(editor->cli->root, reply->summary, &errand->error))
        return;
    if (!editor->wishes.shows_documents) {
        publisher_say(editor, LTR_SAY_INFO, "the timeline is in " STORY_FILE);
        return;
    }
    g_autofree char *uri = documents_uri(editor->documents, STORY_FILE);
    rpc_request(&editor->rpc, "window/showDocument",
                RPC_OBJECT({"uri", rpc_string(uri)}, {"takeFocus", json_object_new_boolean(true)}));
}
