#pragma once

#include "server/worker/output/shoot.h"

/* A ZIP with a file for each view and pass, and last views.json, which lists them. */
bool views_zip_write(Shoot *shoot, Sink *out);
