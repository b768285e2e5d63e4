#pragma once

typedef struct job *job_ref;
