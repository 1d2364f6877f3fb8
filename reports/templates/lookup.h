#define IMPL_MOST_BUILDS 16

// One lookup, which may go on after a config has failed to build.
typedef struct impl_lookup {
  impl_scope scope;
  tuned_device device;
  tuned_case values;
  // What is left for the baseline, once built kernels have shown that they take less.
  int64_t baseline_work_group;
  tuned_config refused[IMPL_MOST_BUILDS];
  int refused_count;
  const char* reason;
  // The baseline's search.
  impl_value axes[TUNED_PARAMETER_COUNT + 1];
  double bound;
  int is_found, is_cut_short;
  long visits_left;
} impl_lookup;

// About the natural logarithm of 1 + 4x, with the sign of x.
static inline double impl_scale(double x) {
  double rest = 0.25 + (x < 0 ? -x : x), doublings = 0;
  for (; rest >= 0.5; rest /= 2) ++doublings;
  return (x < 0 ? -0.693 : 0.693) * (doublings + 4 * rest - 1);
}

static inline double impl_gap(impl_scope* s, impl_value a, impl_value b) {
  const double gap = impl_scale(impl_as_real(s, a)) - impl_scale(impl_as_real(s, b));
  return gap < 0 ? -gap : gap;
}

#if TUNED_WITH_FPGA
static inline int impl_is_card_of(const tuned_entry* entry, const tuned_device* device) {
  if (strcmp(device->type, "fpga") != 0 || device->is_emulated) return 0;
  for (const char* card = entry->cards; *card; card += strcspn(card, " ") + 1) {
    char word[256];
    impl_copy_text(word, sizeof word, impl_string(card, strcspn(card, " ")));
    if (word[0] && impl_mentions(impl_c_string(device->name), word)) return 1;
  }
  return strcmp(entry->device.name, device->name) == 0;
}
#endif  // TUNED_WITH_FPGA

// TUNED_BASELINE if the entry is of no use.
static inline tuned_level impl_level_of(const impl_lookup* lookup, const tuned_entry* entry) {
  const tuned_device *ours = &lookup->device, *theirs = &entry->device;
#if TUNED_WITH_FPGA
  if (entry->cards) {
    return impl_is_card_of(entry, ours) && impl_is_same_case(&entry->values, &lookup->values, 0)
               ? TUNED_SAME_DEVICE
               : TUNED_BASELINE;
  }
#endif  // TUNED_WITH_FPGA
  if (strcmp(ours->type, theirs->type) != 0) {
    // What was prepared on a desktop is meant for an embedded device of any type.
    const int is_meant = theirs->is_imposed && ours->embedded && strcmp(ours->type, "fpga") != 0;
    return is_meant ? TUNED_SAME_TYPE : TUNED_BASELINE;
  }
  if (strcmp(ours->name, theirs->name) == 0 && strcmp(ours->runtime, theirs->runtime) == 0) {
    return TUNED_SAME_DEVICE;
  }
  if (theirs->is_emulated || strcmp(entry->source, "measured") != 0) return TUNED_BASELINE;
  if (ours->architecture[0] && strcmp(ours->architecture, theirs->architecture) == 0) {
    return TUNED_SAME_ARCHITECTURE;
  }
  return strcmp(ours->vendor, theirs->vendor) == 0 && strcmp(ours->vendor, "other") != 0
             ? TUNED_SAME_VENDOR
             : TUNED_SAME_TYPE;
}

// Compared in order: the level, other choices, the gaps in build-time values and in run-time
// values, another runtime, count of compute units or driver, and the place in the table.
typedef struct impl_rank {
  double keys[6];
} impl_rank;

static inline int impl_compare_ranks(const void* one, const void* other) {
  const double *a = ((const impl_rank*)one)->keys, *b = ((const impl_rank*)other)->keys;
  for (int i = 0; i < 6; ++i) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  }
  return 0;
}

static inline impl_rank impl_rank_of(impl_lookup* lookup, int place) {
  const tuned_entry* entry = &tuned_entries[place];
  impl_rank rank = {{0}};
  rank.keys[0] = (double)impl_level_of(lookup, entry);
  // Within a level, entries of the device's own profile go first.
  if (lookup->device.embedded != entry->device.embedded) rank.keys[0] += 0.5;
  for (const impl_field* field = impl_fields; field->refusal; ++field) {
    const impl_value ours = impl_member(&lookup->values, field);
    const impl_value theirs = impl_member(&entry->values, field);
    if (field->storage == IMPL_AS_TEXT) {
      rank.keys[1] += !impl_equal(ours, theirs);
    } else {
      rank.keys[2 + field->is_known_at_run_time] += impl_gap(&lookup->scope, ours, theirs);
    }
  }
  rank.keys[4] = 1000 * (strcmp(lookup->device.runtime, entry->device.runtime) != 0) +
                 impl_gap(&lookup->scope, impl_integer(lookup->device.compute_units),
                          impl_integer(entry->device.compute_units)) +
                 0.0001 * (strcmp(lookup->device.driver, entry->device.driver) != 0);
  rank.keys[5] = place;
  return rank;
}

// Whether it ran on this very device, which outweighs the limits that the driver reports.
static inline int impl_was_measured_on(const tuned_entry* entry, const tuned_device* device) {
  return strcmp(entry->source, "measured") == 0 && strcmp(entry->device.name, device->name) == 0 &&
         strcmp(entry->device.runtime, device->runtime) == 0 &&
         entry->device.max_work_group == device->max_work_group &&
         entry->device.local_bytes == device->local_bytes;
}

static inline void impl_raise_limits(tuned_device* device, const tuned_entry* entry) {
  if (entry->local_bytes > device->local_bytes) device->local_bytes = entry->local_bytes;
  if (entry->work_group <= device->max_work_group) return;
  for (int i = 0; i < 3; ++i) {
    if (device->max_work_items[i] >= device->max_work_group) {
      device->max_work_items[i] = entry->work_group;
    }
  }
  device->max_work_group = entry->work_group;
}

// Ends a try, and tells whether it worked.
static inline int impl_end_try(impl_lookup* lookup, const impl_block* kept) {
  const char* failure = lookup->scope.failure;
  if (failure) lookup->reason = failure;
  lookup->scope.failure = NULL;
  impl_forget_derived(&lookup->scope);
  impl_free_until(&lookup->scope.memory, kept);
  return !failure;
}

// Writes the bound config to `config` if it fits `limits` and has not been refused.
static inline void impl_accept(impl_lookup* lookup, impl_scope* s, const tuned_device* limits,
                               tuned_config* config) {
  tuned_plan plan;
  tuned_config bound;
  impl_plan_for(s, limits, &plan);
  if (s->failure) return;
  impl_plan_program(s, &plan);
  impl_write_config(s, &bound);
  for (int i = 0; i < lookup->refused_count; ++i) {
    if (memcmp(&bound, &lookup->refused[i], sizeof bound) == 0) impl_fail(s, "no config builds");
  }
  if (!s->failure) memcpy(config, &bound, sizeof bound);
}

// `choice` has its device and case.
static inline int impl_try_entry(impl_lookup* lookup, const tuned_entry* entry,
                                 tuned_choice* choice) {
  impl_scope scope, *s = &scope;
  // A bitstream was made with the facts of its board's description.
  choice->own_limits = choice->device = entry->cards ? entry->device : lookup->device;
  if (entry->cards || impl_was_measured_on(entry, &lookup->device)) {
    impl_raise_limits(&choice->own_limits, entry);
  }
  impl_open(s, &choice->device, &choice->values);
  impl_assign(s, entry->own_config);
  impl_accept(lookup, s, &choice->own_limits, &choice->config);
  impl_free_until(&s->memory, NULL);
  if (s->failure) lookup->reason = s->failure;
  if (s->is_out_of_memory) lookup->scope.is_out_of_memory = 1;
  choice->entry = s->failure ? NULL : entry;
  choice->is_same_case = !s->failure && impl_is_same_case(&entry->values, &choice->values, 1);
  return !s->failure;
}

static inline int impl_find_entry(impl_lookup* lookup, tuned_choice* choice) {
  impl_rank* ranks =
      (impl_rank*)impl_allocate(&lookup->scope, (TUNED_ENTRY_COUNT + 1) * sizeof(impl_rank));
  if (!ranks) return 0;
  for (int i = 0; i < TUNED_ENTRY_COUNT; ++i) ranks[i] = impl_rank_of(lookup, i);
  qsort(ranks, TUNED_ENTRY_COUNT, sizeof *ranks, impl_compare_ranks);
  for (int i = 0; i < TUNED_ENTRY_COUNT; ++i) {
    choice->level = (tuned_level)(int)ranks[i].keys[0];
    if (choice->level == TUNED_BASELINE) break;
    if (impl_try_entry(lookup, &tuned_entries[(int)ranks[i].keys[5]], choice)) return 1;
  }
  return 0;
}

// Looks within the bound for the config that is nearest to the baseline. Gaps are squared, so that
// two parameters each give a little before one gives a lot, and another name outweighs them all.
static inline void impl_descend(impl_lookup* lookup, tuned_choice* choice, int depth,
                                double distance) {
  impl_scope* s = &lookup->scope;
  const impl_block* kept = s->memory;
  // Without the first test, GCC warns of a negative index where there are no parameters.
  if (depth < 0 || depth >= TUNED_PARAMETER_COUNT) {
    tuned_device limits = lookup->device;
    limits.max_work_group = lookup->baseline_work_group;
    impl_accept(lookup, s, &limits, &choice->config);
    if (!impl_end_try(lookup, kept)) return;
    lookup->is_found = 1;
    lookup->bound = distance;
    return;
  }
  for (int64_t i = 0; i < lookup->axes[depth].integer && lookup->visits_left > 0; ++i) {
    const impl_value value = lookup->axes[depth].items[i], wanted = impl_baseline[depth];
    double step = impl_equal(value, wanted) ? 0 : 1000;
    if (wanted.kind == IMPL_UNSET) {
      step = 0.001 * (double)i;
    } else if (impl_is_number(value) && impl_is_number(wanted)) {
      step = impl_gap(s, value, wanted) * impl_gap(s, value, wanted);
    }
    if (distance + step >= lookup->bound) {
      lookup->is_cut_short = 1;
      continue;
    }
    --lookup->visits_left;
    s->slots[IMPL_FIRST_PARAMETER + depth] = value;
    impl_fail(s, impl_broken(s, depth + 1));
    if (impl_end_try(lookup, kept)) impl_descend(lookup, choice, depth + 1, distance + step);
  }
}

static inline int impl_find_baseline(impl_lookup* lookup, tuned_choice* choice) {
  choice->own_limits = choice->device = lookup->device;
  choice->level = TUNED_BASELINE;
  lookup->is_found = 0;
  lookup->is_cut_short = 1;
  lookup->visits_left = 4000000;
  for (double bound = 0.0005; !lookup->is_found && lookup->is_cut_short;) {
    lookup->is_cut_short = 0;
    lookup->bound = bound;
    impl_descend(lookup, choice, 0, 0);
    // Another name costs 1000, and the search among numbers then starts small again.
    const double names = 1000 * impl_truncated(bound / 1000), rest = bound - names;
    bound = rest > 500 ? names + 1000.0005 : bound + (rest < 1 ? rest : rest / 2);
  }
  return lookup->is_found;
}

static inline cl_int impl_begin_lookup(impl_lookup* lookup, const tuned_device* device,
                                       const tuned_case* values) {
  impl_scope* s = &lookup->scope;
  lookup->device = *device;
  lookup->values = *values;
  lookup->baseline_work_group = device->max_work_group;
  impl_open(s, &lookup->device, &lookup->values);
  for (int i = 0; i < TUNED_PARAMETER_COUNT && !s->failure; ++i) lookup->axes[i] = impl_axis(s, i);
  lookup->reason = s->failure;
  return impl_status(s, TUNED_INVALID_CASE);
}

// Half of the builds are kept for the baseline.
static inline cl_int impl_next_choice(impl_lookup* lookup, tuned_choice* choice) {
  memset(choice, 0, sizeof *choice);
  choice->values = lookup->values;
  if ((lookup->refused_count < IMPL_MOST_BUILDS / 2 && impl_find_entry(lookup, choice)) ||
      impl_find_baseline(lookup, choice)) {
    return CL_SUCCESS;
  }
  if (!lookup->reason) lookup->reason = "a parameter has no values";
  return lookup->scope.is_out_of_memory ? CL_OUT_OF_HOST_MEMORY : TUNED_NO_CONFIG;
}

static inline void impl_end_lookup(impl_lookup* lookup) {
  if (lookup) impl_free_until(&lookup->scope.memory, NULL);
  free(lookup);
}

// As tuned_select, for a device that need not be present.
TUNED_API cl_int tuned_select_for(tuned_choice* choice, const tuned_device* device,
                                  const tuned_case* values) {
  impl_lookup* lookup = (impl_lookup*)calloc(1, sizeof(impl_lookup));
  cl_int status = lookup ? impl_begin_lookup(lookup, device, values) : CL_OUT_OF_HOST_MEMORY;
  if (status == CL_SUCCESS) status = impl_next_choice(lookup, choice);
  if (status != CL_SUCCESS) {
    memset(choice, 0, sizeof *choice);
    choice->reason = lookup ? lookup->reason : "out of memory";
  }
  impl_end_lookup(lookup);
  return status;
}

// Picks the best config that meets the problem's constraints and the device's limits.
TUNED_API cl_int tuned_select(tuned_choice* choice, cl_device_id device, const tuned_case* values) {
  tuned_device facts;
  const cl_int status = tuned_describe_device(&facts, device);
  if (status == CL_SUCCESS) return tuned_select_for(choice, &facts, values);
  memset(choice, 0, sizeof *choice);
  choice->reason = "the device cannot be queried";
  return status;
}

TUNED_API const char* tuned_level_name(tuned_level level) {
  static const char* const names[] = {"device", "architecture", "vendor", "type", "baseline"};
  return names[level];
}
