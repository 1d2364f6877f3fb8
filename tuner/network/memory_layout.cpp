#include "tuner/network/memory_layout.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

bool is_launch_argument(const Plan& plan, std::size_t buffer, bool of_setup) {
  return std::ranges::any_of(plan.launches, [&](const Launch& launch) {
    return launch.is_setup == of_setup &&
           std::ranges::count(launch.arguments, static_cast<int>(buffer), &Argument::buffer) > 0;
  });
}

class BlockAssigner {
 public:
  BlockAssigner(const Network& network, const std::vector<const Plan*>& plans)
      : network_(network),
        plans_(plans),
        last_use_(network.tensors.size()),
        is_read_in_runs_(network.tensors.size()) {
    layout_.of_tensors.resize(network.tensors.size());
    for (std::size_t place = 0; place < plans.size(); ++place) note_uses(place);
  }

  MemoryLayout assign() {
    for (const auto* ports : {&network_.inputs, &network_.outputs}) {
      for (const Port& port : *ports) give_own_block(port.tensor);
    }
    for (std::size_t place = 0; place < plans_.size(); ++place) assign_layer(place);
    return std::move(layout_);
  }

 private:
  /// A block that others may use after the given layer.
  struct Loan {
    std::size_t block = 0;
    std::size_t until = 0;
  };

  void note_uses(std::size_t place) {
    const Layer& layer = network_.layers[place];
    const Plan& plan = *plans_[place];
    for (std::size_t i = 0; i < plan.buffers.size(); ++i) {
      const BufferPlan& buffer = plan.buffers[i];
      if (buffer.role == BufferRole::scratch) continue;
      const auto bound = layer.tensors.find(buffer.name);
      if (bound == layer.tensors.end() || buffer.image.channels > 0 ||
          network_.tensors.at(bound->second).type != buffer.type ||
          network_.tensors[bound->second].count < buffer.count()) {
        throw Error("layer \"{}\" has no tensor that fits the buffer \"{}\" of {}", layer.name,
                    buffer.name, layer.problem);
      }
      last_use_[bound->second] = place;
      if (is_launch_argument(plan, i, false)) is_read_in_runs_[bound->second] = true;
    }
  }

  [[nodiscard]] std::size_t bytes_of(std::size_t tensor) const {
    return network_.tensors[tensor].count * size_of(network_.tensors[tensor].type);
  }

  std::size_t add_block(std::size_t bytes, bool is_staging = false) {
    layout_.blocks.push_back({bytes, is_staging});
    return layout_.blocks.size() - 1;
  }

  void give_own_block(std::size_t tensor) {
    if (!layout_.of_tensors[tensor]) layout_.of_tensors[tensor] = add_block(bytes_of(tensor));
  }

  /// The smallest free block that is large enough; else the largest, which grows.
  std::size_t borrow(std::size_t bytes, std::size_t from, std::size_t until, bool is_staging) {
    const auto misfit = [&](const Loan& loan) {
      const std::size_t size = layout_.blocks[loan.block].bytes;
      return std::pair(size < bytes, size < bytes ? bytes - size : size - bytes);
    };
    Loan* best = nullptr;
    for (Loan& loan : loans_) {
      if (loan.until >= from || layout_.blocks[loan.block].is_staging != is_staging) continue;
      if (best == nullptr || misfit(loan) < misfit(*best)) best = &loan;
    }
    if (best == nullptr) best = &loans_.emplace_back(Loan{add_block(0, is_staging)});
    best->until = until;
    std::size_t& size = layout_.blocks[best->block].bytes;
    size = std::max(size, bytes);
    return best->block;
  }

  std::size_t block_of_tensor(std::size_t tensor, std::size_t place) {
    std::optional<std::size_t>& block = layout_.of_tensors[tensor];
    if (block) return *block;
    const std::size_t bytes = bytes_of(tensor);
    if (!network_.tensors[tensor].constant) {
      return block.emplace(borrow(bytes, place, last_use_[tensor], false));
    }
    return is_read_in_runs_[tensor] ? block.emplace(add_block(bytes))
                                    : borrow(bytes, place, place, true);
  }

  std::size_t block_of_scratch(std::size_t place, std::size_t buffer) {
    const std::size_t bytes = plans_[place]->buffers[buffer].bytes();
    if (bytes == 0) return empty_block_ ? *empty_block_ : empty_block_.emplace(add_block(0));
    return is_launch_argument(*plans_[place], buffer, true) ? add_block(bytes)
                                                            : borrow(bytes, place, place, false);
  }

  void assign_layer(std::size_t place) {
    const std::vector<BufferPlan>& buffers = plans_[place]->buffers;
    std::vector<std::size_t>& blocks = layout_.of_layers.emplace_back(buffers.size());
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      blocks[i] = buffers[i].role == BufferRole::scratch
                      ? block_of_scratch(place, i)
                      : block_of_tensor(network_.layers[place].tensors.at(buffers[i].name), place);
    }
  }

  const Network& network_;
  const std::vector<const Plan*>& plans_;
  std::vector<std::size_t> last_use_;
  std::vector<bool> is_read_in_runs_;
  std::vector<Loan> loans_;
  std::optional<std::size_t> empty_block_;
  MemoryLayout layout_;
};

}  // namespace

std::size_t MemoryLayout::bytes(bool with_staging) const {
  std::size_t total = 0;
  for (const Block& block : blocks) total += with_staging || !block.is_staging ? block.bytes : 0;
  return total;
}

MemoryLayout lay_out_memory(const Network& network, const std::vector<const Plan*>& plans) {
  return BlockAssigner(network, plans).assign();
}

void check_memory(const Network& network, const MemoryLayout& layout, const Target& target) {
  const auto check = [&](std::size_t bytes, std::int64_t most, const char* what) {
    if (std::cmp_less_equal(bytes, most)) return;
    throw InputError(
        "{} needs {} {}, and {} allows {}\na smaller batch or input, or fp16, needs less",
        network.name, format_bytes(bytes), what, target.name, format_bytes(most));
  };
  check(layout.bytes(true), target.global_bytes, "of device memory");
  for (const MemoryLayout::Block& block : layout.blocks) {
    check(block.bytes, target.max_buffer_bytes, "in one buffer");
  }
}

}  // namespace cltune
