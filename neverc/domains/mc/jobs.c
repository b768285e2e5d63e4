#include "domains/mc/jobs.h"

#include "engine/assembly.h"
#include "engine/emission.h"
#include "host/task.h"
#include "job/obstacles.h"
#include "job/steps.h"

bool job_text_is_assembled_later(void) {
  const struct job *job = job_current();
  return job && !job->is_final && !job_has_outside_assembler(job);
}

bool job_input_was_compiled_here(void) {
  return job_current() && job_reads_compiled_code(job_current());
}

bool emission_may_grow(void) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (each->role != ROLE_OBSERVER && phase_is_in(phase, GROUP_MC))
        return true;
  return false;
}

void assembly_note_unparsed(void) {
  if (current_task && job_current() && job_has_outside_assembler(job_current()))
    obstacle_meet(OBSTACLE_UNPARSED_INLINE_ASSEMBLY, (encounter){.name = ""});
}
