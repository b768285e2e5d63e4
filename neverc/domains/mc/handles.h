// What the mc domain's handles point to.
#pragma once

typedef struct mc_instruction *mc_instruction_ref;
typedef const struct mc_expression *mc_expression_ref;
