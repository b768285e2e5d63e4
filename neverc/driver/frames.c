#include "driver/frames.h"

#include "driver/execution.h"
#include "job/invocation.h"
#include "slots/driver.h"

static const subject_type invocation_subject = {"the command line"};

static const char *const JOB_KINDS[] = {
    [JOB_COMPILE] = "compile",
    [JOB_ASSEMBLE] = "assemble",
    [JOB_LINK] = "link",
    [JOB_COMMAND] = "command",
};

const char *driver_job_kind(const struct job *job) {
  if (job->kind != JOB_COMMAND)
    return JOB_KINDS[job->kind];
  if (job->command.links)
    return JOB_KINDS[JOB_LINK];
  return JOB_KINDS[job->command.assembles ? JOB_ASSEMBLE : JOB_COMMAND];
}

NevercStatus driver_check_job_kind(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(JOB_KINDS); i++)
    if (g_str_equal(name, JOB_KINDS[i]))
      return OK;
  return unknown_name("job kind", name, JOB_KINDS, G_N_ELEMENTS(JOB_KINDS));
}

phase_event driver_invocation_event(phase_id phase) {
  return (phase_event){.phase = phase, .type = &invocation_subject, .subject = &invocation};
}

static NevercHandle job_handle(const phase_event *event, bool output) {
  return output ? NEVERC_NO_HANDLE : NEVERC_ANY(seal_job(event->subject));
}

phase_event driver_job_event(phase_id phase, struct job *job) {
  return (phase_event){.phase = phase,
                       .type = &job_subject,
                       .subject = job,
                       .label = driver_job_kind(job),
                       .handle = job_handle};
}
