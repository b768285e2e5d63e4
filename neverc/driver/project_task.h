// The task in which the plugins check the whole project.
#pragma once

#include <stdbool.h>

// `checks_options` is for a command without jobs, in which nothing has warned of a misspelt -W.
bool project_task_run(bool checks_options);
