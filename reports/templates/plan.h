TUNED_API tuned_case tuned_default_case(void) {
  return impl_default_case;
}

static inline impl_value impl_member(const tuned_case* values, const impl_field* field) {
  const char* at = (const char*)values + field->offset;
  impl_value value = impl_integer(0);
  if (field->storage == IMPL_AS_INTEGER) {
    memcpy(&value.integer, at, sizeof value.integer);
  } else if (field->storage == IMPL_AS_REAL) {
    memcpy(&value.real, at, sizeof value.real);
    value.kind = (impl_bits(value.real) >> 52 & 2047) == 2047 ? IMPL_LIST : IMPL_REAL;
  } else {
    const char* text;
    memcpy(&text, at, sizeof text);
    value = text ? impl_c_string(text) : impl_items(NULL, 0);
  }
  return value;
}

// Binds the device's facts and the case, and checks what needs no config. The case's texts are
// replaced with the header's own, so that the caller's need not last.
static inline void impl_open(impl_scope* s, const tuned_device* device, tuned_case* values) {
  impl_value* slot = &s->slots[IMPL_FIRST_FIELD];
  memset(s, 0, sizeof *s);
  impl_bind_device(s, device);
  for (const impl_field* field = impl_fields; field->refusal; ++field, ++slot) {
    *slot = impl_member(values, field);
    if (field->spellings.kind == IMPL_LIST) {
      const int64_t at = impl_position(*slot, field->spellings);
      *slot = at < 0 ? impl_fail(s, field->refusal) : field->choices.items[at];
      if (at < 0 || field->storage != IMPL_AS_TEXT) continue;
      *(const char**)(void*)((char*)values + field->offset) = field->spellings.items[at].text;
    } else if (slot->integer < field->least || slot->integer > field->most) {
      impl_fail(s, field->refusal);
    }
  }
  if (!s->failure) impl_fail(s, impl_broken(s, 0));
}

static inline cl_int impl_status(const impl_scope* s, cl_int error) {
  return s->is_out_of_memory ? CL_OUT_OF_HOST_MEMORY : s->failure ? error : CL_SUCCESS;
}

static inline void impl_forget_derived(impl_scope* s) {
  for (int i = IMPL_FIRST_PARAMETER + TUNED_PARAMETER_COUNT; i < IMPL_SLOTS; ++i) {
    s->slots[i].kind = IMPL_UNSET;
  }
}

static inline impl_value impl_axis(impl_scope* s, int parameter) {
  const impl_value listed = impl_parameter_values(s, parameter);
  return listed.kind == IMPL_LIST ? listed : impl_list(s, 1, listed);
}

// Binds a config, and checks the constraints on it.
static inline void impl_assign(impl_scope* s, const impl_value* config) {
  impl_forget_derived(s);
  for (int i = 0; i < TUNED_PARAMETER_COUNT && !s->failure; ++i) {
    const impl_value axis = impl_axis(s, i);
    const int64_t at = impl_position(config[i], axis);
    s->slots[IMPL_FIRST_PARAMETER + i] =
        at < 0 ? impl_fail(s, "a parameter's value is not allowed in this case") : axis.items[at];
    if (!s->failure) impl_fail(s, impl_broken(s, i + 1));
  }
}

static inline const tuned_layout* impl_layout(const tuned_plan* plan, const impl_buffer* buffer) {
  return (const tuned_layout*)(const void*)((const char*)&plan->buffers + buffer->layout_offset);
}

// 0 if the driver chooses.
static inline double impl_work_group(const tuned_launch* launch) {
  double items = 1;
  for (cl_uint i = 0; i < launch->dimensions; ++i) items *= (double)launch->local[i];
  return items;
}

// Plans the buffers and launches of the bound config, and checks that the device can take them.
static inline void impl_plan_for(impl_scope* s, const tuned_device* device, tuned_plan* plan) {
  memset(plan, 0, sizeof *plan);
  if (s->failure) return;
  impl_plan_buffers(s, plan);
  impl_plan_launches(s, plan);
  for (const impl_buffer* buffer = impl_buffers; buffer->missing; ++buffer) {
    if (buffer->is_scratch && device->max_buffer_bytes > 0 &&
        (int64_t)impl_layout(plan, buffer)->bytes > device->max_buffer_bytes) {
      impl_fail(s, "a scratch buffer is too large for the device");
    }
  }
  for (size_t i = 0; i < plan->launch_count; ++i) {
    const tuned_launch* launch = &plan->launches[i];
    int fits = impl_work_group(launch) <= (double)device->max_work_group;
    for (int side = 0; side < 3; ++side) {
      fits = fits && (int64_t)launch->local[side] <= device->max_work_items[side];
    }
    if (!fits) impl_fail(s, "the work-group is too large for the device");
    if ((int64_t)launch->local_bytes > device->local_bytes) {
      impl_fail(s, "the device has too little local memory");
    }
  }
}

// With `all` 0, run-time values may differ.
static inline int impl_is_same_case(const tuned_case* one, const tuned_case* other, int all) {
  for (const impl_field* field = impl_fields; field->refusal; ++field) {
    if (field->is_known_at_run_time && !all) continue;
    if (!impl_equal(impl_member(one, field), impl_member(other, field))) return 0;
  }
  return 1;
}

// Copies the bound config.
static inline void impl_write_config(impl_scope* s, tuned_config* config) {
  memset(config, 0, sizeof *config);
  for (int i = 0; i < TUNED_PARAMETER_COUNT && !s->failure; ++i) {
    const impl_value value = s->slots[IMPL_FIRST_PARAMETER + i];
    const impl_value text = impl_macro_text(s, value);
    tuned_setting* setting = (tuned_setting*)(void*)((char*)config + impl_setting_offsets[i]);
    if (text.integer >= IMPL_TEXT_SIZE) impl_fail(s, "a parameter's value is too long");
    impl_copy_text(setting->text, sizeof setting->text, text);
    setting->own_kind = value.kind;
    if (!impl_is_number(value)) continue;
    setting->real = impl_as_real(s, value);
    setting->integer = value.integer;
    if (value.kind == IMPL_REAL && value.real > -9e18 && value.real < 9e18) {
      setting->integer = (int64_t)value.real;
    }
  }
}

TUNED_API void tuned_release_plan(tuned_plan* plan) {
  impl_free_until(&plan->own_memory, NULL);
  memset(plan, 0, sizeof *plan);
}

// Works out the macros, buffer sizes and launches of a choice. `values` may differ from the
// choice's own in what is known at run time, or be null. A plan that failed needs no release.
TUNED_API cl_int tuned_make_plan(tuned_plan* plan, const tuned_choice* choice,
                                 const tuned_case* values) {
  impl_scope scope, *s = &scope;
  impl_value config[TUNED_PARAMETER_COUNT + 1] = {IMPL_NO_VALUE};
  tuned_case own = values ? *values : choice->values;
  cl_int error = TUNED_INVALID_CASE;
  impl_open(s, &choice->device, &own);
  if (!impl_is_same_case(&own, &choice->values, 0)) {
    impl_fail(s, "a value that is compiled into the kernel has changed; build it again");
  }
  if (!s->failure) error = TUNED_NO_CONFIG;
  for (int i = 0; i < TUNED_PARAMETER_COUNT; ++i) {
    const tuned_setting* setting =
        (const tuned_setting*)(const void*)((const char*)&choice->config + impl_setting_offsets[i]);
    config[i] = setting->own_kind == IMPL_STRING ? impl_c_string(setting->text)
                : setting->own_kind == IMPL_REAL ? impl_real(s, setting->real)
                                                 : impl_integer(setting->integer);
  }
  impl_assign(s, config);
  impl_plan_for(s, &choice->own_limits, plan);
  if (!s->failure) impl_plan_program(s, plan);
  plan->own_memory = s->memory;
  if (s->failure) tuned_release_plan(plan);
  plan->reason = s->failure;
  return impl_status(s, error);
}
