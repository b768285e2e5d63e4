#include "domains/ir/subject.h"

const subject_type ir_subject_type = {"an IR module"};
