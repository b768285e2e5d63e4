// What the core domain's handles point to.
#pragma once

typedef struct scope *scope_ref;
typedef struct continuation *continuation_ref;
typedef struct review *diagnostic_ref;
typedef struct project_fact *fact_ref;
typedef struct remark *optimization_remark_ref;
