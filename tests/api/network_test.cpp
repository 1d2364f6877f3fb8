#include <doctest/doctest.h>

#include <cltune/cltune.hpp>
#include <cmath>

#include "tuner/support/files.hpp"

namespace cltune {
namespace {

/// A short field of a protocol buffer that holds text or a message.
std::string nested_field(int number, const std::string& bytes) {
  return std::string{static_cast<char>(number * 8 + 2), static_cast<char>(bytes.size())} + bytes;
}

std::string number_field(int number, char value) {
  return {static_cast<char>(number * 8), value};
}

/// ONNX's y = Softmax(x), for floats of the shape n by 3, with the labels a, b and c.
std::string softmax_model() {
  const std::string shape =
      nested_field(1, nested_field(2, "n")) + nested_field(1, number_field(1, 3));
  const std::string type =
      nested_field(2, nested_field(1, number_field(1, 1) + nested_field(2, shape)));
  const std::string node = nested_field(1, "x") + nested_field(2, "y") + nested_field(3, "last") +
                           nested_field(4, "Softmax");
  const std::string graph = nested_field(1, node) + nested_field(2, "graph") +
                            nested_field(11, nested_field(1, "x") + type) +
                            nested_field(12, nested_field(1, "y") + type);
  return number_field(1, 8) + nested_field(7, graph) + nested_field(8, number_field(2, 13)) +
         nested_field(14, nested_field(1, "labels") + nested_field(2, "a\nb\nc"));
}

std::optional<Network> load_unless_absent(const std::filesystem::path& path) {
  try {
    return Network::load(path, NetworkOptions().batch(2));
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find("without ONNX") == std::string_view::npos) throw;
    return std::nullopt;
  }
}

}  // namespace

TEST_CASE("a network is loaded, tuned and run") {
  const TemporaryFolder folder;
  ::setenv("XDG_CACHE_HOME", folder.path().c_str(), 1);
  write_file(folder / "model.onnx", softmax_model());
  const std::optional<Network> network = load_unless_absent(folder / "model.onnx");
  if (!network) {
    MESSAGE("skipped: this build has no ONNX");
    return;
  }
  CHECK(network->inputs().at(0).shape == std::vector<std::size_t>{2, 3});
  CHECK(Network::load(folder / "model.onnx", NetworkOptions().shape("x", {5, 3}))
            .outputs()
            .at(0)
            .shape == std::vector<std::size_t>{5, 3});
  CHECK_THROWS_AS((void)Network::load(folder / "absent.onnx"), InputError);
  CHECK_THROWS_AS(Network(*network).photo_setting("crop_pct", "2"), InputError);

  Database database(folder / "results.db");
  const std::vector<Device> devices = find_devices("pocl");
  const Report report = database.sweep(*network, devices, SweepOptions().trials(1).jobs(1));
  REQUIRE(report.winners().size() == 1);

  Session session(*network, devices, database);
  CHECK_THROWS_AS(session.run(), InputError);
  CHECK_THROWS_AS((void)session.output(), InputError);
  CHECK_THROWS_AS(session.input("x", std::vector<float>(5)), InputError);
  CHECK_THROWS_AS(session.photos("x", {}), InputError);
  session.input("x", std::vector<double>{0, 0, 0, 0, std::log(8), 0}).run();
  CHECK(session.output("y").at(0) == doctest::Approx(1.0 / 3));
  CHECK(session.top(1, 1).at(0).label == "b");
  CHECK(session.top(1, 1).at(0).probability == doctest::Approx(0.8));
  CHECK(session.latency_ms(2) > 0);
  const std::vector<LayerTime> layers = session.time_layers(1);
  REQUIRE(layers.size() == 1);
  CHECK(layers[0].source == "tuned");
  CHECK(layers[0].config == report.winners()[0].config());
}

}  // namespace cltune
