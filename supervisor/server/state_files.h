/* The files in .livetest/ that others read. None of them is worth stopping the service for, so a
 * failed write is only logged. */
#pragma once

#include "common/wire/wire.h"

#define LTR_STATE_DRAFT "draft.json" /* While one of them is being replaced. */

/* Points the standard streams at service.log. */
void state_files_capture_output(const char *root);

void state_files_write_daemon(const char *root, const char *socket_path);

/* Only the first makes status.json and run.log, so that the others never get in the way of whoever
 * is deleting the folder. */
void state_files_make(const char *root, const LtrStatus *status);
void state_files_write_status(const char *root, const LtrStatus *status);
void state_files_append_log(const char *root, const GString *lines);
