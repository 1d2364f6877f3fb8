#include "tuner/fpga/compile_flow.hpp"

#include "tuner/support/error.hpp"

namespace cltune {

FpgaFigures read_resource_report(const std::filesystem::path& path, const Board& board) {
  const FpgaFigures figures = on_board(read_report(path), board);
  for (const FpgaFigure& resource : kFpgaResources) {
    if (!(figures.*resource.member)) {
      throw Error("{} has no figure for {}", path.string(), resource.name);
    }
  }
  return figures;
}

}  // namespace cltune
