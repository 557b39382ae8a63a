/* drafting.c: unsaved text, which a service passes on to a guest, and which a guest runs. */
#include "supervisor/service/service.h"

#include "supervisor/drafts/overlay.h"

void service_take_draft(LtrService *service, LtrClient *client, void *request)
{
    LtrOverlay *overlay = service->context.overlay;
    bool is_draft = wire_tag(request) == LTR_TAG_DRAFT;
    if (service->drafts != NULL && is_draft) {
        drafts_take(service->drafts, client, request);
    } else if (overlay != NULL && is_draft) {
        overlay_take_draft(overlay, request);
    } else if (overlay != NULL) {
        overlay_confine(overlay, request);
        service->due = true;
    }
}

void service_tend_drafts(LtrService *service)
{
    const LtrContext *context = &service->context;
    bool live = context->serving && !service->paused && !service->stopping;
    if (service->drafts != NULL)
        drafts_tend(service->drafts, live ? service->env : NULL, service->batch != NULL);
    if (context->overlay == NULL || service->owner == NULL || service->stopping)
        return;
    g_autoptr(LtrDrafted) report = overlay_report(context->overlay, service->roster);
    if (report != NULL)
        server_reply(service->owner, report);
}
