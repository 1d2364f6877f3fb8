#include "tuner/support/files.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <iterator>
#include <optional>

#include "tests/helpers/errors.hpp"
#include "tuner/support/descriptor.hpp"

namespace cltune {
namespace {

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    ::setenv(name, value, 1);
  }
  ~ScopedVariable() { old_ ? ::setenv(name_, old_->c_str(), 1) : ::unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

TEST_CASE("a written file replaces the old one and leaves no draft") {
  const TemporaryFolder folder;
  const std::string bytes = std::string(200'000, '\0') + "\r\n\xFF";
  write_file(folder / "data", bytes);
  CHECK(read_file(folder / "data") == bytes);
  write_file(folder / "data", "");
  CHECK(read_file(folder / "data").empty());
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("writing goes through links and pipes instead of replacing them") {
  const TemporaryFolder folder;
  write_file(folder / "target", "old");
  std::filesystem::create_symlink("target", folder / "link");
  write_file(folder / "link", "new");
  CHECK(read_file(folder / "target") == "new");

  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const Descriptor reader(::open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK));
  REQUIRE(reader.get() >= 0);
  write_file(folder / "pipe", "abc");
  std::string received(3, ' ');
  CHECK(::read(reader.get(), received.data(), received.size()) == 3);
  CHECK(received == "abc");
}

TEST_CASE("file errors name the file") {
  using testing::check_contains;
  using testing::error_of;
  const TemporaryFolder folder;
  write_file(folder / "four", "1234");
  CHECK(read_file(folder / "four", 4) == "1234");
  check_contains(error_of([&] { (void)read_file(folder / "four", 3); }),
                 "four is larger than the limit of 3 bytes");
  check_contains(error_of([&] { (void)read_file(folder / "absent"); }), "absent: No such file");
  check_contains(error_of([&] { (void)read_file(folder.path()); }), "Is a directory");
  check_contains(error_of([&] { write_file(folder / "no/file", "x"); }), "no/file: No such file");
}

TEST_CASE("text files lose their byte-order mark and carriage returns") {
  const TemporaryFolder folder;
  write_file(folder / "text", "\xEF\xBB\xBFx\r\ny\r");
  CHECK(read_text_file(folder / "text", 100) == "x\ny\n");
}

TEST_CASE("a temporary folder goes with its contents") {
  std::filesystem::path path;
  {
    const TemporaryFolder folder;
    path = folder.path();
    write_file(folder / "file", "x");
  }
  CHECK_FALSE(std::filesystem::exists(path));
}

TEST_CASE("the data folder follows XDG_DATA_HOME only if it is absolute") {
  const ScopedVariable home("HOME", "/home/ada");
  const ScopedVariable absolute("XDG_DATA_HOME", "/data");
  CHECK(user_data_folder() == "/data/cltune");
  const ScopedVariable relative("XDG_DATA_HOME", "data");
  CHECK(user_data_folder() == "/home/ada/.local/share/cltune");
}

}  // namespace
}  // namespace cltune
