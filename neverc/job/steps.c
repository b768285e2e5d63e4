#include "job/steps.h"

#include "job/options.h"

bool job_makes_assembly(const struct job *job) {
  if (job->kind == JOB_ASSEMBLE)
    return g_str_equal(options_value(job->options, "-filetype") ?: "asm", "asm");
  return options_have(job->options, "-S");
}

bool job_makes_ir(const struct job *job) {
  return options_have_any(job->options, (const char *[]){"-emit-llvm", "-emit-llvm-bc", NULL});
}

bool job_only_checks(const struct job *job) {
  static const char *const PRODUCTS[] = {"-emit-obj", "-emit-pch", "-emit-module", NULL};
  return !job_makes_assembly(job) && !job_makes_ir(job) &&
         !options_have_any(job->options, PRODUCTS);
}

bool job_reads_ir(const struct job *job) {
  return g_strcmp0(options_value(job->options, "-x"), "ir") == 0;
}

bool job_reads_compiled_code(const struct job *job) {
  for (size_t i = 0; i < job->producers->len; i++)
    if (job_makes_assembly(job->producers->pdata[i]))
      return true;
  return false;
}

bool job_has_outside_assembler(const struct job *job) {
  return options_have(job->options, "-fno-integrated-as");
}
