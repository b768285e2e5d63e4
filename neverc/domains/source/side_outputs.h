// Files that plugins write.
#pragma once

// Commits or discards those that were written outside any job. False if a commit fails.
bool side_outputs_finish(bool succeeded);
