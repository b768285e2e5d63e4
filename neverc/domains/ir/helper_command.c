// The command line for a plugin's C text.
#include "domains/ir/linking.h"
#include "domains/ir/pipelines.h"
#include "host/errors.h"
#include "job/job.h"
#include "job/options.h"
#include "job/paths.h"

#include <llvm-c/Core.h>

// The options of the running compile that code in the same object must agree with, or that say
// where the system's headers are.
static const char *const INHERITED[] = {
    "-target-cpu",
    "-target-feature",
    "-target-abi",
    "-mcmodel=",
    "-disable-red-zone",
    "-no-implicit-float",
    "-fcf-protection=",
    "-mbranch-target-enforce",
    "-msign-return-address=",
    "-msign-return-address-key=",
    "-mguarded-control-stack",
    "-mframe-pointer=",
    "-ffreestanding",
    "-fno-builtin",
    "-isystem",
    "-idirafter",
    NULL,
};

static const char *const ACCEPTED_PREFIXES[] = {"-D", "-U", "-I", "-std=c", "-std=gnu"};

static void add(GPtrArray *command, const char *argument) {
  g_ptr_array_add(command, g_strdup(argument));
}

static void inherit_options(GPtrArray *command, const struct job *job) {
  const char *const *arguments = job->engine.arguments;
  for (guint i = 0; i < job->options->len; i++) {
    const struct parsed_option *option = option_at(job->options, i);
    for (size_t j = 0; j < option->span && g_strv_contains(INHERITED, option->name); j++) {
      add(command, "-Xclang");
      add(command, arguments[j]);
    }
    arguments += option->span;
  }
  const char *root = options_value(job->options, "-isysroot");
  if (root)
    g_ptr_array_add(command, g_strconcat("--sysroot=", root, NULL));
}

static bool is_accepted(const char *flag) {
  for (size_t i = 0; i < G_N_ELEMENTS(ACCEPTED_PREFIXES); i++)
    if (g_str_has_prefix(flag, ACCEPTED_PREFIXES[i]))
      return strlen(flag) > strlen(ACCEPTED_PREFIXES[i]);
  return false;
}

NevercStatus ir_helper_command(LLVMModuleRef module, const char *file, NevercStringList flags,
                               GPtrArray *command) {
  add(command, paths_program());
  g_ptr_array_add(command, g_strconcat("--target=", LLVMGetTarget(module), NULL));
  add(command, ir_module_flag(module, "PIE Level")   ? "-fPIE"
               : ir_module_flag(module, "PIC Level") ? "-fPIC"
                                                     : "-fno-pic");
  const char *const fixed[] = {"--no-default-config", "-O2", "-w", "-xc", file};
  for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
    add(command, fixed[i]);
  if (job_current())
    inherit_options(command, job_current());
  for (size_t i = 0; i < flags.Count; i++) {
    if (!is_accepted(flags.Items[i]))
      return bad_argument("flags", "-D, -U, -I or -std= joined to its value", "'%s'",
                          flags.Items[i]);
    add(command, flags.Items[i]);
  }
  g_ptr_array_add(command, NULL);
  return OK;
}
