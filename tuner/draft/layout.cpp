#include "tuner/draft/layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tuner/support/text.hpp"

namespace cltune::draft {
namespace {

using Values = std::vector<std::int64_t>;

/// Stands for every size while sizes are only compared.
constexpr double kLargeSize = 1 << 16;

bool is_stride_name(const std::string& name) {
  return has_word(name, "stride pitch step ld lda ldb ldc ldx ldy");
}

bool is_launch_name(const std::string& name) {
  return name.starts_with('#') || name.starts_with('@');
}

std::set<std::string> names_in(const Polynomial& polynomial) {
  std::set<std::string> names;
  for (const auto& [powers, factor] : polynomial.terms()) {
    for (const auto& [name, power] : powers) names.insert(name);
  }
  return names;
}

class LayoutGuesser {
 public:
  LayoutGuesser(const Program& program, const Function& kernel,
                const std::vector<std::string>& names, std::vector<Tunable> tunables,
                Budget& budget)
      : program_(program),
        kernel_(kernel),
        budget_(budget),
        layout_{.tunables = std::move(tunables),
                .usage = trace_usage(program, kernel, names, budget)} {
    for (std::size_t index = 0; index < names.size(); ++index) {
      layout_.arguments.push_back({.name = names[index]});
      const Type& type = kernel.arguments[index].type;
      if (!type.is_integer() || type.numbers.lanes != 1) continue;
      layout_.arguments.back().size = Polynomial::named(names[index]);
      integers_.push_back(names[index]);
    }
  }

  Layout run(const std::vector<Dimension>& like) {
    settle_constants();
    layout_.dimensions.resize(std::max<std::size_t>(usage().dimensions, 1));
    for (std::size_t side = 1; side < std::min<std::size_t>(usage().required_group.size(), 3);
         ++side) {
      if (usage().required_group[side] != 1) layout_.dimensions.resize(std::max(sides(), side + 1));
    }
    tune_block_arguments();
    for (std::size_t side = 0; side < sides(); ++side) find_local(side);
    for (std::size_t side = 0; side < sides(); ++side) find_guard(side);
    for (std::size_t side = 0; side < sides(); ++side) {
      if (!layout_.dimensions[side].is_guarded) guess_extent(side, like);
    }
    for (std::size_t side = 0; side < 3; ++side) {
      const Dimension dimension = side < sides() ? layout_.dimensions[side] : Dimension{1, 1, 1};
      replace(kLocalSize[side], dimension.local);
      replace(kGlobalSize[side], dimension.extent * dimension.local / dimension.per_group);
    }
    settle_integers();
    for (std::size_t index = 0; index < kernel_.arguments.size(); ++index) {
      const Type& type = kernel_.arguments[index].type;
      if (type.is_pointer && type.is_local) {
        size_local_memory(index);
      } else if (type.is_pointer || type.kind == Type::Kind::image) {
        size_buffer(index);
      }
    }
    choose_case();
    return std::move(layout_);
  }

 private:
  Usage& usage() { return layout_.usage; }
  [[nodiscard]] std::size_t sides() const { return layout_.dimensions.size(); }

  Tunable* tunable(const std::string& name) {
    budget_.spend(1 + layout_.tunables.size() / 8);
    const auto found = std::ranges::find(layout_.tunables, name, &Tunable::name);
    return found == layout_.tunables.end() ? nullptr : &*found;
  }
  bool is_parameter(const std::string& name) {
    return tunable(name) != nullptr && tunable(name)->role == Tunable::Role::parameter;
  }
  bool has_parameter(const Polynomial& polynomial) {
    return polynomial.has([&](const std::string& name) { return is_parameter(name); });
  }
  /// Whether it is known when the kernel is built.
  bool is_of_macros(const Polynomial& polynomial) {
    return !polynomial.has([&](const std::string& name) { return tunable(name) == nullptr; });
  }
  bool is_large(const std::string& name) {
    const Tunable* macro = tunable(name);
    return macro != nullptr ? macro->value.empty() : small_value_of(name) == 0;
  }
  double value_of(const Polynomial& polynomial) {
    return polynomial.evaluate([&](const std::string& name) -> double {
      if (name.starts_with("@local")) return 64;
      if (is_large(name)) return kLargeSize;
      return tunable(name) != nullptr ? parse_real(tunable(name)->value).value_or(1)
                                      : small_value_of(name);
    });
  }

  void replace(const std::string& name, const Polynomial& value) {
    const auto change = [&](Polynomial& polynomial) {
      budget_.spend(polynomial.has(name) ? 64 : 1);
      polynomial = polynomial.with(name, value);
    };
    for (Access& access : usage().accesses) change(access.index);
    for (auto* bounds : {&usage().bounds, &usage().local_subscripts, &usage().divisions}) {
      for (Bound& bound : *bounds) {
        change(bound.index);
        change(bound.limit);
      }
    }
    for (auto& [counter, count] : usage().counters) change(count);
    for (Polynomial& bytes : usage().local_arrays) change(bytes);
    for (Polynomial& side : usage().required_group) change(side);
    for (Dimension& dimension : layout_.dimensions) change(dimension.per_group);
  }

  void settle(const std::string& name, const Polynomial& value, const std::string& note) {
    replace(name, value);
    for (ArgumentLayout& argument : layout_.arguments) {
      argument.size = argument.size.with(name, value);
      if (argument.name == name) argument.note = note;
    }
    std::erase(integers_, name);
  }

  void settle_constants() {
    for (const std::string& name : program_.unknown_values) {
      const Tunable* macro = tunable(name);
      if (macro == nullptr) {
        replace(name, Polynomial::unknown());
      } else if (macro->role != Tunable::Role::parameter &&
                 macro->role != Tunable::Role::case_value) {
        replace(name, static_cast<double>(integer_literal(macro->value).value_or(1)));
      }
    }
    for (const std::string& name : Tokens(integers_)) {
      if (has_word(name, "offset off ofs start first begin base origin"))
        settle(name, 0, "an offset");
      if (has_word(name, "inc incx incy")) settle(name, 1, "an increment");
    }
  }

  /// An argument that tells the kernel its block's size can be tuned like a macro.
  void tune_block_arguments() {
    for (const std::string& name : Tokens(integers_)) {
      const bool is_used = std::ranges::any_of(
          usage().accesses, [&](const Access& access) { return access.index.has(name); });
      if (!is_used || !is_block_size(name) || is_stride_name(name) ||
          has_word(name, "n num count per"))
        continue;
      const bool is_flat = sides() == 1;
      layout_.tunables.push_back(
          {.name = unused_name(to_upper(name)),
           .value = is_flat ? "64" : "16",
           .values = is_flat ? Values{16, 32, 64, 128, 256} : Values{4, 8, 16, 32},
           .note = "a block size, going by its name",
           .has_default = true});
      settle(name, Polynomial::named(layout_.tunables.back().name), "a block size");
    }
  }

  /// What is added to a tile is its halo or padding.
  Polynomial without_halo(const Polynomial& length) {
    Polynomial tile;
    for (const auto& [powers, factor] : length.terms()) {
      const Polynomial term = Polynomial::term(powers, factor);
      if (std::pair(has_parameter(term), value_of(term)) >
          std::pair(has_parameter(tile), value_of(tile)))
        tile = term;
    }
    return tile;
  }

  /// Whether work-items that differ in this dimension alone would write to the same local memory.
  bool would_collide(std::size_t side) {
    std::vector<Polynomial> indices;
    for (const Bound& subscript : usage().local_subscripts) indices.push_back(subscript.index);
    for (const Access& access : usage().accesses) {
      if (kernel_.arguments[access.argument].type.is_local) indices.push_back(access.index);
    }
    const auto any_has = [&](const std::string& id) {
      return std::ranges::any_of(indices, [&](const Polynomial& index) { return index.has(id); });
    };
    return !any_has(kLocalId[side]) && std::ranges::any_of(kLocalId, any_has);
  }

  /// The work-group's size that an index implies: the work-items fill the gap up to the next
  /// larger step in it, or else up to `side_length`.
  std::optional<Polynomial> implied_local(std::size_t side, const Polynomial& index,
                                          const Polynomial& side_length) {
    const Polynomial step = index.factor_of(kLocalId[side]);
    if (value_of(step) <= 0 || index.factor_of(kGroupId[side]).has(kLocalSize[side])) {
      return std::nullopt;
    }
    Polynomial gap;
    for (const std::string& name : names_in(index)) {
      const Polynomial other = index.factor_of(name);
      const bool is_larger =
          name.starts_with('#') && name != "#?" && value_of(other) > value_of(step);
      if (is_larger && (gap == 0 || value_of(other) < value_of(gap))) gap = other;
    }
    if (gap == 0) gap = side_length;
    Polynomial local = without_halo(gap) / without_halo(step);
    if (!is_of_macros(local) || !(value_of(local) >= 1 && value_of(local) <= 1024))
      return std::nullopt;
    if (local.is_constant() && gap == side_length) {
      local = static_cast<double>(std::bit_floor(static_cast<unsigned>(local.constant())));
    }
    return local;
  }

  std::string unused_name(std::string name) {
    budget_.spend(program_.tokens.size() / 8);
    while (tunable(name) != nullptr || program_.open_macros.contains(name) ||
           std::ranges::count(program_.tokens, name) > 0 ||
           std::ranges::count(layout_.arguments, name, &ArgumentLayout::name) > 0) {
      name += '_';
      budget_.spend(program_.tokens.size());
    }
    return name;
  }

  void find_local(std::size_t side) {
    Dimension& dimension = layout_.dimensions[side];
    std::optional<Polynomial> best;
    const auto consider = [&](const std::optional<Polynomial>& local) {
      if (!local) return;
      // Of two that are equal in the baseline, the one that divides the other.
      const bool divides =
          best && std::ranges::any_of(usage().divisions, [&](const Bound& division) {
            return division.index == *best && division.limit == *local;
          });
      if (!best || divides || value_of(*local) < value_of(*best)) best = local;
    };
    if (side < usage().required_group.size()) {
      const Polynomial& required = usage().required_group[side];
      if (is_of_macros(required) && value_of(required) >= 1) best = required;
    }
    if (!best) {
      for (const Access& access : usage().accesses) consider(implied_local(side, access.index, 0));
      for (const Bound& subscript : usage().local_subscripts)
        consider(implied_local(side, subscript.index, subscript.limit));
    }
    if (!best && would_collide(side)) best = 1;
    const char* letter = std::array{"x", "y", "z"}[side];
    for (const Tunable& macro : layout_.tunables) {
      const bool fits = has_word(macro.name, letter) ||
                        macro.name.ends_with(std::to_string(side)) ||
                        (sides() == 1 && !has_word(macro.name, "block y z"));
      if (!best && macro.role == Tunable::Role::parameter && macro.values.front() > 0 && fits &&
          !has_word(macro.name, "per") &&
          has_word(macro.name, "group workgroup wg wgs local lsize threads block")) {
        best = Polynomial::named(macro.name);
      }
    }
    if (!best) {
      const std::array<Values, 3> values{
          Values{8, 16, 32, 64, 128, 256}, {1, 2, 4, 8, 16}, {1, 2, 4}};
      const Tunable group{.name = unused_name("GROUP_" + to_upper(letter)),
                          .value = sides() == 1 ? "64" : std::array{"16", "4", "1"}[side],
                          .values = values[side],
                          .note = "the work-group's size, which no macro fixes",
                          .has_default = true};
      layout_.tunables.push_back(group);
      best = Polynomial::named(group.name);
      dimension.is_local_free = true;
    }
    dimension.local = *best;
  }

  /// How often a launch's whole grid moves on, as in `id + pass * get_global_size(0)`.
  Polynomial passes_over(const Polynomial& index, std::size_t side) {
    for (const std::string& name : names_in(index)) {
      const auto counter = usage().counters.find(name);
      if (counter != usage().counters.end() && index.factor_of(name).has(kGlobalSize[side]) &&
          is_of_macros(counter->second) && value_of(counter->second) >= 1) {
        return counter->second;
      }
    }
    return 1;
  }

  void find_guard(std::size_t side) {
    Dimension& dimension = layout_.dimensions[side];
    double best = 0;
    for (const Bound& bound : usage().bounds) {
      const Polynomial per_group =
          bound.index.factor_of(kGroupId[side]).with(kLocalSize[side], dimension.local);
      const bool is_mixed = std::ranges::any_of(kGroupId, [&](const std::string& id) {
        return id != kGroupId[side] && bound.index.has(id);
      });
      if (is_mixed || per_group.terms().size() != 1 || !is_of_macros(per_group) ||
          value_of(per_group) <= 0)
        continue;
      Polynomial extent =
          bound.limit.is_constant() ? bound.limit : bound.limit - bound.limit.constant();
      const Polynomial written = extent;
      for (const std::string& name : names_in(extent)) {
        if (is_parameter(name)) extent = extent.with(name, 1);
      }
      const Polynomial scale = extent / written;
      const double score =
          std::min(value_of(extent), kLargeSize / 8) + (extent.terms().size() == 1 ? 1 : 0);
      if (extent.has(is_launch_name) || scale.varies() || !(score > std::max(best, 32.0))) continue;
      best = score;
      dimension.extent = extent;
      dimension.per_group = per_group * scale * passes_over(bound.index, side);
      dimension.is_guarded = true;
    }
  }

  bool is_an_extent(const std::string& name) {
    return std::ranges::any_of(layout_.dimensions,
                               [&](const Dimension& other) { return other.extent.has(name); });
  }

  /// For a kernel that trusts the launch to fit the data.
  void guess_extent(std::size_t side, const std::vector<Dimension>& like) {
    Dimension& dimension = layout_.dimensions[side];
    Polynomial row;
    for (const Access& access : usage().accesses) {
      const Polynomial step =
          access.index.factor_of(kGroupId[side]).with(kLocalSize[side], dimension.local);
      if (step.terms().size() != 1 || step.has(is_launch_name) || value_of(step) <= 0) continue;
      Polynomial per_group = Polynomial::term(step.terms().begin()->first, 1);
      for (const std::string& name : names_in(step)) {
        if (tunable(name) == nullptr || is_large(name)) per_group = per_group.with(name, 1);
      }
      if (!per_group.has([&](const std::string& name) { return dimension.local.has(name); })) {
        // The group's size is a number, or each group has one row.
        const bool has_items =
            value_of(access.index.factor_of(kLocalId[side])) * value_of(dimension.local) <=
            value_of(step);
        if (dimension.local.is_constant() && has_items && access.index.has(kLocalId[side]))
          per_group = per_group * dimension.local;
      }
      if (dimension.per_group == 0 || value_of(per_group) > value_of(dimension.per_group))
        dimension.per_group = per_group;
      if (!is_of_macros(step) || value_of(step) >= kLargeSize) continue;
      for (const std::string& id : names_in(access.index)) {
        if (!id.starts_with('#')) continue;
        for (const std::string& name : names_in(access.index.factor_of(id))) {
          if (row == 0 && !is_launch_name(name) && is_large(name) && !is_stride_name(name))
            row = Polynomial::named(name);
        }
      }
    }
    if (dimension.per_group == 0) dimension.per_group = dimension.local;
    if (like.size() == sides()) {
      dimension.extent = like[side].extent;
    } else if (!like.empty() && sides() == 1) {
      dimension.extent = 1;
      for (const Dimension& other : like) dimension.extent = dimension.extent * other.extent;
    } else {
      dimension.extent = row != 0 ? row : Polynomial::named(extent_name(side));
    }
  }

  std::string extent_name(std::size_t side) {
    Tokens candidates = integers_;
    for (const Tunable& macro : layout_.tunables) {
      if (macro.role == Tunable::Role::case_value) candidates.push_back(macro.name);
    }
    std::erase_if(candidates, [&](const std::string& name) {
      return !is_large(name) || is_stride_name(name) || is_an_extent(name) || !is_extent_name(name);
    });
    const char* usual = sides() == 1 ? "n size length len count elements total rows nrows height m"
                                     : std::array{"width w cols columns ncols nx x",
                                                  "height h rows nrows ny y", "depth nz z"}[side];
    for (const std::string& name : candidates) {
      if (has_word(name, usual)) return name;
    }
    for (const std::string& name : candidates) {
      if (std::ranges::none_of(usage().counters,
                               [&](const auto& counter) { return counter.second.has(name); }))
        return name;
    }
    // One size for several dimensions is that of a square.
    if (side > 0 && integers_.size() == 1 &&
        layout_.dimensions[0].extent == Polynomial::named(integers_[0]))
      return integers_[0];
    integers_.push_back(
        unused_name(sides() == 1 ? "length" : std::array{"width", "height", "depth"}[side]));
    return integers_.back();
  }

  /// How many values an id or a counter takes.
  Polynomial count_of_values(const std::string& name) {
    for (std::size_t side = 0; side < sides(); ++side) {
      const Dimension& dimension = layout_.dimensions[side];
      if (name == kGroupId[side]) return dimension.extent / dimension.per_group;
      if (name == kLocalId[side]) return dimension.local;
    }
    return usage().counters.contains(name) ? usage().counters.at(name) : Polynomial::unknown();
  }

  struct Reach {
    Polynomial size;
    Polynomial count;
    std::string id;
  };

  /// The id or counter that takes an index furthest, leaving out those with a step in `skipped`.
  Reach reach_of(const Polynomial& index, const Tokens& skipped = {}) {
    Reach reach;
    for (const std::string& name : names_in(index)) {
      if (!name.starts_with('#')) continue;
      budget_.spend(64);
      const Polynomial count = count_of_values(name);
      const Polynomial size = count * index.factor_of(name);
      const bool is_skipped =
          std::ranges::any_of(skipped, [&](const std::string& other) { return size.has(other); });
      if (!is_skipped && !size.has(is_launch_name) && value_of(size) > value_of(reach.size))
        reach = {size, count, name};
    }
    return reach;
  }

  void settle_integers() {
    Tokens strides;
    for (const std::string& name : Tokens(integers_)) {
      const bool is_limit =
          is_an_extent(name) ||
          std::ranges::any_of(usage().bounds,
                              [&](const Bound& bound) { return bound.limit.has(name); }) ||
          std::ranges::any_of(usage().counters,
                              [&](const auto& counter) { return counter.second.has(name); });
      bool multiplies = false;
      bool adds = false;
      for (const Access& access : usage().accesses) {
        budget_.spend(8);
        if (access.index.has(name))
          (access.index.factor_of(name).varies() ? multiplies : adds) = true;
      }
      if (is_limit || !is_large(name) || (is_extent_name(name) && !is_stride_name(name))) continue;
      if (multiplies) {
        strides.push_back(name);
      } else if (is_stride_name(name) && sides() > 1) {
        settle(name, layout_.dimensions[0].extent, "a row's length");
      } else {
        settle(name, adds ? 0 : 1, adds ? "an offset" : "nothing shows what it should be");
      }
    }
    for (const std::string& name : Tokens(strides)) {
      Polynomial stride = 1;
      for (const Access& access : usage().accesses) {
        if (!access.index.has(name)) continue;
        const Polynomial step = access.index.factor_of(name);
        // A stride may count in other units than the buffer's elements.
        double unit = 0;
        for (const auto& [powers, factor] : step.terms())
          unit = unit == 0 ? std::abs(factor) : std::min(unit, std::abs(factor));
        const Polynomial row =
            without_parameters(reach_of(access.index, strides).size) / std::min(unit, 1.0);
        if (!row.varies() && value_of(row) > value_of(stride)) stride = row;
      }
      settle(name, stride, "a stride, for data without gaps");
      std::erase(strides, name);
    }
  }

  /// At the values of the parameters that make it largest.
  Polynomial without_parameters(Polynomial size) {
    for (const std::string& name : names_in(size)) {
      if (!is_parameter(name)) continue;
      const std::vector<std::int64_t>& values = tunable(name)->values;
      const Polynomial low =
          size.with(name, static_cast<double>(std::max<std::int64_t>(values.front(), 1)));
      const Polynomial high =
          size.with(name, static_cast<double>(std::max<std::int64_t>(values.back(), 1)));
      size = value_of(low) > value_of(high) ? low : high;
    }
    return size;
  }

  /// What an access reads beyond its reach, as a filter or a stencil does that tests no border.
  Polynomial overhang_of(const Access& access, const Reach& reach) {
    Polynomial overhang;
    Polynomial least_step = reach.size;
    for (const auto& [powers, factor] : access.index.terms()) {
      if (!Polynomial::term(powers, factor).varies())
        overhang = overhang + Polynomial::term(powers, factor);
    }
    if (access.is_conditional || value_of(overhang) < 0 || has_parameter(overhang)) return 0;
    for (const std::string& id : kLocalId) {
      const Polynomial step = access.index.factor_of(id);
      if (value_of(step) > 0 && value_of(step) < value_of(least_step)) least_step = step;
    }
    if (value_of(overhang) < value_of(least_step)) overhang = 0;
    for (std::size_t side = 0; side < sides(); ++side) {
      const Polynomial step = access.index.factor_of(kLocalId[side]);
      if (reach.id != kGroupId[side] || step == 0) continue;
      for (const std::string& name : names_in(access.index)) {
        if (name.starts_with("#counter") && access.index.factor_of(name) == step &&
            !has_parameter(count_of_values(name))) {
          overhang = overhang + (count_of_values(name) - 1) * step;
        }
      }
    }
    return overhang.has(is_launch_name) || value_of(overhang) < 0 ? 0 : overhang;
  }

  Polynomial whole_extent() {
    Polynomial size = 1;
    for (const Dimension& dimension : layout_.dimensions) size = size * dimension.extent;
    return size.varies() ? layout_.dimensions[0].extent : size;
  }

  /// Whether the access leaves no gaps between the elements that it touches.
  bool is_dense(const Access& access) {
    if (access.is_conditional || access.index.has("#?") || access.index.constant() != 0)
      return false;
    return std::ranges::any_of(names_in(access.index), [&](const std::string& name) {
      return name.starts_with('#') && access.index.factor_of(name) == access.width;
    });
  }

  void size_buffer(std::size_t index) {
    ArgumentLayout& buffer = layout_.arguments[index];
    const Type& type = kernel_.arguments[index].type;
    bool reads = false;
    bool writes = false;
    bool is_filled = false;
    bool is_followed = true;
    for (const Access& access : usage().accesses) {
      if (access.argument != index) continue;
      reads = reads || access.reads;
      writes = writes || (access.writes && !type.is_const);
      Reach reach = reach_of(access.index);
      if (access.writes) hold_parameters(reach.size, buffer.name);
      const Polynomial overhang = overhang_of(access, reach);
      Polynomial size = without_parameters(reach.size + overhang);
      if (!access.index.varies()) size = without_parameters(access.index + std::ceil(access.width));
      if (access.index.has("#?") || size.has(is_launch_name)) {
        is_followed = false;
        if (size.has(is_launch_name) || value_of(size) < value_of(whole_extent()))
          size = whole_extent();
      }
      const bool is_image = type.kind == Type::Kind::image;
      const bool fills =
          access.writes && overhang == 0 && (is_image ? !access.is_conditional : is_dense(access));
      if (size == buffer.size) is_filled = is_filled || fills;
      if (!(value_of(size) > value_of(buffer.size))) continue;
      buffer.size = size;
      buffer.slowest = reach.count;
      is_filled = fills;
    }
    if (buffer.size == 0 || type.kind == Type::Kind::image) {
      is_followed = false;
      buffer.size = whole_extent();
      buffer.slowest = layout_.dimensions.back().extent;
    }
    buffer.role = !writes ? "input" : is_filled && !reads ? "output" : "inout";
    if (writes && !reads && !is_filled) buffer.note = "\"output\" if every element is written";
    if (!is_followed) buffer.note = "its indices do not show its shape";
  }

  /// Configs are only comparable if they give outputs of one size.
  void hold_parameters(const Polynomial& size, const std::string& buffer) {
    for (const std::string& name : names_in(size)) {
      if (!is_parameter(name)) continue;
      tunable(name)->values = {integer_literal(tunable(name)->value).value_or(1)};
      tunable(name)->note = "one value, since the size of " + buffer + " depends on it";
    }
  }

  void size_local_memory(std::size_t index) {
    Polynomial elements = 1;
    for (const Dimension& dimension : layout_.dimensions) elements = elements * dimension.local;
    for (const Access& access : usage().accesses) {
      if (access.argument != index || !access.writes) continue;
      Polynomial last = access.index;
      for (const std::string& name : names_in(last)) {
        budget_.spend(64);
        if (name.starts_with('#'))
          last =
              last.with(name, value_of(last.factor_of(name)) > 0 ? count_of_values(name) - 1 : 0);
      }
      last = last + std::ceil(access.width);
      if (!last.has(is_launch_name) && value_of(last) > value_of(elements) &&
          value_of(last) < kLargeSize / 2)
        elements = last;
    }
    const Polynomial bytes = elements * static_cast<double>(kernel_.arguments[index].type.bytes());
    layout_.arguments[index].size = bytes.varies() ? 4096 : bytes;
    layout_.arguments[index].note = "bytes of local memory";
  }

  int degree_of(const Polynomial& polynomial) {
    int most = 0;
    for (const auto& [powers, factor] : polynomial.terms()) {
      int degree = 0;
      for (const auto& [name, power] : powers) degree += is_large(name) ? power : 0;
      most = std::max(most, degree);
    }
    return most;
  }

  /// One value for all sizes, so that they fit each other, and about a millisecond's work.
  void choose_case() {
    int degree = 0;
    for (const auto& [name, count] : usage().counters)
      degree = std::max(degree, std::min(degree_of(count), 1));
    degree += degree_of(whole_extent());
    for (const ArgumentLayout& argument : layout_.arguments)
      degree = std::max(degree, degree_of(argument.size));
    const std::int64_t size =
        std::array{1024, 1 << 20, 1024, 256, 32, 16}[std::clamp(degree, 0, 5)];
    for (const std::string& name : integers_)
      layout_.case_values.emplace_back(name, is_large(name) ? size : small_value_of(name));
    for (Tunable& macro : layout_.tunables) {
      if (macro.value.empty() && macro.role == Tunable::Role::case_value)
        macro.value = std::to_string(size);
    }
  }

  const Program& program_;
  const Function& kernel_;
  Budget& budget_;
  Layout layout_;
  /// The integer arguments that are still free, and so become case values.
  Tokens integers_;
};

}  // namespace

Layout lay_out(const Program& program, const Function& kernel,
               const std::vector<std::string>& names, std::vector<Tunable> tunables,
               const std::vector<Dimension>& like, Budget& budget) {
  return LayoutGuesser(program, kernel, names, std::move(tunables), budget).run(like);
}

}  // namespace cltune::draft
