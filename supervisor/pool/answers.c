#include "supervisor/pool/answers.h"

#include "common/paths.h"
#include "common/store/fresh.h"
#include "common/syntax/probes.h"
#include "supervisor/server/server.h"
#include "supervisor/store/record.h"

typedef struct {
    LtrHost *host; /* NULL once it is gone. */
    const LtrPlace *place;
    int64_t id;
    LtrQuery *query;
    LtrWitness *witness;
    LtrAnswer *earlier; /* The one whose proof went with the question. */
    LtrAnswered *answered;
    LtrAnswer answer;
    char *path;
    LtrShape *shape;
    LtrSource *source;
    GError *error;
} Asking;

static void asking_free(Asking *asking)
{
    witness_free(asking->witness);
    wire_unref(asking->earlier);
    wire_unref(asking->answered);
    wire_unref(asking->shape);
    wire_unref(asking->source);
    g_clear_error(&asking->error);
    g_free(asking->path);
    g_free(asking);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Asking, asking_free)

static bool is_asked(const LtrHost *host, const LtrQuery *query)
{
    EACH_VALUE (const Asking, asking, host->questions)
        if (asking->query == query)
            return true;
    return false;
}

/* The answer that held last, if the host may find that it stands in spite of what has changed. */
static LtrAnswer *provable_answer(LtrLedger *ledger, LtrQuery *query)
{
    const GPtrArray *answers = query->history->answers;
    LtrAnswer *last = answers->len > 0 ? answers->pdata[0] : NULL;
    bool provable = last != NULL && last->proof != NULL && fresh_answer(ledger, query) == NULL &&
                    fresh_trace_holds(ledger, last->held);
    return provable ? last : NULL;
}

void answers_ask(LtrHost *host, LtrQuery *query)
{
    if (is_asked(host, query))
        return;
    Asking *asking = g_new(Asking, 1);
    *asking = (Asking){
        .host = host,
        .place = host->context->disk->world.place,
        .id = ++host->last_question,
        .query = query,
        .earlier = wire_ref(provable_answer(host->context->ledger, query)),
        .witness = witness_new(host->context, host->process->caller_env),
    };
    /* Its resolver knows the names as of its list, so any that changed since may mislead it. */
    if (!fresh_trace_holds(host->context->ledger, host->listed_trace))
        asking->witness->since_tick = host->listed_tick;
    g_hash_table_insert(host->questions, GSIZE_TO_POINTER(asking->id), asking);
    g_autofree char *question = place_put_in(asking->place, query->history->question);
    host_request(host, LTR_QUESTION(.id = asking->id, .group = query->history->group,
                                    .question = question,
                                    .proof = asking->earlier ? asking->earlier->proof : NULL));
}

static void instrument(void *data)
{
    Asking *asking = data;
    probes_instrument(asking->answered->module, asking->path, asking->place, &asking->shape,
                      &asking->source, &asking->error);
}

static void enter_answer(void *data)
{
    g_autoptr(Asking) asking = data;
    if (asking->host == NULL)
        return;
    const LtrContext *context = asking->host->context;
    g_hash_table_remove(asking->host->questions, GSIZE_TO_POINTER(asking->id));
    if (asking->shape != NULL) {
        asking->source->place = asking->answer.place;
        store_put(context->store, LTR_TABLE_SHAPES, asking->answer.module, asking->shape);
        store_put(context->store, LTR_TABLE_SOURCES, asking->answer.module, asking->source);
    }
    if (asking->error != NULL)
        server_warn_once(context->server, asking->host->launch->name,
                         "any edit of that file reruns all tests that load it",
                         "cannot write probes into %s: %s", asking->path, asking->error->message);
    if (asking->path != NULL)
        wire_set_string(&asking->query->history->path, asking->path);
    record_answer(context->ledger, asking->query, &asking->answer);
    context_wake(context);
}

bool answers_can_serve(const LtrContext *context, const LtrAnswer *answer, const LtrSource *source)
{
    LtrDigest here = place_digest(context->disk->world.place);
    return digest_equal(answer->place, here) &&
           (source == NULL || digest_equal(source->place, here));
}

static bool has_module(const LtrContext *context, const LtrAnswer *answer)
{
    g_autoptr(LtrSource) source = store_get(context->store, LTR_TABLE_SOURCES, answer->module);
    return source != NULL && answers_can_serve(context, answer, source) &&
           store_has(context->store, LTR_TABLE_SHAPES, answer->module);
}

/* One that is of no use in another folder is bound to this one, and no proof may outlast that. */
static LtrAnswer new_answer(const Asking *asking, LtrDigest held)
{
    const LtrAnswered *answered = asking->answered;
    const LtrModule *module = answered->module;
    const char *question = asking->query->history->question;
    LtrAnswer answer = *LTR_ANSWER(.data = answered->data, .place = place_digest(asking->place),
                                   .said = place_text_digest(asking->place, answered->data));
    bool names_root = place_is_in(asking->place, question, strlen(question));
    if (names_root)
        answer.said = digest_chain(answer.said, answer.place);
    if (names_root ||
        (module != NULL && place_is_learned(asking->place, module->code, strlen(module->code)))) {
        witness_add(asking->witness, LTR_INPUT_KIND_PLACE, "");
    } else if (answered->proof != NULL) {
        answer.proof = answered->proof;
        answer.held = held;
    }
    return answer;
}

static LtrAnswer answer_of(const Asking *asking, LtrDigest held)
{
    bool same = asking->answered->same && asking->earlier != NULL;
    LtrAnswer answer = same ? *asking->earlier : new_answer(asking, held);
    if (same)
        answer.proof = asking->answered->proof;
    LtrDigest parts[] = {held, answer.held};
    answer.trace = witness_trace(asking->witness, parts, digest_equal(held, answer.held) ? 1 : 2);
    return answer;
}

void answers_take(LtrHost *host, LtrAnswered *answered)
{
    const LtrContext *context = host->context;
    Asking *asking = g_hash_table_lookup(host->questions, GSIZE_TO_POINTER(answered->id));
    if (asking == NULL || asking->answered != NULL)
        return;
    asking->answered = wire_ref(answered);
    host->answered_ms = clock_ms();
    witness_add_inputs(asking->witness, answered->inputs);
    witness_void_changed(asking->witness, NULL, NULL);
    asking->answer = answer_of(asking, node_seal(host->process));

    LtrModule *module = answered->module;
    if (module != NULL) {
        module->probe &= g_strcmp0(g_environ_getenv(context->disk->env, "LTR_PROBES"), "off") != 0;
        asking->answer.module = probes_module_digest(module, asking->place);
        asking->path = g_path_is_absolute(module->path) ? path_relative(context->root, module->path)
                                                        : g_strdup(module->path);
    }
    if (module == NULL || has_module(context, &asking->answer))
        enter_answer(asking);
    else
        threads_run(context->threads, instrument, enter_answer, asking);
}

void answers_abandon(LtrHost *host)
{
    EACH_VALUE (Asking, asking, host->questions) {
        asking->host = NULL;
        if (asking->answered == NULL)
            asking_free(asking);
    }
}
