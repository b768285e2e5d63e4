// Findings as SARIF 2.1.0.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The base of relative URIs, and the name of neverc's own fingerprint.
#define SARIF_ROOT "SRCROOT"
#define SARIF_FINGERPRINT "neverc/v1"

// The caller owns the text.
char *sarif_format(const GPtrArray *findings, bool succeeded);

// Adds the file's fixes to the findings, with whatever blocks them. Reports its own errors.
bool sarif_load_fixes(const char *path);
