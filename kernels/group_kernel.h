// Sets the collectives up for kernels whose parameters are GROUP and COLLECTIVES.

#pragma once

#define CLTUNE_GROUP_SIZE GROUP
#define CLTUNE_COLLECTIVES_LOCAL COLLECTIVES_IS_LOCAL
#include "cltune/collectives.h"

#if GROUP == 1
// The hint stops Intel's compiler from spending seconds on vectorising across a lone work-item.
#define GROUP_KERNEL \
  kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(float8))) void
#else
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#endif
