// The fewest digits that read back as the same number, whatever the locale.
static inline impl_value impl_real_text(impl_scope* s, double number) {
  char printed[48], digits[24] = {0}, text[64];
  const char* c = printed;
  size_t size = 0;
  int count = 0, exponent, point;
  for (int precision = 0; precision <= 16; ++precision) {
    snprintf(printed, sizeof printed, "%.*e", precision, number);
    if (strtod(printed, NULL) == number) break;
  }
  if (*c == '-') text[size++] = '-';
  for (; *c != 'e'; ++c) {
    if (*c >= '0' && *c <= '9' && count < 17) digits[count++] = *c;
  }
  exponent = atoi(c + 1);
  point = exponent >= -4 && exponent < 16 ? exponent : 0;
  if (point == exponent && count < point + 2) count = point + 2;
  for (int i = point < 0 ? point : 0; i < count; ++i) {
    text[size++] = i >= 0 && digits[i] ? digits[i] : '0';
    if (i == point && i + 1 < count) text[size++] = '.';
  }
  if (point != exponent) size += (size_t)snprintf(text + size, 16, "e%+03d", exponent);
  return impl_join(s, impl_string(text, size), IMPL_TEXT(""));
}

static inline impl_value impl_macro_text(impl_scope* s, impl_value value) {
  impl_value text = IMPL_TEXT("");
  if (value.kind == IMPL_STRING) return value;
  if (value.kind == IMPL_REAL) return impl_real_text(s, value.real);
  if (value.kind != IMPL_LIST) {
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)value.integer);
    return impl_join(s, text, impl_string(digits, strlen(digits)));
  }
  // By halves, so that a long list is not copied for each item.
  if (value.integer < 2) return value.integer ? impl_macro_text(s, value.items[0]) : text;
  text = impl_macro_text(s, impl_items(value.items, value.integer / 2));
  value = impl_items(value.items + value.integer / 2, value.integer - value.integer / 2);
  return impl_join(s, impl_join(s, text, IMPL_TEXT(", ")), impl_macro_text(s, value));
}

// Adds a line to `macros`. A value such as local also defines NAME_IS_LOCAL.
static inline void impl_define(impl_scope* s, impl_value* macros, impl_value name,
                               impl_value value) {
  const impl_value text = impl_macro_text(s, value);
  const impl_value start = impl_join(s, IMPL_TEXT("#define "), name);
  impl_value line = impl_join(s, impl_join(s, start, IMPL_TEXT(" ")), text);
  char* upper = (char*)impl_allocate(s, (size_t)text.integer);
  int is_name = value.kind == IMPL_STRING && text.integer > 0;
  if (!upper) return;
  for (int64_t i = 0; i < text.integer; ++i) {
    const char c = upper[i] = impl_upper(text.text[i]);
    if (c == '\n' || c == '\r' || c == 0 || (c == '\\' && i + 1 == text.integer)) {
      impl_fail(s, "a value would not stay on the line of its #define");
    }
    is_name = is_name && ((c >= 'A' && c <= 'Z') || c == '_' || (i > 0 && c >= '0' && c <= '9'));
  }
  if (is_name) {
    line = impl_join(s, impl_join(s, line, IMPL_TEXT("\n")), start);
    line = impl_join(s, line, IMPL_TEXT("_IS_"));
    line = impl_join(s, line, impl_string(upper, (size_t)text.integer));
    line = impl_join(s, line, IMPL_TEXT(" 1"));
  }
  *macros = impl_join(s, *macros, impl_join(s, line, IMPL_TEXT("\n")));
}
