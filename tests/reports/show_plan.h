// Prints what a header with the prefix "t" plans, for comparison with the tuner's own plans.
#include "header.h"

static inline void show_launch(const t_launch* launch) {
  printf("%s%s", launch->is_setup ? "setup " : "", launch->kernel);
  for (cl_uint i = 0; i < launch->dimensions; ++i) {
    printf(" %zu/%zu", launch->global[i], launch->local[i]);
  }
  for (cl_uint i = 0; i < launch->argument_count; ++i) {
    const t_argument* argument = &launch->arguments[i];
    printf(" %d:", (int)argument->kind);
    if (argument->kind == T_BUFFER) printf("%d", argument->buffer);
    if (argument->kind == T_LOCAL) printf("%zu", argument->size);
    if (argument->kind == T_SAMPLER) {
      printf("%u%d%u", argument->addressing - CL_ADDRESS_NONE, argument->filter == CL_FILTER_LINEAR,
             argument->normalised);
    }
    for (size_t j = 0; argument->kind == T_VALUE && j < argument->size; ++j) {
      printf("%02x", argument->bytes[j]);
    }
  }
  printf("\n");
}

static inline void show_plan(const t_choice* choice, const t_case* values) {
  t_plan plan;
  t_layout layouts[sizeof plan.buffers / sizeof(t_layout)];
  if (t_make_plan(&plan, choice, values) != CL_SUCCESS) {
    printf("fails@");
    return;
  }
  printf("%s%s\n", plan.macros, plan.options);
  memcpy(layouts, &plan.buffers, sizeof layouts);
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; ++i) {
    printf("%s %zu", layouts[i].type, layouts[i].bytes);
    for (size_t j = 0; j < layouts[i].rank; ++j) printf(" %zu", layouts[i].shape[j]);
    printf("\n");
  }
  for (size_t i = 0; i < plan.launch_count; ++i) show_launch(&plan.launches[i]);
  printf("@");
  t_release_plan(&plan);
}
