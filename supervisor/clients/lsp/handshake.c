#include "supervisor/clients/lsp/handshake.h"

#include "common/paths.h"

#define AT(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { INCREMENTAL_SYNC = 2 };

static json_object *find(const json_object *object, const char *const *keys, json_type type)
{
    for (; keys[1] != NULL; keys++)
        object = json_member(object, *keys, json_type_object);
    return json_member(object, *keys, type);
}

static bool flag(const json_object *object, const char *const *keys, bool otherwise)
{
    const json_object *value = find(object, keys, json_type_boolean);
    return value != NULL ? json_object_get_boolean(value) : otherwise;
}

static bool takes_markdown(const json_object *can)
{
    const json_object *formats =
        find(can, AT("textDocument", "hover", "contentFormat"), json_type_array);
    for (size_t i = 0; formats != NULL && i < json_object_array_length(formats); i++)
        if (g_strcmp0(json_object_get_string(json_object_array_get_idx(formats, i)), "markdown") ==
            0)
            return true;
    return false;
}

static LtrWishes wishes_of(const json_object *params)
{
    const json_object *options = json_member(params, "initializationOptions", json_type_object);
    const json_object *can = json_member(params, "capabilities", json_type_object);
    const json_object *client = json_member(params, "clientInfo", json_type_object);
    bool own_views = flag(options, AT("ownViews"), false);
    return (LtrWishes){
        .run_on_type = flag(options, AT("runOnType"), false),
        .auto_start = flag(options, AT("autoStart"), true),
        .trusted = flag(options, AT("trusted"), true),
        .own_views = own_views,
        .debugs = flag(options, AT("debugs"), own_views),
        .progress = flag(can, AT("window", "workDoneProgress"), false),
        .shows_documents = flag(can, AT("window", "showDocument", "support"), false),
        .action_literals = find(can, AT("textDocument", "codeAction", "codeActionLiteralSupport"),
                                json_type_object) != NULL,
        .is_neovim = g_strcmp0(json_member_string(client, "name"), "Neovim") == 0,
        .markdown = takes_markdown(can),
        .refreshes_lenses = flag(can, AT("workspace", "codeLens", "refreshSupport"), false),
        .refreshes_hints = flag(can, AT("workspace", "inlayHint", "refreshSupport"), false),
    };
}

static char *folder_of(const LtrCli *cli, const json_object *params, GError **error)
{
    if (cli->options->root != NULL)
        return path_absolute(cli->cwd, cli->options->root);
    const json_object *folders = json_member(params, "workspaceFolders", json_type_array);
    const char *uri = json_member_string(params, "rootUri");
    if (uri == NULL && folders != NULL)
        uri = json_member_string(json_object_array_get_idx(folders, 0), "uri");
    return uri != NULL ? g_filename_from_uri(uri, NULL, error) : g_strdup(cli->cwd);
}

static json_object *capabilities_for(const LtrWishes *wishes)
{
    json_object *sync = RPC_OBJECT({"openClose", json_object_new_boolean(true)},
                                   {"change", json_object_new_int(INCREMENTAL_SYNC)},
                                   {"save", json_object_new_boolean(true)});
    return RPC_OBJECT({"textDocumentSync", sync}, {"codeLensProvider", json_object_new_object()},
                      {"codeActionProvider", json_object_new_boolean(true)},
                      {"inlayHintProvider", json_object_new_boolean(true)},
                      {"hoverProvider", json_object_new_boolean(true)},
                      {"executeCommandProvider",
                       wishes->own_views ? NULL : RPC_OBJECT({"commands", commands_names()})});
}

json_object *handshake_take(LtrEditor *editor, const json_object *params, GError **error)
{
    LtrCli *cli = editor->cli;
    g_autofree char *folder = folder_of(cli, params, error);
    if (folder == NULL)
        return NULL;
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        error_set(error, LTR_ERROR_USAGE, "%s is not a folder", folder);
        return NULL;
    }
    cli->root = cli->options->root == NULL ? config_find_root(folder, NULL) : NULL;
    /* Editors also open folders that merely hold packages. */
    if (cli->root == NULL)
        cli->root = path_real(folder);
    if (cli->options->config != NULL)
        cli->config_file = path_absolute(cli->cwd, cli->options->config);
    editor->wishes = wishes_of(params);
    editor->documents = documents_new(cli->root, folder);
    return RPC_OBJECT(
        {"capabilities", capabilities_for(&editor->wishes)},
        {"serverInfo",
         RPC_OBJECT({"name", rpc_string("ltrctl")}, {"version", rpc_string(LTR_VERSION)},
                    {"root", rpc_string(editor->documents->shown_root)})});
}
