static inline impl_value impl_min(impl_scope* s, impl_value a, impl_value b) {
  return impl_order(s, b, a) < 0 ? b : a;
}

static inline impl_value impl_max(impl_scope* s, impl_value a, impl_value b) {
  return impl_order(s, b, a) > 0 ? b : a;
}

static inline impl_value impl_min_of(impl_scope* s, impl_value list) {
  impl_value best = impl_index(s, list = impl_as_list(s, list), impl_integer(0));
  for (int64_t i = 1; i < list.integer; ++i) best = impl_min(s, best, list.items[i]);
  return best;
}

static inline impl_value impl_max_of(impl_scope* s, impl_value list) {
  impl_value best = impl_index(s, list = impl_as_list(s, list), impl_integer(0));
  for (int64_t i = 1; i < list.integer; ++i) best = impl_max(s, best, list.items[i]);
  return best;
}

static inline impl_value impl_abs(impl_scope* s, impl_value a) {
  return impl_bits(impl_as_real(s, a)) >> 63 ? impl_negate(s, a) : impl_unary_plus(s, a);
}

static inline impl_value impl_whole(impl_scope* s, impl_value a, double rounded) {
  return impl_integer(impl_is_integer(a) ? a.integer : impl_as_integer(s, impl_real(s, rounded)));
}

static inline impl_value impl_floor(impl_scope* s, impl_value a) {
  const double x = impl_as_real(s, a), whole = impl_truncated(x);
  return impl_whole(s, a, whole - (whole > x));
}

static inline impl_value impl_ceil(impl_scope* s, impl_value a) {
  const double x = impl_as_real(s, a), whole = impl_truncated(x);
  return impl_whole(s, a, whole + (whole < x));
}

static inline impl_value impl_round(impl_scope* s, impl_value a) {
  return impl_whole(s, a, impl_rounded(impl_as_real(s, a), 1));
}

static inline int impl_is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == 0;
}

static inline impl_value impl_trimmed(impl_value a) {
  while (a.integer > 0 && impl_is_blank(a.text[a.integer - 1])) --a.integer;
  for (; a.integer > 0 && impl_is_blank(a.text[0]); ++a.text) --a.integer;
  return a;
}

static inline impl_value impl_to_int(impl_scope* s, impl_value a) {
  impl_value total = impl_integer(0);
  int is_negative;
  int64_t i;
  if (a.kind != IMPL_STRING) return impl_whole(s, a, impl_truncated(impl_as_real(s, a)));
  a = impl_trimmed(a);
  is_negative = a.integer > 0 && a.text[0] == '-';
  i = is_negative || (a.integer > 0 && a.text[0] == '+');
  do {
    const int digit = i < a.integer ? a.text[i] - '0' : -1;
    if (digit < 0 || digit > 9) return impl_fail(s, "a string is not an integer");
    total = impl_multiply(s, total, impl_integer(10));
    total = impl_add(s, total, impl_integer(is_negative ? -digit : digit));
  } while (++i < a.integer);
  return total;
}

static inline impl_value impl_to_float(impl_scope* s, impl_value a) {
  char half[16], *end;
  const char* point;
  double number;
  if (a.kind != IMPL_STRING) return impl_real(s, impl_as_real(s, a));
  a = impl_join(s, impl_trimmed(a), IMPL_TEXT(""));
  if (a.integer == 0 || strspn(a.text, "0123456789+-.eE") != (size_t)a.integer) {
    return impl_fail(s, "a string is not a number");
  }
  // strtod wants the locale's decimal point.
  snprintf(half, sizeof half, "%.1f", 0.5);
  if ((point = strchr(a.text, '.')) != NULL) {
    const impl_value head = impl_join(s, impl_string(a.text, (size_t)(point - a.text)),
                                      impl_string(half + 1, strlen(half) - 2));
    a = impl_join(s, head, impl_string(point + 1, strlen(point + 1)));
  }
  number = strtod(a.text, &end);
  return *end ? impl_fail(s, "a string is not a number") : impl_real(s, number);
}

static inline impl_value impl_sqrt(impl_scope* s, impl_value a) {
  return impl_real(s, sqrt(impl_as_real(s, a)));
}

static inline impl_value impl_log2(impl_scope* s, impl_value a) {
  return impl_real(s, log2(impl_as_real(s, a)));
}

static inline impl_value impl_len(impl_scope* s, impl_value a) {
  return impl_integer(a.kind == IMPL_STRING ? a.integer : impl_as_list(s, a).integer);
}

static inline impl_value impl_sum(impl_scope* s, impl_value list) {
  impl_value total = impl_integer(0);
  list = impl_as_list(s, list);
  for (int64_t i = 0; i < list.integer; ++i) total = impl_add(s, total, list.items[i]);
  return total;
}

static inline impl_value impl_any(impl_scope* s, impl_value list) {
  list = impl_as_list(s, list);
  for (int64_t i = 0; i < list.integer; ++i) {
    if (impl_truth(s, list.items[i])) return impl_boolean(1);
  }
  return impl_boolean(0);
}

static inline impl_value impl_all(impl_scope* s, impl_value list) {
  list = impl_as_list(s, list);
  for (int64_t i = 0; i < list.integer; ++i) {
    if (!impl_truth(s, list.items[i])) return impl_boolean(0);
  }
  return impl_boolean(1);
}

static inline impl_value impl_range(impl_scope* s, impl_value from, impl_value to, impl_value by) {
  const int64_t stop = impl_as_integer(s, to), step = impl_as_integer(s, by);
  impl_value list = impl_items(NULL, 0);
  if (step == 0) return impl_fail(s, "a range's step is 0");
  for (int64_t i = impl_as_integer(s, from); !s->failure && (step > 0 ? i < stop : i > stop);) {
    impl_append(s, &list, impl_integer(i));
    if (step > 0 ? i > INT64_MAX - step : i < INT64_MIN - step) break;
    i += step;
  }
  return list;
}

static inline impl_value impl_ceil_div(impl_scope* s, impl_value a, impl_value b) {
  a = impl_integer(impl_as_integer(s, a));
  b = impl_integer(impl_as_integer(s, b));
  return impl_integer(impl_floor_divide(s, a, b).integer + (impl_modulo(s, a, b).integer != 0));
}

static inline impl_value impl_round_up(impl_scope* s, impl_value a, impl_value b) {
  b = impl_integer(impl_as_integer(s, b));
  if (b.integer <= 0) return impl_fail(s, "round_up needs a positive multiple");
  return impl_multiply(s, impl_ceil_div(s, a, b), b);
}

static inline impl_value impl_powers_of_two(impl_scope* s, impl_value a, impl_value b) {
  const int64_t low = impl_as_integer(s, a), high = impl_as_integer(s, b);
  impl_value list = impl_items(NULL, 0);
  for (int exponent = 0; exponent < 63; ++exponent) {
    const int64_t power = (int64_t)1 << exponent;
    if (low <= power && power <= high) impl_append(s, &list, impl_integer(power));
  }
  return list;
}

static inline impl_value impl_is_power_of_two(impl_scope* s, impl_value a) {
  const int64_t x = impl_as_integer(s, a);
  return impl_boolean(x > 0 && (x & (x - 1)) == 0);
}

static inline char impl_upper(char c) {
  return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

static inline int impl_is_word(impl_value text, const char* word) {
  if ((size_t)text.integer != strlen(word)) return 0;
  for (int64_t i = 0; i < text.integer; ++i) {
    if (impl_upper(text.text[i]) != impl_upper(word[i])) return 0;
  }
  return 1;
}

typedef struct impl_element {
  const char* name;  // "i", "u" or "fp", and the bits.
  const char* opencl_name;
  size_t bytes;
} impl_element;

static const impl_element impl_elements[] = {
    {"i8", "char", 1},   {"u8", "uchar", 1},   {"i16", "short", 2},  {"u16", "ushort", 2},
    {"i32", "int", 4},   {"u32", "uint", 4},   {"i64", "long", 8},   {"u64", "ulong", 8},
    {"fp16", "half", 2}, {"fp32", "float", 4}, {"fp64", "double", 8}};

// Of a scalar type or a vector of it.
static inline const impl_element* impl_element_of(impl_scope* s, impl_value type, size_t* lanes) {
  static const int counts[] = {2, 3, 4, 8, 16};
  type = impl_as_string(s, type);
  for (size_t i = 0; i < sizeof impl_elements / sizeof *impl_elements; ++i) {
    const impl_element* element = &impl_elements[i];
    *lanes = 1;
    if (impl_is_word(type, element->name) || impl_is_word(type, element->opencl_name)) {
      return element;
    }
  }
  for (size_t i = 0; i < 5 * (sizeof impl_elements / sizeof *impl_elements); ++i) {
    char name[32];
    snprintf(name, sizeof name, "%s%d", impl_elements[i / 5].opencl_name, counts[i % 5]);
    *lanes = (size_t)counts[i % 5];
    if (impl_equal(type, impl_string(name, strlen(name)))) return &impl_elements[i / 5];
  }
  impl_fail(s, "a type is unknown");
  return impl_elements;
}

static inline impl_value impl_size_of(impl_scope* s, impl_value type) {
  size_t lanes;
  const size_t bytes = impl_element_of(s, type, &lanes)->bytes;
  return lanes == 1 ? impl_integer((int64_t)bytes) : impl_fail(s, "a type is unknown");
}
