/* A module's way to its step probes, which starts from its ordinary ones. */
#pragma once

#include "common/syntax/probes.h"
#include "common/syntax/steps.h"

/* It keeps its own code if it takes no probes. With `inspected`, that is evaluated on line 1. */
static inline LtrReply *steps_of(const char *code, const char *inspected)
{
    g_autoptr(LtrShape) shape = NULL;
    g_autoptr(LtrSource) source = NULL;
    LtrReply *reply = ltr_reply_new();
    if (probes_instrument(LTR_MODULE(.path = "/a.js", .code = code, .probe = true), "a.js", NULL,
                          &shape, &source, NULL))
        steps_instrument(&(LtrStepOrder){.probed = source->module,
                                         .path = "a.js",
                                         .original = code,
                                         .line = 1,
                                         .code = inspected},
                         reply);
    else
        wire_set(&reply->module, wire_ref(source->module));
    return reply;
}
