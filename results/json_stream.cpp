#include "results/json_stream.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostStreamDepth = 64;
/// Finding a member takes time in proportion to their number.
constexpr std::size_t kMostStreamMembers = 1000;

/// Shares its position, which the parser's SAX interface does not tell.
struct SharedCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char** at;

  reference operator*() const { return **at; }
  SharedCursor& operator++() {
    ++*at;
    return *this;
  }
  bool operator==(const SharedCursor& other) const { return *at == *other.at; }
};

/// Receives nlohmann's SAX events.
class StreamBuilder {
 public:
  StreamBuilder(std::string_view text, const std::string& file_name, const std::string& list,
                const std::function<void(const Json&)>& take)
      : text_(text), file_name_(file_name), list_(list), take_(take), at_(text.data()) {}

  Json build() {
    const char* end = text_.data() + text_.size();
    if (const std::size_t zero = text_.find('\0'); zero != std::string_view::npos) {
      fail(at_ + zero, "found a zero byte; the file must be UTF-8 text");
    }
    Json::sax_parse(SharedCursor{&at_}, SharedCursor{&end}, this, Json::input_format_t::json,
                    /*strict=*/true, /*ignore_comments=*/true);
    return std::move(root_);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) ? add(static_cast<std::int64_t>(value))
                                              : add(static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*spelling*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(Json::binary_t& /*bytes*/) { return false; }

  bool start_object(std::size_t /*count*/) { return open(Json::object()); }
  bool start_array(std::size_t /*count*/) { return open(Json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    const Json& object = open_.back().value;
    if (object.contains(name)) fail(at_, fmt::format("the key \"{}\" is repeated", name));
    if (object.size() == kMostStreamMembers) {
      fail(at_, fmt::format("an object has more than the limit of {} keys", kMostStreamMembers));
    }
    open_.back().key = name;
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const std::exception& error) {
    constexpr std::size_t kMostShown = 200;
    const std::string cause = cause_of(error);
    const std::size_t dash = cause.find(" - ");
    fail(at_,
         "this is not JSON: " + cause.substr(dash == std::string::npos ? 0 : dash + 3, kMostShown));
  }

 private:
  struct Container {
    Json value;
    /// Of the member that is being read.
    std::string key;
  };

  [[noreturn]] void fail(const char* place, const std::string& cause) const {
    throw InputError("{}:{}: {}", file_name_, 1 + std::count(text_.data(), place, '\n'), cause);
  }

  [[nodiscard]] bool is_in_list() const {
    return open_.size() == 2 && open_[0].key == list_ && open_[1].value.is_array();
  }

  bool add(Json value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (is_in_list()) {
      hand_over(value);
    } else if (Container& parent = open_.back(); parent.value.is_array()) {
      parent.value.push_back(std::move(value));
    } else {
      parent.value[parent.key] = std::move(value);
    }
    return true;
  }

  void hand_over(const Json& item) {
    const auto refuse = [&](const std::exception& error) {
      fail(item.is_structured() ? item_start_ : at_,
           fmt::format("{}[{}]: {}", list_, items_, cause_of(error)));
    };
    try {
      take_(item);
    } catch (const Error& error) {
      refuse(error);
    } catch (const Json::exception& error) {
      refuse(error);
    }
    ++items_;
  }

  bool open(Json empty) {
    if (open_.size() == kMostStreamDepth) {
      fail(at_, fmt::format("nested deeper than the limit of {} levels", kMostStreamDepth));
    }
    if (is_in_list()) item_start_ = at_;
    // An object that grows copies all that it holds.
    constexpr std::size_t kUsualMembers = 16;
    if (empty.is_object()) empty.get_ref<Json::object_t&>().reserve(kUsualMembers);
    open_.push_back({std::move(empty)});
    return true;
  }

  bool close() {
    Json value = std::move(open_.back().value);
    open_.pop_back();
    return add(std::move(value));
  }

  std::string_view text_;
  const std::string& file_name_;
  const std::string& list_;
  const std::function<void(const Json&)>& take_;
  const char* at_;
  const char* item_start_ = nullptr;
  std::size_t items_ = 0;
  std::vector<Container> open_;
  Json root_;
};

}  // namespace

Json parse_streaming(std::string_view text, const std::string& file_name, const std::string& list,
                     const std::function<void(const Json&)>& take) {
  return StreamBuilder(text, file_name, list, take).build();
}

std::string cause_of(const std::exception& error) {
  const std::string message = error.what();
  return message.starts_with("[json.") ? message.substr(message.find("] ") + 2) : message;
}

}  // namespace cltune
