/* The values of an expression, test by test. */
#pragma once

#include "common/wire/wire.h"
#include "supervisor/clients/ltrctl/view/screen.h"

/* Equal values in a row share a line. Of each test it shows `most_lines`, and counts the rest. */
void inspection_show(LtrScreen *screen, const LtrInspection *inspection, guint most_lines);
