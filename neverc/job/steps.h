// How far a job takes its input, and where that input comes from.
#pragma once

#include "job/job.h"

bool job_makes_assembly(const struct job *job);
bool job_makes_ir(const struct job *job);
// Whether a compile stops, as it was asked to, with nothing that a program could be made of.
bool job_only_checks(const struct job *job);
bool job_reads_ir(const struct job *job);
// Whether it reads assembly that an earlier job has compiled.
bool job_reads_compiled_code(const struct job *job);
bool job_has_outside_assembler(const struct job *job);
