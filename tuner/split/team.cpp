#include "tuner/split/team.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "tuner/device/drivers.hpp"

namespace cltune {

void load_only_drivers_of(const std::vector<Device>& devices) {
  std::vector<std::string> libraries;
  for (const Device& device : devices) {
    if (std::ranges::count(libraries, device.library) == 0) libraries.push_back(device.library);
  }
  load_only_drivers(libraries);
}

Team::Team(std::vector<Device> devices, std::vector<BufferPlan> buffers,
           std::vector<std::size_t> banded)
    : devices_(std::move(devices)),
      buffers_(std::move(buffers)),
      banded_(std::move(banded)),
      pinner_(std::ranges::find(devices_, false, &Device::runs_on_host) - devices_.begin()),
      members_(devices_.size()) {
  memory_.reserve(buffers_.size());
  for (const BufferPlan& buffer : buffers_) {
    memory_.push_back(buffer.role == BufferRole::scratch ? nullptr : allocate_host(buffer.bytes()));
  }
}

Team::~Team() {
  for (const auto& opened : members_) {
    try {
      if (opened) opened->runtime.finish();
    } catch (const Error&) {
      // A device that has failed is no longer using the host's memory either.
      continue;
    }
  }
}

Team::Member& Team::member(std::size_t device) {
  if (!members_.at(device)) members_[device] = std::make_unique<Member>(devices_[device]);
  return *members_[device];
}

std::shared_ptr<std::byte> Team::allocate_host(std::size_t bytes) {
  if (pinner_ < devices_.size()) return member(pinner_).transfers.allocate_pinned(bytes);
  static constexpr std::align_val_t kPage{4096};
  return {static_cast<std::byte*>(::operator new(bytes, kPage)),
          [](std::byte* start) { ::operator delete(start, kPage); }};
}

std::span<std::byte> Team::memory(std::size_t place) const {
  return {memory_[place].get(), memory_[place] ? buffers_[place].bytes() : 0};
}

std::span<std::byte> Team::window(const Band& band, std::size_t place) const {
  const std::size_t row = buffers_[place].is_output() ? band.output_row : band.input_row;
  return memory(place).subspan(row * row_bytes(buffers_[place]), band.plan.buffers[place].bytes());
}

bool Team::can_wrap(const Band& band, std::size_t place) const {
  const auto address = reinterpret_cast<std::uintptr_t>(window(band, place).data());
  return devices_[band.device].runs_on_host() && address % HostTransfers::kAlignment == 0;
}

DeviceBuffer Team::band_buffer(const Band& band, std::size_t place, bool is_in_place) {
  Member& own = member(band.device);
  const std::span<std::byte> host = window(band, place);
  if (is_in_place) return own.transfers.wrap(host);
  DeviceBuffer& shared = own.shared[place];
  if (shared.bytes < host.size()) shared = own.runtime.allocate(host.size());
  return {shared.memory, host.size()};
}

void Team::plan_output(const Band& band, std::size_t place, const Band* resident, Task& task) {
  const std::size_t size = row_bytes(buffers_[place]);
  const auto transfer_of = [&](std::size_t first, std::size_t end) {
    return Transfer{place, (first - band.output_row) * size,
                    memory(place).subspan(first * size, (end - first) * size)};
  };
  const std::size_t first = band.first_row;
  const std::size_t end = first + band.rows;
  const bool is_in_place = &band == resident && can_wrap(band, place);
  task.buffers.push_back(band_buffer(band, place, is_in_place));
  if (resident == nullptr || &band == resident) {
    task.outputs.emplace_back(transfer_of(first, end)).is_in_place = is_in_place;
    return;
  }
  const std::size_t seam_first = std::clamp(resident->output_row, first, end);
  const std::size_t seam_end =
      std::clamp(resident->output_row + resident->plan.buffers[place].shape[0], first, end);
  if (first < seam_first) task.outputs.push_back(transfer_of(first, seam_first));
  if (seam_end < end) task.outputs.push_back(transfer_of(seam_end, end));
  if (seam_first == seam_end) return;
  Transfer& detour = task.outputs.emplace_back(transfer_of(seam_first, seam_end));
  task.seams.push_back({allocate_host(detour.host.size()), detour.host});
  detour.host = {task.seams.back().held.get(), detour.host.size()};
}

Team::Task Team::prepare_task(const Band& band, const Band* resident) {
  Member& own = member(band.device);
  const Plan& plan = band.plan;
  BuiltProgram& program = own.programs[plan.program.options + "\n" + plan.program.text()];
  if (!program) program = own.runtime.build(plan.program);

  Task task{band.device};
  for (std::size_t place = 0; place < plan.buffers.size(); ++place) {
    const BufferPlan& buffer = plan.buffers[place];
    const bool is_banded = std::ranges::count(banded_, place) > 0;
    if (!is_banded) {
      task.buffers.push_back(own.runtime.allocate(buffer.bytes()));
    } else if (buffer.is_output()) {
      plan_output(band, place, resident, task);
    } else {
      task.inputs.push_back({place, 0, window(band, place), can_wrap(band, place)});
      task.buffers.push_back(band_buffer(band, place, can_wrap(band, place)));
    }
    own.runtime.attach_image(task.buffers.back(), buffer);
    if (is_banded || !buffer.is_input()) continue;
    own.runtime.write(task.buffers.back(), memory(place));
    own.runtime.copy_to_image(task.buffers.back());
  }
  // Setup launches may read an input that is cut, and then belong to every run.
  const auto reads_a_band = [&](const Launch& launch) {
    return launch.is_setup && std::ranges::any_of(launch.arguments, [&](const Argument& argument) {
             return argument.kind == Argument::Kind::buffer &&
                    std::ranges::count(banded_, static_cast<std::size_t>(argument.buffer)) > 0;
           });
  };
  const bool repeats_setup = std::ranges::any_of(plan.launches, reads_a_band);
  for (const Launch& launch : plan.launches) {
    if (launch.is_setup && !repeats_setup) {
      own.runtime.enqueue(program, {launch}, task.buffers).wait();
    } else {
      task.launches.push_back(Runtime::bind(program, launch, task.buffers));
    }
  }
  if (task.launches.empty()) throw Error("nothing is launched for a band of {} rows", band.rows);
  return task;
}

std::size_t Team::prepare(const std::vector<Band>& bands) {
  const Band* resident = nullptr;
  for (const Band& band : bands) {
    if (!devices_[band.device].runs_on_host()) continue;
    if (resident == nullptr || band.rows > resident->rows) resident = &band;
  }
  std::vector<Task> tasks;
  tasks.reserve(bands.size());
  for (const Band& band : bands) tasks.push_back(prepare_task(band, resident));
  // The device that pinned the memory starts before a CPU takes every core. For any other the
  // memory is not pinned, so its copies may block.
  std::ranges::stable_sort(tasks, {}, [&](const Task& task) {
    return std::pair(task.device != pinner_, !devices_[task.device].runs_on_host());
  });
  jobs_.push_back(std::move(tasks));
  return jobs_.size() - 1;
}

void Team::start(Task& task) {
  Member& own = *members_[task.device];
  for (const Transfer& input : task.inputs) {
    const DeviceBuffer& buffer = task.buffers[input.place];
    input.is_in_place ? own.transfers.hand_to_device(buffer)
                      : own.transfers.write(buffer, input.host);
    own.runtime.copy_to_image(buffer);
  }
  task.execution = own.runtime.enqueue(task.launches);
  std::optional<std::size_t> last_place;
  for (const Transfer& output : task.outputs) {
    const DeviceBuffer& buffer = task.buffers[output.place];
    if (last_place != output.place) own.runtime.copy_from_image(buffer);
    last_place = output.place;
    output.is_in_place ? own.transfers.hand_to_host(buffer, output.offset, output.host.size())
                       : own.transfers.read(buffer, output.offset, output.host);
  }
  own.transfers.flush();
}

void Team::run(std::size_t job) {
  std::vector<Task>& tasks = jobs_.at(job);
  for (Task& task : tasks) start(task);
  // A GPU's driver may spin while it waits, and would take a core from the CPU's work.
  for (const bool is_host : {true, false}) {
    for (const Task& task : tasks) {
      if (devices_[task.device].runs_on_host() == is_host) members_[task.device]->runtime.finish();
    }
  }
  for (const Task& task : tasks) {
    for (const Seam& seam : task.seams) {
      std::memcpy(seam.home.data(), seam.held.get(), seam.home.size());
    }
  }
}

double Team::kernel_ms(std::size_t job) const {
  double longest_ms = 0;
  for (const Task& task : jobs_.at(job)) {
    longest_ms = std::max(longest_ms, task.execution.elapsed_ms());
  }
  return longest_ms;
}

}  // namespace cltune
