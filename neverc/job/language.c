#include "job/language.h"

#include "job/options.h"

#include <string.h>

const char *job_foreign_language(const struct job *job) {
  static const char *const NOT_FOREIGN[] = {
      "c",   "c-header",           "cpp-output", "c-header-cpp-output", "assembler-with-cpp", "ir",
      "ast", "precompiled-header", NULL};
  const char *type = job->kind == JOB_COMPILE ? options_value(job->options, "-x") : NULL;
  if (!type || g_strv_contains(NOT_FOREIGN, type))
    return NULL;
  if (g_str_has_prefix(type, "obj"))
    return strstr(type, "++") ? "Objective-C++" : "Objective-C";
  return g_str_has_prefix(type, "c++") || g_str_equal(type, "pcm") ? "C++" : type;
}
