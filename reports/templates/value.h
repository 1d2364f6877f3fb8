enum { IMPL_UNSET, IMPL_BOOLEAN, IMPL_INTEGER, IMPL_REAL, IMPL_STRING, IMPL_LIST };

// A value of the problem file's expression language.
typedef struct impl_value {
  int kind;
  int64_t integer;  // Also the length of a string or a list.
  double real;
  const char* text;
  const struct impl_value* items;
} impl_value;

// clang-format off
#define IMPL_NO_VALUE {IMPL_UNSET, 0, 0, NULL, NULL}
#define IMPL_BOOLEAN_OF(truth) {IMPL_BOOLEAN, truth, 0, NULL, NULL}
#define IMPL_INTEGER_OF(number) {IMPL_INTEGER, number, 0, NULL, NULL}
#define IMPL_REAL_OF(number) {IMPL_REAL, 0, number, NULL, NULL}
#define IMPL_STRING_OF(text) {IMPL_STRING, sizeof(text) - 1, 0, text, NULL}
#define IMPL_LIST_OF(items, count) {IMPL_LIST, count, 0, NULL, items}
#define IMPL_TEXT(text) impl_string(text, sizeof(text) - 1)
// clang-format on

// Starts each allocation, and keeps what follows aligned.
typedef union impl_block {
  union impl_block* older;
  impl_value alignment;
} impl_block;

// What expressions read and allocate. After a failure they go on with harmless values.
typedef struct impl_scope {
  impl_value slots[IMPL_SLOTS];
  impl_block* memory;
  const char* failure;
  int is_out_of_memory;
} impl_scope;

static inline impl_value impl_integer(int64_t number) {
  const impl_value value = IMPL_INTEGER_OF(number);
  return value;
}

static inline impl_value impl_boolean(int truth) {
  const impl_value value = IMPL_BOOLEAN_OF(truth != 0);
  return value;
}

static inline impl_value impl_string(const char* text, size_t size) {
  const impl_value value = {IMPL_STRING, (int64_t)size, 0, text, NULL};
  return value;
}

static inline impl_value impl_items(const impl_value* items, int64_t count) {
  const impl_value value = IMPL_LIST_OF(items, count);
  return value;
}

static inline impl_value impl_fail(impl_scope* s, const char* cause) {
  if (!s->failure) s->failure = cause;
  return impl_integer(0);
}

static inline impl_value impl_overflow(impl_scope* s) {
  return impl_fail(s, "a result overflows a 64-bit integer");
}

static inline uint64_t impl_bits(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

static inline impl_value impl_real(impl_scope* s, double number) {
  const impl_value value = IMPL_REAL_OF(number);
  return (impl_bits(number) >> 52 & 2047) == 2047 ? impl_fail(s, "a result is not finite") : value;
}

// Zeroed, or null after a failure.
static inline void* impl_allocate(impl_scope* s, size_t bytes) {
  impl_block* block = (impl_block*)calloc(1, sizeof(impl_block) + bytes);
  if (!block) {
    s->is_out_of_memory = 1;
    impl_fail(s, "out of memory");
    return NULL;
  }
  block->older = s->memory;
  s->memory = block;
  return block + 1;
}

static inline void impl_free_until(impl_block** memory, const impl_block* kept) {
  while (*memory != kept) {
    impl_block* block = *memory;
    *memory = block->older;
    free(block);
  }
}

// Room for one more item in an array that only this function has allocated.
static inline void* impl_grow(impl_scope* s, const void* items, size_t count, size_t item_bytes) {
  void* larger;
  if (count & (count - 1)) return (void*)(uintptr_t)items;
  larger = impl_allocate(s, (count ? 2 * count : 1) * item_bytes);
  if (larger && count) memcpy(larger, items, count * item_bytes);
  return larger;
}

static inline int impl_is_integer(impl_value value) {
  return value.kind <= IMPL_INTEGER;
}

static inline int impl_is_number(impl_value value) {
  return value.kind <= IMPL_REAL;
}

static inline double impl_as_real(impl_scope* s, impl_value value) {
  if (!impl_is_number(value)) impl_fail(s, "a value is not a number");
  return value.kind == IMPL_REAL ? value.real : (double)value.integer;
}

static inline int impl_truth(impl_scope* s, impl_value value) {
  return impl_as_real(s, value) != 0;
}

static inline int64_t impl_as_integer(impl_scope* s, impl_value value) {
  if (impl_is_integer(value)) return value.integer;
  if (value.kind == IMPL_REAL && value.real >= -9223372036854775808.0 &&
      value.real < 9223372036854775808.0 && (double)(int64_t)value.real == value.real) {
    return (int64_t)value.real;
  }
  return impl_fail(s, "a value is not a 64-bit integer").integer;
}

static inline impl_value impl_as_string(impl_scope* s, impl_value value) {
  if (value.kind == IMPL_STRING) return value;
  impl_fail(s, "a value is not a string");
  return IMPL_TEXT("");
}

static inline impl_value impl_as_list(impl_scope* s, impl_value value) {
  if (value.kind == IMPL_LIST) return value;
  impl_fail(s, "a value is not a list");
  return impl_items(NULL, 0);
}

// `list` started empty.
static inline void impl_append(impl_scope* s, impl_value* list, impl_value item) {
  impl_value* items;
  if (list->integer >= 100000) impl_fail(s, "a list is too long");
  if (s->failure) return;
  items = (impl_value*)impl_grow(s, list->items, (size_t)list->integer, sizeof item);
  if (!items) return;
  items[list->integer++] = item;
  list->items = items;
}

static inline impl_value impl_list(impl_scope* s, int count, ...) {
  impl_value list = impl_items(NULL, 0);
  va_list items;
  va_start(items, count);
  while (count-- > 0) impl_append(s, &list, va_arg(items, impl_value));
  va_end(items);
  return list;
}

// Exact, even for an integer that no double holds.
static inline int impl_order_numbers(impl_value a, impl_value b) {
  if (a.kind == IMPL_REAL || b.kind == IMPL_REAL) {
    const double x = a.kind == IMPL_REAL ? a.real : (double)a.integer;
    const double y = b.kind == IMPL_REAL ? b.real : (double)b.integer;
    if (x != y || a.kind == b.kind) return (x > y) - (x < y);
    if (x == 9223372036854775808.0) return a.kind == IMPL_REAL ? 1 : -1;
    if (a.kind == IMPL_REAL) a.integer = (int64_t)x;
    if (b.kind == IMPL_REAL) b.integer = (int64_t)y;
  }
  return (a.integer > b.integer) - (a.integer < b.integer);
}

static inline int impl_equal(impl_value a, impl_value b) {
  if (impl_is_number(a) && impl_is_number(b)) return impl_order_numbers(a, b) == 0;
  if (a.kind != b.kind || a.integer != b.integer) return 0;
  for (int64_t i = 0; i < a.integer; ++i) {
    if (a.kind == IMPL_STRING ? a.text[i] != b.text[i] : !impl_equal(a.items[i], b.items[i])) {
      return 0;
    }
  }
  return 1;
}

static inline int impl_order(impl_scope* s, impl_value a, impl_value b) {
  if (impl_is_number(a) && impl_is_number(b)) return impl_order_numbers(a, b);
  if (a.kind != b.kind) return (int)impl_fail(s, "values of two kinds have no order").integer;
  for (int64_t i = 0; i < a.integer && i < b.integer; ++i) {
    if (a.kind == IMPL_STRING) {
      if (a.text[i] != b.text[i]) return (unsigned char)a.text[i] - (unsigned char)b.text[i];
    } else if (!impl_equal(a.items[i], b.items[i])) {
      return impl_order(s, a.items[i], b.items[i]);
    }
  }
  return (a.integer > b.integer) - (a.integer < b.integer);
}

// -1 if the list lacks it.
static inline int64_t impl_position(impl_value item, impl_value list) {
  for (int64_t i = 0; i < list.integer; ++i) {
    if (impl_equal(item, list.items[i])) return i;
  }
  return -1;
}

static inline int impl_in(impl_scope* s, impl_value item, impl_value whole) {
  if (whole.kind != IMPL_STRING) return impl_position(item, impl_as_list(s, whole)) >= 0;
  item = impl_as_string(s, item);
  for (int64_t i = 0; i + item.integer <= whole.integer; ++i) {
    if (impl_equal(item, impl_string(whole.text + i, (size_t)item.integer))) return 1;
  }
  return 0;
}
