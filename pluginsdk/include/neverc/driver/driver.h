// The driver: arguments, the toolchain, inputs, jobs and dependencies.
//
// The driver's phases come in this order: raw_arguments, parsed_arguments, select_toolchain,
// build_actions and build_jobs once each, then execute_job for each job, with dependencies inside
// it when the job writes a depfile.
#ifndef NEVERC_DRIVER_DRIVER_H
#define NEVERC_DRIVER_DRIVER_H

#include "neverc/base.h"

/// Where an argument was written.
NEVERC_ENUM(NevercArgumentOrigin){
    NEVERC_ORIGIN_COMMAND_LINE = 0,
    NEVERC_ORIGIN_RESPONSE_FILE = 1,
    NEVERC_ORIGIN_CONFIGURATION_FILE = 2,
    NEVERC_ORIGIN_PLUGIN = 3,
};

/// One argument, after response and configuration files are expanded.
typedef struct NevercArgument {
  const char *Value;
  NevercArgumentOrigin Origin;
  /// The file that held it, or the ID of the plugin that added it. None for the command line.
  NEVERC_OPTIONAL const char *Source;
  /// Its number among the arguments of that source, from 1. It is 0 for a plugin's.
  uint32_t Position;
} NevercArgument;
NEVERC_LIST(NevercArgumentList, NevercArgument);

/// One option of the compiler, or one input.
typedef struct NevercCompilerOption {
  /// Clang's main spelling, such as "-o" for `--output=x` and "-std=" for `--std c11`. An input is
  /// "<input>".
  const char *Name;
  NevercStringList Values;
  /// The arguments as they were written.
  NevercStringList Arguments;
} NevercCompilerOption;
NEVERC_LIST(NevercCompilerOptionList, NevercCompilerOption);

/// What the arguments select. Search paths are in the order of the search.
typedef struct NevercToolchain {
  const char *Triple;
  NEVERC_OPTIONAL const char *Sysroot;
  /// The folder of Clang's own headers and run-time libraries.
  const char *ResourceDir;
  const char *Linker;
  NevercStringList IncludePaths;
  NevercStringList LibraryPaths;
  NevercStringList ProgramPaths;
} NevercToolchain;

/// What a search path is for.
NEVERC_ENUM(NevercSearchKind){
    /// As `-I`.
    NEVERC_SEARCH_INCLUDE = 0,
    /// As `-isystem`.
    NEVERC_SEARCH_SYSTEM_INCLUDE = 1,
    /// As `-L`.
    NEVERC_SEARCH_LIBRARY = 2,
    /// As `-B`.
    NEVERC_SEARCH_PROGRAM = 3,
};

/// An input file and what is planned for it.
typedef struct NevercInputFile {
  const char *Path;
  /// As `-x` names it, or "object" for what goes straight to the linker.
  NevercName Language;
  /// Some of "preprocessor", "precompiler", "compiler", "backend", "assembler" and "linker".
  NevercNameList Steps;
} NevercInputFile;
NEVERC_LIST(NevercInputFileList, NevercInputFile);

/// One command of the invocation.
NEVERC_HANDLE(NevercJob, Job, SESSION);
NEVERC_LIST(NevercJobList, NevercJob);

/// A file that a job writes.
typedef struct NevercJobOutput {
  /// Where it ends up.
  const char *Path;
  /// Where it is written, and can be read, until the job commits. None unless the job is running.
  NEVERC_OPTIONAL const char *StagedPath;
} NevercJobOutput;
NEVERC_LIST(NevercJobOutputList, NevercJobOutput);

/// Arguments, the toolchain, inputs, jobs and dependencies.
NEVERC_TABLE(NevercDriverAPI, DRIVER, driver.DRIVER, 1) {
  NevercTableHeader Header;

  /// All arguments but the program's name, those of plugins included.
  NEVERC_PROPERTY(arguments)
  NevercStatus (*GetArguments)(NevercFrame frame, NevercArgumentList *arguments);
  /// Appends arguments, in any phase before driver.build_jobs. At driver.raw_arguments they may be
  /// options of plugins too. Response files among them are not expanded.
  NEVERC_METHOD(add_arguments)
  NEVERC_EDITS
  NevercStatus (*AddArguments)(NevercFrame frame, NEVERC_SPREAD NevercStringList values);
  /// Inserts arguments before the one at `index`, at driver.raw_arguments.
  NEVERC_METHOD(insert_arguments)
  NEVERC_EDITS
  NevercStatus (*InsertArguments)(NevercFrame frame, uint32_t index,
                                  NEVERC_SPREAD NevercStringList values);
  /// Puts any number of arguments in the place of one, at driver.raw_arguments. None removes it.
  NEVERC_METHOD(replace_argument)
  NEVERC_EDITS
  NevercStatus (*ReplaceArgument)(NevercFrame frame, uint32_t index,
                                  NEVERC_SPREAD NevercStringList values);

  /// The compiler's options and inputs in order, from driver.parsed_arguments on.
  NEVERC_PROPERTY(compiler_options)
  NevercStatus (*GetCompilerOptions)(NevercFrame frame, NevercCompilerOptionList *options);
  /// The values of every option of this name, such as "-D". A final `=` may be left out.
  NEVERC_METHOD(compiler_option_values)
  NevercStatus (*GetCompilerOptionValues)(NevercFrame frame, const char *name,
                                          NevercStringList *values);
  /// Removes every option of this name, from driver.parsed_arguments to driver.build_actions, and
  /// says how many there were.
  NEVERC_METHOD(remove_compiler_option)
  NEVERC_EDITS
  NevercStatus (*RemoveCompilerOption)(NevercFrame frame, const char *name, uint32_t *count);

  /// The toolchain for the arguments as they now are, from driver.parsed_arguments to
  /// driver.build_jobs.
  NEVERC_PROPERTY(toolchain)
  NevercStatus (*GetToolchain)(NevercFrame frame, NevercToolchain *toolchain);
  /// Selects the target. This and the next three work wherever RemoveCompilerOption does.
  NEVERC_METHOD(set_target)
  NEVERC_EDITS
  NevercStatus (*SetTarget)(NevercFrame frame, const char *triple);
  /// Selects the folder that stands for `/` in the search for headers and libraries.
  NEVERC_METHOD(set_sysroot)
  NEVERC_EDITS
  NevercStatus (*SetSysroot)(NevercFrame frame, NevercPath path);
  /// Selects an outside linker, by its name or path.
  NEVERC_METHOD(set_linker)
  NEVERC_EDITS
  NevercStatus (*SetLinker)(NevercFrame frame, NevercPath program);
  /// Adds a folder to search after those of the command line.
  NEVERC_METHOD(add_search_path)
  NEVERC_EDITS
  NevercStatus (*AddSearchPath)(NevercFrame frame, NevercSearchKind kind, NevercPath path);

  /// The inputs that exist and the steps planned for each, wherever GetToolchain works.
  NEVERC_PROPERTY(input_files)
  NevercStatus (*GetInputFiles)(NevercFrame frame, NevercInputFileList *inputs);
  /// Adds an input after the others. Without a language, its extension decides. This and the next
  /// two work wherever RemoveCompilerOption does.
  NEVERC_METHOD(add_input_file)
  NEVERC_EDITS
  NevercStatus (*AddInputFile)(NevercFrame frame, NevercPath path,
                               NEVERC_OPTIONAL const char *language);
  /// Removes an input, and with it all its steps.
  NEVERC_METHOD(remove_input_file)
  NEVERC_EDITS
  NevercStatus (*RemoveInputFile)(NevercFrame frame, NevercPath path);
  /// Gives an input the steps of another language, as `-x` does.
  NEVERC_METHOD(set_input_language)
  NEVERC_EDITS
  NevercStatus (*SetInputLanguage)(NevercFrame frame, NevercPath path, const char *language);

  /// The jobs in order, once driver.build_jobs has planned them.
  NEVERC_PROPERTY(jobs)
  NevercStatus (*GetJobs)(NevercFrame frame, NevercJobList *jobs);
  /// The job that the frame belongs to, in any phase, or none.
  NEVERC_PROPERTY(job)
  NevercStatus (*GetCurrentJob)(NevercFrame frame, NEVERC_OPTIONAL NevercJob *job);
  /// Adds a job at driver.build_jobs, before another or else at the end. `command` starts with the
  /// program, and no shell reads it. The job is skipped if one that writes its inputs fails, and
  /// its outputs are removed if it does not succeed.
  NEVERC_METHOD(add_job)
  NEVERC_EDITS
  NevercStatus (*AddJob)(
      NevercFrame frame, NevercStringList command, NEVERC_OPTIONAL NevercStringList inputs,
      NEVERC_OPTIONAL NevercStringList outputs, NEVERC_OPTIONAL NevercJob before, NevercJob *job);
  /// Removes a job, at driver.build_jobs.
  NEVERC_METHOD(remove)
  NEVERC_EDITS
  NevercStatus (*RemoveJob)(NevercJob job);
  /// "compile", "assemble", "link", or "command" for any other program.
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetJobKind)(NevercJob job, NevercName *kind);
  /// The program and its arguments, as `-###` prints them.
  NEVERC_PROPERTY(command)
  NevercStatus (*GetJobCommand)(NevercJob job, NevercStringList *command);
  /// Replaces the program and its arguments, at driver.build_jobs.
  NEVERC_METHOD(set_command)
  NEVERC_EDITS
  NevercStatus (*SetJobCommand)(NevercJob job, NevercStringList command);
  /// The files that the job is given to read, without headers and libraries.
  NEVERC_PROPERTY(inputs)
  NevercStatus (*GetJobInputs)(NevercJob job, NevercStringList *inputs);
  /// The files that the job writes, its product first. A provider writes each to its staged path.
  NEVERC_PROPERTY(outputs)
  NevercStatus (*GetJobOutputs)(NevercJob job, NevercJobOutputList *outputs);

  /// Does the job's built-in work, for its provider, once at most. If that fails, so does the job.
  NEVERC_METHOD(run)
  NEVERC_EDITS
  NEVERC_BLOCKS
  NevercStatus (*RunJob)(NevercJob job, bool *succeeded);
  /// Every path that the running compile job has opened or looked for, whether or not it was there,
  /// the files that its options name, and the plugins' own. With the command, they decide the job's
  /// outputs.
  NEVERC_PROPERTY(files_consulted)
  NevercStatus (*GetJobFilesConsulted)(NevercJob job, NevercStringList *paths);
  /// How many warnings the running compile job has printed.
  NEVERC_PROPERTY(warning_count)
  NevercStatus (*GetJobWarningCount)(NevercJob job, uint32_t *count);
  /// A digest of the loaded plugins, their files so far and their options, for a cache's key.
  NEVERC_PROPERTY(plugin_fingerprint)
  NevercStatus (*GetPluginFingerprint)(NevercFrame frame, const char **digest);

  /// The files that the depfile will list, at driver.dependencies.
  NEVERC_PROPERTY(dependencies)
  NevercStatus (*GetDependencies)(NevercFrame frame, NevercStringList *paths);
  /// Adds a file to this job's depfile.
  NEVERC_METHOD(add_dependency)
  NEVERC_EDITS
  NevercStatus (*AddDependency)(NevercFrame frame, NevercPath path);
  /// Takes a file out of this job's depfile.
  NEVERC_METHOD(remove_dependency)
  NEVERC_EDITS
  NevercStatus (*RemoveDependency)(NevercFrame frame, NevercPath path);

  /// Whether a cache may stand in for the running job. Ask before serving a result, and again after
  /// running the job, before storing its outputs and what it printed. It is false if the job reads
  /// the clock, for instance, or if another plugin or a report needs to see it run.
  NEVERC_PROPERTY(is_cacheable)
  NevercStatus (*IsJobCacheable)(NevercJob job, bool *cacheable);
  /// Has no cache store or serve this run, for a plugin that depends on something that the compiler
  /// cannot see. Call it in `Register` or a begin hook.
  NEVERC_METHOD(bypass_caches)
  NevercStatus (*BypassCaches)(NevercScope scope);
  /// Lets `--incremental` skip the plugin's callbacks from `ir.generate` to the end of code
  /// generation. It promises that they depend only on the code that they are given, the options and
  /// the plugin's files, and that they take nothing from its other callbacks for this unit and
  /// leave nothing for later ones. Call it when registering, or when the session begins.
  NEVERC_METHOD(declare_cacheable)
  NevercStatus (*DeclareCacheable)(NevercContext context);
};

#endif
