/* The language server's state: one editor, in one workspace. Other threads use only `cli`, `rpc`
 * and `inbox`. */
#pragma once

#include "supervisor/clients/lsp/inbox.h"
#include "supervisor/clients/lsp/model.h"
#include "supervisor/clients/ltrctl/cli.h"

typedef struct LtrLink LtrLink;
typedef struct LtrPublisher LtrPublisher;

/* Its options, and what it says that it can do. */
typedef struct {
    bool run_on_type;
    bool auto_start;
    bool trusted;
    bool own_views;
    bool debugs;
    bool progress;
    bool markdown;
    bool action_literals;
    bool shows_documents;
    bool refreshes_lenses;
    bool refreshes_hints;
    bool is_neovim;
} LtrWishes;

struct LtrEditor {
    LtrCli *cli;
    LtrRpc rpc;
    LtrInbox *inbox;
    LtrWishes wishes;
    GPtrArray *errands; /* Those under way. */
    /* From `initialize` on. */
    LtrDocuments *documents;
    LtrModel *model;
    LtrPublisher *publisher;
    LtrLink *link;
    bool listens; /* It has sent `initialized`. */
    bool shut_down;
    bool ended;
};

/* Handlers of requests. Each answers, at once or later. */
void lenses_answer(LtrEditor *editor, const LtrRpcMessage *request);
void lenses_answer_actions(LtrEditor *editor, const LtrRpcMessage *request);
void hints_answer(LtrEditor *editor, const LtrRpcMessage *request);
void hover_answer(LtrEditor *editor, const LtrRpcMessage *request);
void commands_execute(LtrEditor *editor, const LtrRpcMessage *request);
void queries_results(LtrEditor *editor, const LtrRpcMessage *request);
void queries_pass_on(LtrEditor *editor, const LtrRpcMessage *request);
void queries_report(LtrEditor *editor, const LtrRpcMessage *request);

json_object *commands_names(void);

/* Starts the service if the user has done so here before, and otherwise looks for one. */
void commands_resume_session(LtrEditor *editor);
