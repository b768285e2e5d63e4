#include "domains/ir/unit_options.h"

#include "domains/ir/pipelines.h"
#include "engine/ir_linking.h"
#include "host/errors.h"
#include "host/results.h"
#include "host/task.h"
#include "job/arguments.h"
#include "job/invocation.h"
#include "job/job.h"
#include "job/paths.h"

#include <llvm-c/Core.h>

static const char RECORD[] = "neverc.options";

// Every other option of the unit is inherited. A final * stands for any text.
static const char *const NOT_INHERITED[] = {
    // What the job reads, does and writes.
    "<*", "--", "-x", "-o", "-S", "-E", "-emit-*", "-fsyntax-only", "-main-file-name", "-dumpdir",
    "-dependency-*", "-M*", "-H", "-sys-header-deps", "-module-file-deps",
    "-fdepfile-entry=", "-header-include-*", "--show-includes", "-save-temps=", "-stats-file*",
    "-print-stats", "-stack-usage-file", "-ftime-*", "-opt-record-*", "-fdump-*", "-fembed-*",
    "-flto*", "-fthin*", "-ffat-lto-objects", "-mlink-*", "-record-command-line",
    "--dependent-lib=", "--linker-option=", "-disable-free", "-clear-ast-before-backend",
    "-femit-all-decls", "-mllvm", "-v",
    // Clang's own plugins.
    "-load", "-plugin*", "-add-plugin", "-fpass-plugin=",
    // The program's macros, headers and dialect.
    "-D", "-U", "-I", "-F", "-undef", "-include*", "-imacros", "-iquote", "-iprefix", "-iwith*",
    "-ivfsoverlay", "-vfsoverlay", "-remap-file", "--embed-dir=", "-nostdsysteminc",
    "-nobuiltininc", "-fmodule*", "-fimplicit-module-maps", "-pch-*",
    "-fmacro-prefix-map=", "-source-date-epoch", "-std=", "-fgnu89-inline", "-ftrigraphs",
    "-fno-gnu-keywords", "-traditional-cpp",
    // Diagnostics and debug information.
    "-W*", "-R*", "-pedantic*", "-verify*", "-fdiagnostics-*", "-fcolor-diagnostics",
    "-fmessage-length=", "-fwarn-stack-size=", "--warning-suppression-mappings=",
    "-serialize-diagnostic-file", "-diagnostic-log-file", "-g*", "-debug*", "-fdebug-*", "-dwarf-*",
    "-split-dwarf-*", "-object-file-name=",
    // How hard the program is optimised. -Os and -Oz stay.
    "-O0", "-fno-inline*", "-finline-hint-functions",
    // Instrumentation, which is for the program and not for its instruments.
    "-fprofile-*", "-fcoverage-*", "-coverage-*", "-fmemory-profile*", "-fpseudo-probe-*",
    "-finstrument-*", "-pg", "-mfentry", "-mnop-mcount", "-mrecord-mcount", "-fxray-*",
    "-fsanitize-coverage*",
    "-fsanitize-ignorelist=", "-fsanitize-system-ignorelist=", "-fsanitize-stats",
    "-fsanitize-cfi-cross-dso", "-fexperimental-sanitize-metadata*", NULL};

// These depend on the machine, so the driver is asked for them anew.
static const char *const HEADER_SEARCH[] = {"-resource-dir", "-internal-*", "-isystem",
                                            "-idirafter",    "-isysroot",   "-iframework*",
                                            "-c-isystem",    NULL};

static bool matches(const char *const *patterns, const char *name) {
  for (; *patterns; patterns++) {
    size_t length = strcspn(*patterns, "*");
    if (strncmp(*patterns, name, length + !(*patterns)[length]) == 0)
      return true;
  }
  return false;
}

static void add_all(GPtrArray *options, const char *const *arguments, size_t count) {
  for (size_t i = 0; i < count; i++)
    ir_add_option(options, arguments[i]);
}

// Some sanitizers harden a program, and a function without them is a hole or cannot be called.
static void add_hardening(GPtrArray *options, char *const *sanitizers) {
  static const char *const HARDENING[] = {"kcfi", "shadow-call-stack", "safe-stack", "memtag-stack",
                                          NULL};
  // The link may have lowered the checks of cfi-icall already.
  bool has_cfi = !job_links(job_current());
  for (; *sanitizers; sanitizers++)
    if (g_strv_contains(HARDENING, *sanitizers) ||
        (has_cfi && g_str_equal(*sanitizers, "cfi-icall")))
      g_ptr_array_add(options, g_strconcat("-fsanitize=", *sanitizers, NULL));
}

// These macros choose the C library's ABI or harden its functions.
static bool configures_library(const struct parsed_option *option) {
  static const char *const MACROS[] = {"_FILE_OFFSET_BITS*", "_TIME_BITS*", "_FORTIFY_SOURCE*",
                                       NULL};
  return (option_is_named(option, "-D") || option_is_named(option, "-U")) &&
         matches(MACROS, option->values[0]);
}

static bool is_inherited(const struct parsed_option *option) {
  return configures_library(option) ||
         !(matches(NOT_INHERITED, option->name) || matches(HEADER_SEARCH, option->name));
}

static void inherit(GPtrArray *options, const char *const *arguments, size_t count) {
  g_autoptr(GArray) parsed = options_parse(arguments, count, OPTIONS_COMPILER);
  const char *level = "-O2";
  for (guint i = 0; i < parsed->len; i++) {
    const struct parsed_option *option = option_at(parsed, i);
    if (option_is_named(option, "-fsanitize="))
      add_hardening(options, option->values);
    else if (option_is_named(option, "-O"))
      level = strpbrk(option->values[0], "sz") ? arguments[option->first] : "-O2";
    else if (is_inherited(option))
      add_all(options, arguments + option->first, option->span);
  }
  ir_add_option(options, level);
}

static bool is_about_the_job(const struct parsed_option *option, const void *) {
  static const char *const ABOUT_CODE[] = {
      "-f*",      "-m*",        "-O*",        "-Xclang",   "--gcc-*",
      "-isystem", "-idirafter", "--sysroot=", "-isysroot", NULL};
  return !matches(ABOUT_CODE, option->name) && !configures_library(option);
}

void ir_add_driver_arguments(GPtrArray *arguments) {
  g_autoptr(GArray) kept = arguments_without(invocation.compiler_arguments, is_about_the_job, NULL);
  for (guint i = 0; i < kept->len; i++)
    ir_add_option(arguments, argument_at(kept, i)->value);
}

// What this invocation would tell -cc1, if it had a C file for the module's target.
static char **ask_driver(LLVMModuleRef module) {
  g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
  ir_add_option(command, paths_program());
  ir_add_driver_arguments(command);
  g_ptr_array_add(command, g_strconcat("--target=", LLVMGetTarget(module), NULL));
  ir_add_option(command, ir_module_flag(module, "PIE Level")   ? "-fPIE"
                         : ir_module_flag(module, "PIC Level") ? "-fPIC"
                                                               : "-fno-pic");
  const char *const fixed[] = {"--no-default-config", "-fembed-bitcode=off", "-xc", "-"};
  add_all(command, fixed, G_N_ELEMENTS(fixed));
  return engine_ir_ask_driver((const char *const *)command->pdata, command->len);
}

// Takes the first record. Returns whether it speaks for all the units that were merged.
static bool inherit_record(LLVMModuleRef module, GPtrArray *options) {
  unsigned count = LLVMGetNamedMetadataNumOperands(module, RECORD);
  LLVMValueRef *records = (LLVMValueRef *)result_alloc(count * sizeof(LLVMValueRef));
  LLVMGetNamedMetadataOperands(module, RECORD, records);
  g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
  for (int i = 0; i < LLVMGetNumOperands(records[0]); i++) {
    unsigned length;
    LLVMValueRef operand = LLVMGetOperand(records[0], i);
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    if (text)
      g_ptr_array_add(arguments, g_strndup(text, length));
  }
  inherit(options, (const char *const *)arguments->pdata, arguments->len);
  while (count > 1 && records[count - 1] == records[0])
    count--;
  return count == 1;
}

// Returns whether they are known to be the options with which the module was made.
static bool collect_options(LLVMModuleRef module, GPtrArray *options) {
  const struct job *job = job_current();
  if (LLVMGetNamedMetadataNumOperands(module, RECORD))
    return inherit_record(module, options);
  if (job->kind == JOB_COMPILE) {
    inherit(options, job->engine.arguments, job->engine.argument_count);
    // Under -save-temps, IR comes from an earlier job with the same options.
    return g_strcmp0(options_value(job->options, "-x"), "ir") != 0 || job->producers->len;
  }
  g_auto(GStrv) arguments = ask_driver(module);
  inherit(options, (const char *const *)arguments, g_strv_length(arguments));
  return false;
}

static void release_options(void *options) {
  g_clear_pointer((GPtrArray **)options, g_ptr_array_unref);
}

const GPtrArray *ir_unit_options(LLVMModuleRef module) {
  static const task_local_type type = {sizeof(GPtrArray *), release_options};
  GPtrArray **options = (GPtrArray **)task_local(&type);
  if (!*options) {
    *options = g_ptr_array_new_with_free_func(g_free);
    if (!collect_options(module, *options))
      ir_infer_options(module, *options);
  }
  return *options;
}

void ir_record_unit_options(LLVMModuleRef module) {
  if (LLVMGetNamedMetadataNumOperands(module, RECORD))
    return;
  const GPtrArray *options = ir_unit_options(module);
  LLVMContextRef context = LLVMGetModuleContext(module);
  g_autoptr(GPtrArray) texts = g_ptr_array_new();
  for (guint i = 0; i < options->len; i++)
    g_ptr_array_add(texts,
                    LLVMMDStringInContext2(context, options->pdata[i], strlen(options->pdata[i])));
  LLVMMetadataRef record =
      LLVMMDNodeInContext2(context, (LLVMMetadataRef *)texts->pdata, texts->len);
  LLVMAddNamedMetadataOperand(module, RECORD, LLVMMetadataAsValue(context, record));
}

void ir_add_header_search(LLVMModuleRef module, GPtrArray *options) {
  g_auto(GStrv) planned = ask_driver(module);
  const char *const *arguments = (const char *const *)planned;
  g_autoptr(GArray) parsed = options_parse(arguments, g_strv_length(planned), OPTIONS_COMPILER);
  for (guint i = 0; i < parsed->len; i++)
    if (matches(HEADER_SEARCH, option_at(parsed, i)->name))
      add_all(options, arguments + option_at(parsed, i)->first, option_at(parsed, i)->span);
}

NevercStatus ir_add_plugin_flags(NevercStringList flags, GPtrArray *options) {
  static const char *const ACCEPTED[] = {"-D*", "-U*", "-I*", "-std=c*", "-std=gnu*", NULL};
  for (size_t i = 0; i < flags.Count; i++) {
    if (!matches(ACCEPTED, flags.Items[i]) || !flags.Items[i][strlen("-D")])
      return bad_argument("flags", "-D, -U, -I or -std= joined to its value", "'%s'",
                          flags.Items[i]);
    ir_add_option(options, flags.Items[i]);
  }
  return OK;
}
