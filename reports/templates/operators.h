// The result ends with a zero byte.
static inline impl_value impl_join(impl_scope* s, impl_value a, impl_value b) {
  const size_t size = (size_t)a.integer + (size_t)b.integer;
  char* text = (char*)impl_allocate(s, size + 1);
  if (!text) return IMPL_TEXT("");
  for (int64_t i = 0; i < a.integer; ++i) text[i] = a.text[i];
  for (int64_t i = 0; i < b.integer; ++i) text[a.integer + i] = b.text[i];
  return impl_string(text, size);
}

static inline impl_value impl_concatenate(impl_scope* s, impl_value a, impl_value b) {
  impl_value list = impl_items(NULL, 0);
  if (a.kind == IMPL_STRING) {
    b = impl_as_string(s, b);
    return a.integer + b.integer > 16384 ? impl_fail(s, "a string is too long")
                                         : impl_join(s, a, b);
  }
  b = impl_as_list(s, b);
  for (int64_t i = 0; i < a.integer; ++i) impl_append(s, &list, a.items[i]);
  for (int64_t i = 0; i < b.integer; ++i) impl_append(s, &list, b.items[i]);
  return list;
}

static inline impl_value impl_add(impl_scope* s, impl_value a, impl_value b) {
  if (!impl_is_number(a)) return impl_concatenate(s, a, b);
  if (!impl_is_integer(a) || !impl_is_integer(b)) {
    return impl_real(s, impl_as_real(s, a) + impl_as_real(s, b));
  }
  if (b.integer > 0 ? a.integer > INT64_MAX - b.integer : a.integer < INT64_MIN - b.integer) {
    return impl_overflow(s);
  }
  return impl_integer(a.integer + b.integer);
}

static inline impl_value impl_subtract(impl_scope* s, impl_value a, impl_value b) {
  if (!impl_is_integer(a) || !impl_is_integer(b)) {
    return impl_real(s, impl_as_real(s, a) - impl_as_real(s, b));
  }
  if (b.integer < 0 ? a.integer > INT64_MAX + b.integer : a.integer < INT64_MIN + b.integer) {
    return impl_overflow(s);
  }
  return impl_integer(a.integer - b.integer);
}

static inline impl_value impl_multiply(impl_scope* s, impl_value a, impl_value b) {
  const int64_t x = a.integer, y = b.integer;
  if (!impl_is_integer(a) || !impl_is_integer(b)) {
    return impl_real(s, impl_as_real(s, a) * impl_as_real(s, b));
  }
  if (x == 0 || y == 0) return impl_integer(0);
  if (x > 0 ? (y > 0 ? x > INT64_MAX / y : y < INT64_MIN / x)
            : (y > 0 ? x < INT64_MIN / y : x < INT64_MAX / y)) {
    return impl_overflow(s);
  }
  return impl_integer(x * y);
}

static inline impl_value impl_negate(impl_scope* s, impl_value a) {
  if (impl_is_integer(a)) return impl_subtract(s, impl_integer(0), a);
  return impl_real(s, -impl_as_real(s, a));
}

static inline impl_value impl_unary_plus(impl_scope* s, impl_value a) {
  return impl_is_integer(a) ? impl_integer(a.integer) : impl_real(s, impl_as_real(s, a));
}

static inline impl_value impl_invert(impl_scope* s, impl_value a) {
  return impl_integer(~impl_as_integer(s, a));
}

static inline impl_value impl_divide(impl_scope* s, impl_value a, impl_value b) {
  const double divisor = impl_as_real(s, b);
  if (divisor == 0) return impl_fail(s, "division by zero");
  return impl_real(s, impl_as_real(s, a) / divisor);
}

// Towards zero. From 2^52 on, every double is whole.
static inline double impl_truncated(double x) {
  if (!(x > -4503599627370496.0 && x < 4503599627370496.0)) return x;
  return x > -1 && x < 1 ? x * 0.0 : (double)(int64_t)x;
}

static inline double impl_rounded(double x, int ties_to_even) {
  const double whole = impl_truncated(x);
  const double rest = x < 0 ? whole - x : x - whole;
  if (rest < 0.5 || (rest == 0.5 && ties_to_even && (int64_t)whole % 2 == 0)) return whole;
  return x < 0 ? whole - 1 : whole + 1;
}

// Long division in binary, in which every subtraction is exact.
static inline double impl_real_modulo(double x, double y) {
  const double unit = y < 0 ? -y : y;
  double rest = x < 0 ? -x : x, part = unit;
  while (2 * part <= rest) part *= 2;
  for (; rest >= unit; part /= 2) {
    if (rest >= part) rest -= part;
  }
  if (rest == 0) return y * 0.0;
  if (x < 0) rest = -rest;
  return (x < 0) == (y < 0) ? rest : rest + y;
}

static inline impl_value impl_modulo(impl_scope* s, impl_value a, impl_value b) {
  const double x = impl_as_real(s, a), y = impl_as_real(s, b);
  int64_t rest;
  if (y == 0) return impl_fail(s, "division by zero");
  if (!impl_is_integer(a) || !impl_is_integer(b)) return impl_real(s, impl_real_modulo(x, y));
  rest = b.integer == -1 ? 0 : a.integer % b.integer;
  return impl_integer(rest != 0 && (x < 0) != (y < 0) ? rest + b.integer : rest);
}

static inline impl_value impl_floor_divide(impl_scope* s, impl_value a, impl_value b) {
  const double x = impl_as_real(s, a), y = impl_as_real(s, b);
  if (y == 0) return impl_fail(s, "division by zero");
  if (!impl_is_integer(a) || !impl_is_integer(b)) {
    return impl_real(s, impl_rounded((x - impl_real_modulo(x, y)) / y, 0));
  }
  if (b.integer == -1) return impl_negate(s, a);
  return impl_integer(a.integer / b.integer - (a.integer % b.integer != 0 && (x < 0) != (y < 0)));
}

static inline impl_value impl_power(impl_scope* s, impl_value a, impl_value b) {
  impl_value result = impl_integer(1);
  if (!impl_is_integer(a) || !impl_is_integer(b) || b.integer < 0) {
    return impl_real(s, pow(impl_as_real(s, a), impl_as_real(s, b)));
  }
  for (int64_t exponent = b.integer; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = impl_multiply(s, result, a);
    if (exponent > 1) a = impl_multiply(s, a, a);
  }
  return result;
}

static inline impl_value impl_shift_left(impl_scope* s, impl_value a, impl_value b) {
  const int64_t count = impl_as_integer(s, b);
  impl_value result = impl_integer(impl_as_integer(s, a));
  if (count < 0) return impl_fail(s, "a shift's count is negative");
  for (int i = 0; i < count && i < 64; ++i) result = impl_multiply(s, result, impl_integer(2));
  return result;
}

static inline impl_value impl_shift_right(impl_scope* s, impl_value a, impl_value b) {
  const int64_t x = impl_as_integer(s, a), count = impl_as_integer(s, b);
  const int64_t bits = count < 63 ? count : 63;
  if (count < 0) return impl_fail(s, "a shift's count is negative");
  return impl_integer(x < 0 ? ~(~x >> bits) : x >> bits);
}

static inline impl_value impl_bitwise(impl_value a, impl_value b, int64_t bits) {
  const int are_booleans = a.kind == IMPL_BOOLEAN && b.kind == IMPL_BOOLEAN;
  return are_booleans ? impl_boolean(bits != 0) : impl_integer(bits);
}

static inline impl_value impl_bit_and(impl_scope* s, impl_value a, impl_value b) {
  return impl_bitwise(a, b, impl_as_integer(s, a) & impl_as_integer(s, b));
}

static inline impl_value impl_bit_or(impl_scope* s, impl_value a, impl_value b) {
  return impl_bitwise(a, b, impl_as_integer(s, a) | impl_as_integer(s, b));
}

static inline impl_value impl_bit_xor(impl_scope* s, impl_value a, impl_value b) {
  return impl_bitwise(a, b, impl_as_integer(s, a) ^ impl_as_integer(s, b));
}

static inline impl_value impl_index(impl_scope* s, impl_value whole, impl_value position) {
  int64_t at = impl_as_integer(s, position);
  if (whole.kind != IMPL_STRING) whole = impl_as_list(s, whole);
  if (at < 0) at += whole.integer;
  if (at < 0 || at >= whole.integer) return impl_fail(s, "an index is out of range");
  return whole.kind == IMPL_STRING ? impl_string(whole.text + at, 1) : whole.items[at];
}
